"""LiteRT: its optimized kernels, with and without XNNPACK."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from ..graph import Array, Candidate, Node, UnsupportedError, from_array, quantize, resize

VERSIONS = {"LiteRT": version("ai-edge-litert")}
OP = schema.BuiltinOperator
WITHOUT_OPTIONS = {
    "prelu": OP.PRELU,
    "quantize": OP.QUANTIZE,
    "requantize": OP.QUANTIZE,
    "dequantize": OP.DEQUANTIZE,
    "cast": OP.CAST,
    "sub": OP.SUB,
    "mul": OP.MUL,
    "add": OP.ADD,
    "logistic": OP.LOGISTIC,
    "hard_swish": OP.HARD_SWISH,
}
RESIZES = {
    "bilinear": (OP.RESIZE_BILINEAR, "ResizeBilinearOptions"),
    "nearest": (OP.RESIZE_NEAREST_NEIGHBOR, "ResizeNearestNeighborOptions"),
}
RESOLVERS = {
    "litert": OpResolverType.AUTO,
    "litert-no-xnnpack": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
}


@dataclass(eq=False, kw_only=True)
class PerAxisNode(Node):
    """A tensor with a scale and a zero point for each index of `axis`."""

    channel_scales: Array
    zero_points: Array


def quantize_per_axis(n: Node, scales: Array, zero_points: Array, axis: int) -> Node:
    fields = vars(n) | {"axis": axis}
    return PerAxisNode(**fields, channel_scales=scales, zero_points=zero_points)


def make_table(kind: str, /, **fields: object) -> object:
    value = getattr(schema, kind + "T")()
    value.__dict__.update(fields)
    return value


def make_int_constant(values: Sequence[int]) -> Node:
    return from_array(np.array(values, "i4"), const=True)


class Model:
    """A graph as a flatbuffer. Only a uint8 CONCATENATION can rescale its own inputs; with
    `quantize_first`, a root of that kind gets a QUANTIZE before each input as the others do."""

    def __init__(self, root: Node, quantize_first: bool = False) -> None:
        self.quantize_first = root if quantize_first else None
        self.tensors: list[object] = []
        self.operators: list[object] = []
        self.codes: list[object] = []
        self.buffers = [make_table("Buffer")]
        self.feeds: dict[int, Array] = {}
        self.output = self.add(root)

    def tensor(self, n: Node) -> int:
        index, buffer, quantization = len(self.tensors), 0, None
        if isinstance(n, PerAxisNode):
            quantization = make_table(
                "QuantizationParameters",
                scale=n.channel_scales.tolist(),
                zeroPoint=n.zero_points.tolist(),
                quantizedDimension=n.axis,
            )
        elif n.quant or (n.dtype.itemsize == 1 and n.op != "cast"):
            scale, zero = n.quant or (1.0, 0)
            quantization = make_table("QuantizationParameters", scale=[scale], zeroPoint=[zero])
        if n.op == "input" and n.const:
            buffer = len(self.buffers)
            self.buffers.append(make_table("Buffer", data=np.frombuffer(n.data.tobytes(), "u1")))
        elif n.op == "input":
            self.feeds[index] = np.ascontiguousarray(n.data)
        element = getattr(schema.TensorType, n.dtype.name.upper())
        layout = {"shape": list(n.shape), "type": element, "quantization": quantization}
        self.tensors.append(make_table("Tensor", name=f"t{index}", buffer=buffer, **layout))
        return index

    def emit(
        self, code: int, n: Node, args: Sequence[Node], options: str = "", **fields: object
    ) -> int:
        inputs = [self.add(arg) for arg in args]
        output = self.tensor(n)
        self.operators.append(
            make_table(
                "Operator",
                opcodeIndex=len(self.codes),
                inputs=inputs,
                outputs=[output],
                builtinOptionsType=getattr(schema.BuiltinOptions, options or "NONE"),
                builtinOptions=make_table(options, **fields) if options else None,
            )
        )
        self.codes.append(
            make_table(
                "OperatorCode", builtinCode=code, deprecatedBuiltinCode=min(code, 127), version=1
            )
        )
        return output

    def add_concat(self, n: Node) -> int:
        rescales = n.op == "concat" and n.dtype == np.uint8 and n is not self.quantize_first
        args = [
            a if a.quant == n.quant or rescales else quantize(a, n.dtype, n.quant) for a in n.args
        ]
        if n.op == "concat":
            return self.emit(OP.CONCATENATION, n, args, "ConcatenationOptions", axis=n.axis)
        return self.emit(OP.PACK, n, args, "PackOptions", axis=n.axis, valuesCount=len(args))

    def add(self, n: Node) -> int:
        if n.op == "input":
            return self.tensor(n)
        if n.op in WITHOUT_OPTIONS:
            return self.emit(WITHOUT_OPTIONS[n.op], n, n.args)
        if n.op in ("concat", "stack"):
            return self.add_concat(n)
        if n.op == "transpose":
            return self.emit(OP.TRANSPOSE, n, (*n.args, make_int_constant(n.axes)))
        if n.op == "conv":
            return self.emit(OP.CONV_2D, n, n.args, "Conv2DOptions", strideW=1, strideH=1)
        if n.op == "depth_to_space":
            size = n.shape[1] // n.args[0].shape[1]
            return self.emit(OP.DEPTH_TO_SPACE, n, n.args, "DepthToSpaceOptions", blockSize=size)
        if n.axes != (1, 2) or len(n.shape) != 4:
            raise UnsupportedError(n.op)
        if n.op == "upsample":
            return self.add(resize("nearest", n.args[0], n.size, "asymmetric"))
        code, options = RESIZES[n.op]
        return self.emit(
            code,
            n,
            (*n.args, make_int_constant(n.size)),
            options,
            alignCorners=n.coords == "align_corners",
            halfPixelCenters=n.coords == "half_pixel",
        )

    def flatbuffer(self) -> bytes:
        io_indices = {"inputs": list(self.feeds), "outputs": [self.output]}
        graph = make_table("SubGraph", tensors=self.tensors, operators=self.operators, **io_indices)
        model = schema.ModelT()
        model.version, model.subgraphs = 3, [graph]
        model.operatorCodes, model.buffers = self.codes, self.buffers
        builder = flatbuffers.Builder(1024)
        builder.Finish(model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def invoke_with(self, resolver: OpResolverType, threads: int = 1) -> Interpreter:
        interpreter = Interpreter(
            model_content=self.flatbuffer(),
            num_threads=threads,
            experimental_op_resolver_type=resolver,
        )
        interpreter.allocate_tensors()
        for index, data in self.feeds.items():
            interpreter.set_tensor(index, data)
        interpreter.invoke()
        return interpreter


def generate_candidates(root: Node, threads: int) -> Iterator[Candidate]:
    models = {"": Model(root)}
    if root.op == "concat" and root.quant and root.dtype == np.uint8:
        models["+quantize"] = Model(root, quantize_first=True)
    for suffix, model in models.items():
        for name, resolver in RESOLVERS.items():
            try:
                interpreter = model.invoke_with(resolver, threads)
            except (RuntimeError, ValueError):
                continue  # this resolver has no kernel for the graph
            yield Candidate(name + suffix, interpreter.invoke, interpreter.get_tensor(model.output))
