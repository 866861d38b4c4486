"""Calling a Python function in a child process, since only a process can be stopped when it hangs."""

import json
import subprocess
import sys
import threading
import weakref
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..errors import SolverError
from .base import last_words

# Each thread keeps its processes between runs, because starting one costs as much as ten cheap runs.
_thread = threading.local()


def call(
    name: str, target: str, arguments: Mapping[str, Any], timeout: float, folder: Path | None = None
) -> Any:
    """The result of the function `target`, written module:function, on keyword `arguments`.

    `name` is the solver's, for messages, and `timeout` is in seconds. The function runs in `folder`, or
    else in a private one.
    """
    workers = vars(_thread).setdefault("workers", {})
    key = name, target, folder
    if key not in workers or not workers[key].alive:
        workers[key] = _Worker(target, folder)
    reply = workers[key].ask(name, arguments, timeout)
    if "error" in reply:
        raise SolverError(f"{name} failed: {last_words(reply['error'])}")
    return reply["result"]


class _Worker:
    def __init__(self, target: str, folder: Path | None) -> None:
        cleanup = ExitStack()
        weakref.finalize(self, cleanup.close)
        private = cleanup.enter_context(TemporaryDirectory(prefix="bbnet-solver-"))
        self._log = Path(private, "log")
        cleanup.enter_context(suppress(BrokenPipeError))
        with self._log.open("w") as log:
            # -m puts the working directory on the path, so a user's module is found there.
            self._process = subprocess.Popen(
                [sys.executable, "-m", f"{__package__}.child", target],
                cwd=folder or private,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        cleanup.enter_context(self._process)
        cleanup.callback(self._process.kill)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, name: str, arguments: Mapping[str, Any], timeout: float) -> dict[str, Any]:
        assert self._process.stdin and self._process.stdout
        alarm = threading.Timer(timeout, self._process.kill)
        alarm.start()
        reply = ""
        try:
            with suppress(BrokenPipeError):
                print(json.dumps(arguments), file=self._process.stdin, flush=True)
            reply = self._process.stdout.readline()
        finally:
            alarm.cancel()
            # An unread reply would be taken for the answer to the next request.
            if not reply:
                self._process.kill()
                self._process.wait()
        if not reply:
            raise SolverError(
                f"{name} crashed or did not finish in {timeout:g} s: "
                + last_words(self._log.read_text(errors="replace"))
            )
        return dict(json.loads(reply))
