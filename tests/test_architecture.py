import configparser
import shutil
import sys

from .support import ROOT, run

PACKAGE = ROOT / "cobaya_bbnet"


def test_import_linter_stops_the_emulator_from_importing_the_training_code(folder):
    shutil.copytree(PACKAGE, "cobaya_bbnet")
    shutil.copy(ROOT / "pyproject.toml", folder)
    run("lint-imports", "--no-cache", cwd=folder)
    with (folder / "cobaya_bbnet/emulator/emulator.py").open("a") as module:
        module.write("from ..training import recipe\n")
    assert "emulator is not allowed to import" in run("lint-imports", cwd=folder, check=False).stdout


def test_the_core_imports_neither_cobaya_nor_torch(folder):
    script = (
        "import sys, cobaya_bbnet.cli.predict;"
        "cobaya_bbnet.Emulator.load().covariance([0.022], 878, 0, 0);"
        "print(sorted({'cobaya', 'torch', 'primat', 'matplotlib', 'pandas'} & set(sys.modules)))"
    )
    assert run(sys.executable, "-c", script, cwd=folder).stdout == "[]\n"


def test_the_wheel_lists_every_package():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in PACKAGE.rglob("__init__.py")}
    assert set(setup["options"]["packages"].split()) == found | {
        "cobaya_bbnet.trained_models",
        "cobaya_bbnet.yaml",
    }
    assert not (ROOT / "yaml/__init__.py").exists()
