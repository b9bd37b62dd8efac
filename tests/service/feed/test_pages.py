"""`GET /v1/feed`: what it gives, and when it refuses to go on."""

import shutil
from base64 import urlsafe_b64encode
from random import Random
from unittest.mock import Mock

import msgspec
import orjson
import pytest
from jsonschema import Draft202012Validator
from redis.exceptions import RedisError

from eonlog.events.redis import redis_keys
from eonlog.games.registry import Games
from eonlog.service.admin.migrations import migrate
from eonlog.service.feed.cursor import Cursor
from eonlog.service.limits import RateLimited
from tests.support.backups import back_up, restore_into
from tests.support.feeds import Reading
from tests.support.logs import KEY, short_log
from tests.support.tally import TALLY
from tests.support.world import World

DAY = 24 * 3600


@pytest.fixture
def world(real_world):
    return real_world


@pytest.fixture
def auditor(world):
    return world.staff("auditor")


def ask(user, cursor=None, **query):
    return user.get("/v1/feed", query_string={"from": "start", "cursor": cursor or "", **query})


def page(user, cursor=None, **query):
    response = ask(user, cursor, **query)
    assert response.status_code == 200, response.text
    return response.json


def read(user, reading=None, **query):
    reading = (reading or Reading(may_repeat=True)).catch_up(lambda cursor: page(user, cursor, **query))
    assert reading.problems == []
    return reading


def from_now(user):
    reading = Reading()
    assert reading.take(page(user, **{"from": "now"}))["items"] == []
    return reading


def listed(user, *match_ids):
    return {each: user.ok("GET", f"/v1/matches/{each}/events?as=public")["items"] for each in match_ids}


def finished(world):
    match_id, players = world.start()
    world.play(match_id, players, moves=2)
    players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    return match_id


def archive_all(world):
    world.run_tasks()
    world.clock.advance(7 * DAY)
    world.run_tasks("archiving")


def snapshot(redis):
    """Gives the function that takes the store back to this moment, as a failover may."""
    saved = {key: redis.dump(key) for key in redis.scan_iter()}

    def go_back():
        redis.flushall()
        for key, value in saved.items():
            redis.restore(key, 0, value)

    return go_back


@pytest.mark.parametrize("limit", [3, 1000])
def test_from_the_start_come_archived_private_and_imported_matches_as_events_lists_them(world, auditor, limit):
    archived = finished(world)
    archive_all(world)
    private, _ = world.start("epoch", visibility="private")
    world.service.importer.import_match(imported := short_log("epoch"), [KEY.public_key])
    assert world.service.store.read(archived).archived
    cold = auditor.through(world.another_process())

    assert read(cold, limit=limit).events == listed(auditor, archived, private, imported.match)
    everything = ask(cold)
    assert {item["match"]: item["game"] for item in everything.json["items"]}[private] == "epoch"
    assert b'"secret"' not in everything.data


def test_from_now_is_the_default_and_gives_what_follows_once_and_an_import_whole(any_redis, tmp_path):
    world = World(any_redis, tmp_path)
    auditor, (match_id, players) = world.staff("auditor"), world.start()
    reading = Reading()
    assert reading.take(auditor.ok("GET", "/v1/feed")) == {"items": [], "cursor": reading.cursor, "caught_up": True}
    world.play(match_id, players, moves=2)
    world.staff("operator")  # An event of the operators' log.
    world.service.importer.import_match(imported := short_log("epoch"), [KEY.public_key])

    first = reading.take(page(auditor, reading.cursor, limit=5))
    assert (len(first["items"]), first["caught_up"]) == (5, False)
    expected = listed(auditor, imported.match) | {match_id: listed(auditor, match_id)[match_id][4:]}
    assert read(auditor, reading, limit=9).events == expected


