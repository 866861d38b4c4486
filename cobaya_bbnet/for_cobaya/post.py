"""`cobaya post`: a chain may not keep what its old model computed, nor count its data again."""

from itertools import combinations
from typing import Any

from cobaya.parameterization import Parameterization

from ..errors import BBNetError
from ..inference.consistency import STANDARD_YHE_TOLERANCE
from . import Watcher
from .internals import Post, relying_on_cobaya
from .peers import is_compressed_planck, is_ours, marginalises_rates, require_nothing_counted_twice

# The options that decide the abundances.
_PHYSICS = ("weights_checksum", "expansion_checksum", "solver", "mode")


def _physics(options: dict[str, Any]) -> list[Any]:
    return [options.get(key) for key in _PHYSICS]


def _inputs_of(options: dict[str, Any]) -> set[str]:
    requires = options.get("requires") or ()
    return {*(options.get("input_params") or ()), *([requires] if isinstance(requires, str) else requires)}


def check_post(post: Post, theory: Any) -> list[Watcher]:
    """Refuse a `post` that would be wrong with our `theory`. Returns what to do at every point."""
    before, added = post.before.get("likelihood") or {}, post.added["likelihood"]
    kept = {name: options or {} for name, options in post.after["likelihood"].items() if name not in added}
    require_nothing_counted_twice(post.after["likelihood"])
    _require_shared_rates_kept(before, kept)
    old = [
        each
        for each in (post.before.get("theory") or {}).values()
        if {"weights_checksum", "solver"} & set(each or ())
    ]
    if not old or _physics(old[0]) == _physics(post.after["theory"][theory.get_name()]):
        return []

    stale = [
        name
        for name, options in kept.items()
        if is_ours(options) or (_inputs_of(options) & set(theory.columns) - {"YHe"})
    ]
    # Cobaya runs a theory only for a likelihood or a column that was added.
    is_run = any(is_ours(each or {}) for each in added.values()) or any(
        (post.added["params"].get(name) or {}).get("derived") is True for name in theory.columns
    )
    if stale or not is_run:
        what = f"the likelihood {stale[0]}" if stale else "the abundances' columns"
        raise BBNetError(
            f"This changes the BBN model, but {what} would keep the old model's values. List "
            f"{'it' if stale else 'them'} under both `remove` and `add`."
        )
    codes = [name for name, each in post.after["theory"].items() if "YHe" in _inputs_of(each or {})]
    needs_old_helium = codes + [
        name for name, each in kept.items() if is_compressed_planck(name, each) or "YHe" in _inputs_of(each)
    ]
    with relying_on_cobaya("recompute a chain's abundances"):
        old_parameters = Parameterization(post.before["params"], ignore_unused_sampled=True)
        functions = {
            name: function
            for name, function in old_parameters._wrapped_derived_funcs.items()
            if old_parameters._derived_dependencies[name].intersection(theory.columns)
            and name in post.after["params"]
            and name not in post.added["params"]
        }

    def renew_columns(_: dict[str, float], derived: dict[str, float]) -> None:
        # Cobaya writes the new row from this very dictionary, which holds the old row.
        row = theory.provider.params
        shift = derived.get("YHe", 0.0) - row.get("YHe", derived.get("YHe", 0.0))
        if needs_old_helium and abs(shift) > STANDARD_YHE_TOLERANCE and "YHe" not in theory.unchecked:
            raise BBNetError(
                f"The new model moves YHe by {shift:+.4f}, but {needs_old_helium[0]} was computed with the "
                "old one. Remove and add the likelihoods that use it, or run a new chain."
            )
        row.update(derived)
        for name, (function, arguments, _) in functions.items():
            row[name] = function(**{each: row[each] for each in arguments})

    return [renew_columns]


def _require_shared_rates_kept(before: dict[str, Any], kept: dict[str, Any]) -> None:
    """A likelihood that marginalises the rates is conditioned on those before it, so they must stay."""
    sharing = [name for name, options in before.items() if marginalises_rates(options or {})]
    for earlier, later in combinations(sharing, 2):
        if earlier not in kept and later in kept:
            raise BBNetError(
                f"{later} shares its nuclear-rate errors with {earlier}. List it under `remove` and `add` "
                "too."
            )
