"""Classifier inputs, the byte-exact presets, and OpenCV's area and cubic filters, on RGB bytes."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random

import numpy as np

from ..graph import Array, Candidate, allocate_aligned, from_array, tensor
from ..workload import ExtentMap, Peer, Workload, WorkloadFactory, WorkloadSet

Size = tuple[int, int]
PHOTOGRAPHS = ((375, 500), (333, 500), (480, 640), (427, 640), (640, 480))
FRAMES = ((480, 640), (720, 1280), (1080, 1920))
SMALL_IMAGES = ((120, 160), (224, 224), (240, 320), (360, 640))
BYTE_EXACT_PRESETS = (
    "pillow_bilinear",
    "pillow_bicubic",
    "pillow_lanczos",
    "torchvision_bilinear",
    "torchvision_bicubic",
)
MEAN, DEVIATION = np.array([[123.675, 116.28, 103.53], [58.395, 57.12, 57.375]], "f4")


def prepare_pytorch(x: Array, size: Size, mode: str, antialias: bool = True) -> Callable[[], Array]:
    """Channels-last bytes have PyTorch's fastest kernels."""
    import torch

    batch = torch.from_numpy(x)[None].permute(0, 3, 1, 2)
    interpolate = partial(torch.nn.functional.interpolate, mode=mode, antialias=antialias)
    return lambda: interpolate(batch, size).numpy()[0].transpose(1, 2, 0)


def generate_pytorch(
    x: Array, size: Size, mode: str, antialias: bool, _threads: int
) -> Iterator[Candidate]:
    run = prepare_pytorch(x, size, mode, antialias)
    yield Candidate("pytorch", run, run())


