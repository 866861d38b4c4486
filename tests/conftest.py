import os

# Tests run side by side, where BLAS and OpenMP threads only fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Tests that want MPI start their own mpirun, which a parent that has initialised MPI can upset.
os.environ["COBAYA_NOMPI"] = "1"

import pytest
from hypothesis import settings

from cobaya_bbnet import Emulator

from .support import MODELS, integrate_main_job

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", params=MODELS)
def model(request):
    return request.param


@pytest.fixture(scope="session")
def emulator(model):
    return Emulator.load(model)


@pytest.fixture(scope="session", params=["numpy", "torchscript"])
def bbn(request):
    """The default model on each engine."""
    return Emulator.load(engine=request.param)


@pytest.fixture(scope="session")
def main_job():
    return integrate_main_job()


@pytest.fixture(scope="session")
def main_job_integral(main_job):
    return main_job[0]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
