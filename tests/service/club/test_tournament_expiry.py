import pytest

from eonlog.events.exports.reading import read_export
from eonlog.events.redis import redis_keys
from eonlog.referee.tournaments.verification import verify_tournament
from eonlog.service.admin.migrations import migrate
from tests.support.cups import Cup
from tests.support.forgery import events_of, resigned

DAY = 24 * 3600


def status_after(cup, seconds):
    cup.world.clock.advance(seconds)
    return cup.shown()["status"]


def test_a_tournament_that_nobody_starts_expires_30_days_after_its_last_event(tally_world):
    cup, running = Cup(tally_world, 2, start=False), Cup(tally_world, 2)
    assert status_after(cup, 10 * DAY) == "open"
    tally_world.player().ok("POST", f"{cup.path}/join")
    assert status_after(cup, 30 * DAY - 1) == "open"
    assert cup.id not in dict(tally_world.service.standings.due(tally_world.clock(), 10))

    assert status_after(cup, 1) == "finished"

    shown = cup.shown()
    assert (shown["cancelled"], shown["expired"], shown["entrants"], bool(shown["ended_at"])) == (True, True, 3, True)
    assert [event["type"] for event in tally_world.events(cup.id)[-2:]] == ["tournament_expired", "tournament_ended"]
    assert cup.creator.post(f"{cup.path}/start").json["code"] == "match_not_running"
    assert cup.creator.ok("GET", "/v1/tournaments?status=open")["items"] == []
    assert not running.shown()["cancelled"]
    tally_world.service.rebuilder.rebuild()
    assert cup.shown() == shown


def test_an_outage_does_not_count(tally_world):
    uptime, cup = tally_world.service.uptime, Cup(tally_world, 2, start=False)
    uptime.beat()
    assert status_after(cup, 100 * DAY) == "open"  # Only the workers are back.
    uptime.beat()
    assert status_after(cup, 0) == "open"
    for seconds, status in ((30 * DAY - 1, "open"), (1, "finished")):
        tally_world.clock.advance(seconds)
        tally_world.redis.hset("eonlog:{workers}:uptime", "seen_at", tally_world.clock())  # As if it beat all along.
        assert cup.shown()["status"] == status


@pytest.mark.parametrize("store", ["of release 1.1", "rebuilt"])
def test_one_that_was_stored_with_no_time_to_look_at_it_expires_too(tally_world, store):
    cup = Cup(tally_world, 2, start=False)
    cup.shown()
    tally_world.redis.delete("eonlog:{standings}:due", "eonlog:{standings}:news")
    if store == "rebuilt":
        tally_world.service.rebuilder.rebuild()
    else:
        tally_world.redis.hset(redis_keys.VERSION, "version", 2)
        migrate(tally_world.redis)
    assert [status_after(cup, seconds) for seconds in (0, 30 * DAY - 1, 1)] == ["open", "open", "finished"]


def test_verify_follows_an_expiry_and_refuses_one_that_is_early_or_after_the_start(tally_world):
    cup, key = Cup(tally_world, 2, start=False), tally_world.service.keyring.signing_key
    status_after(cup, 30 * DAY)
    export = read_export(cup.creator.get(f"{cup.path}/export").data)
    verdict, tournament = verify_tournament(export, {}, keys=[key.public_key])
    assert (verdict.ok, tournament.stage, tournament.cancelled) == (True, "finished", True)

    early, started = events_of(export), events_of(export)
    early[-2]["at"] -= 1
    started.insert(-2, started[-3] | {"type": "tournament_started", "data": {"rounds": 1}})
    for events, words in ((early, "before its time"), (started, "Only an open")):
        verdict, _ = verify_tournament(resigned(export, events, key), {}, keys=[key.public_key])
        assert words in verdict.fault["detail"]


@pytest.mark.parametrize("query", ["", "status=open", "status=running", "player=p_0", "status=finished&player=OWN"])
def test_a_page_of_tournaments_reads_no_more_however_many_there_are(tally_world, monkeypatch, query):
    player, standings, read = tally_world.player(), tally_world.service.standings, []
    send = tally_world.redis.execute_command

    def work_for_a_page(more):
        for _ in range(more):
            player.ok("POST", "/v1/tournaments", {"title": "Cup", "game": "tally", "system": "swiss"})
        tally_world.run_tasks(standings.name)
        with monkeypatch.context() as patch:
            read.clear()
            patch.setattr(tally_world.redis, "execute_command", lambda *a, **k: (read.extend(a), send(*a, **k))[1])
            patch.setattr(tally_world.redis, "pipeline", lambda **_: _Unbatched(tally_world.redis))
            tally_world.spectator.ok("GET", f"/v1/tournaments?limit=2&{query.replace('OWN', player.id)}")
        return len(read)

    assert work_for_a_page(5) == work_for_a_page(40) > 0


class _Unbatched(list):
    """A pipeline that runs each command at once, so that it is counted."""

    def __init__(self, redis):
        self._redis = redis

    def __getattr__(self, name):
        return lambda *words, **options: self.append(getattr(self._redis, name)(*words, **options))

    def execute(self):
        return self
