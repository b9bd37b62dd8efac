"""Read models of one's own: what a fold is given, what is stored, who may read it, and what a bad one can stop."""

import inspect

import orjson
import pytest

from eonlog import ReadModel
from eonlog.cli.checkup import Level
from eonlog.cli.checkup.read_models import examine_read_models
from eonlog.events.redis import redis_keys
from eonlog.events.store.feed import Feed
from eonlog.games.registry import Games
from eonlog.projections.plug_ins import folding, host
from eonlog.projections.plug_ins.host import Stopped
from eonlog.projections.plug_ins.model import Rows
from eonlog.testing import fold_logs
from tests.support.backups import back_up, restore_into
from tests.support.planting import rewrite
from tests.support.plug_ins import SEEN, catch_up, follow, install, runner_of
from tests.support.tally import TALLY
from tests.support.world import World

WHOLE_ITEMS = """
    def fold(item, rows):
        rows[f"{len(rows):04}"] = item
"""


@pytest.fixture
def site(tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    monkeypatch.syspath_prepend(tmp_path / "site")
    return tmp_path / "site"


@pytest.fixture
def world(real_world):
    return real_world


@pytest.fixture
def operator(world):
    return world.staff("operator")


def rows(user, name):
    return {row["key"]: row["value"] for row in user.ok("GET", f"/v1/read-models/{name}?limit=1000")["items"]}


def every_seq(world):
    return {log: list(range(1, int(head.split(":")[0]) + 1)) for log, head in world.service.store.heads()}


def finished(world, **request):
    match_id, players = world.start(**request)
    world.play(match_id, players, moves=2)
    players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    return match_id


def status(operator, name):
    return next(each for each in operator.ok("GET", "/v1/status")["read_models"] if each["name"] == f"plug-in:{name}")


def test_each_event_is_folded_once_from_the_first_with_twins_and_small_batches(world, operator, site, monkeypatch):
    monkeypatch.setattr(folding, "_EVENTS_A_BATCH", 3)
    archived = finished(world)
    world.run_tasks()
    world.clock.advance(365 * 24 * 3600)
    world.run_tasks("archiving")
    assert world.service.store.length(archived) == 0
    match_id, players = world.start()
    players[0].ok("POST", "/v1/tournaments", {"title": "Cup", "game": "age-of-eon", "system": "swiss"})
    install(site, "seen")
    with runner_of(world, "seen") as one, runner_of(world.another_process(), "seen") as twin:
        for _ in range(4):  # Events come while the logs are being listed.
            one.follow()
            world.play(match_id, players, moves=1)
            twin.follow()
        catch_up(one)
        world.play(match_id, players, moves=4)
        fold = one._projection.fold

        def overtaken(*arguments):
            output = list(fold(*arguments))
            twin.follow()
            return output

        monkeypatch.setattr(one._projection, "fold", overtaken)
        catch_up(one)
    assert rows(operator, "seen") == every_seq(world)
    assert len(every_seq(world)) == 4


def test_it_does_not_hold_the_feed_back_and_loses_nothing_by_a_trim(world, operator, site):
    install(site, "seen")
    match_id, players = world.start()
    follow(world, "seen")
    for _ in range(17):  # So that two share a partition.
        world.start(seats=("open", "bot:random"))
    world.play(match_id, players, moves=3)
    world.run_tasks()
    Feed(world.redis).trim([cursor for each in world.service.feed_followers for cursor in each.cursors()])
    assert max(world.redis.xlen(redis_keys.feed(each)) for each in redis_keys.ALL_PARTITIONS) == 1
    follow(world, "seen")
    assert rows(operator, "seen") == every_seq(world)


def test_a_public_one_gets_only_what_anyone_may_know(world, operator, site):
    install(site, "open", WHOLE_ITEMS, public=True)
    shown, hidden = finished(world), finished(world, visibility="private")
    running, players = world.start()
    world.play(running, players, moves=1)
    for match_id in (hidden, shown):
        operator.ok("POST", f"/v1/matches/{match_id}/result", {"winners": [0], "reason": "Wrong"})
        operator.ok("POST", f"/v1/matches/{match_id}/void", {"reason": "A bug"})
    follow(world, "open")
    items = list(rows(world.spectator, "open").values())
    assert {item.get("match") for item in items} == {shown, running, None}
    assert [item["event"]["data"] for item in items if "log" in item] == [
        {"match": shown, "reason": "Wrong", "winners": [0]},
        {"match": shown, "reason": "A bug"},
    ]
    assert [each["reason"] for each in world.spectator.match(shown)["rulings"]] == ["Wrong", "A bug"]
    for word in (hidden, operator.id, "Player 0", '"secret"'):
        assert word not in orjson.dumps(items).decode()
    given = [item["event"] for item in items if item.get("match") == running]
    public = world.spectator.ok("GET", f"/v1/matches/{running}/events")["items"]
    assert orjson.dumps(given) == orjson.dumps(public).replace(b"Player ", b"Seat ")


def test_a_ruling_comes_after_its_match(world, operator, site, monkeypatch):
    install(site, "all", WHOLE_ITEMS)
    follow(world, "all")
    operator.ok("POST", f"/v1/matches/{finished(world)}/void", {"reason": "A bug"})
    read = Feed.read
    monkeypatch.setattr(Feed, "read", lambda *given: (read(*given)[0][::-1], *read(*given)[1:]))
    follow(world, "all")
    assert [item["event"]["type"] for item in rows(operator, "all").values()][-2:] == ["match_ended", "match_voided"]


def test_rows_are_paged_and_kept_from_those_who_are_not_staff(world, operator, site):
    keys = ["a", "a/b", "a/é?", "a/😀", "b"]
    install(site, "keys", f"def fold(item, rows):\n    rows.update(dict.fromkeys({[*keys, 'x']}))\n    del rows['x']\n")
    path = "/v1/read-models/keys"
    assert operator.get(path).status_code == 503
    follow(world, "keys")
    assert operator.ok("GET", f"{path}/a/%C3%A9%3F") == {"key": "a/é?", "value": None}
    assert list(rows(world.staff("auditor"), "keys")) == keys
    first = operator.ok("GET", f"{path}?prefix=a/&limit=2")
    rest = operator.ok("GET", path, query_string={"prefix": "a/", "limit": 2, "cursor": first["next"]})
    assert ([row["key"] for row in first["items"] + rest["items"]], rest["next"]) == (keys[1:4], None)
    for tail in ("", "/a", "/x"):
        assert [user.get(path + tail).status_code for user in (world.spectator, world.player())] == [401, 403]
    assert [operator.get(each).status_code for each in (f"{path}/x", f"{path}s", f"{path}?limit=0")] == [404, 404, 422]


def test_a_new_version_is_swapped_in_whole_and_the_old_gives_way(world, operator, site):
    private = finished(world, visibility="private")
    install(site, "seen")
    with runner_of(world, "seen") as old:
        catch_up(old)
        install(site, "seen", "def fold(item, rows):\n    rows['last'] = 2\n", version=2)
        with runner_of(world, "seen") as new:
            new.follow()
            assert not old.follow()
            assert status(operator, "seen")["building"]
            assert private in rows(operator, "seen")
            catch_up(new)
        catch_up(old)
    assert rows(operator, "seen") == {"last": 2}
    install(site, "seen", version=2, public=True)
    with runner_of(world, "seen") as opened:
        opened.follow()
        assert world.spectator.get("/v1/read-models/seen").status_code == 401
        catch_up(opened)
    assert rows(world.spectator, "seen") == {}


def test_a_restore_and_a_rebuild_make_it_again(world, operator, site, tmp_path):
    install(site, "seen")
    install(site, "broken", "import nothing_of_the_kind\n")
    match_id = finished(world)
    report = world.service.rebuilder.rebuild()
    assert (report.rebuilt[-1], list(report.failed)) == ("plug-in:seen", ["plug-in:broken"])
    before = rows(operator, "seen")
    assert before == every_seq(world)
    back_up(world, tmp_path / "backup")
    world.redis.flushall()
    restored = world.another_process()
    restore_into(restored, tmp_path / "backup")
    assert rows(restored.staff("auditor"), "seen")[match_id] == before[match_id]


def test_it_is_rebuilt_if_a_failover_takes_back_what_it_has_folded(world, operator, site):
    install(site, "hashes", "def fold(item, rows):\n    rows[item['event']['hash']] = 1\n")
    match_id, players = world.start()
    records = world.service.store.read(match_id).records
    (lost,) = world.play(match_id, players, moves=1)
    follow(world, "hashes")
    rewrite(world, match_id, records, move_head=True)
    world.service.matches.forget(match_id)
    (kept,) = world.play(match_id, players, moves=1, seed=5)
    follow(world, "hashes")
    assert [each["hash"] in rows(operator, "hashes") for each in (lost, kept)] == [False, True]


def test_a_log_that_cannot_be_read_waits_and_holds_up_no_other(world, operator, site):
    install(site, "seen")
    match_id = finished(world)
    follow(World(world.redis, world.folder, world.clock, games=Games([TALLY])), "seen")
    assert (list(rows(operator, "seen")), status(operator, "seen")["unread_logs"]) == (["operators"], 1)
    assert [each.level for each in examine_read_models(world.service.plug_ins.health())] == [Level.WARNING]
    world.clock.advance(60)
    follow(world, "seen")
    assert (rows(operator, "seen")[match_id], status(operator, "seen")["unread_logs"]) == (
        every_seq(world)[match_id],
        0,
    )


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("raise KeyError('gone')", r"event 3 of m_\w+: KeyError: 'gone' \(site/model_seen.py:\d+\)"),
        ("__import__('os')._exit(7)", "ended with the status 7"),
        ("__import__('re').match('(a+)+b', 'a' * 99)", "took more than 1 s"),  # It holds Python's lock.
        ("rows['big'] = 'x' * 20_000", "more than 0.01 MiB"),
    ],
)
def test_a_fold_that_fails_stops_at_that_event_and_goes_on_once_mended(
    world, operator, site, monkeypatch, fault, cause
):
    monkeypatch.setattr(host, "FOLD_SECONDS", 1)
    install(site, "seen", f"{SEEN}        if item['event']['seq'] == 3: {fault}\n", more="most_mib=0.01")
    with runner_of(world, "seen") as runner:
        catch_up(runner)
        match_id = finished(world)
        with pytest.raises(Stopped, match=cause) as stop:
            catch_up(runner)
        assert rows(operator, "seen")[match_id] == [1, 2]
        assert status(operator, "seen").items() >= {"error": str(stop.value), "late": True}.items()
        assert 'eonlog_projection_stopped{projection="plug-in:seen"} 1.0' in operator.get("/metrics").text
        assert [each.level for each in examine_read_models(world.service.plug_ins.health())] == [Level.FAILED]
        install(site, "seen")
        catch_up(runner)
    assert (rows(operator, "seen"), status(operator, "seen")["error"]) == (every_seq(world), None)


