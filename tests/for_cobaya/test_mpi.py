import sys

import pytest
from cobaya.yaml import yaml_dump

from ..support import assert_same_posterior, chain_moments, load_chain, run, shipped_input

pytest.importorskip("mpi4py")


@pytest.mark.parametrize("ranks", [2, 4])
def test_the_main_job_converges_under_mpi(folder, main_job_integral, ranks):
    info = shipped_input() | {"output": "chain"}
    info["sampler"]["mcmc"]["seed"] = 1
    (folder / "job.yaml").write_text(yaml_dump(info))
    done = run("mpirun", "-n", ranks, "cobaya-run", "job.yaml", cwd=folder, COBAYA_NOMPI="")
    assert "The run has converged" in done.stdout
    assert len(list(folder.glob("chain.*.txt"))) == ranks
    assert_same_posterior(chain_moments(load_chain(folder / "chain"), main_job_integral), main_job_integral)


def test_generate_makes_the_same_table_under_mpi(folder):
    generate = ["bbnet", "generate", "primat", "-n", 6, "--mode", "small"]
    run(*generate, "local.csv", cwd=folder)
    run("mpirun", "-n", 3, *generate, "ranks.csv", cwd=folder)
    local, ranks = (sorted((folder / name).read_text().splitlines()) for name in ("local.csv", "ranks.csv"))
    assert local == ranks and len(local) == 8


def test_importing_changes_no_thread_setting(folder):
    script = (
        "import os, torch, cobaya.theory; before = dict(os.environ), torch.get_num_threads();"
        "import cobaya_bbnet as b; b.BBNet; b.Emulator.load(engine='torchscript').predict(0.022, 878, 0, 0);"
        "print(before == (dict(os.environ), torch.get_num_threads()))"
    )
    assert run(sys.executable, "-c", script, cwd=folder, OMP_NUM_THREADS="2").stdout == "True\n"
