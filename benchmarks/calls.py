"""The Python interface: single points and batches."""

import tracemalloc
from collections.abc import Callable
from functools import partial

import camb.bbn
import torch

from cobaya_bbnet import Emulator
from cobaya_bbnet.conventions import FIDUCIAL
from cobaya_bbnet.model.network import Network
from cobaya_bbnet.solvers import get_solver

from .timing import Rows, race, random_points

CALLS = 1000
# Inside CAMB's table, which clamps beyond it.
SHARED_BOX = {"ombh2": (0.005, 0.04), "tau_n": (865, 895), "dNeff": (-3, 7), "kappa10": (0, 1000)}


def _engines() -> dict[str, Emulator]:
    engines = {"numpy": Emulator.load(), "torchscript": Emulator.load(engine="torchscript")}
    return engines | ({"cuda": Emulator.load(device="cuda")} if torch.cuda.is_available() else {})


def single_points() -> Rows:
    points = random_points(SHARED_BOX, CALLS).T.tolist()
    table = camb.bbn.get_predictor()

    def camb_table() -> None:
        for ombh2, _, dNeff, _ in points:
            table.Y_p(ombh2, dNeff)
            table.DH(ombh2, dNeff)
            table.get("sig(Yp^BBN)", ombh2, dNeff)
            table.get("sig(D/H)", ombh2, dNeff)

    def each(method: Callable[..., object]) -> None:
        for ombh2, tau_n, dNeff, kappa10 in points:
            method(ombh2=ombh2, tau_n=tau_n, dNeff=dNeff, kappa10=kappa10)

    jobs: dict[str, Callable[[], object]] = {}
    for name, emulator in _engines().items():
        jobs[f"predict, {name}"] = partial(each, emulator.predict)
        jobs[f"covariance, {name}"] = partial(each, emulator.covariance)
    jobs["CAMB's table: Yp, D/H and two errors"] = camb_table
    seconds = {name: total / CALLS for name, total in race(jobs, 15).items()}

    # In float32 and through its core alone, as the paper runs it. Its weights do not affect the time.
    paper = Network(4096, 8, 2, log_outputs=True, heads=8).float().eval().requires_grad_(False)
    slow = {
        "paper-sized network, one pass": partial(paper.core, torch.zeros(1, 4)),
        "primat's C solver, small network": partial(get_solver("primat", "small").run, FIDUCIAL),
    }
    seconds |= race(slow, 15)
    ours = seconds["predict, numpy"]
    return [
        ("One point", "µs", "over predict"),
        *((name, f"{1e6 * t:,.1f}", f"{t / ours:,.2f}") for name, t in seconds.items()),
    ]


def batches() -> Rows:
    engines = _engines()
    numpy = engines["numpy"]
    methods = {f"predict, {name}": emulator.predict for name, emulator in engines.items()}
    methods["covariance, numpy"] = numpy.covariance
    singles = random_points(numpy.domain, CALLS).T.tolist()
    rows: Rows = [
        ("Points", *(f"{name} (µs each)" for name in methods), "single call over batch", "extra MB")
    ]
    for power in range(1, 8):
        points = random_points(numpy.domain, 10**power)
        jobs: dict[str, Callable[[], object]] = {
            name: partial(method, *points) for name, method in methods.items()
        }
        seconds = race(jobs, 20 if power < 5 else 7 - power + 1)
        tracemalloc.start()
        outputs = numpy.predict(*points)
        extra = tracemalloc.get_traced_memory()[1] - sum(output.nbytes for output in outputs)
        tracemalloc.stop()
        single = race({"": lambda: [numpy.predict(*point) for point in singles]}, 10)[""] / CALLS
        each = [seconds[name] / 10**power for name in methods]
        rows.append((f"1e{power}", *(1e6 * t for t in each), single / each[0], extra / 1e6))
    return rows
