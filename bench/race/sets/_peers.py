"""Builds the candidates of peers from plain calls. Each library is imported on first use."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

from ..graph import Array, Candidate, allocate_aligned, from_array

if TYPE_CHECKING:
    from ..engines.ort import Model

NHWC_TO_NCHW, NCHW_TO_NHWC = (0, 3, 1, 2), (0, 2, 3, 1)


def copy_aligned(array: Array) -> Array:
    copy = allocate_aligned(array.shape, array.dtype)
    copy[...] = array
    return copy


def run_steps(steps: Iterable[Callable[[], object]]) -> None:
    for step in steps:
        step()


def make_candidate(name: str, steps: Iterable[Callable[[], object]], output: Array) -> Candidate:
    """`steps` write `output`, which may be a view in another layout."""
    run = partial(run_steps, list(steps))
    run()
    return Candidate(name, run, output)


def generate_ort_candidates(
    inputs: Mapping[str, Array],
    build: Callable[..., str],
    output: Array,
    result: Array,
    threads: int,
) -> Iterator[Candidate]:
    """`build(model, **inputs)` emits the nodes that write `output`, of which `result` is a view."""
    from ..engines import ort

    model: Model = ort.Model()
    name = build(model, **{key: model.add(from_array(x)) for key, x in inputs.items()})
    session = model.session(ort.make_value_info(name, output), threads)
    binding = session.io_binding()
    for key, feed in model.feeds.items():
        binding.bind_input(key, "cpu", 0, feed.dtype, feed.shape, feed.ctypes.data)
    binding.bind_output(name, "cpu", 0, output.dtype, output.shape, output.ctypes.data)
    yield make_candidate("onnxruntime", [partial(session.run_with_iobinding, binding)], result)
