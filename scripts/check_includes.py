#!/usr/bin/env python3
"""Fails if a header of the library includes a header of a higher layer."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

TOP_LEVEL = "top level"
# Lowest first. A header may include only its own layer or lower ones.
LAYERS = (
    "base",
    "simd",
    "kernels",
    "runtime",
    "nodes",
    "rewrite",
    "expression",
    "plan",
    "ops",
    "interop",
    TOP_LEVEL,
)
INCLUDE_DIRECTIVE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)[>"]')


def get_layer(header: Path, library_directory: Path) -> str:
    components = header.relative_to(library_directory).parts
    return components[0] if len(components) > 1 else TOP_LEVEL


def find_includes(header: Path, library_directory: Path) -> Iterator[tuple[int, Path]]:
    """Yields the line number and the path of each library header that `header` includes."""
    for line_number, line in enumerate(header.read_text(encoding="utf-8").splitlines(), start=1):
        if match := INCLUDE_DIRECTIVE.match(line):
            delimiter, name = match.groups()
            is_relative = delimiter == '"' and (header.parent / name).is_file()
            directory = header.parent if is_relative else library_directory.parent
            included = Path(os.path.normpath(directory / name))
            if included.is_relative_to(library_directory):
                yield line_number, included


def find_violations(library_directory: Path) -> Iterator[str]:
    headers = sorted(path for path in library_directory.rglob("*") if path.is_file())
    if not headers:
        yield f"{library_directory}: contains no headers"
    for header in headers:
        layer = get_layer(header, library_directory)
        if layer not in LAYERS:
            yield f"{header}: directory '{layer}' is not in LAYERS"
            continue
        allowed_layers = LAYERS[: LAYERS.index(layer) + 1]
        for line_number, included in find_includes(header, library_directory):
            if get_layer(included, library_directory) not in allowed_layers:
                name = included.relative_to(library_directory)
                yield f"{header}:{line_number}: layer '{layer}' must not include {name}"


if __name__ == "__main__":
    default_directory = Path(__file__).parent.parent / "include" / "tensorops"
    directory = Path(sys.argv[1]) if len(sys.argv) > 1 else default_directory
    sys.exit("\n".join(find_violations(directory.resolve())) or None)
