"""OpenCV (with IPP where its build has it) and NumPy, writing into prepared buffers."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

from ..graph import Array, Candidate, Node, Run, allocate_aligned, apply_crop, get_content_region

VERSIONS = {"OpenCV": cv2.__version__, "NumPy": np.__version__}
INTERPOLATIONS = {
    "upsample": [cv2.INTER_NEAREST, cv2.INTER_NEAREST_EXACT],
    "nearest": [cv2.INTER_NEAREST_EXACT],
    "bilinear": [cv2.INTER_LINEAR, cv2.INTER_LINEAR_EXACT],
}


def chain_steps(steps: list[Run]) -> Run:
    def run() -> None:
        for step in steps:
            step()

    return run


def generate_resizes(n: Node, out: Array) -> Iterator[Run]:
    if n.coords != "half_pixel":
        return
    x, size = n.args[0].data[0], n.size[::-1]
    pairs = [(x, out[0])] if n.axes == (1, 2) else list(zip(x, out[0], strict=True))

    def run(flag: int) -> None:
        for source, target in pairs:
            cv2.resize(source, size, target, interpolation=flag)

    for flag in INTERPOLATIONS[n.op]:
        yield partial(run, flag)


class FrameToPlanes:
    """A resize, or crop, flip and letterbox; then normalize, and HWC to CHW."""

    def __init__(self, n: Node, out: Array) -> None:
        centered, gain = n.args[0].args
        real, mean = centered.args
        self.out, self.resized = out, real.args[0]
        self.mean: list[float] = mean.data.tolist()
        self.gain: list[float] = gain.data.tolist()
        self.letterboxed = self.resized.op == "letterbox"
        if self.letterboxed:
            crop = self.resized.args[0].args[0]
            self.frame = apply_crop(crop, crop.args[0].data)[0]
            self.rows, self.columns = get_content_region(self.resized)
        else:
            self.frame = self.resized.args[0].data[0]
            self.rows, self.columns = (slice(0, side) for side in self.resized.size)

    def make_blob_run(self) -> Run:
        size = self.resized.size[::-1]
        params = cv2.dnn.Image2BlobParams(tuple(self.gain), size, tuple(self.mean))
        if self.letterboxed:
            params.swapRB = True
            params.paddingmode = cv2.dnn.DNN_PMODE_LETTERBOX
            params.borderValue = (self.resized.fill,) * 3
        return partial(cv2.dnn.blobFromImageWithParams, self.frame, self.out, params)

    def make_chained_run(self, use_lut: bool) -> Run:
        """Converts only the content region, into the output. The split swaps the channels."""
        rows, columns = self.rows, self.columns
        size = rows.stop - rows.start, columns.stop - columns.start
        resized_image, planes = (
            allocate_aligned((*size, 3), "u1"),
            [allocate_aligned(size, "u1") for _ in range(3)],
        )
        steps: list[Run] = [
            partial(cv2.resize, self.frame, size[::-1], resized_image),
            partial(cv2.split, resized_image, planes[::-1] if self.letterboxed else planes),
        ]
        for plane, out, mean, gain in zip(planes, self.out[0], self.mean, self.gain, strict=True):
            table, content = ((np.arange(256) - mean) * gain).astype("f4"), out[rows, columns]
            weights = plane, gain, plane, 0.0, -mean * gain
            apply_lut = partial(cv2.LUT, plane, table, content)
            scale = partial(cv2.addWeighted, *weights, content, cv2.CV_32F)
            steps.append(apply_lut if use_lut else scale)
            above, below = out[: rows.start], out[rows.stop :]
            left, right = out[rows, : columns.start], out[rows, columns.stop :]
            padding = table[self.resized.fill]
            steps += [
                partial(border.fill, padding)
                for border in (above, below, left, right)
                if border.size
            ]
        return chain_steps(steps)


def generate_concats(n: Node, out: Array) -> Iterator[tuple[str, Run]]:
    xs = [arg.data for arg in n.args]
    if n.op == "stack":
        yield "numpy", lambda: np.stack(xs, n.axis, out=out)
        planes, merged = [x.reshape(len(x), -1) for x in xs], out.reshape(len(out), -1, len(xs))
    else:
        yield "numpy", lambda: np.concatenate(xs, n.axis, out=out)
        planes, merged = [x[0] for x in xs], out[0]
    if n.axis in (-1, len(n.shape) - 1) and n.dtype != np.int64 and merged.ndim == 3:
        yield "opencv", partial(cv2.merge, planes, merged)


def generate_runs(n: Node, out: Array) -> Iterator[tuple[str, Run]]:
    if n.op == "transpose":
        frame = FrameToPlanes(n, out)
        yield "opencv-blob", frame.make_blob_run()
        yield "opencv", frame.make_chained_run(use_lut=False)
        yield "opencv-lut", frame.make_chained_run(use_lut=True)
    elif any(arg.op != "input" for arg in n.args):
        return
    elif n.op in INTERPOLATIONS:
        yield from (("opencv", run) for run in generate_resizes(n, out))
    elif n.op in ("concat", "stack") and not n.quant:
        yield from generate_concats(n, out)


def set_thread_count(threads: int) -> None:
    cv2.setNumThreads(threads)


def generate_candidates(root: Node, _threads: int) -> Iterator[Candidate]:
    out = allocate_aligned(root.shape, root.dtype)
    for name, run in generate_runs(root, out):
        try:
            out.fill(0)
            run()
        except cv2.error:
            continue  # a type or channel count that this call does not take
        yield Candidate(name, run, out)
