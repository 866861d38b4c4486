"""The Python interface: single points and batches, beside CAMB's table."""

import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import camb.bbn
import numpy as np
import torch

from cobaya_bbnet import AbundanceLikelihood, Emulator
from cobaya_bbnet.conventions import FIDUCIAL, Array
from cobaya_bbnet.model.network import Network
from cobaya_bbnet.solvers import get_solver

from .timing import Rows, race, random_points

CALLS = 1000
# Inside CAMB's table, which clamps beyond it. A few per cent of these points need the second expert.
SHARED_BOX = {"ombh2": (0.005, 0.04), "tau_n": (865, 895), "dNeff": (-3, 7), "kappa10": (0, 1000)}
CURVE_BOX = {"ombh2": (0.015, 0.035), "tau_n": (865, 895), "dNeff": (-1, 1), "kappa10": (0, 500)}
CAMB = "CAMB's table: Yp, D/H and two errors"


def _engines() -> dict[str, Emulator]:
    engines = {"numpy": Emulator.load(), "torchscript": Emulator.load(engine="torchscript")}
    return engines | ({"cuda": Emulator.load(device="cuda")} if torch.cuda.is_available() else {})


def _camb_table(calls: list[Any]) -> Callable[[], None]:
    table = camb.bbn.get_predictor()

    def job() -> None:
        for ombh2, _, dNeff, _ in calls:
            table.Y_p(ombh2, dNeff)
            table.DH(ombh2, dNeff)
            table.get("sig(Yp^BBN)", ombh2, dNeff)
            table.get("sig(D/H)", ombh2, dNeff)

    return job


def _each(method: Callable[..., object], calls: list[Any]) -> Callable[[], None]:
    def job() -> None:
        for ombh2, tau_n, dNeff, kappa10 in calls:
            method(ombh2=ombh2, tau_n=tau_n, dNeff=dNeff, kappa10=kappa10)

    return job


def _bump(bg: Any) -> Array:
    return 1 + 0.05 * np.exp(-bg.T / 0.1)


def single_points() -> Rows:
    points = random_points(SHARED_BOX, CALLS).T.tolist()
    jobs: dict[str, Callable[[], object]] = {CAMB: _camb_table(points)}
    for name, emulator in _engines().items():
        jobs[f"predict, {name}"] = _each(emulator.predict, points)
        jobs[f"covariance, {name}"] = _each(emulator.covariance, points)
    jobs["AbundanceLikelihood"] = _each(AbundanceLikelihood(), points)
    with_curve = partial(Emulator.load("primat_extended").predict, xi_e=0.03, expansion=_bump)
    jobs["predict with a curve"] = _each(with_curve, random_points(CURVE_BOX, CALLS).T.tolist())
    seconds = {name: total / CALLS for name, total in race(jobs, 15).items()}

    # In float32 and through its core alone, as the paper runs it. Its weights do not affect the time.
    paper = Network(Emulator.load().spec.inputs, 4096, 8, 2, activation="gelu", log_outputs=True, heads=8)
    slow = {
        "paper-sized network, one pass": partial(
            paper.float().eval().requires_grad_(False).core, torch.zeros(1, 4)
        ),
        "primat's C solver, small network": partial(get_solver("primat", "small").run, FIDUCIAL),
    }
    seconds |= race(slow, 15)
    return [
        ("One point", "µs", "over CAMB's table"),
        *((name, f"{1e6 * t:,.1f}", f"{t / seconds[CAMB]:,.2f}") for name, t in seconds.items()),
    ]


def batches() -> Rows:
    engines = _engines()
    methods: dict[str, Any] = {f"predict, {name}": emulator.predict for name, emulator in engines.items()}
    methods |= {"covariance": engines["numpy"].covariance, "likelihood": AbundanceLikelihood()}
    rows: Rows = [("Points", "CAMB's table (µs each)", "predict over that", *methods, "predict's extra MB")]
    for count in (8, 16, 32, 100, 300, 1000, 10**4, 10**5, 10**6, 10**7):
        # Many different batches, so that some have points of both experts and some do not.
        repeats = max(1, 3000 // count)
        calls = [
            tuple(each) for each in np.split(random_points(SHARED_BOX, count * repeats), repeats, axis=1)
        ]
        jobs = {CAMB: _camb_table(calls)} | {name: _each(method, calls) for name, method in methods.items()}
        each = {
            name: 1e6 * t / (count * repeats) for name, t in race(jobs, 15 if count < 10**6 else 1).items()
        }
        tracemalloc.start()
        outputs = engines["numpy"].predict(*calls[0])
        extra = tracemalloc.get_traced_memory()[1] - sum(output.nbytes for output in outputs)
        tracemalloc.stop()
        rows.append(
            (
                f"{count:,}",
                each[CAMB],
                each["predict, numpy"] / each[CAMB],
                *(each[name] for name in methods),
                extra / 1e6,
            )
        )
    return rows
