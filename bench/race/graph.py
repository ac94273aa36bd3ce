"""A workload written once, as a small graph that every engine can build."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
Quant = tuple[float, int]
Run = Callable[[], object]
RNG = np.random.default_rng(2027)


class UnsupportedError(Exception):
    """The engine cannot run this workload."""


class Candidate(NamedTuple):
    """One implementation of a workload, and the result of running it once."""

    name: str
    run: Run
    result: Array | None


@dataclass(eq=False)
class Node:
    op: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    quant: Quant | None = None
    args: tuple[Node, ...] = ()
    data: Array = field(default_factory=lambda: np.empty(0))  # of an input
    const: bool = False  # an input that is part of the model
    axis: int = 0  # of concat, stack and flip
    axes: tuple[int, ...] = ()  # of resizes and crop; the order of a transpose
    coords: str = "half_pixel"
    origin: tuple[int, ...] = ()  # where a crop starts
    fill: int = 0  # of letterbox

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * int(self.dtype.itemsize)

    @property
    def size(self) -> tuple[int, ...]:
        return tuple(self.shape[axis] for axis in self.axes)

    @property
    def source_size(self) -> tuple[int, ...]:
        return tuple(self.args[0].shape[axis] for axis in self.axes)

    @property
    def scales(self) -> tuple[int, ...]:
        return tuple(m // n for m, n in zip(self.size, self.source_size, strict=True))

    @property
    def required_quant(self) -> Quant:
        if self.quant is None:
            raise ValueError(f"{self.op} is not quantized")
        return self.quant


def allocate_aligned(shape: Sequence[int], dtype: DTypeLike) -> Array:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 128, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)


def from_array(data: Array, quant: Quant | None = None, const: bool = False) -> Node:
    return Node("input", data.shape, data.dtype, quant, data=data, const=const)


def tensor(
    shape: Sequence[int], dtype: str = "f4", quant: Quant | None = None, const: bool = False
) -> Node:
    data = allocate_aligned(shape, dtype)
    if data.dtype.kind == "f":
        data[...] = RNG.uniform(-10, 10, shape)
    else:
        info = np.iinfo(data.dtype)
        data[...] = RNG.integers(info.min, info.max, shape, data.dtype, endpoint=True)
    return from_array(data, quant, const)


def prelu(x: Node, alpha: Node, quant: Quant | None = None) -> Node:
    return Node("prelu", x.shape, x.dtype, quant, (x, alpha))


def concat(axis: int, *xs: Node, quant: Quant | None = None) -> Node:
    shape = list(xs[0].shape)
    shape[axis] = sum(x.shape[axis] for x in xs)
    return Node("concat", tuple(shape), xs[0].dtype, quant, xs, axis=axis)


def stack(axis: int, *xs: Node, quant: Quant | None = None) -> Node:
    shape = list(xs[0].shape)
    shape.insert(axis % (len(shape) + 1), len(xs))
    return Node("stack", tuple(shape), xs[0].dtype, quant, xs, axis=axis)


def resize(
    op: str, x: Node, size: Sequence[int], coords: str = "half_pixel", axes: Sequence[int] = (1, 2)
) -> Node:
    """An op that gives `axes` the extents in `size`: bilinear, nearest, antialiased and others."""
    shape = list(x.shape)
    shape[axes[0]], shape[axes[1]] = size
    return Node(op, tuple(shape), x.dtype, x.quant, (x,), axes=tuple(axes), coords=coords)


def upsample(x: Node, scales: Sequence[int], axes: Sequence[int]) -> Node:
    size = [x.shape[axis] * scale for scale, axis in zip(scales, axes, strict=True)]
    return resize("upsample", x, size, axes=axes)


def crop(x: Node, origin: Sequence[int], size: Sequence[int]) -> Node:
    node = resize("crop", x, size)
    node.origin = tuple(origin)
    return node


def apply_crop(n: Node, image: Array) -> Array:
    (top, left), (height, width) = n.origin, n.size
    return image[:, top : top + height, left : left + width]


def letterbox(x: Node, size: Sequence[int], fill: int) -> Node:
    node = resize("letterbox", x, size)
    node.fill = fill
    return node


def get_content_region(n: Node) -> tuple[slice, slice]:
    """The rows and columns of a letterbox that are not padding."""
    sides = list(zip(n.size, n.source_size, strict=True))
    ratio = min(Fraction(outer, source) for outer, source in sides)
    inner = [(outer, max(1, round(source * ratio))) for outer, source in sides]
    rows, columns = (slice((outer - m) // 2, (outer - m) // 2 + m) for outer, m in inner)
    return rows, columns


def flip(x: Node, axis: int) -> Node:
    return Node("flip", x.shape, x.dtype, x.quant, (x,), axis=axis)


def transpose(x: Node, order: Sequence[int]) -> Node:
    shape = tuple(x.shape[axis] for axis in order)
    return Node("transpose", shape, x.dtype, x.quant, (x,), axes=tuple(order))


def quantize(x: Node, dtype: DTypeLike, quant: Quant | None) -> Node:
    return Node("requantize" if x.quant else "quantize", x.shape, np.dtype(dtype), quant, (x,))


def dequantize(x: Node) -> Node:
    return Node("dequantize", x.shape, np.dtype("f4"), None, (x,))


def normalize(x: Node) -> Node:
    """(float(x) - mean) * inverse_std, per channel of the last axis."""
    mean = from_array(np.linspace(103, 124, x.shape[-1], dtype="f4"), const=True)
    gain = from_array(np.linspace(0.0171, 0.0175, x.shape[-1], dtype="f4"), const=True)
    real = Node("cast", x.shape, mean.dtype, None, (x,))
    centered = Node("sub", x.shape, mean.dtype, None, (real, mean))
    return Node("mul", x.shape, mean.dtype, None, (centered, gain))
