"""Redraw the triangle plots in docs/images: `python -m docs.figures`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cobaya.input import load_input
from cobaya.run import run

from cobaya_bbnet import shipped
from cobaya_bbnet.analysis.chains import load_chain
from cobaya_bbnet.analysis.plots.triangle import draw_triangle
from cobaya_bbnet.conventions import LATEX

IMAGES = Path(__file__).with_name("images")
PLANCK = {"cobaya_bbnet.PlanckCompressed": None}


def example(name: str) -> dict[str, Any]:
    return load_input(str(shipped.EXAMPLES / f"{name}.yaml"))


def sample(info: dict[str, Any], root: Path) -> Any:
    info["sampler"]["mcmc"] |= {"seed": 1, "Rminus1_stop": 0.003}
    run(info | {"output": str(root)})
    return load_chain(root, burn_in=0.1)


def cmb_alone() -> dict[str, Any]:
    bbn = example("bbn_neff")["params"]
    helium = {"prior": {"min": 0.1, "max": 0.5}, "ref": 0.245, "proposal": 0.01}
    params = {"ombh2": bbn["ombh2"], "dNeff": bbn["dNeff"], "YHe": helium}
    labelled = {name: settings | {"latex": LATEX[name]} for name, settings in params.items()}
    return {"likelihood": PLANCK, "params": labelled, "sampler": {"mcmc": {}}}


with TemporaryDirectory() as folder:
    stiff = sample(example("bbn_stiff"), Path(folder, "stiff"))
    draw_triangle([stiff], ["bbn_stiff"], ["ombh2", "dNeff", "kappa10", "Yp", "DH"], IMAGES / "bbn_stiff.png")
    both = example("bbn_neff")
    both["likelihood"] |= PLANCK
    inputs = {"CMB alone": cmb_alone(), "BBN alone": example("bbn_neff"), "both": both}
    chains = [sample(info, Path(folder, str(number))) for number, info in enumerate(inputs.values())]
    draw_triangle(chains, list(inputs), ["ombh2", "dNeff", "YHe"], IMAGES / "joint.png")