@pytest.mark.parametrize("seed", range(2))
def test_readers_miss_and_repeat_nothing_while_matches_are_played_archived_and_trimmed(real_redis, tmp_path, seed):
    world, random = World(real_redis, tmp_path, games=Games([TALLY]), settings={"archive_after": 0}), Random(seed)
    auditor = world.staff("auditor")
    processes, live, tables = [auditor, auditor.through(world.another_process())], from_now(auditor), []
    late = Reading(may_repeat=True)
    for step in range(30):
        if step < 5 or random.random() < 0.2:
            tables.append(world.start("tally", options={"turns": 1}))
        world.play(*random.choice(tables), moves=random.randint(1, 3))
        if step % 10 == 9:
            world.run_tasks(
                "archive", "ledger", "lobby", "notices", "webhook-turns", "webhook-endings", "archiving", "tidying"
            )
        for reading in (live, late)[: 1 + (step > 8)]:
            if reading.take(page(random.choice(processes), reading.cursor, limit=random.randint(1, 14)))["caught_up"]:
                assert sum(map(len, reading.events.values())) == sum(world.service.store.head(m).seq for m, _ in tables)
    expected = listed(auditor, *(match_id for match_id, _ in tables))
    for reading in (live, late):
        assert read(auditor, reading).heads().keys() == expected.keys()
        assert reading.heads() == {m: [(each["seq"], each["hash"]) for each in expected[m]] for m in expected}


def test_a_cursor_lasts_from_when_its_reader_was_last_caught_up(world, auditor):
    world.start()
    idle, behind = read(auditor).cursor, page(auditor, limit=1)["cursor"]
    world.clock.advance(7 * DAY)
    renewed, still_behind = page(auditor, idle), page(auditor, behind, limit=1)["cursor"]
    assert renewed["items"] == [] and renewed["cursor"] != idle
    world.clock.advance(1)
    assert [ask(auditor, each).status_code for each in (renewed["cursor"], idle, still_behind)] == [200, 410, 410]


def test_replies_fit_their_schemas_and_no_other_route_gains_the_code(world, auditor):
    described = world.spectator.ok("GET", "/openapi.json")
    responses = described["paths"]["/v1/feed"]["get"]["responses"]
    world.start()
    world.redis.hset(redis_keys.heads(redis_keys.partition_of("m_lost")), "m_lost", "3:abc")
    sound = ask(auditor)
    world.clock.advance(8 * DAY)
    for response in (sound, ask(auditor, sound.json["cursor"])):
        schema = responses[str(response.status_code)]["content"][response.mimetype]["schema"]
        Draft202012Validator(schema | {"components": described["components"]}).validate(response.json)
    assert response.json["code"] == "cursor_expired"
    assert "cursor_expired" not in described["components"]["schemas"]["Problem"]["properties"]["code"]["enum"]


def test_a_restore_makes_every_cursor_expire_and_the_start_gives_what_was_restored(world, auditor, tmp_path):
    before_any_event = from_now(auditor).cursor
    kept, players = world.start()
    back_up(world, tmp_path / "backup")
    restored_events = listed(auditor, kept)
    world.play(kept, players, moves=2)
    cursors = [before_any_event, page(auditor, limit=2)["cursor"], read(auditor).cursor]

    world.redis.flushall()
    restore_into(world.another_process(), tmp_path / "backup")
    auditor = world.another_process().staff("auditor")

    assert [ask(auditor, each).status_code for each in cursors] == [410] * 3
    assert read(auditor).events == restored_events


def test_a_failover_expires_only_the_cursors_that_have_passed_an_event_which_it_lost(world, auditor):
    match_id, players = world.start()
    earlier, listing = read(auditor), page(auditor, limit=1)["cursor"]
    go_back = snapshot(world.redis)
    world.play(match_id, players, moves=2)
    passed_it = page(auditor, earlier.cursor)["cursor"]
    listed_it = page(auditor, listing, limit=4)
    assert listed_it["items"][-1]["event"]["seq"] == 5

    go_back()
    assert [ask(auditor, each).status_code for each in (passed_it, listed_it["cursor"])] == [410, 410]
    players[1].ok("POST", f"/v1/matches/{match_id}/resign")
    assert [ask(auditor, each).status_code for each in (passed_it, listed_it["cursor"])] == [410, 410]
    assert read(auditor, earlier).events == listed(auditor, match_id)


def test_another_note_under_the_same_id_is_not_the_readers_place(world, auditor):
    match_id, _ = world.start()
    cursor, key = read(auditor).cursor, redis_keys.feed(redis_keys.partition_of(match_id))
    ((note_id, _),) = world.redis.xrevrange(key, count=1)
    world.redis.delete(key)
    world.redis.xadd(key, {"note": f"{match_id} 2 4 00000000 player_joined"}, id=note_id)
    assert ask(auditor, cursor).status_code == 410


