"""Redraw the figures in docs/images that come from shipped inputs: `python -m docs.figures`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from cobaya.run import run

from cobaya_bbnet import Emulator, load_chain, shipped
from cobaya_bbnet.analysis.plots import panels
from cobaya_bbnet.analysis.plots.triangle import draw_triangle
from cobaya_bbnet.cli import main
from cobaya_bbnet.conventions import LATEX
from cobaya_bbnet.emulator.parametrised import ParametrisedExpansion
from cobaya_bbnet.for_cobaya import read_input

IMAGES = Path(__file__).with_name("images")
PLANCK = {"cobaya_bbnet.PlanckCompressed": None}
IMPORTANCE = {"cobaya_bbnet.ImportanceSampler": {"seed": 1, "effective_samples": 100_000}}


def example(name: str) -> dict[str, Any]:
    return read_input(shipped.EXAMPLES / f"{name}.yaml") | {"sampler": IMPORTANCE}


def sample(info: dict[str, Any]) -> Any:
    with TemporaryDirectory() as folder:
        run(info | {"output": f"{folder}/chain"})
        return load_chain(f"{folder}/chain")


def cmb_alone() -> dict[str, Any]:
    bbn = example("bbn_neff")["params"]
    helium = {"prior": {"min": 0.1, "max": 0.5}, "ref": 0.245, "proposal": 0.01}
    params = {"ombh2": bbn["ombh2"], "dNeff": bbn["dNeff"], "YHe": helium}
    labelled = {name: settings | {"latex": LATEX[name]} for name, settings in params.items()}
    return {"likelihood": PLANCK, "params": labelled, "sampler": {"mcmc": {"seed": 1, "Rminus1_stop": 0.003}}}


def draw_free_expansion() -> None:
    info = example("bbn_free_expansion")
    options, chain = info["theory"]["cobaya_bbnet.BBNet"], sample(info)
    emulator = Emulator.load(options["model"])
    history = ParametrisedExpansion(options["expansion"], emulator)
    rows = np.random.default_rng(0).choice(chain.numrows, 20_000, p=chain.weights / chain.norm)
    curves = history.at({name: chain[name][rows] for name in history.required})(emulator.background)
    figure, ((axes,),) = panels(1, 1)
    figure.set_size_inches(6, 3.2)
    for level, shade in ((95, 0.25), (68, 0.55)):
        band = np.percentile(curves, [50 - level / 2, 50 + level / 2], axis=0)
        axes.fill_between(
            emulator.background.T, *band, color="C0", alpha=shade, linewidth=0, label=f"{level} %"
        )
    axes.axhline(1, color="black", linewidth=0.8)
    axes.set(
        xscale="log", xlim=(3, 0.02), xlabel="photon temperature / MeV", ylabel=r"$H / H_\mathrm{standard}$"
    )
    axes.legend(loc="upper right", frameon=False)
    figure.savefig(IMAGES / "free_expansion.png")


draw_triangle(
    [sample(example("bbn_stiff"))],
    ["bbn_stiff"],
    ["ombh2", "dNeff", "kappa10", "Yp", "DH"],
    IMAGES / "bbn_stiff.png",
)
both = example("bbn_neff")
both["likelihood"] |= PLANCK
inputs = {"CMB alone": cmb_alone(), "BBN alone": example("bbn_neff"), "both": both}
draw_triangle(
    [sample(info) for info in inputs.values()], list(inputs), ["ombh2", "dNeff", "YHe"], IMAGES / "joint.png"
)
draw_free_expansion()
main(["schramm", "--model", "primat", "--model", "nacre2", "-o", str(IMAGES / "schramm.png")])
