import os
import subprocess
from pathlib import Path

import pytest

from tests.support.processes import EONLOG, eonlog

HALF_PLAYED = next((Path(__file__).parents[1] / "frozen").rglob("half-played.jsonl.gz"))


def test_a_failed_check_does_not_pass_because_its_reader_has_gone():
    assert eonlog("verify", HALF_PLAYED).returncode == 1
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*EONLOG, "verify", HALF_PLAYED], stdout=writing, stderr=subprocess.PIPE, timeout=120)
    os.close(writing)
    assert (done.returncode, b"Traceback" in done.stderr) == (141, False)


@pytest.mark.parametrize("command", ["rebuild", "archive"])
def test_a_mistyped_data_folder_is_not_a_job_well_done(tmp_path, command):
    done = eonlog(command, "--data", tmp_path / "typo")
    assert (done.returncode, "no keyring" in done.stderr, (tmp_path / "typo").exists()) == (2, True, False)
