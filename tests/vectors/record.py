"""Record small results of other libraries for recorded_test.cpp.

python tests/vectors/record.py litert    # needs numpy and ai-edge-litert==2.5.1
python tests/vectors/record.py block     # likewise; for examples/runtimes/inverted_residual.cpp
python tests/vectors/record.py pillow    # needs numpy and Pillow
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from zlib import crc32

import numpy as np

RANDOM = np.random.default_rng(0)


@dataclass
class Tensor:
    values: np.ndarray
    scale: float = 0.0
    zero_point: int = 0
    channel_scales: Sequence[float] = ()  # instead of `scale`, with zero points of 0
    channel_axis: int = 0

    def __str__(self) -> str:
        type_name = self.values.dtype.name.replace("float32", "float")
        header = [type_name, np.float32(self.scale), self.zero_point, self.values.ndim]
        return " ".join(map(str, [*header, *self.values.shape, *self.values.flat]))


@dataclass
class Operator:
    name: str
    inputs: Sequence[int]  # indices of tensors
    output: int
    options: str = ""
    fields: dict[str, object] = field(default_factory=dict)


Recording = tuple[str, Sequence[Tensor]]


def random_floats(*shape: int) -> Tensor:
    """Multiples of 0.25 from -100 to 100, which print briefly and make ties when quantized."""
    return Tensor(RANDOM.integers(-400, 401, shape).astype("float32") / 4)


def random_codes(dtype: str, scale: float, *shape: int) -> Tensor:
    limits = np.iinfo(dtype)
    values = RANDOM.integers(limits.min, limits.max, shape, endpoint=True).astype(dtype)
    middle = (limits.min + limits.max + 1) // 2
    symmetric = dtype == "int16" or scale == 0
    return Tensor(values, scale, 0 if symmetric else middle + int(RANDOM.integers(-20, 21)))


def run_graph(tensors: Sequence[Tensor], operators: Sequence[Operator]) -> Tensor:
    """Run a model on the reference kernels, and return the output of its last operator."""
    import flatbuffers
    from ai_edge_litert import schema_py_generated as schema
    from ai_edge_litert.interpreter import Interpreter, OpResolverType

    def make_table(kind: str, **members: object) -> object:
        instance = getattr(schema, f"{kind}T")()
        vars(instance).update(members)
        return instance

    def declare_tensor(x: Tensor) -> object:
        scales = list(x.channel_scales) or [x.scale]
        quantization = make_table(
            "QuantizationParameters",
            scale=scales,
            zeroPoint=[x.zero_point] * len(scales),
            quantizedDimension=x.channel_axis,
        )
        return make_table(
            "Tensor",
            shape=list(x.values.shape),
            type=getattr(schema.TensorType, x.values.dtype.name.upper()),
            quantization=quantization if scales[0] else None,
        )

    def declare_operator(index: int, op: Operator) -> object:
        return make_table(
            "Operator",
            opcodeIndex=index,
            inputs=list(op.inputs),
            outputs=[op.output],
            builtinOptionsType=getattr(schema.BuiltinOptions, op.options or "NONE"),
            builtinOptions=make_table(op.options, **op.fields) if op.options else None,
        )

    inputs = sorted(set(range(len(tensors))) - {op.output for op in operators})
    output = operators[-1].output
    codes = [getattr(schema.BuiltinOperator, op.name) for op in operators]
    graph = make_table(
        "SubGraph",
        tensors=[declare_tensor(x) for x in tensors],
        operators=[declare_operator(*item) for item in enumerate(operators)],
        inputs=inputs,
        outputs=[output],
    )
    model = make_table(
        "Model",
        version=3,
        operatorCodes=[
            make_table("OperatorCode", builtinCode=code, deprecatedBuiltinCode=code)
            for code in codes
        ],
        subgraphs=[graph],
        buffers=[make_table("Buffer")],
    )
    builder = flatbuffers.Builder()
    builder.Finish(schema.ModelT.Pack(model, builder), b"TFL3")
    interpreter = Interpreter(
        model_content=bytes(builder.Output()),
        experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
    )
    interpreter.allocate_tensors()
    for index in inputs:
        interpreter.set_tensor(index, tensors[index].values)
    interpreter.invoke()
    return replace(tensors[output], values=interpreter.get_tensor(output))


def run_litert(
    op: str, inputs: Sequence[Tensor], output_template: Tensor, options: str = "", **fields: object
) -> Tensor:
    """Run a one-op model, with an output like `output_template`."""
    operator = Operator(op, range(len(inputs)), len(inputs), options, fields)
    return run_graph([*inputs, output_template], [operator])


def litert_conversions() -> Iterator[Recording]:
    for dtype, scale in [("uint8", 0.5), ("int8", 0.7), ("int16", 0.003)]:
        x = random_floats(48)
        quantized = run_litert("QUANTIZE", [x], random_codes(dtype, scale, 48))
        yield "quantize", [x, quantized]
        yield "dequantize", [quantized, run_litert("DEQUANTIZE", [quantized], x)]
    for source, source_scale, target, target_scale in [
        ("int8", 0.25, "int8", 1.0),
        ("int8", 0.031, "int8", 0.1),
        ("uint8", 0.3, "uint8", 1.0),
        ("uint8", 0.13, "int8", 0.1),
        ("int8", 0.02, "uint8", 0.057),
        ("int8", 0.7, "int16", 0.004),
        ("int16", 0.001, "int8", 0.27),
        ("int16", 0.1, "int16", 0.3),
    ]:
        x = random_codes(source, source_scale, 96)
        yield "requantize", [x, run_litert("QUANTIZE", [x], random_codes(target, target_scale, 96))]


def litert_prelus() -> Iterator[Recording]:
    shape = (1, 4, 8, 3)
    inputs = [random_floats(*shape), random_floats(1, 1, 3)]
    yield "prelu", [*inputs, run_litert("PRELU", inputs, inputs[0])]
    for dtype in ["uint8", "int8"]:
        # 0.25 / 0.2 makes ties if it is formed in float32, but not in double.
        for scale, alpha_scale, output_scale in [(0.08, 0.04, 0.39), (0.25, 0.0078125, 0.2)]:
            inputs = [random_codes(dtype, scale, *shape), random_codes(dtype, alpha_scale, 1, 8, 3)]
            output_template = random_codes(dtype, output_scale, *shape)
            yield "prelu", [*inputs, run_litert("PRELU", inputs, output_template)]


def litert_concats() -> Iterator[Recording]:
    inputs = [random_floats(2, 3) for _ in range(3)]
    stacked = run_litert(
        "PACK", inputs, random_floats(2, 3, 3), "PackOptions", axis=1, valuesCount=3
    )
    yield "stack", [*inputs, stacked]
    inputs = [random_codes("uint8", scale, 4, 8) for scale in [0.03, 0.1, 0.17]]
    output_template = random_codes("uint8", 0.1, 4, 24)
    concatenated = run_litert(
        "CONCATENATION", inputs, output_template, "ConcatenationOptions", axis=1
    )
    yield "concat", [*inputs, concatenated]


def litert_resizes() -> Iterator[Recording]:
    nearest = ("nearest", "RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighborOptions")
    bilinear = ("bilinear", "RESIZE_BILINEAR", "ResizeBilinearOptions")
    for mode in ["half_pixel", "align_corners", "asymmetric"]:
        flags = {"halfPixelCenters": mode == "half_pixel", "alignCorners": mode == "align_corners"}
        cases = [
            (nearest, random_codes("uint8", 0, 1, 3, 7, 2), [8, 4]),
            (bilinear, random_floats(1, 3, 7, 2), [5, 4]),
        ]
        if mode != "align_corners":
            cases.append((bilinear, random_codes("uint8", 0, 1, 3, 5, 2), [6, 10]))
        for (name, op, options), image, size in cases:
            inputs = [image, Tensor(np.array(size, "int32"))]
            yield f"{name}_{mode}", [image, run_litert(op, inputs, image, options, **flags)]


def record_all_pairs(op: str, dtype: str, scales: Sequence[float]) -> Recording:
    """A column and a row of all codes. Only their quantization and a checksum are written."""
    limits = np.iinfo(dtype)
    codes = np.arange(limits.min, limits.max + 1).astype(dtype)
    zero_points = RANDOM.integers(limits.min, limits.max, 3, endpoint=True).tolist()
    grids = codes.repeat(256).reshape(256, 256), np.tile(codes, (256, 1))
    a, b, template = map(Tensor, [*grids, grids[0]], scales, zero_points)
    options = {"ADD": "AddOptions", "MUL": "MulOptions"}.get(op, "")
    checksum = crc32(run_litert(op, [a, b], template, options).values.tobytes())
    empty = [replace(x, values=codes[:0]) for x in (a, b, template)]
    return f"all_pairs_{op.lower()}", [*empty, Tensor(np.array(checksum, "int64"))]


def litert_all_pairs() -> Iterator[Recording]:
    for dtype in ["uint8", "int8"]:
        yield record_all_pairs("PRELU", dtype, (0.25, 0.0078125, 0.2))
        for scales in [(0.05, 0.05, 0.1), (0.25, 0.125, 0.5), (0.25, 0.1, 0.2), (0.5, 0.5, 0.001)]:
            yield record_all_pairs("ADD", dtype, scales)
        for scales in [(0.5, 0.25, 8.0), (0.25, 0.1, 0.2), (1.0, 1.0, 0.75)]:
            yield record_all_pairs("MUL", dtype, scales)
        for _ in range(12):
            a, b, gain = 2 ** RANDOM.uniform(-7, -3, 3)
            yield record_all_pairs("ADD", dtype, (a, b, 32 * gain * max(a, b)))
            yield record_all_pairs("MUL", dtype, (a, b, 2048 * gain * a * b))


def litert() -> Iterator[Recording]:
    families = [litert_conversions, litert_prelus, litert_concats, litert_resizes, litert_all_pairs]
    for family in families:
        yield from family()


def block() -> Iterator[Recording]:
    """An int8 inverted residual block of MobileNetV2, with random weights."""
    side, channels, expanded, relu6 = 8, 8, 24, 3
    x = random_codes("int8", 0.043, 1, side, side, channels)
    yield "input", [x]
    tensors, operators = [x], []
    # Both ranges reach past [0, 6], so that ReLU6 clamps on both sides.
    for name, shape, axis, scale, zero_point in [
        ("expand", (expanded, 1, 1, channels), 0, 0.029, -101),
        ("depthwise", (1, 3, 3, expanded), 3, 0.027, -110),
        ("project", (channels, 1, 1, expanded), 0, 0.071, 9),
    ]:
        scales = RANDOM.uniform(0.001, 0.008 if name != "project" else 0.004, shape[axis])
        scales = scales.astype("float32")
        weights = RANDOM.integers(-127, 128, shape).astype("int8")
        bias = RANDOM.integers(-5000, 9000, shape[axis]).astype("int32")
        output = Tensor(np.zeros((1, side, side, shape[axis]), "int8"), scale, zero_point)
        first = len(tensors) - 1
        tensors += [
            Tensor(weights, channel_scales=scales.tolist(), channel_axis=axis),
            Tensor(bias, channel_scales=(scales * tensors[first].scale).tolist()),
            output,
        ]
        fields: dict[str, object] = {"strideW": 1, "strideH": 1, "depthMultiplier": 1}
        fields["fusedActivationFunction"] = 0 if name == "project" else relu6
        op, options = ("CONV_2D", "Conv2DOptions")
        if name == "depthwise":
            op, options = "DEPTHWISE_CONV_2D", "DepthwiseConv2DOptions"
        operators.append(Operator(op, range(first, first + 3), first + 3, options, fields))
        empty_output = replace(output, values=np.zeros(0, "int8"))
        yield name, [Tensor(weights), Tensor(scales), Tensor(bias), empty_output]
    operators.append(Operator("ADD", [0, len(tensors) - 1], len(tensors), "AddOptions"))
    yield "output", [run_graph([*tensors, replace(x, scale=0.083, zero_point=-4)], operators)]


def pillow() -> Iterator[Recording]:
    from PIL import Image

    for image, (height, width) in [
        (random_codes("uint8", 0, 17, 23, 3), (5, 9)),
        (random_codes("uint8", 0, 5, 40), (8, 7)),
        (random_floats(13, 11), (4, 15)),
    ]:
        resized = Image.fromarray(image.values).resize((width, height), Image.Resampling.BILINEAR)
        yield "antialiased", [image, Tensor(np.asarray(resized))]


def main() -> None:
    here = Path(__file__).parent
    examples = here.parents[1] / "examples"
    sources = {
        "litert": (litert, "ai-edge-litert", here / "litert.txt"),
        "block": (block, "ai-edge-litert", examples / "runtimes" / "inverted_residual.txt"),
        "pillow": (pillow, "Pillow", here / "pillow.txt"),
    }
    parser = argparse.ArgumentParser(description="Record results of another library.")
    parser.add_argument("source", choices=sources)
    source = parser.parse_args().source
    record, package, path = sources[source]
    lines = [f"# Written by record.py with {package} {version(package)}."]
    lines += [" ".join([op, *map(str, tensors)]) for op, tensors in record()]
    path.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
