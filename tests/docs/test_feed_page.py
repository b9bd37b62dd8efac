"""The example of the feed in docs/clients.md, `eonlog feed` and `follow_events`, against a real server."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, suppress

import pytest

from eonlog.client import Client
from tests.docs.examples import example, pointed_at
from tests.support.processes import EONLOG, Server, clean_environment, eventually

EXAMPLE = example("clients.md", "Keep a table in your own database")


@contextmanager
def running(*line, **options):
    with subprocess.Popen(line, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.slow
def test_the_sqlite_table_and_the_command_keep_up_through_a_kill(tmp_path):
    def table():
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(tmp_path / "matches.db")) as db:
            return sorted(db.execute("SELECT * FROM matches"))

    with Server(tmp_path / "data", "--no-workers") as server, Client(server.url) as ada:
        env = clean_environment(EONLOG_TOKEN=server.token("auditor"), EONLOG_URL=server.url)
        program = (sys.executable, "-c", pointed_at(server.url, EXAMPLE))
        ada.sign_up("Ada")
        first = ada.join(ada.create_match("epoch", ["open", "bot:random"]))
        with running(*EONLOG, "feed", "--from", "start", "--follow", env=env, stdout=subprocess.PIPE) as command:
            with running(*program, cwd=tmp_path, env=env):
                eventually(lambda: table() == [(first["id"], "epoch", 3, 0, None)])
            printed = [json.loads(command.stdout.readline()) for _ in range(3)]
            ada.resign(first)
            with running(*program, cwd=tmp_path, env=env):
                second = ada.create_match("eons", ["open", "open"])
                expected = [(first["id"], "epoch", 5, 0, "resignation"), (second["id"], "eons", 1, 0, None)]
                eventually(lambda: table() == sorted(expected))
            printed += [json.loads(command.stdout.readline()) for _ in range(3)]
        assert [item["event"] for item in printed if item["game"] == "epoch"] == list(ada.events(first, as_="public"))
