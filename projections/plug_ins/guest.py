"""The process in which a plug-in is imported and its fold runs. It answers `host.py`, in lines of JSON."""

import json
import os
import resource
import signal
import socket
import sys
import traceback
from contextlib import suppress
from functools import partial
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import IO, Any

from eonlog.projections.plug_ins.model import ReadModel, Rows

_NICENESS = 5
_MOST_MEMORY = 2 * 1024**3


def main(descriptor: int) -> None:
    os.nice(_NICENESS)
    with suppress(ValueError, OSError):  # The limit may be lower already.
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    host: Any = socket.socket(fileno=descriptor).makefile("rw", encoding="utf-8")
    model: Any = None
    reply: dict[str, Any]
    for line in host:
        request = json.loads(line)
        # The host ends a fold that hangs. If the host was killed, this alarm does, even while the fold holds the GIL.
        signal.alarm(int(request["seconds"]) + 5)
        try:
            if model is None:
                model = _load(request["name"], request["target"], request["path"])
                reply = {"done": [model.version, model.public, model.most_mib]}
            else:
                rows = Rows(partial(_ask, host), partial(_ask, host, None))
                model.fold(request["item"], rows)
                reply = {"done": rows.writes()}
        except BaseException as error:
            reply = {"raised": _describe(error)}
        signal.alarm(0)
        print(json.dumps(reply), file=host, flush=True)


def _load(name: str, target: str, path: list[str]) -> ReadModel:
    sys.path[:] = path
    model = EntryPoint(name, target, "").load()
    if not isinstance(model, ReadModel) or model.name != name:
        raise TypeError(f"{target} is not a ReadModel with its entry point's name, {name!r}")
    return model


def _ask(host: IO[str], key: str | None) -> Any:
    """Ask the host for a row's JSON or, with no key, for all the keys."""
    print(json.dumps({"read": key}), file=host, flush=True)
    return json.loads(host.readline())


def _describe(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [each for each in frames if Path(each.filename).parent != Path(__file__).parent]
    where = f" ({'/'.join(Path(theirs[-1].filename).parts[-2:])}:{theirs[-1].lineno})" if theirs else ""
    return f"{type(error).__name__}: {error!s:.300}{where}".encode(errors="backslashreplace").decode()


if __name__ == "__main__":
    with suppress(OSError):  # The host has gone.
        main(int(sys.argv[1]))
