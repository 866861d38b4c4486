"""A step and the start-up of Cobaya, and a step of MontePython."""

import os
import shutil
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cobaya.model import get_model
from cobaya.sampler import get_sampler
from cobaya.yaml import yaml_dump

from cobaya_bbnet import shipped
from cobaya_bbnet.analysis.compare.chain_timing import benchmark_input
from cobaya_bbnet.for_montepython import write_conf

from .timing import Rows, command, race

STEPS = 1000
BASELINE = "linear formula and plain Gaussian"
CHECKOUT = Path(__file__).resolve().parents[1]


def _inputs() -> dict[str, dict[str, Any]]:
    def build(theory: str, likelihood: str, options: dict[str, str]) -> dict[str, Any]:
        info = benchmark_input("benchmark_emulator")
        info["params"] |= {"Yp": None, "DH": None}
        return info | {"theory": {theory: options}, "likelihood": {likelihood: options}}

    return {
        BASELINE: build(
            "benchmarks.baseline.Linear", "benchmarks.baseline.Gaussian", {"python_path": str(CHECKOUT)}
        ),
        "BBNet and BBNLikelihood": build("cobaya_bbnet.BBNet", "cobaya_bbnet.BBNLikelihood", {}),
    }


def _walk(sampler: Any) -> None:
    for _ in range(STEPS):
        sampler.get_new_sample()


def cobaya() -> Rows:
    inputs = _inputs()
    samplers = {name: get_sampler(info["sampler"], get_model(info)) for name, info in inputs.items()}
    steps = race({name: partial(_walk, sampler) for name, sampler in samplers.items()}, 25)
    with TemporaryDirectory() as folder:
        starts = {}
        for number, (name, info) in enumerate(_inputs().items()):
            path = Path(folder, f"{number}.yaml")
            path.write_text(yaml_dump(info))
            starts[name] = command(
                sys.executable, "-m", "cobaya", "run", path, "--test", "--no-mpi", cwd=Path(folder)
            )
        seconds = race(starts, 8)
    return [
        ("Cobaya with", "µs a step", "ratio", "start-up (s)", "ratio"),
        *(
            (
                name,
                1e6 * steps[name] / STEPS,
                steps[name] / steps[BASELINE],
                seconds[name],
                seconds[name] / seconds[BASELINE],
            )
            for name in inputs
        ),
    ]


def montepython() -> Rows:
    """The difference between a long and a short run, which removes the start-up."""
    header = ("MontePython", "µs a step")
    if "BBNET_MONTEPYTHON" not in os.environ:
        return [header, ("not measured: set BBNET_MONTEPYTHON", "")]
    script = Path(os.environ["BBNET_MONTEPYTHON"], "montepython", "MontePython.py")
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_conf(folder / "bbnet.conf")

        def run(steps: int) -> None:
            shutil.rmtree(folder / "chain", ignore_errors=True)
            param = shipped.EXAMPLES / "montepython" / "bbn_alone.param"
            flags = ["--conf", "bbnet.conf", "-o", "chain", "--update", 0, "--silent", "-N", steps]
            command(sys.executable, script, "run", "-p", param, *flags, cwd=folder)()

        seconds = race({"short": partial(run, 100), "long": partial(run, 10_100)}, 3)
    return [
        header,
        ("BBN alone, with compressed Planck", 1e6 * (seconds["long"] - seconds["short"]) / 10_000),
    ]