@pytest.mark.parametrize(
    ("writes", "cause"),
    [
        ({1: 1}, "no key"),
        ({"": 1}, "no key"),
        ({"/a": 1}, "no key"),
        ({"a" * 201: 1}, "no key"),
        ({"a": {1}}, "not JSON"),
        ({"a": float("nan")}, "not JSON"),
        ({"a": "\ud800"}, "not JSON"),
        ({"a": "é" * 40_000}, "a row may have"),
        (dict.fromkeys(map(str, range(1001))), "One event may"),
        (dict.fromkeys(map(str, range(20)), "x" * 60_000), "One event may"),
    ],
)
def test_what_one_event_may_write_is_bounded(writes, cause):
    def write():
        (given := Rows(lambda _: None, list)).update(writes)
        given.writes()

    with pytest.raises(ValueError, match=cause):
        write()


@pytest.mark.parametrize(
    "terms", [("a/b", 1, print), ("a", "1", print), ("a", 1, None), ("a", 1, lambda *_: (yield)), ("a", 1, print, "no")]
)
def test_a_wrong_declaration_is_refused(terms):
    with pytest.raises((TypeError, ValueError), match="A read model's"):
        ReadModel(*terms)


def test_exports_give_the_same_rows_with_no_server(world, operator, site, tmp_path):
    def fold(item, rows):
        rows[f"{item.get('match') or item['log']}/{item['event']['seq']}"] = item

    install(site, "items", inspect.getsource(fold), public=True)
    cup = world.player().ok("POST", "/v1/tournaments", {"title": "Cup", "game": "age-of-eon", "system": "swiss"})["id"]
    (folder := tmp_path / "exports").mkdir()
    (folder / "cup.jsonl").write_bytes(operator.get(f"/v1/tournaments/{cup}/export").data)
    for match_id in (finished(world), finished(world, visibility="private")):
        (folder / f"{match_id}.jsonl").write_bytes(operator.get(f"/v1/matches/{match_id}/export").data)
    follow(world, "items")
    assert fold_logs(ReadModel("items", 1, fold, public=True), folder) == rows(operator, "items")
    counting = ReadModel("count", 1, lambda _, rows: rows.update(all=rows.get("all", 0) + 1))
    assert fold_logs(counting, folder / "cup.jsonl", folder / "cup.jsonl", {"log": "operators"}) == {"all": 2}
