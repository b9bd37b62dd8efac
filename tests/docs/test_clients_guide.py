"""The examples of client.md and webhooks.md, against real servers."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from eonlog import client as package
from eonlog.client import Client
from eonlog.client.errors import ERRORS
from eonlog.client.session import Session
from tests.docs.examples import ROOT, blocks, pointed_at, run_python
from tests.support.processes import Server, descendants, eonlog, eventually

BOT, MOVE_BY_MOVE = blocks("client.md")


def test_the_page_names_every_method_and_error():
    named = set(re.findall(r"`(\w+)", (ROOT / "docs/client.md").read_text()))
    methods = {name for name in vars(Client) | vars(Session) if not name.startswith("_")} - {"close"}
    assert methods | {kind.__name__ for kind in ERRORS.values()} <= named
    assert {kind.__name__ for kind in ERRORS.values()} <= set(package.__all__)


@pytest.mark.slow
def test_move_by_move(server, tmp_path):
    printed = run_python(pointed_at(server.url, MOVE_BY_MOVE), tmp_path)
    assert printed.startswith("illegal_action {'action':")
    assert "Ada resigns." in printed
    assert eonlog("verify", tmp_path / "match.jsonl", "--data", server.data).returncode == 0


@pytest.mark.slow
def test_the_webhook_receiver(tmp_path):
    (example,) = blocks("webhooks.md")
    with Server(tmp_path / "data", "--webhook-allow", "127.0.0.1") as server:
        printed = run_python(pointed_at(server.url, example), tmp_path)
    assert re.fullmatch(r"match\.your_turn (m_\w+)\nmatch\.ended \1\n", printed)


def kill(server):
    """The supervisor, the API, the workers and Redis, with no warning."""
    for pid in (server.process.pid, *descendants(server.process.pid)):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    server.stop()


@pytest.mark.slow
def test_the_bot_finishes_its_matches_through_kills_and_doubles_no_action(tmp_path):
    file = tmp_path / "receipts.jsonl"

    def receipts():
        return file.read_text().splitlines() if file.exists() else []

    with Server(tmp_path / "data") as server:
        line = [sys.executable, "-c", pointed_at(server.url, BOT)]
        with subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as bot:
            try:
                for _ in range(2):
                    before = len(receipts())
                    eventually(lambda before=before: len(receipts()) >= before + 8)
                    kill(server)
                    at_last_kill = len(receipts())
                    server.start()
                printed, _ = bot.communicate(timeout=200)
            finally:
                bot.kill()
        assert bot.returncode == 0
        assert len(receipts()) > at_last_kill
        with Client(server.url) as spectator:
            assert len(list(spectator.matches())) == 3
            logs = [spectator.export(each.split()[0]) for each in printed.splitlines()]

    records = [json.loads(each) for log in logs for each in log.splitlines()[1:]]
    mine = [each for each in records if each["event"]["seat"] == 0]
    prompts = [each["event"]["data"]["prompt"] for each in mine if each["event"]["type"] == "action_taken"]
    assert len(prompts) == len(set(prompts)) == len(mine) - 3
    assert sorted(each["hash"] for each in mine) == sorted(json.loads(each)["hash"] for each in receipts())
    assert [
        each["event"]["data"]["outcome"]["reason"] for each in records if each["event"]["type"] == "match_ended"
    ] == ["rules"] * 3
    files = [tmp_path / f"{number}.jsonl" for number in range(3)]
    for each, log in zip(files, logs, strict=True):
        each.write_bytes(log)
    verified = eonlog("verify", *files, "--receipt", file, "--data", server.data)
    assert verified.returncode == 0, verified.stdout + verified.stderr
