import os
import shutil
import subprocess
import sys

import orjson
import pytest

from tests.docs.examples import blocks
from tests.support.processes import clean_environment


@pytest.mark.skipif(not (shutil.which("jq") or os.environ.get("CI")), reason="the README's match needs jq")
def test_the_readmes_match_is_played_and_verified(server, tmp_path):
    playing, checking = blocks("../README.md", "sh", under="A first match")
    (tmp_path / ".venv").symlink_to(sys.prefix)
    done = subprocess.run(
        ["bash", "-e", "-c", playing + checking],
        cwd=tmp_path,
        env=clean_environment(EONLOG_URL=server.url, EONLOG_DATA=str(server.data)),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stderr
    assert orjson.loads(done.stdout.splitlines()[0])["reason"] == "rules"
    assert "The match ends" in done.stdout
