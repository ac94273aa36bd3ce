#!/usr/bin/env python3
"""Times the compiler on small programs, and on five operator families beside plain xtensor."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
MAX_RATIO = 2.0


def time_compilation(compiler: list[str], source: Path) -> float:
    start = time.perf_counter()
    command = [*compiler, "-std=c++23", f"-I{HERE.parents[1] / 'include'}", "-c", str(source)]
    if subprocess.run([*command, "-o", os.devnull], check=False).returncode:
        sys.exit(f"{source.name} does not compile")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1, help="the best round counts")
    parser.add_argument("compiler", nargs=argparse.REMAINDER, help="such as: g++ -O3 -march=native")
    args = parser.parse_args()
    if not args.compiler:
        parser.error("name the compiler and its flags")

    def measure(name: str, *flags: str) -> float:
        command = [*args.compiler, *flags]
        return min(time_compilation(command, HERE / name) for _ in range(args.rounds))

    for name in ("one_prelu.cpp", "camera_pipeline.cpp"):
        separate_time = measure(name, "-DTENSOROPS_SEPARATE_COMPILATION")
        print(f"{name}: header-only {measure(name):.1f} s, separate {separate_time:.1f} s")
    tensorops_time, xtensor_time = measure("with_tensorops.cpp"), measure("with_xtensor.cpp")
    ratio = tensorops_time / xtensor_time
    print(
        f"tensorops {tensorops_time:.1f} s, xtensor {xtensor_time:.1f} s, ratio {ratio:.2f}",
        f"(target: at most {MAX_RATIO:.2f}){'  MISSED' if ratio > MAX_RATIO else ''}",
    )


if __name__ == "__main__":
    main()
