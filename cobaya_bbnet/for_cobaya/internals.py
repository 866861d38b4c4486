"""What our checks need to know, but Cobaya does not tell its components.

A theory is not told what else is in the input, nor what `cobaya post` keeps of a chain. Both are read here
from Cobaya's own frames on the stack. If a release changes them, the run stops.
"""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import cobaya

from ..errors import BBNetError


@contextmanager
def relying_on_cobaya(purpose: str) -> Iterator[None]:
    """Stop, and name the `purpose`, if something private to Cobaya is no longer there."""
    try:
        yield
    except (AttributeError, KeyError) as error:
        raise BBNetError(
            f"Cobaya {cobaya.__version__} has changed, so cobaya-bbnet cannot {purpose} ({error!r}). "
            "Upgrade cobaya-bbnet, or install Cobaya 3.6."
        ) from None


def _locals_of(module: str, function: str) -> dict[str, Any] | None:
    frame = inspect.currentframe()
    while frame and (frame.f_globals.get("__name__"), frame.f_code.co_name) != (module, function):
        frame = frame.f_back
    return frame.f_locals if frame else None


def input_being_read() -> dict[str, Any]:
    """The input whose defaults Cobaya is collecting. Empty outside a run, as in `cobaya-doc`."""
    return dict((_locals_of("cobaya.input", "update_info") or {}).get("input_info", {}))


def model_being_built() -> Any:
    """The `Model` that is asking for a component's requirements, or None."""
    return (_locals_of("cobaya.model", "_assign_params") or {}).get("self")


class Post(NamedTuple):
    """The inputs of a `cobaya post`, with their defaults."""

    before: dict[str, Any]
    added: dict[str, Any]
    after: dict[str, Any]


def post_being_run() -> Post | None:
    """The `cobaya post` that is building its model, if any."""
    found = _locals_of("cobaya.post", "post")
    with relying_on_cobaya("check what `cobaya post` keeps of the chain"):
        if found is None and (_locals_of("cobaya.model", "__init__") or {}).get("post"):
            raise KeyError("post")
        # To minimise, `post` starts an ordinary run.
        is_reweighting = found is not None and "minimize" not in (found["info"].get("sampler") or ())
        return (
            Post(found["info_in"], found["add"], found["out_combined"]) if found and is_reweighting else None
        )


def is_set_or_offered(model: Any, asker: Any, name: str) -> bool:
    """Whether the `model` has the parameter `name`, from `params` or from a component other than `asker`."""
    others = (component for component in model.components if component is not asker)
    return name in model.parameterization.input_params() or any(name in offered_by(each) for each in others)


def offered_by(component: Any) -> set[str]:
    """The parameters that a `component` says it can compute."""
    params = getattr(component, "params", None) or {}
    derived = [
        name for name, info in params.items() if isinstance(info, dict) and info.get("derived") is True
    ]
    listed = [getattr(component, option, None) for option in ("provides", "output_params")]
    names = [name for each in listed if isinstance(each, list | tuple) for name in each]
    return {*component.get_can_provide_params(), *derived, *names}


def run_components(model: Any, components: set[Any], inputs: dict[str, float]) -> bool:
    """Compute `components`, and those that they need, at `inputs`. False if one rejects the point."""
    needed = components.union(*(model._dependencies.get(each, ()) for each in components))
    model.provider.set_current_input_params(inputs)
    # `cobaya post` leaves out of its order the theories that it will not run.
    for each in dict.fromkeys([*model._component_order, *components]):
        own = {name: inputs[name] for name in each.input_params} if each in needed else None
        if own is not None and not each.check_cache_and_compute(own, want_derived=True, cached=False):
            return False
    return True
