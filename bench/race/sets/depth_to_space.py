"""depth_to_space and space_to_depth, in NCHW and in NHWC."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import TYPE_CHECKING

import numpy as np

from ..graph import Array, Candidate, Node, allocate_aligned, from_array, tensor
from ..workload import ExtentMap, Workload, WorkloadSet
from ._peers import NCHW_TO_NHWC, NHWC_TO_NCHW, generate_ort_candidates, make_candidate

if TYPE_CHECKING:
    from ..engines.ort import Model

# The factors of each side's axes: channel, row, column, and row and column within a block.
FACTORS = {
    "nchw": {"space": "chiwj", "dcr": "ijchw", "crd": "cijhw"},
    "nhwc": {"space": "hiwjc", "dcr": "hwijc", "crd": "hwcij"},
}


@dataclass
class BlockMove:
    layout: str
    order: str
    to_space: bool
    block_size: int
    channels: int
    size: tuple[int, int]  # of the deep side
    dtype: str

    def __post_init__(self) -> None:
        (h, w), b, c = self.size, self.block_size, self.channels
        sides: list[tuple[str, tuple[int, ...]]] = [
            (self.order, (1, c * b * b, h, w)),
            ("space", (1, c, h * b, w * b)),
        ]
        if self.layout == "nhwc":
            sides = [(side, tuple(shape[i] for i in NCHW_TO_NHWC)) for side, shape in sides]
        (source, source_shape), (target, self.shape) = sides[:: 1 if self.to_space else -1]
        self.source_axes, self.axes = FACTORS[self.layout][source], FACTORS[self.layout][target]
        self.extents = {"c": c, "h": h, "w": w, "i": b, "j": b}
        self.x = tensor(source_shape, self.dtype).data
        self.factored = self.x.reshape([self.extents[axis] for axis in self.source_axes])
        self.permutation = [self.source_axes.index(axis) for axis in self.axes]

    def compute_expected(self) -> Array:
        return self.factored.transpose(self.permutation).reshape(self.shape)

    def allocate_output(self) -> tuple[Array, Array]:
        output = allocate_aligned(self.shape, self.dtype)
        return output, output.reshape([self.extents[axis] for axis in self.axes])

    def generate_opencv(self, _threads: int) -> Iterator[Candidate]:
        import cv2

        output, factored = self.allocate_output()
        copy = partial(np.copyto, factored, self.factored.transpose(self.permutation))
        yield make_candidate("numpy", [copy], output)
        deep, space = (self.factored, factored)[:: 1 if self.to_space else -1]
        b, c, deep_axes = self.block_size, self.channels, FACTORS[self.layout][self.order]
        output.fill(0)
        if self.layout == "nchw":
            planes = np.einsum(f"{deep_axes}->cijhw", deep)
            pairs = [(list(planes[k, i]), space[k, :, i]) for k in range(c) for i in range(b)]
            steps = [
                partial(cv2.merge, split, merged)
                if self.to_space
                else partial(cv2.split, merged, split)
                for split, merged in pairs
            ]
            yield make_candidate("opencv", steps, output)
        elif c * b * b <= 128:  # its limit on channels
            indices = np.arange(c * b * b).reshape(deep.shape[2:])
            deep_channels = np.einsum(f"{deep_axes[2:]}->ijc", indices).ravel().tolist()
            sides = [
                [deep.reshape(*self.size, -1)],
                [space[:, i].reshape(*self.size, -1) for i in range(b)],
            ]
            step = 1 if self.to_space else -1
            routes = [n for k, source in enumerate(deep_channels) for n in (source, k)[::step]]
            source, target = sides[::step]
            yield make_candidate(
                "opencv", [partial(cv2.mixChannels, source, target, routes)], output
            )

    def generate_pytorch(self, _threads: int) -> Iterator[Candidate]:
        import torch

        output, factored = self.allocate_output()
        permuted = torch.from_numpy(self.factored).permute(self.permutation)
        yield make_candidate(
            "pytorch", [partial(torch.from_numpy(factored).copy_, permuted)], output
        )
        if self.order == "crd":
            is_planar = self.layout == "nchw"
            x = torch.from_numpy(self.x if is_planar else self.x.transpose(NHWC_TO_NCHW))
            shuffle = torch.pixel_shuffle if self.to_space else torch.pixel_unshuffle
            run = partial(shuffle, x, self.block_size)
            result = run().numpy()
            yield Candidate(
                "pytorch-shuffle", run, result if is_planar else result.transpose(NCHW_TO_NHWC)
            )

    def generate_ort(self, threads: int) -> Iterator[Candidate]:
        def transpose(model: "Model", x: str) -> str:
            return model.emit("Transpose", [x], perm=self.permutation)

        def move_blocks(model: "Model", x: str) -> str:
            if self.to_space:
                mode = self.order.upper()
                return model.emit("DepthToSpace", [x], blocksize=self.block_size, mode=mode)
            return model.emit("SpaceToDepth", [x], blocksize=self.block_size)

        output, factored = self.allocate_output()
        yield from generate_ort_candidates(
            {"x": self.factored}, transpose, factored, output, threads
        )
        if self.layout == "nchw" and (self.to_space or (self.order, self.dtype) == ("dcr", "f4")):
            output.fill(0)
            yield from generate_ort_candidates({"x": self.x}, move_blocks, output, output, threads)

    def generate_litert(self, threads: int) -> Iterator[Candidate]:
        if (self.layout, self.order) != ("nhwc", "dcr"):
            return
        from ..engines import litert

        code = litert.OP.DEPTH_TO_SPACE if self.to_space else litert.OP.SPACE_TO_DEPTH
        options = "DepthToSpaceOptions" if self.to_space else "SpaceToDepthOptions"
        model = litert.Model(x := from_array(self.x))
        result = Node("move_blocks", self.shape, self.x.dtype)
        model.tensors, model.feeds = [], {}
        model.output = model.emit(code, result, [x], options, blockSize=self.block_size)
        for name, resolver in litert.RESOLVERS.items():
            interpreter = model.invoke_with(resolver, threads)
            yield Candidate(name, interpreter.invoke, interpreter.get_tensor(model.output))


def make_workload(name: str, side: int, rng: Random, map_extent: ExtentMap) -> Workload:
    """`name` is FUNCTION/LAYOUT-ORDER-TYPE-CHANNELSxBLOCK."""
    function, _, case = name.partition("/")
    layout, order, dtype, sizes = case.split("-")
    channels, block_size = map(int, sizes.split("x"))
    height, width = (map_extent(rng.randint(side * 9 // 10, side * 11 // 10)) for _ in range(2))
    to_space, dtype = function == "depth_to_space", {"u8": "u1", "f32": "f4"}[dtype]
    move = BlockMove(layout, order, to_space, block_size, channels, (height, width), dtype)
    return Workload(
        inputs={"x": move.x},
        parameters={
            "block_size": block_size,
            "order": int(order == "crd"),
            "axis": layout.index("c"),
        },
        expression=f"to::{function}(x, block_size, static_cast<to::depth_order>(order), axis)",
        output_shape=move.shape,
        output_dtype=dtype,
        compute_expected=move.compute_expected,
        tolerance=0,
        peers={
            "opencv": move.generate_opencv,
            "pytorch": move.generate_pytorch,
            "ort": move.generate_ort,
            "litert": move.generate_litert,
        },
    )


# The mean extent of the deep side's spatial axes.
SIDES = {
    "depth_to_space/nchw-crd-f32-3x4": 128,
    "depth_to_space/nchw-crd-u8-3x3": 200,
    "depth_to_space/nchw-crd-f32-64x2": 48,
    "depth_to_space/nchw-dcr-u8-17x2": 100,
    "depth_to_space/nhwc-dcr-u8-3x3": 200,
    "depth_to_space/nhwc-dcr-f32-3x2": 128,
    "depth_to_space/nhwc-dcr-u8-64x2": 56,
    "depth_to_space/nhwc-crd-u8-3x4": 128,
    "depth_to_space/nhwc-crd-f32-17x2": 64,
    "depth_to_space/nhwc-crd-u8-64x2": 56,
    "space_to_depth/nchw-dcr-f32-3x2": 160,
    "space_to_depth/nchw-crd-u8-17x4": 56,
    "space_to_depth/nhwc-dcr-u8-3x2": 320,
    "space_to_depth/nhwc-crd-f32-32x2": 48,
}
SET = WorkloadSet(
    workloads={name: partial(make_workload, name, side) for name, side in SIDES.items()},
    peers=["opencv", "pytorch", "ort", "litert"],
    target_ratio=2.0,
)
