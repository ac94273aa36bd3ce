"""PyTorch in eager mode, channels-last where the data is."""

from collections.abc import Callable, Iterator

import torch
from torch.nn import functional

from ..graph import Candidate, Node, UnsupportedError

VERSIONS = {"PyTorch": str(torch.__version__)}
CODE_TYPES = {"uint8": torch.quint8, "int8": torch.qint8}
TO_NCHW, TO_NHWC = (0, 3, 1, 2), (0, 2, 3, 1)
Lazy = Callable[[], torch.Tensor]

torch.set_grad_enabled(False)


def on_nchw(op: Callable[[torch.Tensor], torch.Tensor], x: Lazy, planar: bool) -> Lazy:
    if planar:
        return lambda: op(x())
    return lambda: op(x().permute(TO_NCHW)).permute(TO_NHWC)


def prelu(n: Node, x: Lazy, slopes: Lazy) -> Lazy:
    alpha, planar = slopes().flatten(), len(n.args[1].shape) == 3
    if quant := n.quant:
        return on_nchw(lambda t: torch.ops.quantized.prelu(t, alpha, *quant), x, planar)
    return on_nchw(lambda t: functional.prelu(t, alpha), x, planar)


def concat(n: Node, xs: list[Lazy]) -> Lazy:
    if quant := n.quant:
        cat = torch.ops.quantized.cat
        if len(n.shape) == 4:
            return lambda: cat([x().permute(TO_NCHW) for x in xs], 1, *quant).permute(TO_NHWC)
        return lambda: cat([x() for x in xs], n.axis % len(n.shape), *quant)
    op = torch.cat if n.op == "concat" else torch.stack
    out = op([x() for x in xs], n.axis)
    return lambda: op([x() for x in xs], n.axis, out=out)


def interpolate(n: Node, x: Lazy) -> Lazy:
    if n.coords == "asymmetric":
        raise UnsupportedError(n.op)
    mode = {"upsample": "nearest", "nearest": "nearest-exact"}.get(n.op, "bilinear")
    corners = n.coords == "align_corners" if mode == "bilinear" else None
    size, antialias = n.size, n.op == "antialiased"
    return on_nchw(
        lambda t: functional.interpolate(t, size, None, mode, corners, antialias=antialias),
        x,
        planar=n.axes == (2, 3),
    )


def build(n: Node) -> Lazy:
    if n.op == "input":
        data = torch.from_numpy(n.data)
        data = torch._make_per_tensor_quantized_tensor(data, *n.quant) if n.quant else data
        return lambda: data
    xs = [build(arg) for arg in n.args]
    x = xs[0]
    match n.op:
        case "prelu":
            return prelu(n, *xs)
        case "concat" | "stack":
            return concat(n, xs)
        case "upsample" | "nearest" | "bilinear" | "antialiased":
            return interpolate(n, x)
        case "quantize" | "requantize":
            real = x if n.op == "quantize" else lambda: x().dequantize()
            (scale, zero), codes = n.required_quant, CODE_TYPES[n.dtype.name]
            return lambda: torch.quantize_per_tensor(real(), scale, zero, codes)
        case "dequantize":
            return lambda: x().dequantize()
        case "cast":
            return lambda: x().float()
        case "transpose":
            return lambda: x().permute(n.axes).contiguous()
        case "sub":
            return lambda: x().sub_(xs[1]())
        case "mul":
            return lambda: x().mul_(xs[1]())
    raise UnsupportedError(n.op)


def set_thread_count(threads: int) -> None:
    torch.set_num_threads(threads)


def generate_candidates(root: Node, _threads: int) -> Iterator[Candidate]:
    try:
        run = build(root)
        out = run()
    except RuntimeError as error:
        raise UnsupportedError(str(error)) from error
    yield Candidate("pytorch", run, (out.int_repr() if out.is_quantized else out).numpy())
