"""TorchScript files from stored weights."""

import io
import zipfile

import torch

from ..model.network import Network
from ..model.torch_support import torchscript_allowed


def to_torchscript(network: Network) -> bytes:
    """The contents of a frozen `network`'s TorchScript file."""
    saved, stripped = io.BytesIO(), io.BytesIO()
    with torchscript_allowed():
        torch.jit.save(torch.jit.script(network), saved)
    # The debug records hold the paths of the exporting machine, which a shared bundle should not.
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(stripped, "w") as target:
        for entry in source.infolist():
            if not entry.filename.endswith(".debug_pkl"):
                target.writestr(zipfile.ZipInfo(entry.filename), source.read(entry))
    return stripped.getvalue()
