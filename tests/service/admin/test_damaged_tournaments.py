import pytest

from eonlog.events.exports.reading import read_export
from eonlog.events.redis import redis_keys
from eonlog.games.registry import Games
from eonlog.loop import on_loop
from eonlog.referee.tournaments.verification import verify_tournament
from eonlog.service.matches.access import Caller
from tests.support.backups import back_up, restored_copy
from tests.support.cups import Cup
from tests.support.harms import HARMS, edit, lose_the_head, lose_the_stream
from tests.support.planting import rewrite
from tests.support.tally import TALLY
from tests.support.world import World


@pytest.fixture
def club(real_redis, tmp_path):
    world = World(real_redis, tmp_path, games=Games([TALLY]))
    yield world
    on_loop(world.service.listener.close())


def lose_everything(world, stream):
    lose_the_head(world, stream)
    lose_the_stream(world, stream)


def damaged(user):
    return [(each["match"], each["kind"]) for each in user.ok("GET", "/v1/status")["damaged"]]


def listed(user, query=""):
    return [each["id"] for each in user.ok("GET", f"/v1/tournaments?{query}")["items"]]


def restored_from(world, tmp_path):
    made = back_up(world, tmp_path / "backup")
    return restored_copy(world, tmp_path / "backup"), made


@pytest.mark.parametrize("harm", [*HARMS, lose_everything])
@pytest.mark.parametrize("stage", ["open", "finished"])
def test_the_patrol_finds_damage_that_nobody_reads(club, harm, stage):
    auditor, cup = club.staff("auditor"), Cup(club, 2, start=stage != "open")
    assert (cup.finish() if stage == "finished" else cup.shown())["status"] == stage
    club.run_tasks()
    harm(club, cup.id)

    club.clock.advance(10)
    assert club.workplace.tasks["patrol"].is_pending()
    club.run_tasks("patrol")

    assert damaged(auditor) == [(cup.id, "tournament")]
    metrics = auditor.get("/metrics").text
    assert "eonlog_damaged_matches 1" in metrics
    assert 'eonlog_damaged_logs{kind="tournament"} 1' in metrics
    assert cup.creator.post(f"{cup.path}/cancel").json["code"] == "corrupt_log"


@pytest.mark.parametrize("harm", [*HARMS, lose_everything])
def test_a_rebuild_names_it_and_keeps_its_last_row(club, harm):
    cup = Cup(club, 2)
    shown = cup.shown()
    harm(club, cup.id)

    for _ in range(2):
        assert list(club.service.rebuilder.rebuild().unreadable) == [cup.id]
        assert cup.shown() == shown | {"damaged": True}
        assert {tuple(listed(cup.creator, f"status=running&player={each}")) for each in cup.players} == {(cup.id,)}


@pytest.mark.parametrize("harm", [*HARMS, lose_everything])
def test_closing_frees_its_tables_and_outlives_rebuilds_and_restores(club, tmp_path, harm):
    operator, sound, cup = club.staff("operator"), Cup(club, 2), Cup(club, 4)
    (other,), (waiting, playing) = sound.tables(), cup.tables()
    cup.sit(playing)
    assert operator.post(f"/v1/logs/{cup.id}/close").status_code == 403
    harm(club, cup.id)
    stored = club.redis.xrange(redis_keys.log(cup.id))
    assert cup.creator.post(f"/v1/logs/{cup.id}/close").status_code == 403

    closing = operator.ok("POST", f"/v1/logs/{cup.id}/close", {"reason": "Bad disk"})
    club.run_tasks()

    assert operator.ok("POST", f"/v1/logs/{cup.id}/close") == closing
    noted = [each.event["data"] for each in club.service.operators_log.read() if b"tournament_closed" in each.body]
    assert noted == [closing]
    statuses = [club.spectator.match(table["match"])["status"] for table in (waiting, playing, other)]
    assert statuses == ["finished", "running", "open"]
    assert club.redis.xrange(redis_keys.log(cup.id)) == stored
    assert club.service.titles.of([cup.id]) == {}
    restored, manifest = restored_from(club, tmp_path)
    assert (manifest.left_out, manifest.damaged) == ({}, {})
    for world in (club, restored):
        for _ in ("as it is", "rebuilt"):
            world.run_tasks()
            player = cup.creator.through(world)
            assert (listed(player), listed(player, f"player={player.id}")) == ([sound.id], [])
            for reply in (player.get(cup.path), player.post(f"{cup.path}/withdraw")):
                assert (reply.status_code, "has closed" in reply.json["detail"]) == (404, True)
            assert cup.id not in dict(world.service.standings.due(world.clock() * 2, 10))
            assert (damaged(world.staff("operator")), world.service.rebuilder.rebuild().unreadable) == ([], {})


def test_it_comes_as_stored_and_goes_on_once_it_is_mended(club):
    auditor, cup = club.staff("auditor"), Cup(club, 2)
    (table,) = cup.tables()
    assert auditor.get(f"/v1/logs/{cup.id}/stored").data == auditor.get(f"{cup.path}/export").data
    records = edit(club, cup.id)
    cup.let_win(table, table["players"][0])

    assert (cup.shown()["status"], damaged(auditor)) == ("running", [(cup.id, "tournament")])
    stored = read_export(auditor.get(f"/v1/logs/{cup.id}/stored").data)
    assert verify_tournament(stored, {})[0].first_fault.seq == 3

    rewrite(club, cup.id, records)
    club.clock.advance(10)
    club.run_tasks("patrol")
    assert (cup.shown()["status"], "damaged" in cup.shown(), damaged(auditor)) == ("finished", False, [])


@pytest.mark.parametrize("harm", [*HARMS, lose_everything])
@pytest.mark.parametrize("has_row", [True, False])
def test_damage_neither_stops_an_erasure_nor_keeps_a_title(club, harm, has_row):
    cup, others = Cup(club, 2, start=False), Cup(club, 2, start=False)
    own = cup.creator.ok("POST", "/v1/tournaments", {"title": "Mine", "game": "tally", "system": "swiss"})["id"]
    cup.creator.ok("POST", f"{others.path}/join")
    if has_row:
        cup.shown()
    edit(club, others.id)
    harm(club, cup.id)
    caller = Caller(club.service.accounts.get(cup.creator.id))
    club.service.accounts.erase(cup.creator.id)

    for _ in range(2):
        club.service.tournaments.forget(caller)

    assert club.service.titles.of([cup.id, own, others.id]) == {others.id: "The Cup"}
    assert club.spectator.ok("GET", f"/v1/tournaments/{own}")["cancelled"]
