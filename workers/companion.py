"""A lane that another lane's process starts and keeps running."""

import multiprocessing
import sys
import threading
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from typing import Self

import structlog

from eonlog.logs import configure_logs, fault
from eonlog.parallel import end_with_parent

log = structlog.get_logger()

_PAUSE_SECONDS = 1.0
_STOP_SECONDS = 3.0


class Companion:
    """Enter it before any thread or connection exists. It then starts as a fork, which imports nothing again."""

    def __init__(self, name: str, run: Callable[[], None]) -> None:
        self._name, self._run = name, run
        self._stopping = threading.Event()
        self._starting = threading.Lock()

    def __enter__(self) -> Self:
        self._process: BaseProcess = multiprocessing.get_context("fork").Process(target=_live, args=(self._run,))
        self._process.start()
        self._keeper = threading.Thread(target=self._keep_running, name=self._name, daemon=True)
        self._keeper.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._starting:
            self._stopping.set()
        self._process.terminate()
        self._keeper.join(_STOP_SECONDS)
        self._process.kill()

    def _keep_running(self) -> None:
        while True:
            self._process.join()
            if self._stopping.wait(_PAUSE_SECONDS):
                return
            log.warning("child_died", child=self._name, status=self._process.exitcode)
            with self._starting:
                if not self._stopping.is_set():  # By now other threads may hold locks, so this is no fork.
                    self._process = multiprocessing.get_context("spawn").Process(target=_live, args=(self._run,))
                    self._process.start()


def _live(run: Callable[[], None]) -> None:
    configure_logs()
    threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        run()
    except Exception as error:  # Or Python would print its message, which may hold the store's password.
        log.error("process_failed", **fault(error))
        sys.exit(1)
