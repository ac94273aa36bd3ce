"""Translates ONNX's Resize."""

import math

from race.workload import Parameter

from .case import Call, Case, Translator, Unsupported


def apply_aspect_ratio_policy(policy: str, source: list[int], sizes: list[int]) -> list[int]:
    """`resize` takes final sizes, so the caller applies `keep_aspect_ratio_policy`."""
    if policy == "stretch":
        return sizes
    ratios = [m / n for m, n in zip(sizes, source, strict=True)]
    scale = min(ratios) if policy == "not_larger" else max(ratios)
    return [math.floor(scale * n + 0.5) for n in source]


def translate_resize(case: Case) -> Call | Unsupported:
    get = case.attributes.get
    coords = get("coordinate_transformation_mode", "half_pixel")
    if coords == "tf_crop_and_resize":
        return Unsupported("tf_crop_and_resize is not a coords mode")
    x, scales, sizes = (case.get_input(i) for i in (0, 2, 3))
    assert x is not None
    axes = get("axes", [2, 3])
    parameters: dict[str, Parameter] = {"x": x, "axes": axes}
    if scales is not None:
        parameters |= {"y_scale": float(scales[-2]), "x_scale": float(scales[-1])}
        size = "to::scale_factors{y_scale, x_scale}"
    else:
        assert sizes is not None
        policy = get("keep_aspect_ratio_policy", "stretch")
        source = [x.shape[axis] for axis in axes]
        parameters["size"] = apply_aspect_ratio_policy(policy, source, sizes[-2:].tolist())
        size = "size"
    mode = get("mode", "nearest")
    options = (
        f".filter = to::filter::{mode}, .coords = to::coords::{coords}, "
        f".antialias = {get('antialias', 0)}, .cubic_coefficient = {get('cubic_coeff_a', -0.75)}, "
        f".exclude_outside = {get('exclude_outside', 0)}, "
        f".nearest_mode = to::nearest_mode::{get('nearest_mode', 'round_prefer_floor')}"
    )
    tolerance = 0 if mode == "nearest" else 1e-5
    return Call(f"to::resize(x, {size}, {{{options}}}, axes)", parameters, tolerance)


TRANSLATORS: dict[str, Translator] = {"Resize": translate_resize}
