"""Turning an input for CAMB or CLASS into a joint one, for `bbnet add`."""

from copy import deepcopy
from numbers import Real
from typing import Any

from cobaya.tools import str_to_list

from ..conventions import NEFF_STANDARD
from ..errors import BBNetError
from ..model.storage import read_bundle

# What one massive species adds to CLASS's N_eff, at its default temperature.
_N_EFF_PER_MASSIVE, _DEFAULT_T_NCDM = 1.0132, 0.71611
_TAU_N = {
    "prior": {"dist": "norm", "loc": 878.3, "scale": 0.4},
    "ref": {"dist": "norm", "loc": 878.3, "scale": 0.4},
    "proposal": 0.4,
}


class _Cosmology:
    """The settings that reach a Boltzmann code, from `params`, its own `params` or its `extra_args`."""

    def __init__(self, params: dict[str, Any], options: dict[str, Any]) -> None:
        self.blocks = [params, options.get("params") or {}, options.get("extra_args") or {}]

    def get(self, name: str) -> Any:
        """The constant value of `name`, the name itself if it varies, or None if it is not an input."""
        for block in self.blocks:
            entry = block.get(name)
            if isinstance(entry, dict):
                entry = name if "prior" in entry else entry.get("value")
            if entry is not None:
                is_function = callable(entry) or (
                    isinstance(entry, str) and entry.lstrip().startswith(("lambda", "import_module"))
                )
                return (
                    name
                    if is_function or (isinstance(entry, list) and block is not self.blocks[2])
                    else entry
                )
        return None

    def term(self, name: str) -> str:
        """`name` or its constant value, for the body of a function."""
        value = self.get(name)
        try:
            return name if value == name else repr(float(value))
        except (TypeError, ValueError):
            raise BBNetError(f"{name} must be a number, a prior or a function, not {value!r}.") from None

    def numbers(self, name: str, default: float, count: int) -> list[float]:
        """A setting of CLASS that has a constant for each of `count` species."""
        value = self.get(name)
        if value == name:
            raise BBNetError(f"{name} varies, so write dNeff as a function of it yourself, under `params`.")
        return (
            [default] * count
            if value is None
            else [float(each) for each in str(value).strip("[]").split(",")]
        )


def _function(cosmology: _Cosmology, body: str, *names: str) -> Any:
    """The parameter `body`, a formula in `names`: a number if they are all constant."""
    varying = [name for name in names if cosmology.get(name) == name]
    text = body.format(*map(cosmology.term, names))
    if not varying:
        return round(float(eval(text, {"__builtins__": {}})), 10) + 0.0
    return {"value": f"lambda {', '.join(varying)}: {text}"}


def _baryons(cosmology: _Cosmology) -> Any:
    for name in ("omega_b", "omegabh2"):
        if cosmology.get(name) is not None:
            return _function(cosmology, "{}", name)
    for name in ("Omega_b", "omegab"):
        for rate, formula in (("H0", "{} * ({} / 100)**2"), ("h", "{} * {}**2")):
            if None not in (cosmology.get(name), cosmology.get(rate)):
                return _function(cosmology, formula, name, rate)
    raise BBNetError("The input sets no baryon density that BBN can follow. Give it ombh2 or omega_b.")


def _extra_radiation(cosmology: _Cosmology, is_camb: bool) -> Any:
    name, massive = "nnu", 0.0
    if not is_camb:
        name, count = "N_ur", int(cosmology.numbers("N_ncdm", 0, 1)[0])
        species = zip(
            cosmology.numbers("deg_ncdm", 1, count),
            cosmology.numbers("T_ncdm", _DEFAULT_T_NCDM, count),
            strict=False,
        )
        massive = sum(_N_EFF_PER_MASSIVE * each * (T / _DEFAULT_T_NCDM) ** 4 for each, T in species)
    if cosmology.get(name) is None:
        return round(massive, 4)
    found = _function(cosmology, f"{{}} - {NEFF_STANDARD - massive:.4f}".replace("- -", "+ "), name)
    return round(found, 4) if isinstance(found, Real) else found


def with_bbn(given: dict[str, Any], model: str, with_likelihood: bool) -> dict[str, Any]:
    """The input `given`, with BBN from `model` feeding its Boltzmann code and, if asked, the measurements."""
    info = deepcopy(given)
    theories = info.get("theory") or {}
    classes = {
        name: str((each or {}).get("class", name)).rpartition(".")[2].lower()
        for name, each in theories.items()
    }
    if "bbnet" in classes.values():
        raise BBNetError("This input already has BBNet.")
    codes = [name for name in theories if classes[name] in ("camb", "classy")]
    if len(codes) != 1:
        raise BBNetError(
            f"`bbnet add` needs one of camb and classy under `theory`, and the input has {len(codes)}."
        )
    options = theories[codes[0]] = theories[codes[0]] or {}
    params = info["params"] = info.get("params") or {}
    cosmology = _Cosmology(params, options)
    inputs = read_bundle(model).spec.domain

    # Helium now comes from BBN.
    for block in cosmology.blocks:
        for name in ("YHe", "yhe", "bbn_predictor", "sBBN file", "sBBN_file"):
            if name in block and (block is not params or _Cosmology(block, {}).get(name) is not None):
                del block[name]
    requires = options.get("requires") or []
    options["requires"] = (
        requires | {"YHe": None}
        if isinstance(requires, dict)
        else list(dict.fromkeys([*str_to_list(requires), "YHe"]))
    )

    wanted = {
        "ombh2": lambda: _baryons(cosmology),
        "dNeff": lambda: _extra_radiation(cosmology, classes[codes[0]] == "camb"),
        "tau_n": lambda: deepcopy(_TAU_N),
        "kappa10": lambda: 0,
    }
    for name in wanted.keys() & inputs.keys():
        if name in cosmology.blocks[2]:
            params[name] = cosmology.blocks[2].pop(name)
    params |= {
        name: value() for name, value in wanted.items() if name in inputs and cosmology.get(name) is None
    }
    info["theory"] = {"cobaya_bbnet.BBNet": {"model": model}, **theories}
    if with_likelihood:
        info["likelihood"] = {**(info.get("likelihood") or {}), "cobaya_bbnet.BBNLikelihood": None}
    if info.get("output"):
        info["output"] = f"{info['output']}_bbn"
    return info
