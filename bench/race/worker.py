"""Runs one command of the race in a separate process. It takes and prints JSON."""

import importlib
import json
import re
import sys
import time
from collections.abc import Iterable, Sequence
from functools import cache
from random import Random

from . import exact
from .engines import floor, plan, tensorops
from .graph import Candidate, Run, UnsupportedError
from .workload import Workload, load_set

Timing = tuple[str, float, bool]  # a candidate's name, its seconds, and whether its result is wrong


def measure_time(run: Run, duration: float) -> float:
    times: list[float] = []
    end = time.perf_counter() + duration
    while len(times) < 4 or time.perf_counter() < end:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return sorted(times)[len(times) // 10]


def generate_candidates(engine_name: str, workload: Workload, threads: int) -> Iterable[Candidate]:
    engine = importlib.import_module(f"race.engines.{engine_name}")
    if hasattr(engine, "set_thread_count"):
        engine.set_thread_count(threads)
    if engine in (tensorops, plan, floor):
        yield from engine.generate_candidates(workload, threads)
    elif engine_name in workload.peers:
        yield from workload.peers[engine_name](threads)


def time_workload(engine: str, workload: Workload, tiny: Workload, threads: int) -> list[Timing]:
    """Times each candidate, minus its fixed cost per call, which is its time on `tiny`."""
    timings = []
    get_expected = cache(workload.compute_expected)
    try:
        fixed = {
            name: measure_time(run, 0.004) for name, run, _ in generate_candidates(engine, tiny, 1)
        }
        for name, run, result in generate_candidates(engine, workload, threads):
            error = 0.0 if result is None else exact.measure_error(result, get_expected())
            seconds = measure_time(run, 0.04)
            net_seconds = max(seconds - fixed.get(name, 0.0), seconds / 4)
            timings.append((name, net_seconds, not error <= workload.tolerance))
    except UnsupportedError:
        return []
    return timings


def describe_set(set_name: str, pattern: str) -> dict[str, object]:
    workload_set = load_set(set_name)
    names = [name for name in workload_set.workloads if re.search(pattern, name)]
    if not names:
        sys.exit(f"no workload of the {set_name} set matches {pattern!r}")
    return {
        "names": names,
        "peers": workload_set.peers,
        "target_ratio": workload_set.target_ratio,
        "min_ratio": workload_set.min_ratio,
    }


def run_engine(
    engine: str,
    set_name: str,
    seed: str,
    threads: int,
    names: Sequence[str],
    timed_names: Sequence[str],
) -> dict[str, object]:
    """Compiles all of `names`, so that every round loads the same library. Times `timed_names`."""
    workload_set = load_set(set_name)
    factories = workload_set.workloads
    workloads = {name: factories[name](Random(name + seed), lambda n: n) for name in names}
    tiny = {name: factories[name](Random(name + seed), lambda _: 2) for name in names}
    for workload_name, workload in workloads.items():
        if unknown := workload.peers.keys() - workload_set.peers:
            sys.exit(f"{workload_name}: {sorted(unknown)} are not peers of the {set_name} set")
    if engine in ("tensorops", "plan"):
        for count in {1, threads}:
            importlib.import_module(f"race.engines.{engine}").compile_workloads(
                [*workloads.values(), *tiny.values()], count, workload_set.cpp_preamble
            )
    elif engine == "floor":
        floor.load_kernels()
    return {
        "versions": importlib.import_module(f"race.engines.{engine}").VERSIONS,
        "shapes": {name: workload.output_shape for name, workload in workloads.items()},
        "timings": {
            name: time_workload(engine, workloads[name], tiny[name], threads)
            for name in timed_names
        },
    }


if __name__ == "__main__":
    command = describe_set if sys.argv[1] == "describe_set" else run_engine
    print(json.dumps(command(*json.loads(sys.argv[2]))))
