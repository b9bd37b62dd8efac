"""The store's matches, rehearsed by the command and by the workers."""

import json
from dataclasses import replace

import pytest

from eonlog.cli.checkup import Level
from eonlog.cli.checkup.rehearsals import examine_rehearsals
from eonlog.cli.commands import rehearse as command
from eonlog.events.redis import redis_keys
from eonlog.games.registry import Games
from eonlog.workers.tasks import rehearsing
from tests.rehearsal.test_matches import raising_in_turn
from tests.support import tally
from tests.support.command_line import run
from tests.support.metrics import samples
from tests.support.tally import TALLY
from tests.support.world import World

BAD = replace(TALLY, resolve=raising_in_turn(3, tally.resolve))


def installed(game, code):
    return (
        Games([game], fingerprints={"tally": code})
        if game
        else Games([replace(TALLY, id="another")], fingerprints={"another": "first"})
    )


@pytest.fixture
def live(real_redis, tmp_path):
    world = World(real_redis, tmp_path / "data", games=installed(TALLY, "first"))
    world.finished = []
    for _ in range(2):
        match, players = world.start("tally")
        world.play(match, players)
        world.finished.append(match)
        world.clock.advance(1)
    world.running, players = world.start("tally")
    world.play(world.running, players, moves=2)
    return world


@pytest.fixture
def rehearse(live, private_redis_url, monkeypatch):
    def rehearse(*arguments, game=TALLY, status=0):
        monkeypatch.setattr(command, "installed_games", lambda: installed(game, ""))
        store = "--redis", private_redis_url, "--data", live.folder
        return json.loads(run("rehearse", "--json", *store, *arguments, status=status).stdout)

    return rehearse


def changes(redis):
    return redis.info("persistence")["rdb_changes_since_last_save"]


def test_the_command_names_each_match_and_writes_nothing(live, rehearse):
    """Not even to a store that is still to be migrated, has no index, and whose keyring is on another host."""
    live.redis.delete(redis_keys.VERSION)
    live.service.keyring.path.unlink()
    before = changes(live.redis), set(live.folder.rglob("*"))
    passed = rehearse()
    assert (passed["ok"], passed["matches"], passed["unfinished"]) == (True, 3, 1)
    failures = rehearse("--finished", 1, game=BAD, status=1)["failures"]
    assert [(each["match"], each["playing_on"]) for each in failures] == [
        (live.running, True),
        (live.finished[1], False),
    ]
    assert [each["kind"] for each in rehearse("--finished", 0, game=None, status=1)["failures"]] == ["not_installed"]
    assert (changes(live.redis), set(live.folder.rglob("*"))) == before


def test_a_damaged_log_is_named_and_not_noted_and_a_closed_one_is_passed_over(live, rehearse):
    live.redis.xdel(redis_keys.log(live.running), "3-0")
    before = changes(live.redis)
    report = rehearse(status=2)
    assert (report["matches"], [live.running in each for each in report["left_out"]]) == (2, [True])
    assert changes(live.redis) == before
    live.service.matches.damage.close(live.running, "Bad disk")
    assert rehearse()["matches"] == 2


def test_archived_matches_and_their_forks_are_rehearsed(live, rehearse):
    body = {"at": 6, "seats": ["open", "open"]}
    live.player().ok("POST", f"/v1/matches/{live.finished[0]}/forks", body)
    live.run_tasks()
    live.clock.advance(8 * 24 * 3600)
    live.run_tasks()
    assert live.service.store.read(live.finished[0]).archived
    assert rehearse()["matches"] == 4
    assert len(rehearse(game=BAD, status=1)["failures"]) == 4


def test_a_mistyped_store_is_refused_and_not_made(real_redis, private_redis_url, tmp_path):
    assert "no data folder" in run("rehearse", "--data", tmp_path / "typo", status=2).stderr
    assert "never run" in run("rehearse", "--data", tmp_path / "typo", "--redis", private_redis_url, status=2).stderr
    assert (list(tmp_path.iterdir()), real_redis.dbsize()) == ([], 0)


def deploy(live, game, code):
    world = World(live.redis, live.folder, live.clock, games=installed(game, code))
    assert not world.workplace.tasks["rehearsal"].is_pending()
    live.clock.advance(3)
    return world


def verdict_of(world):
    """Once its worker has nothing left to do."""
    task = world.workplace.tasks["rehearsal"]
    while task.is_pending():
        task.run()
    *_, verdict = world.staff("auditor").ok("GET", "/v1/status")["rehearsals"]
    assert samples(world.spectator.get("/metrics").text)["failed_rehearsals"] == (verdict["state"] == "failed")
    return verdict, examine_rehearsals(world.service.rehearsals, world.service.games).level


def test_workers_rehearse_changed_code_once_between_them_and_tell_no_secret(live, monkeypatch):
    seen, real = [], rehearsing.rehearse
    monkeypatch.setattr(rehearsing, "rehearse", lambda export, *a, **k: seen.append(export) or real(export, *a, **k))
    twins = deploy(live, TALLY, "first"), deploy(live, TALLY, "first")
    for twin in twins:
        verdict, level = verdict_of(twin)
        assert (verdict["state"], verdict["matches"], level, len(seen)) == ("passed", 3, Level.OK, 3)

    verdict, level = verdict_of(deploy(live, BAD, "second"))
    assert (verdict["state"], verdict["failed"], level) == ("failed", 3, Level.FAILED)
    assert f"such as {live.running} after event" in verdict["problem"]
    assert "KeyError (test_matches.py, line" in verdict["problem"]
    assert "hidden card" not in json.dumps(verdict)
    assert verdict_of(twins[0]) == (verdict, Level.FAILED), "a worker that is yet to be replaced leaves it alone"

    assert verdict_of(deploy(live, TALLY, "first"))[1] is Level.OK


def test_a_new_store_has_nothing_to_rehearse_then_or_after_a_restart(real_redis, tmp_path):
    world = World(real_redis, tmp_path, games=installed(TALLY, "first"))
    assert verdict_of(world)[0]["state"] == "passed"
    world.start("tally")
    assert verdict_of(deploy(world, TALLY, "first"))[0]["matches"] == 0


def test_a_removed_game_fails_until_its_matches_are_over(live):
    verdict, level = verdict_of(deploy(live, None, None))
    assert (verdict["state"], verdict["failed"], level) == ("failed", 3, Level.FAILED)
    live.staff("operator").ok("POST", f"/v1/matches/{live.running}/cancel", {"reason": "The game is withdrawn"})
    verdict, level = verdict_of(deploy(live, None, None))
    assert (verdict["state"], level) == ("removed", Level.WARNING)
