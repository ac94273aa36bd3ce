"""Pillow's antialiased resize, on images that are already in its own layout."""

from collections.abc import Iterator

import numpy as np
import PIL
from PIL import Image

from ..graph import Candidate, Node

VERSIONS = {"Pillow": PIL.__version__}


def generate_candidates(root: Node, _threads: int) -> Iterator[Candidate]:
    if root.op != "antialiased":
        return
    x, channel_axis = root.args[0].data[0], 2 if root.axes == (1, 2) else 0
    # Pillow's float images have one channel.
    arrays = [x] if root.dtype == np.uint8 else list(np.moveaxis(x, channel_axis, 0))
    images = [Image.fromarray(np.ascontiguousarray(array)) for array in arrays]
    height, width = root.size

    def run() -> list[Image.Image]:
        return [image.resize((width, height), Image.Resampling.BILINEAR) for image in images]

    result = np.stack([np.asarray(image) for image in run()], channel_axis)
    yield Candidate("pillow", run, result.reshape(root.shape))
