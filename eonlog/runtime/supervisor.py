"""Keeps child processes running, and leaves none behind."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import structlog

log = structlog.get_logger()

_STOP_SECONDS = 6
_HEALTHY_AFTER_SECONDS = 5
_LONGEST_BACKOFF_SECONDS = 2
_MOST_CAUSE_BYTES = 1000
_DEATHS_THAT_ARE_NO_ACCIDENT = 3
_RECOVERED_AFTER_SECONDS = 30

# Leads the child's process group. Its input is a pipe from the supervisor, and closes even if that is killed outright.
_LIFELINE = 'trap "" TERM; read -r _; kill -TERM 0; sleep 3; kill -KILL 0'


@dataclass
class Child:
    name: str
    module: Sequence[str]
    """A module to run, and its arguments."""
    pass_fds: Sequence[int] = ()
    process: subprocess.Popen[bytes] | None = None
    _lifeline: subprocess.Popen[bytes] | None = field(default=None, repr=False)
    cause: str = ""
    """Of its last death."""
    _deaths: int = 0
    _failures: int = 0
    _last_words: int | None = None
    _started_at: float = 0.0
    _backoff: float = 0.0
    _start_at: float = 0.0

    @property
    def keeps_failing(self) -> bool:
        """By a fault of its own, which waiting for Redis will not mend."""
        return self._failures >= _DEATHS_THAT_ARE_NO_ACCIDENT

    def keep_running(self, environment: dict[str, str]) -> None:
        now = time.monotonic()
        if self.process and self.process.poll() is not None:
            self._report_death(self.process.returncode, now - self._started_at)
            was_healthy = now - self._started_at > _HEALTHY_AFTER_SECONDS
            self._backoff = 0 if was_healthy else min(_LONGEST_BACKOFF_SECONDS, self._backoff * 2 + 0.1)
            self._start_at = now + self._backoff
            self.kill()
        if self.process is None and now >= self._start_at:
            quiet = subprocess.DEVNULL
            self._lifeline = subprocess.Popen(
                ["/bin/sh", "-c", _LIFELINE], stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0
            )
            self._last_words, pipe = os.pipe()
            os.set_blocking(self._last_words, False)
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "eonlog.runtime.child", str(pipe), *self.module],
                env=environment,
                stdin=quiet,
                pass_fds=[*self.pass_fds, pipe],
                process_group=self._lifeline.pid,
            )
            os.close(pipe)
            self._started_at = now

    def _report_death(self, status: int, age: float) -> None:
        said = b""
        if self._last_words is not None:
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

    def kill(self) -> None:
        """With all that it started."""
        if self._lifeline:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._lifeline.pid, signal.SIGKILL)
            self._lifeline.communicate()
        if self.process:
            self.process.wait()
        if self._last_words is not None:
            os.close(self._last_words)
        self.process = self._lifeline = self._last_words = None


def supervise(children: Sequence[Child], environment: dict[str, str], each_round: Callable[[], None]) -> None:
    """Until Ctrl-C, SIGTERM or SIGHUP."""
    stop_signals: list[int] = []
    for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if each is not signal.SIGHUP or signal.getsignal(each) is not signal.SIG_IGN:  # As under nohup.
            signal.signal(each, lambda number, _: stop_signals.append(number))
    try:
        while not stop_signals:
            for child in children:
                child.keep_running(environment)
            each_round()
            time.sleep(0.1)
    finally:
        _stop(children)


def _stop(children: Sequence[Child]) -> None:
    running = [child.process for child in children if child.process]
    for process in running:
        process.terminate()
    give_up_at = time.monotonic() + _STOP_SECONDS
    for process in running:
        with suppress(subprocess.TimeoutExpired):
            process.wait(max(0, give_up_at - time.monotonic()))
    for child in children:
        child.kill()