def generate_pillow(x: Array, size: Size, mode: str, _threads: int) -> Iterator[Candidate]:
    from PIL import Image

    image = Image.fromarray(x)
    run = partial(image.resize, size[::-1], Image.Resampling[mode.upper()])
    yield Candidate("pillow", run, np.asarray(run()))
    if mode == "box" and x.shape[0] % size[0] == 0:
        reduce = partial(image.reduce, x.shape[0] // size[0])
        yield Candidate("pillow-reduce", reduce, np.asarray(reduce()))


def generate_opencv(x: Array, size: Size, mode: str, _threads: int) -> Iterator[Candidate]:
    import cv2

    output = allocate_aligned((*size, 3), "u1")
    run = partial(cv2.resize, x, size[::-1], output, interpolation=getattr(cv2, f"INTER_{mode}"))
    run()
    yield Candidate("opencv", run, output)


def generate_onnxruntime(x: Array, size: Size, mode: str, threads: int) -> Iterator[Candidate]:
    from ..engines import ort

    for name, order in (("onnxruntime", (0, 1, 2)), ("onnxruntime-planar", (2, 0, 1))):
        model = ort.Model()
        source = np.ascontiguousarray(x.transpose(order)[None])
        output = allocate_aligned([1, *((*size, 3)[axis] for axis in order)], "u1")
        inputs = [model.add(from_array(source)), "", "", model.constant(output.shape, "i8")]
        attributes = {"antialias": 1, "exclude_outside": 1, "cubic_coeff_a": -0.5}
        result = model.emit("Resize", inputs, "", mode=mode.removeprefix("bi"), **attributes)
        session = model.session(ort.make_value_info(result, output), threads)
        binding = session.io_binding()
        binding.bind_cpu_input(inputs[0], source)
        binding.bind_output(result, "cpu", 0, output.dtype, output.shape, output.ctypes.data)
        session.run_with_iobinding(binding)
        run = partial(session.run_with_iobinding, binding)
        yield Candidate(name, run, output[0].transpose(np.argsort(order)))


def get_first_result(peer: Peer) -> Array:
    return np.asarray(next(iter(peer(1))).result)


def get_preset_peers(preset: str, x: Array, size: Size) -> dict[str, Peer]:
    """The first is the framework whose result the preset reproduces."""
    framework, mode = preset.split("_")
    if preset == "opencv_area":
        return {
            "opencv": partial(generate_opencv, x, size, "AREA"),
            "pillow": partial(generate_pillow, x, size, "box"),
        }
    if preset == "opencv_cubic":
        return {
            "opencv": partial(generate_opencv, x, size, "CUBIC"),
            "pytorch": partial(generate_pytorch, x, size, "bicubic", False),
        }
    pillow: dict[str, Peer] = {"pillow": partial(generate_pillow, x, size, mode)}
    pytorch: dict[str, Peer] = {"pytorch": partial(generate_pytorch, x, size, mode, True)}
    peers = pillow | pytorch if framework == "pillow" else pytorch | pillow
    if mode != "lanczos":
        peers["ort"] = partial(generate_onnxruntime, x, size, mode)
    if mode == "bilinear" and size[0] >= x.shape[0]:  # upscaling needs no antialiasing
        peers["opencv"] = partial(generate_opencv, x, size, "LINEAR")
    return peers


def make_resize(
    preset: str,
    sources: tuple[Size, ...],
    draw_scale: Callable[[Random], float],
    rng: Random,
    map_extent: ExtentMap,
) -> Workload:
    (height, width), scale = rng.choice(sources), draw_scale(rng)
    x = tensor((map_extent(height), map_extent(width), 3), "u1").data
    size = map_extent(round(height * scale)), map_extent(round(width * scale))
    peers = get_preset_peers(preset, x, size)
    return Workload(
        inputs={"x": x},
        parameters={"size": size},
        expression=f"to::resize(x, size, to::preset::{preset})",
        output_shape=(*size, 3),
        output_dtype="u1",
        compute_expected=partial(get_first_result, next(iter(peers.values()))),
        tolerance=0 if preset in BYTE_EXACT_PRESETS else 1,
        peers=peers,
    )


def make_classifier_input(
    preset: str, sources: tuple[Size, ...], rng: Random, map_extent: ExtentMap
) -> Workload:
    """Shortest edge to 256, center crop to 224, normalize, and HWC to CHW."""
    height, width = map(map_extent, rng.choice(sources))
    edge, side = map_extent(256), map_extent(224)
    x = tensor((height, width, 3), "u1").data
    size = edge * height // min(height, width), edge * width // min(height, width)
    top, left = (size[0] - side) // 2, (size[1] - side) // 2
    crop = np.s_[top : top + side, left : left + side]

    def finish_with_opencv(name: str, get_crop: Callable[[], Array]) -> Candidate:
        import cv2

        output = allocate_aligned((3, side, side), "f4")
        planes = [allocate_aligned((side, side), "u1") for _ in range(3)]
        tables = (np.arange(256, dtype="f4") - MEAN[:, None]) / DEVIATION[:, None]
        steps = list(zip(planes, tables, output, strict=True))

        def run() -> None:
            cv2.split(get_crop(), planes)
            for step in steps:
                cv2.LUT(*step)

        run()
        return Candidate(name, run, output)

    def generate_pytorch_pipelines(_threads: int) -> Iterator[Candidate]:
        import torch

        resize = prepare_pytorch(x, size, "bicubic")
        output = torch.empty(3, side, side)
        mean, deviation = (torch.from_numpy(v)[:, None, None] for v in (MEAN, DEVIATION))

        def run() -> None:
            pixels = torch.from_numpy(resize()[crop]).permute(2, 0, 1)
            output.copy_(pixels).sub_(mean).div_(deviation)

        run()
        yield Candidate("pytorch", run, output.numpy())
        yield finish_with_opencv("pytorch+opencv", lambda: resize()[crop])

    def generate_pillow_pipelines(_threads: int) -> Iterator[Candidate]:
        from PIL import Image

        resize = partial(Image.fromarray(x).resize, resample=Image.Resampling.BICUBIC)
        yield finish_with_opencv("pillow", lambda: np.asarray(resize(size[::-1]))[crop])
        # With a box, Pillow computes only the crop.
        x_ratio, y_ratio = width / size[1], height / size[0]
        box = left * x_ratio, top * y_ratio, (left + side) * x_ratio, (top + side) * y_ratio
        yield finish_with_opencv("pillow-box", lambda: np.asarray(resize((side, side), box=box)))

    peers: dict[str, Peer] = {
        "pillow": generate_pillow_pipelines,
        "pytorch": generate_pytorch_pipelines,
    }
    resized = f"to::resize(x, size, to::preset::{preset})"
    cropped = f"to::center_crop({resized}, {{side, side}}, to::crop_offset::floor)"
    return Workload(
        inputs={"x": x},
        parameters={"size": size, "side": side, "mean": MEAN, "deviation": DEVIATION},
        expression=f"to::transpose((to::cast<float>({cropped}) - mean) / deviation, {{2, 0, 1}})",
        output_shape=(3, side, side),
        output_dtype="f4",
        compute_expected=partial(
            get_first_result, peers["pillow" if preset.startswith("pillow") else "pytorch"]
        ),
        tolerance=0,
        peers=peers,
        bytes_read=x.nbytes * side * side // (size[0] * size[1]),
    )


def bind_downscale(preset: str) -> WorkloadFactory:
    return partial(make_resize, preset, FRAMES, lambda rng: 1 / rng.uniform(1.5, 6))


def bind_upscale(preset: str) -> WorkloadFactory:
    return partial(make_resize, preset, SMALL_IMAGES, lambda rng: rng.uniform(1.3, 4))


def make_workloads() -> dict[str, WorkloadFactory]:
    workloads: dict[str, WorkloadFactory] = {}
    for preset in ("pillow_bicubic", "torchvision_bicubic"):
        for name, sources in (("photo", PHOTOGRAPHS), ("1080p", FRAMES[-1:])):
            factory = partial(make_classifier_input, preset, sources)
            workloads[f"classifier/{preset.split('_')[0]} {name}"] = factory
    for preset in (*BYTE_EXACT_PRESETS, "opencv_cubic"):
        workloads[f"{preset}/down"] = bind_downscale(preset)
        workloads[f"{preset}/up"] = bind_upscale(preset)
    workloads["opencv_area/down"] = bind_downscale("opencv_area")
    workloads["opencv_area/whole factor"] = partial(
        make_resize, "opencv_area", FRAMES, lambda rng: 1 / rng.choice((2, 4, 5, 8))
    )
    return workloads


SET = WorkloadSet(
    workloads=make_workloads(),
    peers=["pillow", "pytorch", "opencv", "ort"],
    target_ratio=3.0,
    min_ratio=1.0,
)
