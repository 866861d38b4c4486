import sys

import numpy as np
import pytest
import torch

from cobaya_bbnet import BBNetError, DomainError, Emulator
from cobaya_bbnet.conventions import ABUNDANCES
from cobaya_bbnet.model.bundle import Bundle
from cobaya_bbnet.model.domain import WIDE_DOMAIN, describe_inputs
from cobaya_bbnet.model.network import Network
from cobaya_bbnet.model.routing import PAPER_BANDS, route
from cobaya_bbnet.model.spec import Spec
from cobaya_bbnet.model.torch_support import resolve_device
from cobaya_bbnet.training.export import to_torchscript

from ..support import POINT, run, spread_points

CUDA = pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"))


@pytest.mark.parametrize("device", ["cpu", CUDA])
def test_engines_agree(model, emulator, device):
    scripted = Emulator.load(model, "torchscript", device)
    points = spread_points(emulator.domain, 5000)
    for arguments in (points.T, points[0].tolist(), points[1].tolist()):
        np.testing.assert_allclose(scripted.predict(*arguments), emulator.predict(*arguments), rtol=1e-10)
        ours, theirs = (each.predict_with_responses(*arguments)[1] for each in (emulator, scripted))
        np.testing.assert_allclose(ours, theirs, atol=1e-12, rtol=0)


@pytest.mark.parametrize("device", ["cpu", CUDA])
def test_autograd_matches_finite_differences(device):
    scripted = Emulator.load(engine="torchscript", device=device)

    def logs(points):
        variance = scripted.covariance(*points)[..., 1, 1]
        return torch.stack([*scripted.predict(*points), variance]).log()

    # One point for each expert.
    points = torch.tensor([[0.022, 0.07], [878.0, 880.0], [0.1, 1.0], [50.0, 400.0]], dtype=torch.float64)
    assert torch.autograd.gradcheck(logs, points.requires_grad_(), eps=1e-6, atol=1e-7, rtol=1e-5)


def test_torch_func_differentiates_it_too():
    scripted = Emulator.load(engine="torchscript")
    slope = torch.func.grad(lambda dNeff: scripted.predict(**POINT | {"dNeff": dNeff}).Yp)(torch.tensor(0.0))
    assert float(slope) == pytest.approx(0.0134, rel=0.03)


def test_tensors_are_checked_and_mix_with_floats():
    scripted = Emulator.load(engine="torchscript")
    found = scripted.predict(**POINT | {"dNeff": torch.zeros(2, 3)})
    assert (found.Yp.shape, found.Yp.dtype) == ((2, 3), torch.float64)
    assert float(found.Yp[0, 0]) == pytest.approx(scripted.predict(**POINT).Yp, rel=1e-12)
    with pytest.raises(DomainError, match="dNeff"):
        scripted.predict(**POINT | {"dNeff": torch.tensor([0, 8.0], requires_grad=True)})
    with pytest.raises(BBNetError, match="engine='torchscript'"):
        Emulator.load().predict(**POINT | {"dNeff": torch.zeros(2)})


def test_loading_torchscript_is_silent(tmp_path):
    script = "import cobaya_bbnet as b; b.Emulator.load(engine='torchscript').predict(0.022, 878, 0, 0)"
    assert run(sys.executable, "-W", "always", "-c", script, cwd=tmp_path).stderr == ""


@pytest.mark.parametrize(("width", "depth"), [(8, 0), (16, 3)])
@pytest.mark.parametrize("activation", ["gelu", "sigmoid_gelu"])
def test_real_attention_folds_into_both_engines(width, depth, activation):
    torch.manual_seed(0)
    spec = Spec(describe_inputs(WIDE_DOMAIN), ABUNDANCES, activation=activation)
    network = Network(spec.inputs, width, depth, 4, activation=activation, log_outputs=True, heads=8).eval()
    torch.nn.init.normal_(network.attention.heads.in_proj_bias)
    points = spread_points(WIDE_DOMAIN, 20)
    expected = network(torch.tensor(points)).detach().numpy()
    weights = {"base": network.weights()}
    bundle = Bundle.build(spec, {}, weights, {"base": to_torchscript(network.requires_grad_(False))}, points)
    for engine in ("numpy", "torchscript"):
        emulator = Emulator(bundle, engine)
        np.testing.assert_allclose(np.transpose(emulator.predict(*points.T)[:4]), expected, rtol=1e-12)
        np.testing.assert_allclose(emulator.predict(*points[0])[:4], expected[0], rtol=1e-12)


def test_routing_is_equation_18():
    DH = np.array([0.99e-7, 1e-7, 0.99e-5, 1e-5, 1e-3, 1.01e-3])
    networks = {
        name: lambda points, mark=mark: points + np.array([mark, 0, 0, 0])
        for mark, name in enumerate(["base", "expert1", "expert2"])
    }
    assert route(networks, PAPER_BANDS, np.outer(DH, [0, 1, 0, 0]), ABUNDANCES)[:, 0].tolist() == [
        0,
        2,
        2,
        1,
        1,
        0,
    ]


@pytest.mark.parametrize("variable", ["OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"])
def test_ranks_are_dealt_over_gpus(monkeypatch, variable):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    for rank, gpu in enumerate([0, 1, 0, 1]):
        monkeypatch.setenv(variable, str(rank))
        assert (resolve_device("cuda").index, resolve_device("cuda:1").index) == (gpu, 1)


def test_vmap_is_refused_with_what_to_do():
    scripted = Emulator.load(engine="torchscript")
    with pytest.raises(BBNetError, match="Pass the whole batch"):
        torch.vmap(lambda dNeff: scripted.predict(**POINT | {"dNeff": dNeff}).Yp)(torch.zeros(3))


@pytest.mark.parametrize("count", [1, 2, 20, 300, 3000])
def test_skipping_the_base_network_changes_no_answer(count):
    """Half of the points lie within 1 % of the edge between the experts."""
    emulator, scripted = Emulator.load("primat"), Emulator.load("primat", "torchscript")
    points = spread_points(emulator.domain, count)
    for _ in range(5):
        points[::2, 0] *= (emulator.predict(*points[::2].T).DH / 1e-5) ** 0.5
        points[:, 0] = points[:, 0].clip(0.005, 0.1)
    np.testing.assert_allclose(emulator.predict(*points.T), scripted.predict(*points.T), rtol=1e-11)
    np.testing.assert_allclose(
        emulator.predict(*points[0].tolist()), scripted.predict(*points[0].tolist()), rtol=1e-11
    )
