from functools import partial

import orjson

from eonlog.client import Client
from eonlog.events.redis import redis_keys
from tests.client.wiring import Line
from tests.support.command_line import run


def test_an_operator_lists_downloads_and_closes_a_damaged_match(real_world, monkeypatch, tmp_path):
    monkeypatch.setattr("eonlog.cli.remote.Client", partial(Client, transport=Line(real_world)))
    monkeypatch.setenv("EONLOG_TOKEN", real_world.staff("operator").token)
    match_id, _ = real_world.start()
    assert "is sound" in run("damaged", "close", match_id, status=2).stderr
    real_world.run_tasks()
    real_world.redis.xdel(redis_keys.log(match_id), "2-0")
    real_world.run_tasks("patrol")

    assert f"{match_id} is damaged at event 2" in run("damaged", "list").stdout
    run("damaged", "download", match_id, "-o", tmp_path / "stored.jsonl")
    assert "FAILED" in run("verify", tmp_path / "stored.jsonl", status=1).stdout
    assert f"Closed {match_id}" in run("damaged", "close", match_id, "--reason", "Bad disk").stdout

    assert orjson.loads(run("damaged", "list", "--json").stdout) == {"items": []}
    assert match_id not in run("matches").stdout
