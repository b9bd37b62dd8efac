from dataclasses import replace

import orjson
import pytest

from eonlog.events.exports import imports
from eonlog.events.exports.reading import read_export
from eonlog.events.records import NO_EVENTS
from eonlog.events.redis import redis_keys
from eonlog.events.store.streams import Append
from eonlog.games.kit import ALL, Pack
from eonlog.loop import on_loop
from eonlog.projections import match_index
from eonlog.projections.matches.exported import history_of
from eonlog.projections.matches.views import describe_match
from eonlog.referee import commands
from eonlog.referee.verification import verify
from eonlog.service.admin.importing import ImportRefused
from tests.support.forgery import events_of, resigned
from tests.support.logs import GAME_IDS, GAMES, KEY, Play, short_log
from tests.support.planting import plant


@pytest.fixture
def world(real_world):
    return real_world


def take_in(world, export):
    return world.service.importer.import_match(export, [KEY.public_key])


def exported(user, match_id):
    return read_export(user.get(f"/v1/matches/{match_id}/export").data)


def audited(world, match_id):
    return world.spectator.ok("GET", f"/v1/matches/{match_id}/audit")["ok"]


def listed(user, query=""):
    return user.ok("GET", f"/v1/matches{query}")["items"]


@pytest.mark.parametrize("game", GAME_IDS)
def test_an_imported_match_replays_exports_and_audits(world, game):
    log, keys = short_log(game), world.spectator.ok("GET", "/v1/keys")
    assert take_in(world, log)
    for at in (1, 12, len(log.records)):
        original = orjson.loads(orjson.dumps(describe_match(history_of(log, GAMES).at(at), ALL, {})))
        assert world.spectator.match(log.match, f"?at={at}&as=all") == original | {"imported": True, "rated": False}
    assert exported(world.spectator, log.match) == log
    assert audited(world, log.match)
    assert world.spectator.ok("GET", "/v1/keys") == keys


def test_twice_is_once_and_another_log_with_the_same_id_is_refused(world):
    log = short_log("age-of-eon")
    assert [take_in(world, log), take_in(world, log)] == [True, False]
    events = events_of(log)
    events[0]["data"]["creator"] = "p_other"
    with pytest.raises(ImportRefused, match="another hash"):
        take_in(world, resigned(log, events))
    assert exported(world.spectator, log.match) == log
    assert [record.event["type"] for record in world.service.operators_log.read()] == ["match_imported"]


def test_a_match_of_our_own_is_left_as_it_is(world):
    match_id, players = world.start()
    players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    log = exported(players[0], match_id)
    assert not world.service.importer.import_match(log, log.keys.values())
    assert "imported" not in players[0].through(world.another_process()).match(match_id)


def test_what_does_not_verify_leaves_nothing_behind(world):
    log, before = short_log("age-of-eon"), set(world.redis.scan_iter())
    with pytest.raises(ImportRefused, match="`signatures` at event 1"):
        world.service.importer.import_match(log, [world.service.keyring.signing_key.public_key])
    with pytest.raises(ImportRefused, match="`ending`"):
        take_in(world, replace(log, records=log.records[:-1]))
    play = Play.new("age-of-eon")
    play.run(commands.cancel, "")
    renamed = resigned(play.export(), [event | {"match": "../{x}"} for event in events_of(play.export())])
    with pytest.raises(ImportRefused, match="not an id"):
        take_in(world, replace(renamed, match="../{x}"))
    assert set(world.redis.scan_iter()) == before


@pytest.mark.parametrize("visibility", ["public", "private"])
def test_it_belongs_to_no_local_player_even_where_ids_coincide(world, visibility):
    name = "Ada Byron"  # With its space, it cannot turn up by chance in a signature.
    ada, bob, auditor = world.player(name), world.player("Bob"), world.staff("auditor")
    play = Play.new("age-of-eon", creator=ada.id, visibility=visibility)
    for player in (ada, bob):
        play.run(commands.join, player.id)
    play.play()
    ledger = world.spectator.get("/v1/ledger/checkpoint").data
    take_in(world, play.export())
    world.run_tasks()
    for rebuilt in (False, True):
        (summary,), match = listed(auditor), auditor.match(play.match.id)
        assert summary["imported"] is match["imported"] is True, rebuilt
        assert summary["seats"] == match["seats"]
        assert [seat["player"] for seat in match["seats"]] == [{"id": each.id, "name": None} for each in (ada, bob)]
        assert name not in auditor.get(f"/v1/matches/{play.match.id}/events").text
        assert listed(auditor, f"?player={ada.id}") == []
        if visibility == "private":
            assert (ada.get(f"/v1/matches/{play.match.id}").status_code, listed(ada)) == (404, [])
        else:
            assert ada.match(play.match.id)["you"] is listed(ada)[0]["you"] is None
        assert world.spectator.get("/v1/ledger/checkpoint").data == ledger
        assert world.spectator.ok("GET", "/v1/games/age-of-eon/leaderboard")["items"] == []
        world.redis.delete(*match_index.MatchIndex.keys)
        world.service.rebuilder.rebuild()
        world.run_tasks()


