"""The process that `worker` starts: one JSON request a line in, one JSON reply a line out."""

import json
import os
import sys
from pkgutil import resolve_name


def serve(target: str) -> None:
    """Answer each request with the function `target`, written module:function."""
    # Requests and replies get their own descriptors, so nothing that the function does can corrupt them.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for line in requests:
        try:
            reply = json.dumps({"result": resolve_name(target)(**json.loads(line))}, default=float)
        except Exception as error:
            reply = json.dumps({"error": f"{type(error).__name__}: {error}"})
        print(reply, file=replies, flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
