#!/usr/bin/env python3
"""Compares tensorops with LiteRT, ONNX Runtime, PyTorch, OpenCV, NumPy and Pillow.

Each command installs what it needs under .cache/race, from conda-forge (LiteRT from PyPI).

  RACE_ENVS     another directory for those environments, which may already contain them
  RACE_CXX      the compiler (default: g++)
  RACE_FLAGS    its flags for tensorops (default: -O3 -DNDEBUG)
  RACE_INCLUDE  the directory of the tensorops headers (default: include)
"""

import argparse
import sys
from pathlib import Path

from race import environments, runner


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    runner.add_arguments(commands.add_parser("race", help="time every library, and print ratios"))
    report = commands.add_parser("report", help="turn saved races into Markdown and a chart")
    report.add_argument("chart", help="the SVG file to write")
    report.add_argument("saved", nargs="+", help="files from `race --save`")
    commands.add_parser("photographs", help="check resize_antialiased against Pillow")
    coming_from = commands.add_parser(
        "coming-from", help="check the tables of docs/coming-from*.md"
    )
    coming_from.add_argument("pages", nargs="*", type=Path, help="default: all of them")
    commands.add_parser("models", help="compare model inputs with transformers and timm")
    conformance = commands.add_parser("conformance", help="run ONNX's own test cases")
    conformance.add_argument(
        "pattern", nargs="?", default="", type=runner.parse_regex, help="regex of operator names"
    )
    args = parser.parse_args()
    match args.command:
        case "race":
            return runner.main(args)
        case "report":
            print(environments.run("pictures", "race.report", args.chart, *args.saved), end="")
        case "photographs":
            print(environments.run("pictures", "race.photographs"), end="")
        case "models":
            print(environments.run("models", "models.check"), end="")
        case "conformance":
            print(environments.run("peers", "conformance.check", args.pattern), end="")
        case "coming-from":
            pages = args.pages or sorted((environments.PROJECT / "docs").glob("coming-from*.md"))
            if missing := [str(page) for page in pages if not page.is_file()]:
                parser.error(f"no such page: {', '.join(missing)}")
            for name in ("litert", "peers"):
                print(environments.run(name, "coming_from.check", name, *map(str, pages)), end="")
    return 0


if __name__ == "__main__":
    sys.exit(main())
