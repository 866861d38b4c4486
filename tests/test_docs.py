"""The code blocks of the README and the manual, as they are written."""

import re
import sys

import nbformat
import numpy as np
import pytest
from cobaya.input import merge_info
from cobaya.model import get_model
from cobaya.yaml import yaml_load
from nbclient import NotebookClient

from cobaya_bbnet.inference.measurements import measurement_names

from .support import ROOT, blocks, run, shipped_input

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
INTERPRETERS = {"python": [sys.executable, "-W", "error", "-c"], "bash": ["bash", "-euo", "pipefail", "-c"]}
SCRIPTS = {
    (page.name, language): script
    for page in PAGES
    for language in INTERPRETERS
    if (script := "".join(text for kind, text, slow in blocks(page) if kind == language and not slow))
}


@pytest.mark.parametrize(("page", "language"), SCRIPTS)
def test_a_pages_snippets_run(folder, page, language):
    (folder / "yaml").symlink_to(ROOT / "yaml")
    output = run(*INTERPRETERS[language], SCRIPTS[page, language], cwd=folder).stdout
    assert output
    if page == "python.md":
        fisher, sampler = (np.array(line.strip("[]").split(), float) for line in output.splitlines()[-2:])
        assert [*fisher, *sampler] == pytest.approx([0.00044, 0.21, 0.0222, -0.094], rel=0.06)


@pytest.mark.parametrize(
    "text",
    [text for kind, text, _ in blocks(ROOT / "docs/cobaya.md") if kind == "yaml"],
    ids=lambda text: text.split(":")[0],
)
def test_each_change_to_the_main_job_evaluates(text):
    model = get_model(merge_info(shipped_input(), yaml_load(text)))
    assert np.isfinite(model.logpost(model.prior.reference(random_state=np.random.default_rng(0))))


def test_every_measurement_is_in_the_manual():
    page = (ROOT / "docs/measurements.md").read_text()
    assert all(f"`{name}`" in page for name in measurement_names())


def test_the_tutorial_runs_to_its_constraint(folder):
    notebook = nbformat.read(ROOT / "docs/tutorial.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300).execute()
    printed = "".join(output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", ()))
    mean, sigma = map(float, re.search(r"boost = (\S+) ± (\S+)", printed).groups())
    assert "too rough" in printed and abs(mean) < 2 * sigma < 0.08
