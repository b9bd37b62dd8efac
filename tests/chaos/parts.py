"""The service's processes: `eonlog serve --no-workers` and `eonlog worker`, each with all that it starts."""

import os
import signal
import subprocess
from contextlib import contextmanager, suppress

from eonlog.service.lanes import PROCESSES
from tests.chaos.clients import PATIENCE_SECONDS
from tests.support.network import LOOPBACK
from tests.support.processes import EONLOG, clean_environment, descendants, eventually


class Part:
    def __init__(self, folder, *arguments, host=LOOPBACK):
        self.host, self.log = host, folder.with_suffix(".log")
        self._line = [*host.enter, *EONLOG, *map(str, arguments), "--data", str(folder)]
        self._frozen = []
        self.process = None

    def start(self):
        with self.log.open("ab") as log:
            self._log_starts_at = log.tell()
            self.process = subprocess.Popen(self._line, stdout=log, stderr=log, env=clean_environment())

    def wait_until_up(self):
        def is_up():
            said = self.log.read_bytes()[self._log_starts_at :]
            assert self.process.poll() is None, said.decode()
            return b" running" in said

        eventually(is_up, PATIENCE_SECONDS + 30)

    def processes_of(self, lane):
        (name,) = (f"eonlog-{name} " for name, lanes in PROCESSES.items() if lane in lanes)
        return [pid for pid, line in descendants(self.process.pid).items() if line.startswith(name)]

    @contextmanager
    def without_lane(self, lane):
        frozen = self.processes_of(lane)
        self._signal(frozen, signal.SIGSTOP)
        try:
            yield
        finally:
            self._signal(frozen, signal.SIGCONT)

    def kill_children(self):
        """Its supervisor starts them again."""
        self._signal(descendants(self.process.pid), signal.SIGKILL)

    def kill(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGSTOP)  # Or it would start another child meanwhile.
            self._signal([*descendants(self.process.pid), self.process.pid], signal.SIGKILL)
            self.process.wait()

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def freeze(self):
        self._frozen = [self.process.pid, *descendants(self.process.pid)]
        self._signal(self._frozen, signal.SIGSTOP)

    def thaw(self):
        self._signal(self._frozen, signal.SIGCONT)

    def _signal(self, pids, number):
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, number)
