"""tensorops through `plan::run`. The plan is made in the first call, as peers prepare graphs."""

from functools import partial

from . import tensorops

VERSIONS = tensorops.VERSIONS
compile_workloads = partial(tensorops.compile_workloads, interface="plan")
generate_candidates = partial(tensorops.generate_candidates, interface="plan")
