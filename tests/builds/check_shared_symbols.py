#!/usr/bin/env python3
"""Fails if an x86-64 object has shared code that needs more than BASELINE: {sse2,avx2} OBJECT...

The linker keeps one copy of each weak symbol. So one whose name does not identify its instruction
set may hold no wider instruction, and may not refer to tagged or local code.
"""

import re
import subprocess
import sys
from collections.abc import Iterator

# The library's tag, an xsimd architecture, or the suffix of cmake/isolate-variant.
TAG = re.compile(r"x86_[01]{30}|avx512|\.avx2$")
# The encodings that start after any address-size or segment prefix: EVEX, and VEX.
EVEX = r"(6[457] )*62 "
VEX = r"(6[457] )*c[45] "
WIDE_INSTRUCTION = {
    "avx2": re.compile(rf"{EVEX}|.*\tk\w+\t"),
    "sse2": re.compile(rf"{EVEX}|{VEX}|.*\t(lzcnt|popcnt|movbe)"),
}


def find_violations(path: str, baseline: str) -> Iterator[str]:
    symbols = subprocess.check_output(["nm", "--defined-only", path], text=True)
    rows = [row for line in symbols.splitlines() if len(row := line.split()) == 3]
    shared = {name for _, kind, name in rows if kind == "W" and not TAG.search(name)}
    local = {name for _, kind, name in rows if kind == "t"}
    if not any(TAG.search(name) for _, _, name in rows):
        yield "no symbol has the instruction set's tag"
    # GNU objdump takes quadratic time in the number of sections.
    command = ["llvm-objdump-22", "--disassemble", "--reloc", path]
    function = ""
    for line in subprocess.check_output(command, text=True).splitlines():
        if header := re.fullmatch(r"[0-9a-f]+ <(.*)>:", line):
            function = header[1]
        elif function in shared and len(words := line.split()) > 1:
            target = re.split(r"[-+]0x", words[-1])[0] if words[1].startswith("R_") else ""
            is_private = TAG.search(target) or target in local or target == ".text"
            # GCC calls a shared_ptr's deleter directly only after comparing it with the vtable's.
            is_private = is_private and "_Sp_counted_base" not in function
            if is_private or WIDE_INSTRUCTION[baseline].match(line.partition(": ")[2]):
                shared.remove(function)
                yield f"{function} has {target or line.expandtabs(1)}"


def main(baseline: str, *paths: str) -> None:
    violations = [f"{path}: {text}" for path in paths for text in find_violations(path, baseline)]
    if violations:
        sys.exit(subprocess.check_output("c++filt", input="\n".join(violations), text=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
