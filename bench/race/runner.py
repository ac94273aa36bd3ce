"""Runs each engine on a set of workloads, in rounds, and prints the ratios."""

import argparse
import json
import os
import re
import sys
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from . import environments, native
from .results import INTERFACES, NON_PEERS, Results

SET_NAMES = sorted(path.stem for path in Path(__file__).with_name("sets").glob("[!_]*.py"))
# Peers that allocate their result get it from a warm heap, so page faults do not count for them.
WARM_HEAP = {
    "MALLOC_MMAP_THRESHOLD_": "2000000000",
    "MALLOC_TRIM_THRESHOLD_": "2000000000",
    "MALLOC_MMAP_MAX_": "0",
}


def parse_positive_int(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_regex(text: str) -> str:
    try:
        return re.compile(text).pattern
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("pattern", nargs="?", default="", type=parse_regex, help="regex that selects workloads")
    add("--set", choices=SET_NAMES, default="operators", help="the workload set")
    add("--seed", default="0", help="seeds the shapes")
    add(
        "--isa", choices=native.ISA_FLAGS, default="native", help="the instruction set of tensorops"
    )
    add("--threads", type=parse_positive_int, default=1)
    add("--rounds", type=parse_positive_int, default=2, help="each engine's best round counts")
    add(
        "--engines",
        metavar="A,B",
        help="run only these: tensorops, plan, floor, or the set's peers",
    )
    add("--compile-only", action="store_true", help="fill the build cache, and time nothing")
    add("--mean", type=float, help="fail below this geometric mean (default: the set's target)")
    add("--worst", type=float, help="fail if any workload is below this (default: the set's)")
    add("--save", type=Path, metavar="JSON", help="save the results, for `report`")


def get_cpu_name() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    cpu_info = {key.strip(): value.strip() for key, _, value in (s.partition(":") for s in lines)}
    family, model = cpu_info["cpu family"], cpu_info["model"]
    return f"{cpu_info['model name']} (family {family}, model {model})"


def call_worker(environment: str, command: str, *args: object) -> dict[str, Any]:
    output = environments.run(
        environment, "race.worker", command, json.dumps(args), variables=WARM_HEAP
    )
    response: dict[str, Any] = json.loads(output.splitlines()[-1])
    return response


def run_round(
    engines: list[str], names: list[str], timed_names: list[str], results: Results
) -> None:
    for engine in engines:
        args = engine, results.workloads, results.seed, results.threads, names, timed_names
        response = call_worker("litert" if engine == "litert" else "peers", "run_engine", *args)
        results.versions |= response["versions"]
        results.shapes |= response["shapes"]
        for case, timings in response["timings"].items():
            for name, seconds, is_wrong in timings:
                if engine in INTERFACES and is_wrong:
                    sys.exit(f"{case}: the result of tensorops exceeds the tolerance")
                results.record(case, name + "~" * is_wrong, seconds)


def print_timings(results: Results) -> None:
    print("microseconds; ~ marks a peer whose result exceeds the tolerance (it still counts)")
    for case, row in results.seconds.items():
        ratio = f"{results.get_ratio(case):6.2f}x" if results.has_ratio(case) else ""
        non_peers = "  ".join(f"{name} {row[name] * 1e6:.1f}" for name in NON_PEERS if name in row)
        peers = "  ".join(f"{name} {t * 1e6:.1f}" for t, name in results.get_peer_times(case))
        print(f"{case:28} {ratio:7}  {non_peers} | {peers}")
    if times := [row["tensorops"] for row in results.seconds.values() if "tensorops" in row]:
        print(f"tensorops: geometric mean {geometric_mean(times) * 1e6:.2f} us")


def select_engines(selection: str | None, peers: list[str]) -> list[str]:
    available = [*NON_PEERS, *peers]
    engines = selection.split(",") if selection else available
    if unknown := [engine for engine in engines if engine not in available]:
        sys.exit(f"--engines: {', '.join(unknown)} is not one of {', '.join(available)}")
    return engines


def main(args: argparse.Namespace) -> int:
    os.environ["RACE_ISA"] = args.isa
    build = native.get_compiler_version(), " ".join(native.get_project_flags())
    results = Results(args.set, args.seed, args.threads, get_cpu_name(), *build)
    description = call_worker("peers", "describe_set", args.set, args.pattern)
    names, engines = description["names"], select_engines(args.engines, description["peers"])
    if args.compile_only:
        run_round([engine for engine in engines if engine in NON_PEERS], names, [], results)
        return 0
    target_ratio = description["target_ratio"] if args.mean is None else args.mean
    min_ratio = description["min_ratio"] if args.worst is None else args.worst
    for _ in range(args.rounds):
        run_round(engines, names, names, results)
    for _ in range(2):  # host load can double any one timing, so repeat the failing workloads
        if failing := results.find_below_ratio(min_ratio):
            run_round(engines, names, failing, results)
    print_timings(results)
    if args.save:
        results.save(args.save)
    if without_ratio := [name for name in names if not results.has_ratio(name)]:
        if not args.engines:
            sys.exit(f"no peer ran these workloads: {', '.join(without_ratio)}")
        return 0
    for engine in (engine for engine in engines if engine in INTERFACES):
        families = results.get_family_ratios(engine).items()
        ratios = "  ".join(f"{name} {geometric_mean(x):.2f}x" for name, x in families)
        print(f"{engine}: all {results.get_mean_ratio(engine):.2f}x  {ratios}")
    mean, failing = results.get_mean_ratio(), results.find_below_ratio(min_ratio)
    summary = f"{mean:.2f}x the fastest peer (target {target_ratio})"
    print(f"{summary}; {len(failing)} below {min_ratio}x", *failing, sep=", ")
    return int(mean < target_ratio or bool(failing))
