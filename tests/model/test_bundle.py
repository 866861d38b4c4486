import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from cobaya_bbnet import BundleError, Emulator
from cobaya_bbnet.emulator import abundance_array
from cobaya_bbnet.model.bundle import Bundle
from cobaya_bbnet.model.storage import read_bundle, write_bundle
from cobaya_bbnet.runs.run_table import read_runs

from ..support import STORED, STORED_BUNDLE


@pytest.fixture
def copy(folder):
    return Path(shutil.copytree(STORED_BUNDLE, folder / "mine"))


def edit_manifest(bundle, **changes):
    path = bundle / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("engine", ["numpy", "torchscript"])
def test_a_stored_format_1_bundle_and_run_table_open_whole(engine):
    runs = read_runs(STORED / "format1_runs.csv")
    assert (len(runs.points), runs.settings["mode"]) == (runs.settings["count"], "small")
    np.testing.assert_allclose(
        abundance_array(Emulator.load(STORED_BUNDLE, engine), runs.points), runs.values, rtol=2e-3
    )


@pytest.mark.parametrize("name", ["manifest.json", "weights.safetensors", "base.torchscript"])
@pytest.mark.parametrize("damage", ["missing", "empty", "truncated", "altered"])
def test_a_damaged_file_is_named(copy, name, damage):
    content = (copy / name).read_bytes()
    (copy / name).unlink()
    if damage != "missing":
        changed = {"empty": b"", "truncated": content[:-9], "altered": content.replace(b"8", b"9", 1)}
        (copy / name).write_bytes(changed[damage])
    with pytest.raises(BundleError, match=name):
        Emulator.load(copy)


def test_a_hand_widened_domain_is_refused(copy):
    edit_manifest(copy, domain=read_bundle("alterbbn").spec.domain)
    with pytest.raises(BundleError, match="altered"):
        Emulator.load(copy)


def test_a_reformatted_manifest_is_fine(copy):
    edit_manifest(copy)
    assert read_bundle(copy).weights_checksum == read_bundle(STORED_BUNDLE).weights_checksum


def test_a_newer_format_says_to_upgrade(copy):
    edit_manifest(copy, format=3)
    with pytest.raises(BundleError, match="Upgrade"):
        Emulator.load(copy)


def test_a_folder_named_like_a_shipped_model_is_ambiguous(copy):
    copy.rename("primat")
    with pytest.raises(BundleError, match=r"\./primat"):
        Emulator.load("primat")
    assert not Emulator.load("./primat").has_rate_errors


def test_writing_destroys_nothing_unasked(copy):
    other = read_bundle("alterbbn")
    with pytest.raises(BundleError, match="--overwrite"):
        write_bundle(other, copy)
    (copy / "notes.txt").touch()
    with pytest.raises(BundleError, match=r"notes\.txt"):
        write_bundle(other, copy, overwrite=True)
    (copy / "notes.txt").unlink()
    write_bundle(other, copy, overwrite=True)
    assert read_bundle(copy) == other


@pytest.mark.parametrize("step", ["write_text", "rename"])
def test_an_interrupted_write_leaves_the_old_bundle(copy, monkeypatch, step):
    real = getattr(Path, step)

    def interrupted(path, *arguments):
        if "new" in path.parts[-2:]:
            raise KeyboardInterrupt
        return real(path, *arguments)

    monkeypatch.setattr(Path, step, interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_bundle(read_bundle("alterbbn"), copy, overwrite=True)
    assert read_bundle(copy) == read_bundle(STORED_BUNDLE)
    assert list(copy.parent.iterdir()) == [copy]


def test_shipped_files_hold_no_path_of_the_machine_that_made_them(emulator):
    assert not any(b"site-packages" in content for content in emulator.bundle.files.values())


def test_permuting_a_manifests_names_permutes_the_result():
    bundle = read_bundle("nacre2")
    manifest = json.loads(json.dumps(bundle.manifest))
    manifest["outputs"] = ["Yp", "Li7H", "DH", "He3H"]
    manifest["inputs"][2]["name"], manifest["inputs"][3]["name"] = "kappa10", "dNeff"
    for engine in ("numpy", "torchscript"):
        plain, permuted = (
            Emulator(Bundle(each, bundle.files), engine) for each in (bundle.manifest, manifest)
        )
        for one in (1.0, np.ones(3)):
            before = plain.predict(ombh2=0.022 * one, tau_n=880, dNeff=1, kappa10=5)
            after = permuted.predict(ombh2=0.022 * one, tau_n=880, dNeff=5, kappa10=1)
            np.testing.assert_array_equal([after.Li7H, after.DH, after.He3H, after.YHe], before[1:])


@pytest.mark.parametrize("engine", ["numpy", "torchscript"])
def test_a_stored_format_2_bundle_and_run_table_open_whole(engine):
    runs = read_runs(STORED / "format2_runs.csv")
    assert (runs.inputs, len(runs.points)) == (("ombh2", "xi_e"), runs.settings["count"])
    emulator = Emulator.load(STORED / "format2_bundle", engine)
    np.testing.assert_allclose(abundance_array(emulator, runs.points), runs.values, rtol=2e-4)
    assert emulator.covariance(0.022, 0.0).shape == (2, 2)
