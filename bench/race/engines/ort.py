"""ONNX Runtime, with inputs and the output bound in advance."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import onnxruntime
from numpy.typing import ArrayLike, DTypeLike
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from ..graph import Array, Candidate, Node, UnsupportedError, allocate_aligned, resize

VERSIONS = {"ONNX Runtime": onnxruntime.__version__}


def make_value_info(name: str, array: Array) -> ValueInfoProto:
    element = helper.np_dtype_to_tensor_dtype(array.dtype)
    return helper.make_tensor_value_info(name, element, array.shape)


class Model:
    """Builds a graph. Methods return the name of the value that they add."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.feeds: dict[str, Array] = {}

    def constant(self, value: ArrayLike, dtype: DTypeLike) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.array(value, dtype), name))
        return name

    def quant(self, n: Node) -> list[str]:
        scale, zero = n.required_quant
        return [self.constant(scale, "f4"), self.constant(zero, n.dtype)]

    def emit(self, op: str, inputs: list[str], domain: str = "", **attributes: object) -> str:
        name = f"n{len(self.nodes)}"
        node = helper.make_node(op, inputs, [name], domain=domain)
        node.attribute.extend(helper.make_attribute(*item) for item in attributes.items())
        self.nodes.append(node)
        return name

    def add_quantized(self, n: Node, xs: list[str]) -> str:
        inputs = [[x, *self.quant(arg)] for x, arg in zip(xs, n.args, strict=True)]
        if n.op == "concat":
            flat_inputs = [name for names in inputs for name in names]
            return self.emit(
                "QLinearConcat", self.quant(n) + flat_inputs, "com.microsoft", axis=n.axis
            )
        real = [self.emit("DequantizeLinear", names) for names in inputs]
        if n.op == "dequantize":
            return real[0]
        result = self.emit("PRelu", real) if n.op == "prelu" else real[0]
        return self.emit("QuantizeLinear", [result, *self.quant(n)])

    def add(self, n: Node) -> str:
        if n.op == "input" and n.const:
            return self.constant(n.data, n.dtype)
        if n.op == "input":
            self.feeds[name := f"x{len(self.feeds)}"] = n.data
            return name
        if n.op == "upsample":
            return self.add(resize("nearest", n.args[0], n.size, "asymmetric", n.axes))
        xs = [self.add(arg) for arg in n.args]
        match n.op:
            case "prelu" | "concat" | "requantize" | "dequantize" if n.args[0].quant:
                return self.add_quantized(n, xs)
            case "concat":
                return self.emit("Concat", xs, axis=n.axis)
            case "stack":
                xs = [self.emit("Unsqueeze", [x, self.constant([n.axis], "i8")]) for x in xs]
                return self.emit("Concat", xs, axis=n.axis)
            case "bilinear" | "nearest":
                return self.emit(
                    "Resize",
                    [xs[0], "", "", self.constant(n.shape, "i8")],
                    mode="linear" if n.op == "bilinear" else "nearest",
                    coordinate_transformation_mode=n.coords,
                    nearest_mode="floor" if n.coords == "asymmetric" else "round_prefer_ceil",
                )
            case "quantize":
                return self.emit("QuantizeLinear", xs + self.quant(n))
            case "cast":
                return self.emit("Cast", xs, to=helper.np_dtype_to_tensor_dtype(n.dtype))
            case "transpose":
                return self.emit("Transpose", xs, perm=n.axes)
        return self.emit({"prelu": "PRelu", "sub": "Sub", "mul": "Mul"}[n.op], xs)

    def session(self, output: ValueInfoProto, threads: int = 1) -> onnxruntime.InferenceSession:
        inputs = [make_value_info(*feed) for feed in self.feeds.items()]
        graph = helper.make_graph(self.nodes, "g", inputs, [output], self.constants)
        opsets = [helper.make_opsetid("", 19), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, ir_version=9, opset_imports=opsets)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 4
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )


def generate_candidates(root: Node, threads: int) -> Iterator[Candidate]:
    model = Model()
    name = model.add(root)
    yield from bind_model(model, name, allocate_aligned(root.shape, root.dtype), threads)


def bind_model(model: Model, name: str, out: Array, threads: int) -> Iterator[Candidate]:
    """A candidate that computes the value `name` into `out`."""
    try:
        session = model.session(make_value_info(name, out), threads)
        binding = session.io_binding()
        for key, feed in model.feeds.items():
            binding.bind_input(key, "cpu", 0, feed.dtype, feed.shape, feed.ctypes.data)
        binding.bind_output(name, "cpu", 0, out.dtype, out.shape, out.ctypes.data)
        session.run_with_iobinding(binding)
    except Exception as error:  # the runtime's exception types share no narrower base
        raise UnsupportedError(str(error)) from error
    yield Candidate("onnxruntime", partial(session.run_with_iobinding, binding), out)
