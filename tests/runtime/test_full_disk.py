import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.surroundings import OWN_MOUNTS, can_have_own_mounts


@pytest.mark.slow
def test_a_full_disk_is_told_plainly_and_play_goes_on_once_there_is_room(tmp_path):
    if not can_have_own_mounts():
        pytest.skip("this system does not allow mounts of one's own")
    line = [*OWN_MOUNTS, sys.executable, "-m", "tests.runtime.full_disk", tmp_path]
    ran = subprocess.run(line, capture_output=True, text=True, timeout=280, cwd=Path(__file__).parents[2])
    assert ran.returncode == 0, ran.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_a_log_that_cannot_be_written_stops_nothing():
    code = "import structlog, eonlog.logs as l; l.configure_logs(); structlog.get_logger().error('a'); print('on')"
    with Path("/dev/full").open("w") as full:
        assert subprocess.run([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=full).stdout == b"on\n"
