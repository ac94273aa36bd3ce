"""Reference implementations of the operators, with float64 values and integer coordinates."""

import numpy as np

from .graph import Array, Node, apply_crop, get_content_region


def get_source_positions(coords: str, n_in: int, n_out: int) -> tuple[Array, int]:
    """Source position of every output index, as numerators over one denominator."""
    i = np.arange(n_out, dtype=np.int64)
    if coords == "half_pixel":
        return (2 * i + 1) * n_in - n_out, 2 * n_out
    if coords == "align_corners":
        return i * (n_in - 1), max(n_out - 1, 1)
    return i * n_in, n_out


def resize_linear(x: Array, axis: int, n_out: int, coords: str) -> Array:
    numerators, denominator = get_source_positions(coords, x.shape[axis], n_out)
    numerators = np.clip(numerators, 0, (x.shape[axis] - 1) * denominator)
    low, high = (
        x.take(i, axis).astype("f8")
        for i in (numerators // denominator, -(-numerators // denominator))
    )
    weight = (numerators % denominator / denominator).reshape(
        [-1 if a == axis else 1 for a in range(x.ndim)]
    )
    return np.asarray(low + (high - low) * weight)


def resize_nearest(x: Array, axis: int, n_out: int, coords: str) -> Array:
    numerators, denominator = get_source_positions(coords, x.shape[axis], n_out)
    index = (
        numerators // denominator
        if coords == "asymmetric"
        else (2 * numerators + denominator) // (2 * denominator)
    )
    return np.asarray(x.take(np.clip(index, 0, x.shape[axis] - 1), axis))


def resize_antialiased(x: Array, axis: int, n_out: int, coords: str) -> Array:
    """A triangle filter that widens with the downscale ratio."""
    n_in = x.shape[axis]
    numerators, denominator = get_source_positions(coords, n_in, n_out)
    distance = np.abs(np.arange(n_in) - (numerators / denominator)[:, None])
    weights = np.maximum(0, 1 - distance / max(1, n_in / n_out))
    weights /= weights.sum(axis=1, keepdims=True)
    return np.moveaxis(np.tensordot(weights, x, (1, axis)), 0, axis)


RESAMPLERS = {
    "bilinear": resize_linear,
    "nearest": resize_nearest,
    "upsample": resize_nearest,
    "antialiased": resize_antialiased,
}


def round_to_dtype(x: Array, n: Node, zero: int = 0) -> Array:
    if n.dtype.kind == "f":
        return x.astype(n.dtype)
    info = np.iinfo(n.dtype)
    codes: Array = np.clip(np.trunc(x + np.copysign(0.5, x)) + zero, info.min, info.max)
    return codes.astype(n.dtype)


def evaluate_letterbox(n: Node, x: Array) -> Array:
    rows, columns = get_content_region(n)
    for axis, span in zip(n.axes, (rows, columns), strict=True):
        x = resize_linear(x, axis, span.stop - span.start, n.coords)
    out = np.full(n.shape, n.fill, n.dtype)
    out[:, rows, columns] = round_to_dtype(x, n)
    return out


def evaluate_dequantized(n: Node) -> Array:
    x = evaluate(n)
    return (x.astype("f8") - n.quant[1]) * float(np.float32(n.quant[0])) if n.quant else x


def apply_op(n: Node, xs: list[Array]) -> Array:
    match n.op:
        case "prelu":
            return np.where(xs[0] >= 0, xs[0], xs[0] * xs[1])
        case "concat":
            return np.concatenate(xs, n.axis)
        case "stack":
            return np.stack(xs, n.axis)
        case "sub":
            return np.asarray(xs[0] - xs[1])
        case "mul":
            return np.asarray(xs[0] * xs[1])
    return xs[0]  # a conversion


def evaluate(n: Node) -> Array:
    match n.op:
        case "input":
            return n.data
        case "crop":
            return apply_crop(n, evaluate(n.args[0]))
        case "flip":
            return np.flip(evaluate(n.args[0]), n.axis)
        case "transpose":
            return evaluate(n.args[0]).transpose(n.axes)
        case "letterbox":
            return evaluate_letterbox(n, evaluate(n.args[0]))
    if n.op in RESAMPLERS:
        x = evaluate(n.args[0])
        for axis, size in zip(n.axes, n.size, strict=True):
            x = RESAMPLERS[n.op](x, axis, size, n.coords)
        return x if x.dtype == n.dtype else round_to_dtype(x, n)
    y = apply_op(n, [evaluate_dequantized(arg) for arg in n.args])
    if n.quant:
        return round_to_dtype(y.astype("f8") / float(np.float32(n.quant[0])), n, n.quant[1])
    return y.astype(n.dtype)


def measure_error(actual: Array, expected: Array) -> float:
    """Largest difference: in steps for integers, relative to the largest magnitude for floats."""
    if actual.shape != expected.shape:
        return float("inf")
    if np.array_equal(actual, expected, equal_nan=expected.dtype.kind == "f"):
        return 0.0
    max_difference = float(
        np.nan_to_num(np.abs(actual.astype("f8") - expected.astype("f8")), nan=np.inf).max()
    )
    if expected.dtype.kind == "f":
        return max_difference / max(float(np.abs(expected).max()), 1e-30)
    return max(max_difference, 1.0)


def get_tolerance(n: Node) -> float:
    """One step for integers. Floats get 1e-4, or 1% where a rounded 8-bit resize feeds them."""

    def has_rounded_resize(node: Node) -> bool:
        interpolates_integers = node.op in ("bilinear", "letterbox") and node.dtype.kind != "f"
        return interpolates_integers or any(map(has_rounded_resize, node.args))

    if n.dtype.kind != "f":
        return 1
    return 0.01 if has_rounded_resize(n) else 1e-4