def test_someone_who_can_only_write_to_redis_cannot_plant_a_match(world):
    real, planted = short_log("age-of-eon"), short_log("age-of-eon", 1)
    take_in(world, real)
    plant(world, planted)
    (genuine,) = map(orjson.loads, world.redis.hvals(imports.RECORDS))
    head = planted.records[-1]
    claim = genuine["import"] | {"match": planted.match, "seq": head.seq, "hash": head.hash}
    own_word = {"import": claim, "key": KEY.id, "sig": KEY.sign(b"eonlog-import/1\n" + orjson.dumps(claim))}
    for record in (None, genuine, genuine | {"import": claim}, own_word, [], {"import": 1, "key": []}):
        if record is not None:
            world.redis.hset(imports.RECORDS, f"{planted.match}:{head.hash}", orjson.dumps(record))
        assert world.spectator.get(f"/v1/matches/{planted.match}").json["code"] == "corrupt_log"
        assert not audited(world, planted.match)


def test_the_foreign_key_cannot_write_to_a_local_fork(world):
    log = short_log("age-of-eon")
    take_in(world, log)
    fork = Play.fork(log, 12, event_limit=8).fill_seats().play().export()
    on_loop(world.service.store.append(Append(fork.match, NO_EVENTS, fork.records)))
    assert not world.staff("auditor").ok("GET", f"/v1/matches/{fork.match}/audit")["ok"]


def test_a_fork_brings_its_ancestors_and_its_pack_and_can_be_forked_here(world):
    game = GAMES["age-of-eon"]
    pack = Pack(game.pack, game.standard_pack.document | {"name": "theirs"})
    root = Play.new(game.id, pack=pack, event_limit=14).fill_seats().play().export()
    child = Play.fork(root, 9, event_limit=12).fill_seats().play().export()
    grandchild = Play.fork(child, 7, seed=2, event_limit=10).fill_seats().play().export()
    take_in(world, grandchild)
    assert [summary["id"] for summary in listed(world.spectator)] == [grandchild.match]
    assert exported(world.spectator, grandchild.match) == grandchild
    assert "theirs" not in world.service.packs.store.names(game.id)
    assert take_in(world, root), "an ancestor can still come in whole"

    request = {"at": 6, "seats": ["bot:random"] * 2}
    local = world.player().ok("POST", f"/v1/matches/{grandchild.match}/forks", request)["id"]
    world.staff("operator").ok("POST", f"/v1/matches/{local}/cancel")
    export = exported(world.spectator, local)
    assert "imported" not in world.spectator.match(local)
    assert (len(export.parents), len(export.keys), verify(export, GAMES).ok) == (3, 2, True)
    assert audited(world, local)
    assert audited(world, grandchild.match)

    (field,) = world.redis.hkeys(imports.ANCESTORS)
    ancestors = world.redis.hget(imports.ANCESTORS, field)
    world.redis.hset(imports.ANCESTORS, field, ancestors.replace(b"entropy 0", b"entropy 9"))
    assert world.another_process().spectator.get(f"/v1/matches/{grandchild.match}").json["code"] == "corrupt_log"
    assert not audited(world, grandchild.match)


def test_an_imported_match_can_be_archived(world):
    log = Play.fork(short_log("age-of-eon"), 12, event_limit=8).fill_seats().play().export()
    take_in(world, log)
    world.clock.advance(60 * 24 * 3600)
    for _ in range(2):
        world.run_tasks()
    assert not world.redis.exists(redis_keys.log(log.match))
    spectator = world.another_process().spectator
    assert spectator.match(log.match)["imported"]
    assert exported(spectator, log.match) == log
    assert audited(world, log.match)
    assert not take_in(world, log)
