"""`eonlog witness` as a real process."""

import subprocess
from contextlib import contextmanager

from tests.support.processes import EONLOG, clean_environment


@contextmanager
def witnessing(state, ledger_keys, file):
    """Runs a witness of these ledgers, and writes its line into `file`, for `--witnesses`."""
    line = [*EONLOG, "witness", "--state", str(state), "--port", "0", "--log", *ledger_keys]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=clean_environment()) as process:
        try:
            announced = process.stdout.readline()
            assert announced, "The witness did not start."
            file.write_text(announced)
            yield
        finally:
            process.terminate()
