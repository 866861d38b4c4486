"""Adapters for Cobaya. They hold no physics."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cobaya.log import LoggedError
from cobaya.yaml import InputSyntaxError, yaml_load_file

from ..errors import BBNetError

# Called with a theory's inputs and derived parameters at every point. It may stop the run.
Watcher = Callable[[dict[str, float], dict[str, float]], None]


@contextmanager
def errors_stop_the_run(log: logging.Logger) -> Iterator[None]:
    """Report our errors to `log` as Cobaya's own.

    It turns any other into a silent -inf, or a long traceback.
    """
    try:
        yield
    except BBNetError as error:
        raise LoggedError(log, "%s", error) from None


@contextmanager
def cobaya_errors_as_ours() -> Iterator[None]:
    """For commands that run Cobaya: its errors become one line, and its log stays off their output."""
    logging.disable(logging.CRITICAL)
    try:
        yield
    except (LoggedError, InputSyntaxError) as error:
        raise BBNetError(" ".join(str(error).split())) from None
    finally:
        logging.disable(logging.NOTSET)


def read_input(path: Path) -> dict[str, Any]:
    """The Cobaya input in the YAML file at `path`."""
    info = yaml_load_file(str(path))
    if not isinstance(info, dict):
        raise BBNetError(f"{path} is not a Cobaya input: it has no blocks such as `params`.")
    return info
