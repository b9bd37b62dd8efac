"""The opening examples of the operators' and the auditors' guides, typed into a shell."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from eonlog import Client
from tests.docs.examples import example, pointed_at
from tests.support.processes import clean_environment, eonlog, eventually

pytestmark = pytest.mark.slow

ENVIRONMENT = clean_environment(PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", EONLOG_PORT="0")


def typed(code, folder, status=0):
    """What the commands print. They stop at the first that fails."""
    line = ["bash", "-e", "-c", code]
    done = subprocess.run(line, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True, timeout=200)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


@contextmanager
def serving(command, folder):
    """The address of the server that the command starts."""
    line = ["bash", "-c", f"exec {command}"]
    with subprocess.Popen(line, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as server:
        try:
            greeting, _, url = server.stdout.readline().strip().rpartition(" ")
            assert greeting == "Eonlog is running at"
            yield url
        finally:
            server.terminate()


def assert_shown(page, heading, printed):
    """Each line of the page's sample output was printed, though perhaps with other ids and numbers."""

    def general(text):
        return [re.sub(r"m_\w+|\d+", "_", line) for line in text.splitlines()]

    assert set(general(example(page, heading, "text"))) <= set(general(printed)), printed


def test_a_server_is_started_checked_backed_up_restored_and_moved(tmp_path):
    def step(heading):
        return example("operators.md", heading, "sh")

    with serving(step("Start it"), tmp_path) as url, Client(url) as ada:
        token = ada.sign_up("Ada")["token"]
        before = ada.join(ada.create_match("age-of-eon", ["open", "open"]))
        # A reader takes longer to open a second terminal than the last worker takes to start.
        eventually(lambda: eonlog("doctor", "--data", tmp_path / "club").returncode == 0)
        assert_shown("operators.md", "Check it", typed(step("Check it"), tmp_path))
        assert "The backup restores" in typed(step("Back it up"), tmp_path)
    shutil.rmtree(tmp_path / "club")

    *restoring, serve = step("Restore it").splitlines()
    typed("\n".join(restoring), tmp_path)
    with serving(serve, tmp_path) as url, Client(url, token=token) as ada:
        assert ada.me()["name"] == "Ada"
        assert ada.match(before["id"])["hash"] == before["hash"]
        operator = typed(step("Make yourself an operator") + "echo $EONLOG_TOKEN", tmp_path).strip()
        with Client(url, token=operator) as olga:
            assert olga.me()["name"] == "Olga"

    # A second data folder's private Redis stands for the new one.
    moving = step("Move to another Redis").replace("$BACKUP", "club-backup")
    *moving, serve = (
        moving.replace("--redis $OLD", "--data restored").replace("--redis $NEW", "--data new").splitlines()
    )
    typed("\n".join(["mkdir -m 700 new", "cp restored/keyring.json new", *moving]), tmp_path)
    with serving(serve, tmp_path) as url, Client(url, token=operator) as olga:
        started = olga.get("/v1/status")["at"]
        eventually(lambda: ((olga.get("/v1/status")["backup"] or {}).get("at") or "") > started)


@pytest.mark.skipif(not (shutil.which("jq") or os.environ.get("CI")), reason="the examples need jq")
def test_a_match_verifies_an_edited_copy_fails_and_the_server_passes_an_audit(tmp_path):
    def step(heading):
        return example("auditors.md", heading, "sh")

    with serving("eonlog serve --data data", tmp_path) as url:
        playing = pointed_at(url, step("Get a match to check"))
        token = "AUDITOR_TOKEN=$(eonlog token create --role auditor --data data)\n"
        code = playing + step("Verify it") + token + step("Run an audit") + step("See an edited copy fail")
        printed = typed(code, tmp_path, status=1)
    for heading in ("Verify it", "Run an audit", "See an edited copy fail"):
        assert_shown("auditors.md", heading, printed)
