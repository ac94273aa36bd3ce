"""Pad, ArgMax, DepthToSpace and SpaceToDepth."""

import numpy as np

from .case import Call, Case, Translator, Unsupported


def translate_pad(case: Case) -> Call:
    x, pads, value, axes = map(case.get_input, range(4))
    assert x is not None and pads is not None
    amounts = np.zeros((2, x.ndim), "i8")
    amounts[:, slice(None) if axes is None else axes] = pads.reshape(2, -1)
    before, after = amounts.tolist()
    mode = case.attributes.get("mode", "constant")
    fill = "value" if mode == "constant" else f"to::pad_mode::{mode}"
    value = np.zeros((), x.dtype) if value is None else value
    return Call(
        f"to::pad(x, before, after, {fill})",
        {"x": x, "before": before, "after": after, "value": value},
    )


def translate_argmax(case: Case) -> Call | Unsupported:
    if case.attributes.get("select_last_index"):
        return Unsupported("select_last_index")
    x, axis = case.inputs[0], case.attributes.get("axis", 0)
    assert x is not None
    expression = "to::argmax<std::int64_t>(x, axis)"
    if case.attributes.get("keepdims", 1):
        expression = f"to::reshape({expression}, kept_shape)"
    kept_shape = list(x.shape)
    kept_shape[axis] = 1
    return Call(expression, {"x": x, "axis": axis, "kept_shape": kept_shape})


def make_block_translator(function: str) -> Translator:
    def translate(case: Case) -> Call:
        x, order = case.inputs[0], case.attributes.get("mode", "DCR").lower()
        assert x is not None
        return Call(
            f"to::{function}(x, block_size, to::depth_order::{order}, 1)",
            {"x": x, "block_size": case.attributes["blocksize"]},
        )

    return translate


TRANSLATORS: dict[str, Translator] = {
    "Pad": translate_pad,
    "ArgMax": translate_argmax,
    "DepthToSpace": make_block_translator("depth_to_space"),
    "SpaceToDepth": make_block_translator("space_to_depth"),
}
