"""Keeps child processes running, and leaves none behind.

Children are forks, so they share the memory of the code that this process has loaded, and start at once. For that,
this process must start no thread.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from pathlib import Path

import structlog
from redis.exceptions import RedisError

from eonlog.logs import fault, without_secrets
from eonlog.runtime.cores import Cores, run_on

log = structlog.get_logger()

_STOP_SECONDS = 6
_ORPHANS_STOP_SECONDS = 3
_HEALTHY_AFTER_SECONDS = 5
_LONGEST_BACKOFF_SECONDS = 2
_MOST_CAUSE_BYTES = 500
_DEATHS_THAT_ARE_NO_ACCIDENT = 3
_RECOVERED_AFTER_SECONDS = 30
_ROUND_SECONDS = 0.05


@dataclass
class Child:
    name: str
    run: Callable[[], None]
    cores: Cores | None = None
    process: BaseProcess | None = None
    cause: str = ""
    """Of its last death."""
    _deaths: int = 0
    _failures: int = 0
    _last_words: int = -1
    _started_at: float = 0.0
    _backoff: float = 0.0
    _start_at: float = 0.0

    @property
    def keeps_failing(self) -> bool:
        """By a fault of its own, which waiting for Redis will not mend."""
        return self._failures >= _DEATHS_THAT_ARE_NO_ACCIDENT

    def keep_running(self, lifeline: int) -> None:
        now = time.monotonic()
        if self.process and self.process.exitcode is not None:
            self._report_death(self.process.exitcode, now - self._started_at)
            was_healthy = now - self._started_at > _HEALTHY_AFTER_SECONDS
            self._backoff = 0 if was_healthy else min(_LONGEST_BACKOFF_SECONDS, self._backoff * 2 + 0.1)
            self._start_at = now + self._backoff
            self.kill()
        if self.process is None and now >= self._start_at:
            self._last_words, pipe = os.pipe()
            os.set_blocking(self._last_words, False)
            gc.freeze()  # Or the child's collector would write to every page that it shares.
            self.process = multiprocessing.get_context("fork").Process(target=self._live, args=(lifeline, pipe))
            self.process.start()
            os.close(pipe)
            self._started_at = now

    def kill(self) -> None:
        """With all that it started."""
        if self.process and self.process.pid:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.kill()
            self.process.join()
            self.process.close()
            os.close(self._last_words)
        self.process = None

    def _live(self, lifeline: int, last_words: int) -> None:
        run_on(self.cores)
        os.setpgid(0, 0)  # Ctrl-C is for the supervisor, which stops its children in order.
        for each in (signal.SIGINT, signal.SIGTERM):
            signal.signal(each, lambda *_: sys.exit(0))
        with suppress(OSError):  # Linux shows it in `ps` and `top`.
            Path("/proc/self/comm").write_text(f"eonlog-{self.name}")
        threading.Thread(target=_end_with_supervisor, args=(lifeline,), daemon=True).start()
        try:
            self.run()
        except Exception as error:
            # Jobs and requests catch their own errors, so this is none of a rule's, and its message names no card.
            cause = without_secrets(f"{type(error).__name__}: {error}")
            os.write(last_words, cause.encode(errors="backslashreplace")[:_MOST_CAUSE_BYTES])
            if isinstance(error, RedisError):
                sys.exit(os.EX_TEMPFAIL)
            log.error("process_failed", **fault(error))
            sys.exit(1)

    def _report_death(self, status: int, age: float) -> None:
        said = b""
        with suppress(BlockingIOError):
            said = os.read(self._last_words, _MOST_CAUSE_BYTES)
        ending = f"It exited with {status}." if status >= 0 else f"Signal {-status} ended it."
        self.cause = said.decode(errors="replace") or ending
        if age > _RECOVERED_AFTER_SECONDS:
            self._deaths = self._failures = 0
        self._deaths += 1
        self._failures += status not in (0, os.EX_TEMPFAIL)
        if self._deaths < _DEATHS_THAT_ARE_NO_ACCIDENT:
            log.warning("child_died", child=self.name, status=status, cause=self.cause)
        else:
            log.error("child_keeps_dying", child=self.name, status=status, cause=self.cause, deaths=self._deaths)


def supervise(children: Sequence[Child], each_round: Callable[[], None]) -> None:
    """Until Ctrl-C, SIGTERM or SIGHUP."""
    stop_signals: list[int] = []
    for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if each is not signal.SIGHUP or signal.getsignal(each) is not signal.SIG_IGN:  # As under nohup.
            signal.signal(each, lambda number, _: stop_signals.append(number))
    # This process alone holds the other end, so the pipe closes even if it is killed outright.
    lifeline, our_end = os.pipe()
    os.register_at_fork(after_in_child=os.fdopen(our_end, "wb").close)
    try:
        while not stop_signals:
            for child in children:
                child.keep_running(lifeline)
            each_round()
            time.sleep(_ROUND_SECONDS)
    finally:
        _stop(children)


def _end_with_supervisor(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGTERM)
    time.sleep(_ORPHANS_STOP_SECONDS)
    os.killpg(0, signal.SIGKILL)


def _stop(children: Sequence[Child]) -> None:
    running = [child.process for child in children if child.process]
    for process in running:
        process.terminate()
    give_up_at = time.monotonic() + _STOP_SECONDS
    for process in running:
        process.join(max(0, give_up_at - time.monotonic()))
    for child in children:
        child.kill()
