#!/usr/bin/env python3
"""Estimates the speed of the NEON kernels without an Arm processor.

It runs workloads.cpp under qemu, records the instructions that each plan executes, and passes them
to llvm-mca. The model has no cache misses and no mispredicted branches.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

HERE = Path(__file__).resolve().parent
# LLVM models the Cortex-A76 as an A57. The Neoverse N1 is the same core, and has its own model.
CPUS = ("cortex-a76", "neoverse-n1", "neoverse-v2")
BRANCH = re.compile(r"(b|b\.\w+|bl|blr|br|ret|cbn?z|tbn?z|svc)\b")
VECTOR = re.compile(r"\b(v\d+\.|q\d+\b)")
STACK_VECTOR = re.compile(r"(ld|st)u?[rp]\s+q.*\[(sp|x29)\b")


@dataclass(frozen=True)
class Instruction:
    text: str
    function: str


def disassemble(program: Path) -> dict[int, Instruction]:
    command = ["llvm-objdump-22", "-dC", "--no-show-raw-insn", str(program)]
    instructions, function = {}, ""
    for line in subprocess.check_output(command, text=True).splitlines():
        if header := re.match(r"[0-9a-f]+ <(.*)>:", line):
            function = re.sub(r"tensorops::(\w+::)?(kernels::)?", "", header[1])
        elif row := re.match(r" +([0-9a-f]+):\s+(.*?)\s*(//.*)?$", line):
            text = re.sub(r"0x[0-9a-f]+ <.*", "target", row[2])
            instructions[int(row[1], 16)] = Instruction(text, function)
    return instructions


def read_traces(log: Path, code: dict[int, Instruction]) -> Iterator[list[int]]:
    """The addresses that were executed between each pair of marks."""
    blocks: list[int] | None = None
    with log.open() as lines:
        for line in lines:
            address = int(line.split("/")[1], 16)
            if code[address].function != "mark_trace":
                if blocks is not None:
                    blocks.append(address)
            elif blocks is None:
                blocks = []
            else:
                yield list(expand_blocks(blocks, code))
                blocks = None


def expand_blocks(blocks: list[int], code: dict[int, Instruction]) -> Iterator[int]:
    """qemu ends a block at a branch, or earlier, and then the next block continues it."""
    for start, next_start in pairwise(blocks):
        address = start
        yield address
        while not BRANCH.match(code[address].text) and address + 4 != next_start:
            address += 4
            yield address


def estimate_cycles(texts: list[str], cpu: str) -> int:
    # llvm-mca would give each call a latency of 100 cycles, in place of the callee's instructions.
    lines = (re.sub(r"^(bl|blr|ret)\b.*", "b target", text) for text in texts)
    command = ["llvm-mca-22", "-mtriple=aarch64", f"-mcpu={cpu}", "-iterations=1"]
    command.append("-skip-unsupported-instructions=lack-sched")  # the A57 has no LSE atomics
    report = subprocess.check_output(
        [*command, "-all-views=false", "-summary-view"],
        input="\n".join(["target:", *lines, ""]),
        stderr=subprocess.STDOUT,
        text=True,
    )
    return int(re.findall(r"Total Cycles:\s+(\d+)", report)[0])


def print_row(name: str, element_count: int, trace: list[Instruction]) -> None:
    texts = [instruction.text for instruction in trace]
    cycles = [f"{estimate_cycles(texts, cpu) / element_count:.2f}" for cpu in CPUS]
    shares = [
        f"{sum(bool(pattern.search(text)) for text in texts) / len(texts):.0%}"
        for pattern in (VECTOR, STACK_VECTOR)
    ]
    print(f"| {' | '.join([name, *cycles, *shares])} |", flush=True)


def print_hot_instructions(trace: list[int], code: dict[int, Instruction]) -> None:
    counts = Counter(trace)
    function = None
    for address, count in sorted(counts.items()):
        if 10 * count >= max(counts.values()):
            if code[address].function != function:
                print(function := code[address].function)
            print(f"{count:8}  {code[address].text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", metavar="REGEX", help="print these workloads' hot instructions")
    parser.add_argument("compiler", nargs=argparse.REMAINDER, help="an AArch64 compiler and flags")
    args = parser.parse_args()
    if not args.compiler:
        parser.error("name the compiler and its flags")
    with tempfile.TemporaryDirectory() as directory:
        program, log = Path(directory, "workloads"), Path(directory, "trace")
        flags = ["-std=c++23", "-O3", "-DNDEBUG", "-static", f"-I{HERE.parents[1] / 'include'}"]
        command = [*args.compiler, *flags, str(HERE / "workloads.cpp"), "-o", str(program)]
        if subprocess.run(command, check=False).returncode:
            sys.exit("workloads.cpp does not compile")
        emulator = ["qemu-aarch64", "-cpu", "cortex-a76", "-d", "exec,nochain", "-D", str(log)]
        workloads = subprocess.check_output([*emulator, str(program)], text=True).splitlines()
        code = disassemble(program)
        print(f"| Cycles per output element | {' | '.join(CPUS)} | Vector | Vector stack access |")
        print("|---|" + "--:|" * (len(CPUS) + 2))
        for workload, trace in zip(workloads, read_traces(log, code), strict=True):
            element_count, name = workload.split(" ", 1)
            print_row(name, int(element_count), [code[address] for address in trace])
            if args.show and re.search(args.show, name):
                print_hot_instructions(trace, code)


if __name__ == "__main__":
    main()
