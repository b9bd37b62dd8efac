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
    _started_at: float = 0.0
    _backoff: float = 0.0
    _start_at: float = 0.0

    def keep_running(self, environment: dict[str, str]) -> None:
        now = time.monotonic()
        if self.process and self.process.poll() is not None:
            log.warning("child_died", child=self.name, status=self.process.returncode)
            was_healthy = now - self._started_at > _HEALTHY_AFTER_SECONDS
            self._backoff = 0 if was_healthy else min(_LONGEST_BACKOFF_SECONDS, self._backoff * 2 + 0.1)
            self._start_at = now + self._backoff
            self.kill()
        if self.process is None and now >= self._start_at:
            quiet = subprocess.DEVNULL
            self._lifeline = subprocess.Popen(
                ["/bin/sh", "-c", _LIFELINE], stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0
            )
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", *self.module],
                env=environment,
                stdin=quiet,
                pass_fds=self.pass_fds,
                process_group=self._lifeline.pid,
            )
            self._started_at = now

    def kill(self) -> None:
        """With all that it started."""
        if self._lifeline:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._lifeline.pid, signal.SIGKILL)
            self._lifeline.communicate()
        if self.process:
            self.process.wait()
        self.process = self._lifeline = None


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
