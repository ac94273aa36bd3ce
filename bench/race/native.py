"""Compiles C++ against the project's headers, once per distinct source, command and header tree."""

import ctypes
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from . import environments

ISA_FLAGS = {"native": "-march=native", "avx2": "-march=x86-64-v3", "sse2": "-march=x86-64"}
INCLUDE = Path(os.environ.get("RACE_INCLUDE") or environments.PROJECT / "include").resolve()


def get_compiler() -> list[str]:
    command = shlex.split(os.environ.get("RACE_CXX") or "g++")
    if not shutil.which(command[0]):
        sys.exit(f"compiler {command[0]} not found; set RACE_CXX")
    return command


def get_compiler_version() -> str:
    return subprocess.check_output([*get_compiler(), "--version"], text=True).splitlines()[0]


def get_isa_flag() -> str:
    return ISA_FLAGS[os.environ.get("RACE_ISA", "native")]


def get_project_flags() -> list[str]:
    return [get_isa_flag(), *shlex.split(os.environ.get("RACE_FLAGS", "-O3 -DNDEBUG"))]


def get_project_headers() -> list[Path]:
    if not (INCLUDE / "tensorops" / "ops.hpp").exists():
        sys.exit(f"RACE_INCLUDE: {INCLUDE} does not contain tensorops/ops.hpp")
    return sorted(INCLUDE.rglob("*.hpp"))


def load(source: str, flags: Sequence[str], headers: Sequence[Path] = ()) -> ctypes.CDLL:
    """The shared library built from `source`. A change to one of `headers` rebuilds it."""
    includes = [f"-I{INCLUDE}"]
    for name in ("xsimd", "cxx"):  # cxx has an older xsimd, so it must be searched last
        includes += ["-isystem", str(environments.get_prefix(name) / "include")]
    command = [*get_compiler(), "-std=c++23", "-shared", "-fPIC", *flags, *includes]
    inputs = repr((source, command, [header.read_bytes() for header in headers]))
    library = environments.ROOT / "built" / f"{hashlib.sha256(inputs.encode()).hexdigest()[:16]}.so"
    if not library.exists():
        library.parent.mkdir(parents=True, exist_ok=True)
        source_file = library.with_suffix(".cpp")
        source_file.write_text(source)
        # An interrupted or concurrent build must not leave a partial library in the cache.
        temporary = library.with_suffix(f".{os.getpid()}.tmp")
        process = subprocess.run(
            [*command, source_file, "-o", temporary], capture_output=True, text=True, check=False
        )
        if process.returncode:
            sys.exit(f"{process.stderr[:3500]}\n{source_file} does not compile")
        temporary.replace(library)
    return ctypes.CDLL(str(library))