def test_a_damaged_match_gives_one_item_and_hides_no_other(world, auditor):
    live = from_now(auditor)
    damaged, sound = finished(world), finished(world)
    world.run_tasks("lobby")
    world.redis.xdel(redis_keys.log(damaged), "2-0")
    cold = auditor.through(world.another_process())
    for reading in (read(cold, live, limit=1), read(cold, limit=1), read(cold)):
        (item,) = reading.unreadable
        assert (item["match"], item["game"], item["error"]["code"]) == (damaged, "age-of-eon", "corrupt_log")
        assert reading.events == listed(auditor, sound)


def test_a_match_whose_game_is_not_installed_is_reported(world, auditor, tmp_path):
    world.start()
    (item,) = read(auditor.through(World(world.redis, tmp_path, games=Games([TALLY])))).unreadable
    assert item["error"]["code"] == "unavailable"


@pytest.mark.parametrize(("error", "status"), [(RateLimited("heavy", "Busy.", 1), 429), (RedisError(), 503)])
def test_a_passing_fault_in_loading_a_match_passes_over_nothing(world, auditor, monkeypatch, error, status):
    world.start()
    other = world.another_process()
    monkeypatch.setattr(other.service.matches, "check", Mock(side_effect=error))
    assert ask(auditor.through(other)).status_code == status


def test_an_archive_that_is_away_gives_503_and_a_lost_file_an_item(world, auditor):
    match_id = finished(world)
    archive_all(world)
    cold, folder = auditor.through(world.another_process()), world.folder / "archive"
    shutil.move(folder, world.folder / "unmounted")
    assert ask(cold).json["code"] == "unavailable"
    folder.mkdir()
    assert ask(cold).status_code == 503
    shutil.copytree(world.folder / "unmounted", folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.gz"))
    assert [item["match"] for item in read(cold).unreadable] == [match_id]


def test_a_false_note_puts_no_event_into_the_feed(world, auditor):
    match_id, _ = world.start()
    reading, key = from_now(auditor), redis_keys.feed(redis_keys.partition_of(match_id))
    for note in ("nonsense", f"{match_id} 3 1 0 x", "operators 0 1 0 x", f"{match_id} 3 4 00000000 x"):
        world.redis.xadd(key, {"note": note})
    assert (read(auditor, reading).events, [item["match"] for item in reading.unreadable]) == ({}, [match_id])


def test_a_migrated_note_is_no_item_and_a_cursor_of_release_1_1_has_expired(world, auditor):
    match_id, _ = world.start()
    entry = {"entry": orjson.dumps({"match": match_id, "seq": 4, "prompts": []})}
    world.redis.xadd(redis_keys.in_partition(redis_keys.partition_of(match_id), "feed:turns"), entry)
    migrate(world.redis)
    reading = read(auditor)
    assert reading.events == listed(auditor, match_id)
    assert reading.take(page(auditor, reading.cursor))["items"] == []

    fields = msgspec.structs.astuple(Cursor.parse(reading.cursor))
    old = urlsafe_b64encode(msgspec.msgpack.encode([1, *fields[:-1], 0, True])).rstrip(b"=").decode()
    assert (ask(auditor, old).status_code, ask(auditor, old).json["code"]) == (410, "cursor_expired")
    assert b"event: expired" in auditor.get("/v1/feed/stream", headers={"Last-Event-ID": old}).data


def test_a_mangled_cursor_is_refused(world, auditor):
    text = read(auditor).cursor
    cursor = Cursor.parse(text)
    forged = [
        msgspec.structs.replace(cursor, **change)
        for change in ({"bookmarks": cursor.bookmarks[1:]}, {"partly": (16, 1)}, {"bookmarks": ((-1, 0, 0),) * 16})
    ]
    deep = urlsafe_b64encode(b"\x91" * 2000).decode()
    for mangled in (text[:-5], text[3:], f"{text} ", "é", "12", deep, *map(str, forged)):
        assert list(ask(auditor, mangled).json["errors"]) == ["cursor"], mangled
    assert ask(auditor, **{"from": "yesterday"}).status_code == ask(auditor, limit=0).status_code == 422
