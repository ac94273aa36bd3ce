"""The memory floor: reads and writes as many bytes as the workload must, and computes nothing."""

import ctypes
import math
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np

from .. import native
from ..graph import Candidate, allocate_aligned
from ..workload import Workload

VERSIONS: dict[str, str] = {}


@cache
def load_kernels() -> ctypes.CDLL:
    flags = [native.get_isa_flag(), "-O2", "-funroll-loops"]
    return native.load(Path(__file__).with_suffix(".cpp").read_text(), flags)


def generate_candidates(workload: Workload, _threads: int) -> Iterator[Candidate]:
    library = load_kernels()
    bytes_read = workload.bytes_read
    if bytes_read is None:
        bytes_read = sum(array.nbytes for array in workload.inputs.values())
    bytes_written = math.prod(workload.output_shape) * np.dtype(workload.output_dtype).itemsize
    source = allocate_aligned([bytes_read // 4], "i4")
    target = allocate_aligned([max(16, bytes_written // 4)], "i4")
    source[:] = np.arange(source.size)
    pointers = [a.ctypes.data_as(ctypes.c_void_p) for a in (source, target)]  # own the arrays
    args = pointers[0], ctypes.c_size_t(source.size), pointers[1], ctypes.c_size_t(target.size)
    for transfer in (library.copy_cached, library.copy_streaming, library.copy_with_libc):
        yield Candidate("floor", partial(transfer, *args), None)
