"""Runs a plug-in's code in a process of its own, since only killing that can end a loop that holds the GIL."""

import json
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import EntryPoint
from typing import Any, NamedTuple

from eonlog.projections.plug_ins.model import Item, Writes

LOAD_SECONDS = 30.0
FOLD_SECONDS = 10.0
"""For one event."""

_STDERR = 2


class Stopped(Exception):
    """A plug-in cannot go on. The message says why, and is for the staff."""


class Terms(NamedTuple):
    version: int
    public: bool
    most_mib: float


class Host:
    def __init__(self, entry: EntryPoint) -> None:
        self._socket, theirs = socket.socketpair()
        line = [sys.executable, "-P", "-m", f"{__package__}.guest", str(theirs.fileno()), entry.name]
        with theirs:  # The plug-in prints to stderr, so that it does not mix with a command's output.
            self._process = subprocess.Popen(line, stdin=subprocess.DEVNULL, stdout=_STDERR, pass_fds=[theirs.fileno()])
        self._replies = self._socket.makefile("rb")
        request = {"name": entry.name, "target": entry.value, "path": sys.path}
        self.terms = Terms(*self._call("It failed to load", request, LOAD_SECONDS, lambda _: None))

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def fold(self, item: Item, read: Callable[[str | None], Any]) -> Writes:
        """Have the plug-in fold an item, and give its writes. `read` gives a row's JSON, or for None all the keys."""
        where = f"It stopped at event {item['event']['seq']} of {item.get('match') or item['log']}"
        writes: Writes = self._call(where, {"item": item}, FOLD_SECONDS, read)
        return writes

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._replies.close()
        self._socket.close()

    def _call(self, failure: str, request: dict[str, Any], seconds: float, read: Callable[[str | None], Any]) -> Any:
        give_up_at = time.monotonic() + seconds
        try:
            reply = self._exchange(request | {"seconds": seconds}, give_up_at)
            while "read" in reply:
                reply = self._exchange(read(reply["read"]), give_up_at)
            if "raised" in reply:
                raise Stopped(f"{failure}: {reply['raised']}")
            return reply["done"]
        except TimeoutError:
            self.close()
            raise Stopped(f"{failure}: it took more than {seconds:g} s.") from None
        except BaseException:  # Also when Redis fails: the fold would wait for its row for ever.
            self.close()
            raise

    def _exchange(self, message: Any, give_up_at: float) -> dict[str, Any]:
        if (left := give_up_at - time.monotonic()) <= 0:
            raise TimeoutError
        self._socket.settimeout(left)
        with suppress(ConnectionError, ValueError):
            self._socket.sendall(json.dumps(message).encode() + b"\n")
            reply: dict[str, Any] = json.loads(self._replies.readline())
            return reply
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        return {"raised": f"its process ended with the status {self._process.returncode}."}
