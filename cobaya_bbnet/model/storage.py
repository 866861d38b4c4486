"""Finding, reading and writing bundles."""

import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from .. import shipped
from ..errors import BundleError, suggestion
from .bundle import FITTED, FORMAT, MANIFEST, WEIGHTS, Bundle, checksum, manifest_checksum, script_name


def shipped_models() -> list[str]:
    """The names of the models that come with the package."""
    return sorted(path.parent.name for path in shipped.MODELS.glob(f"*/{MANIFEST}"))


def locate(model: str | os.PathLike[str]) -> Path:
    """The folder of a shipped model's name, or of a path."""
    if not isinstance(model, str | os.PathLike):
        raise BundleError(f"The model must be a name or a folder, not {model!r}.")
    names = shipped_models()
    folder = Path(model).expanduser().absolute()
    is_bundle = (folder / MANIFEST).is_file()
    if model in names:
        if is_bundle and not folder.samefile(shipped.MODELS / model):
            raise BundleError(
                f"{model!r} is both a shipped model and a bundle in this folder. "
                f"Write ./{model} for yours, or rename yours to use the shipped one."
            )
        return shipped.MODELS / model
    if not is_bundle:
        cause = f"{folder} has no {MANIFEST}" if folder.exists() else f"there is no folder {folder}"
        raise BundleError(
            f"Unknown model {str(model)!r}: {cause}.{suggestion(model, names)} "
            f"The shipped models are {', '.join(names)}."
        )
    return folder


def read_bundle(model: str | os.PathLike[str]) -> Bundle:
    """The bundle of a shipped `model`'s name, or of a folder, checked against its checksums."""
    folder = locate(model)

    def damaged(cause: str) -> BundleError:
        return BundleError(f"The bundle {folder} is damaged: {cause}. Restore it, or train it again.")

    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        is_newer = manifest["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        raise damaged(f"{MANIFEST} is truncated or is not a manifest") from None
    if is_newer:
        raise BundleError(
            f"The bundle {folder} has format {manifest['format']}, newer than the format {FORMAT} "
            "that this release reads. Upgrade cobaya-bbnet."
        )
    if manifest.get("checksum") != manifest_checksum(manifest):
        raise damaged(f"{MANIFEST} was altered, so its checksum does not match")
    files = {}
    for name, expected in manifest["files"].items():
        if Path(name).name != name or not (folder / name).is_file():
            raise damaged(f"{name} is missing")
        files[name] = (folder / name).read_bytes()
        if checksum(files[name]) != expected:
            raise damaged(f"{name} is truncated or was altered, so its checksum does not match")
    return Bundle(manifest, files)


def require_writable(folder: Path, overwrite: bool) -> None:
    """Refuse a folder in which writing a bundle would destroy something."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise BundleError(f"{folder} is a file. Name a new folder for the bundle.")
    names = [path.name for path in folder.iterdir()]
    others = [n for n in names if n not in (MANIFEST, WEIGHTS, FITTED) and not n.endswith(script_name(""))]
    if others:
        raise BundleError(f"{folder} holds {others[0]}, which is no part of a bundle. Name a new folder.")
    if names and not overwrite:
        raise BundleError(f"{folder} already holds a bundle. Pass --overwrite to replace it.")


def write_bundle(bundle: Bundle, folder: Path, overwrite: bool = False) -> None:
    """Build the bundle beside `folder` and rename it into place, so none is ever half written."""
    folder = folder.resolve()
    require_writable(folder, overwrite)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{folder.name}-", dir=folder.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        new.mkdir()
        for name, content in bundle.files.items():
            (new / name).write_bytes(content)
        (new / MANIFEST).write_text(json.dumps(bundle.manifest, indent=2) + "\n")
        try:
            if folder.exists():
                folder.rename(old)
            new.rename(folder)
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)
