#!/usr/bin/env python3
"""Fails unless each C++ block in the project's Markdown appears in examples/ or include/.

Only the indentation of the block as a whole may differ.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent

BLOCK = re.compile(r"^ *```(?:cpp|c\+\+)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def find_project_files(top: Path, *suffixes: str) -> Iterator[Path]:
    for directory, children, names in os.walk(top):
        children[:] = [c for c in children if not c.startswith((".", "build", "subprojects"))]
        yield from (Path(directory, name) for name in sorted(names) if name.endswith(suffixes))


def is_contained_in(block: str, source: list[str]) -> bool:
    length = block.count("\n")
    windows = ("".join(source[start : start + length]) for start in range(len(source)))
    return dedent(block) in map(dedent, windows)


def main(root: Path) -> None:
    sources = [
        path.read_text(encoding="utf-8").splitlines(keepends=True)
        for directory in ("examples", "include")
        for path in find_project_files(root / directory, ".cpp", ".hpp")
    ]
    blocks = {}
    for page in find_project_files(root, ".md"):
        text = page.read_text(encoding="utf-8")
        for match in BLOCK.finditer(text):
            line = text.count("\n", 0, match.start()) + 1
            blocks[f"{page.relative_to(root)}:{line}"] = match[1]
    if not blocks:
        sys.exit(f"no C++ block was found under {root}")
    strays = [
        at for at, block in blocks.items() if not any(is_contained_in(block, s) for s in sources)
    ]
    if strays:
        sys.exit("\n".join(f"{at}: this block is not in examples/ or include/" for at in strays))
    print(f"all {len(blocks)} blocks were found")


if __name__ == "__main__":
    main(Path(__file__).resolve().parents[2])
