from functools import partial

import orjson

from eonlog.client import Client
from eonlog.events.redis import redis_keys
from tests.client.wiring import Line
from tests.support.command_line import run
from tests.support.cups import Cup
from tests.support.harms import lose_the_head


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
    assert (tmp_path / "stored.jsonl").stat().st_mode & 0o077 == 0
    assert "FAILED" in run("verify", tmp_path / "stored.jsonl", status=1).stdout
    assert f"Closed {match_id}" in run("damaged", "close", match_id, "--reason", "Bad disk").stdout

    assert orjson.loads(run("damaged", "list", "--json").stdout) == {"items": []}
    assert match_id not in run("matches").stdout


def test_the_same_commands_serve_a_tournament_and_the_operators_log(real_world, monkeypatch, tmp_path):
    monkeypatch.setattr("eonlog.cli.remote.Client", partial(Client, transport=Line(real_world)))
    monkeypatch.setenv("EONLOG_TOKEN", real_world.staff("operator").token)
    cup = Cup(real_world, 2, game="age-of-eon")
    cup.shown()
    for name in (cup.id, "operators"):
        lose_the_head(real_world, name)
    real_world.run_tasks("patrol")
    assert "its log is damaged" in run("tournament", "show", cup.id).stdout

    for name in (cup.id, "operators"):
        assert f"{name} is damaged" in run("damaged", "list").stdout
        run("damaged", "download", name, "-o", tmp_path / name)
        assert f'"match":"{name}"' in (tmp_path / name).read_text().splitlines()[1]
        assert f"Closed {name}" in run("damaged", "close", name).stdout

    assert orjson.loads(run("damaged", "list", "--json").stdout) == {"items": []}
