import pickle
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest

from cobaya_bbnet import BBNetError, DomainError, Emulator
from cobaya_bbnet.conventions import eta10_per_ombh2, helium_mass_fraction

from ..support import POINT, STORED_BUNDLE, spread_points


def test_reproduces_a_real_alterbbn_run(bbn):
    """The paper's Eq. 4 labels this run dNeff = 0, but its N_eff is 3.0698."""
    found = bbn.predict(ombh2=6.12688 / eta10_per_ombh2(0.246896), tau_n=878.4, dNeff=0.0258, kappa10=0.0)
    assert (found.Yp, found.DH * 1e5) == pytest.approx((0.246896, 2.52164), rel=1e-5)


def test_mass_fraction_is_not_the_nucleon_fraction(bbn):
    assert helium_mass_fraction(0.246987) == pytest.approx(0.24566, abs=5e-6)
    found = bbn.predict(**POINT)
    assert found.YHe == helium_mass_fraction(found.Yp)


@pytest.mark.parametrize("zero", [0, 0.0, np.float64(0), np.float32(0), np.int64(0), np.array(0.0)])
def test_scalars_give_plain_floats(bbn, zero):
    found = bbn.predict(0.02237, 878, zero, zero)
    assert {type(value) for value in found} == {float}
    assert found == pytest.approx(bbn.predict(0.02237, 878.0, 0.0, 0.0), rel=1e-12, abs=0)


def test_arrays_broadcast(bbn):
    arguments = np.linspace(0.01, 0.09, 3)[:, None], 878, [-1, 0, 1, 2], 0
    found = bbn.predict(*arguments)
    assert found.DH.shape == (3, 4)
    assert found.DH[2, 1] == pytest.approx(bbn.predict(0.09, 878, 0, 0).DH, rel=1e-11, abs=0)
    assert bbn.covariance(*arguments)[2, 1] == pytest.approx(bbn.covariance(0.09, 878, 0, 0), rel=1e-9, abs=0)
    assert bbn.predict([], 878, 0, 0).Yp.shape == (0,)


def test_a_batch_of_several_chunks_keeps_its_order(bbn):
    points = spread_points(bbn.domain, 10_001)
    grid = np.asfortranarray(points.T.reshape(4, 73, 137))
    found = bbn.predict(*grid).DH.ravel()
    for row in (0, 4095, 4096, 8192, 10_000):
        assert found[row] == pytest.approx(bbn.predict(*points[row]).DH, rel=1e-11, abs=0)


def test_memory_beyond_the_outputs_does_not_grow():
    emulator, ombh2 = Emulator.load(), np.linspace(0.005, 0.1, 1_000_000)
    tracemalloc.start()
    outputs = emulator.predict(ombh2, 878, 0, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak - sum(output.nbytes for output in outputs) < 6e6


def test_edges_are_valid_and_the_next_float_is_not(emulator):
    for corner in product(*emulator.domain.values()):
        assert emulator.predict(*corner).DH == pytest.approx(
            emulator.predict(*np.array(corner)[:, None]).DH[0]
        )
    for name, bounds in emulator.domain.items():
        for edge, away in zip(bounds, (-np.inf, np.inf), strict=True):
            with pytest.raises(DomainError, match=name):
                emulator.predict(**POINT | {name: float(np.nextafter(edge, away))})


@pytest.mark.parametrize("method", ["predict", "covariance", "predict_with_responses"])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ombh2": 0.2}, r"ombh2 = 0.2 is outside the valid range \[0.005, 0.1\]"),
        ({"ombh2": 6.1}, "eta10"),
        ({"ombh2": 2.237}, "divide by 100"),
        ({"ombh2": 6.1e-10}, "eta"),
        ({"tau_n": 0.054}, "optical depth"),
        ({"kappa10": -2}, "logarithm"),
        ({"dNeff": float("nan")}, "dNeff = nan"),
        ({"kappa10": float("inf")}, "kappa10 = inf"),
        ({"dNeff": [0, np.nan, 1]}, r"nan \(at index 1\)"),
        ({"dNeff": [[0, 1], [2, 9]]}, r"9.0 \(at index 1, 1\)"),
        ({"ombh2": "0.022"}, "real number"),
        ({"ombh2": None}, "real number"),
        ({"dNeff": 1j}, "real number"),
        ({"dNeff": True}, "real number"),
        ({"dNeff": [[0], [1, 2]]}, "real number"),
        ({"dNeff": np.ma.array([0, 1], mask=[0, 1])}, "real number"),
    ],
)
def test_bad_values_name_their_cause(bbn, method, change, message):
    with pytest.raises(DomainError, match=message):
        getattr(bbn, method)(**POINT | change)


def test_bad_shapes_name_their_cause(bbn):
    with pytest.raises(BBNetError, match=r"do not broadcast.*ombh2 \(2,\).*dNeff \(3,\)"):
        bbn.predict([0.02, 0.03], 878, [0, 1, 2], 0)
    with pytest.raises(BBNetError, match="over the limit"):
        bbn.predict(np.full((100_000, 1), 0.02), 878, np.zeros(100_000), 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "alterbnn"}, "Did you mean 'alterbbn'"),
        ({"model": "PArthENoPE"}, "Did you mean 'parthenope'"),
        ({"model": None}, "name or a folder"),
        ({"engine": "torch"}, "Did you mean 'torchscript'"),
        ({"device": "gpu"}, "cpu, cuda, cuda:N"),
        ({"engine": "numpy", "device": "cuda"}, "cpu alone"),
        ({"device": "cuda:99"}, "CUDA GPUs"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(BBNetError, match=message):
        Emulator.load(**options)


def test_missing_torch_is_an_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(BBNetError, match="needs torch"):
        Emulator.load(engine="torchscript")


def test_a_model_without_responses_has_no_covariance():
    with pytest.raises(BBNetError, match="--rates"):
        Emulator.load(STORED_BUNDLE).covariance(**POINT)


def test_the_domain_cannot_be_widened_from_outside(bbn):
    bbn.domain["ombh2"] = (0, 1)
    with pytest.raises(DomainError):
        bbn.predict(**POINT | {"ombh2": [0.5]})


def test_results_are_not_overwritten_by_the_next_call(bbn):
    _, responses = bbn.predict_with_responses(**POINT)
    before = responses.copy()
    bbn.predict_with_responses(0.09, 870, 5, 900)
    assert np.array_equal(responses, before)


def test_threads_share_one_emulator():
    emulator = Emulator.load()
    points = spread_points(emulator.domain, 4000).tolist()

    def work(_):
        return [(emulator.predict(*point), emulator.covariance(*point)[1, 1]) for point in points]

    expected, interval = work(0), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert all(found == expected for found in pool.map(work, range(4)))
    finally:
        sys.setswitchinterval(interval)


def test_pickling_keeps_the_model_and_engine(bbn):
    copy = pickle.loads(pickle.dumps(bbn))
    assert (copy.engine, copy.predict(**POINT)) == (bbn.engine, bbn.predict(**POINT))
