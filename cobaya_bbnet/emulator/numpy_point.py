"""The NumPy engine on one point, where Python's own overheads matter as much as NumPy's."""

from collections.abc import Callable, Sequence
from math import exp, inf
from typing import Any

from ..conventions import Array, Values
from ..model.routing import BASE, RESPONSE, Band, answering_network
from ..model.spec import Spec
from .arguments import point_loader
from .folding import Stack

# The abundances and their responses, or None if the values were not one valid point.
PointResult = tuple[list[float], Array] | None
# From networks' names to those networks side by side.
Stacker = Callable[..., Stack]


def routed_point_function(spec: Spec, bands: Sequence[Band], stacker: Stacker) -> Callable[[Array], Array]:
    """From one point's transformed inputs to the logarithms of its abundances, by Eq. 18 in full.

    The function and its result belong to one thread, and its next call overwrites that result.
    """
    inputs, outputs, forward = stacker((BASE, *(band.network for band in bands))).bind()
    answers = list(outputs.reshape(1 + len(bands), -1))
    base_logs, DH = outputs.data, spec.outputs.index("DH") if bands else 0

    def evaluate(features: Array) -> Array:
        inputs[:] = features
        forward()
        return answers[answering_network(bands, exp(base_logs[DH]))]

    return evaluate


def point_function(
    spec: Spec, bands: Sequence[Band], stacker: Stacker, with_responses: bool
) -> Callable[[Sequence[Values], Array | None], PointResult]:
    """`Engine.at_point`, for one thread. If the first expert can tell when it answers, it runs alone."""
    is_quick = bool(bands and bands[0].margin)
    networks = [bands[0].network] if is_quick else [BASE, *(band.network for band in bands)]
    inputs, outputs, forward = stacker((*networks, *[RESPONSE] * with_responses)).bind()
    named, count = spec.network_inputs[: spec.named_input_count], len(spec.outputs)
    # Memory views, because they give and take plain floats.
    memory: Any = inputs.data
    answers: Any = [outputs[count * n : count * (n + 1)].data for n in range(len(networks))]
    load, coefficients = point_loader(named, memory, transformed=True), inputs[len(named) :]
    first, responses = answers[0], outputs[count * len(networks) :].reshape(count, -1)
    has_base_and_experts, DH = len(networks) > 1, spec.outputs.index("DH") if bands else 0
    low, high = bands[0].sure_logs if is_quick else (-inf, inf)
    in_full = routed_point_function(spec, bands, stacker)

    def evaluate(values: Sequence[Values], curve: Array | None) -> PointResult:
        if not load(values):
            return None
        if curve is not None:
            coefficients[:] = curve
        forward()
        logs = answers[answering_network(bands, exp(first[DH]))] if has_base_and_experts else first
        if not low < logs[DH] < high:
            logs = in_full(inputs).data
        return [*map(exp, logs)], responses

    return evaluate
