"""What training and the TorchScript engine both need from torch."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from ..errors import BBNetError, require_device_name

# A process's rank within its node, from Open MPI, MPICH or Intel MPI, MVAPICH, Cray PALS and srun.
_LOCAL_RANK_VARIABLES = (
    "OMPI_COMM_WORLD_LOCAL_RANK",
    "MPI_LOCALRANKID",
    "MV2_COMM_WORLD_LOCAL_RANK",
    "PALS_LOCAL_RANKID",
    "SLURM_LOCALID",
)


def resolve_device(name: str) -> torch.device:
    """A plain `cuda` deals a node's MPI ranks out over its GPUs."""
    require_device_name(name)
    if name == "cpu":
        return torch.device(name)
    gpus = torch.cuda.device_count()
    index = name.partition(":")[2]
    if int(index or 0) >= gpus:
        raise BBNetError(f"Device {name} was asked for, but torch {torch.__version__} sees {gpus} CUDA GPUs.")
    rank = next((os.environ[key] for key in _LOCAL_RANK_VARIABLES if key in os.environ), 0)
    return torch.device("cuda", int(index) if index else int(rank) % gpus)


@contextmanager
def torchscript_allowed() -> Iterator[None]:
    """Silence torch's notice that TorchScript is deprecated, which users can do nothing about."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=r".*torch\.jit\..*")
        yield
