"""Giving a new model the rate errors of another."""

import numpy as np

from ..conventions import FIDUCIAL, ZERO_IF_ABSENT
from ..errors import BBNetError
from ..model.bundle import Bundle
from ..model.domain import to_features
from ..model.network import Network
from ..model.routing import RESPONSE
from ..model.spec import Spec


def borrowed_responses(lender: Bundle, name: str, spec: Spec) -> Network:
    """The response network of the model `lender`, called `name`, rewired to the inputs and outputs of `spec`.

    Inputs that `spec` lacks are held at their standard values, and those that it adds have no effect.
    """
    theirs = lender.spec
    if not theirs.reactions or theirs.expansion or not set(spec.outputs) <= set(theirs.outputs):
        raise BBNetError(
            f"{name} has no rate errors to lend for {', '.join(spec.outputs)}. Name a model such as primat."
        )
    if theirs.activation != spec.activation:
        raise BBNetError(f"{name} was trained with another activation. Give --rates a table instead.")
    ours = {each.name: (column, each) for column, each in enumerate(spec.network_inputs)}
    weights = lender.weights()[RESPONSE]
    embed, mean, scale = (
        np.zeros((len(weights["embed.bias"]), len(ours))),
        np.zeros(len(ours)),
        np.ones(len(ours)),
    )
    bias = weights["embed.bias"].copy()
    for n, each in enumerate(theirs.inputs):
        slope, centre, spread = (
            weights["embed.weight"][:, n],
            weights["input_mean"][n],
            weights["input_scale"][n],
        )
        column, own = ours.get(each.name, (None, None))
        standard = (FIDUCIAL | ZERO_IF_ABSENT).get(each.name, np.nan)
        low, high = (own.low, own.high) if own else (standard, standard)
        if not each.low <= low <= high <= each.high or (own and own.log_offset != each.log_offset):
            raise BBNetError(
                f"The rate errors of {name} hold for {each.name} from {each.low:g} to {each.high:g}, "
                f"not {low:g} to {high:g}. Narrow the --range, or give --rates a table."
            )
        if own:
            embed[:, column], mean[column], scale[column] = slope, centre, spread
        else:
            bias += slope * (to_features([each], np.array([standard]))[0] - centre) / spread
    by_output = np.arange(len(weights["head.bias"])).reshape(len(theirs.outputs), -1)
    rows = by_output[[theirs.outputs.index(output) for output in spec.outputs]].ravel()
    weights |= {
        key: weights[key][rows] for key in ("head.weight", "head.bias", "output_mean", "output_scale")
    }
    weights |= {"embed.weight": embed, "embed.bias": bias, "input_mean": mean, "input_scale": scale}
    return Network.from_weights(weights, spec.network_inputs, spec.activation, log_outputs=False)
