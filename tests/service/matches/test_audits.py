"""GET /v1/matches/{id}/audit, and the table of docs/reference/proof.md with its edits made in Redis."""

from dataclasses import replace

import pytest

from eonlog.events.exports.reading import read_export
from eonlog.events.redis import redis_keys
from eonlog.events.signing.rotation import rotate_key
from eonlog.events.signing.signatures import SigningKey
from eonlog.events.store.packs import DOCUMENTS
from eonlog.games.kit import Pack
from eonlog.loop import on_loop
from eonlog.referee import commands
from eonlog.referee.verification import verify
from tests.support.forgery import another, edited, events_of, failures, first, rechained, resigned
from tests.support.logs import GAME_IDS, GAMES, Play
from tests.support.planting import plant, rewrite


@pytest.fixture
def world(real_world):
    return real_world


def stored(world, game="age-of-eon", seed=0, *, finished=True, **terms):
    play = Play.new(game, seed=seed, key=world.service.keyring.signing_key, **terms).fill_seats().play(8)
    if finished:
        play.run(commands.resign, 0)
    plant(world, play.export())
    return play.export()


def audit(user, match_id):
    return user.get(f"/v1/matches/{match_id}/audit")


def found(user, match_id):
    response = audit(user, match_id)
    assert response.status_code == 200, response.text
    assert response.json["ok"] == (not failures(response.json["checks"]))
    return failures(response.json["checks"])


def one_millisecond_later(log):
    events = events_of(log)
    events[6]["at"] += 1
    return events


def with_seventh(log, record):
    return [*log.records[:6], record, *log.records[7:]]


EDITS = {
    "a field": ("chain", 7, lambda log, _: edited(log, one_millisecond_later(log)[6]).records),
    "a signature": ("signatures", 7, lambda log, _: with_seventh(log, replace(log.records[6], sig=log.records[5].sig))),
    "dropped": ("chain", 7, lambda log, _: [*log.records[:6], *log.records[7:]]),
    "doubled": ("chain", 8, lambda log, _: [*log.records[:7], *log.records[6:]]),
    "swapped": ("chain", 7, lambda log, _: [*log.records[:6], log.records[7], log.records[6], *log.records[8:]]),
    "from another match": ("chain", 7, lambda log, other: with_seventh(log, other.records[6])),
    "chain recomputed": ("signatures", 7, lambda log, _: rechained(log, one_millisecond_later(log)).records),
    "another key": ("signatures", 1, lambda log, _: resigned(log, events_of(log), SigningKey(b"x" * 32)).records),
    "not JSON": ("chain", 7, lambda log, _: with_seventh(log, replace(log.records[6], body=b"\xff"))),
    "no seal": ("chain", 7, lambda log, _: with_seventh(log, replace(log.records[6], sig="a b"))),
}


@pytest.mark.parametrize("game", GAME_IDS)
def test_an_edit_in_redis_fails_the_audit_and_stops_play(world, game):
    done, running = stored(world, game), stored(world, game, 1, finished=False)
    operator, other = world.staff("operator"), stored(world, game, 2)
    assert found(world.spectator, done.match) == found(operator, running.match) == {}
    for name, (check, seq, edit) in EDITS.items():
        for log in (done, running):
            rewrite(world, log.match, edit(log, other), move_head=True)
        assert found(world.spectator, done.match) == found(operator, running.match) == {check: seq}, name
        world.service.matches.forget(running.match)
        before = world.redis.xlen(redis_keys.log(running.match))
        refusal = operator.post(f"/v1/matches/{running.match}/pause", {}).json
        assert refusal["code"] == "corrupt_log", name
        assert f"damaged at event {seq}" in refusal["detail"], name
        assert world.redis.xlen(redis_keys.log(running.match)) == before


@pytest.mark.parametrize("game", GAME_IDS)
@pytest.mark.parametrize("move_head", [False, True])
def test_a_finished_matchs_tail_cut_in_redis(world, game, move_head):
    log = stored(world, game)
    rewrite(world, log.match, log.records[:-3], move_head=move_head)
    assert found(world.spectator, log.match) == {"ending": len(log.records) - 3}


@pytest.mark.parametrize("game", GAME_IDS)
def test_the_pack_changed_in_redis(world, game):
    log = stored(world, game, pack=Pack(GAMES[game].pack, GAMES[game].standard_pack.document | {"name": "mine"}))
    pack_hash = log.records[0].event["data"]["pack_hash"]
    assert found(world.spectator, log.match) == {}
    document = world.redis.hget(DOCUMENTS, pack_hash)
    world.redis.hset(DOCUMENTS, pack_hash, document.replace(b'"mine"', b'"ours"'))
    assert found(world.spectator, log.match) == {"pack": 1}
    assert world.another_process().spectator.get(f"/v1/matches/{log.match}").json["code"] == "corrupt_log"


def test_a_running_matchs_tail_cut_or_its_whole_log_deleted(world):
    log, auditor = stored(world, finished=False), world.staff("auditor")
    rewrite(world, log.match, log.records[:-3])
    assert found(auditor, log.match) == {"chain": len(log.records) - 2}
    rewrite(world, log.match, [])
    assert found(auditor, log.match) == {"chain": 1}
    world.redis.hdel(redis_keys.heads(redis_keys.partition_of(log.match)), log.match)
    assert found(auditor, log.match) == {"chain": 1}


def test_a_forgery_with_the_key_is_a_finding_even_if_it_cannot_be_loaded(world):
    log, key = stored(world), world.service.keyring.signing_key
    for edit in ({"public": {}}, {"type": "cards_adjusted"}):
        events = events_of(log)
        action = first(events, "action_taken")
        action["effects"][0] |= edit
        rewrite(world, log.match, resigned(log, events, key).records, move_head=True)
        assert found(world.spectator, log.match) == {"rules": action["seq"]}


def test_the_audit_is_what_verify_says_of_the_export(world):
    match_id, players = world.start()
    receipts = world.play(match_id, players)
    export = read_export(players[0].get(f"/v1/matches/{match_id}/export").data)
    assert audit(world.spectator, match_id).json == verify(export, GAMES).describe()
    assert verify(export, GAMES, receipts=receipts).checks[-1] == {"name": "receipts", "ok": True}


def test_a_match_that_spans_a_rotation_needs_both_keys(world):
    service, (match_id, players) = world.service, world.start()
    old = service.keyring.signing_key.public_key
    new = rotate_key(world.redis, service.keyring, service.operators_log)["public_key"]
    receipt = players[0].ok("POST", f"/v1/matches/{match_id}/resign")["receipt"]
    export = read_export(players[0].get(f"/v1/matches/{match_id}/export").data)
    assert found(world.spectator, match_id) == failures(verify(export, GAMES, keys=[old, new]).checks) == {}
    assert failures(verify(export, GAMES, keys=[old]).checks) == {"signatures": receipt["seq"]}


def test_who_may_audit_a_sound_match(world):
    match_id, players = world.start(visibility="private")
    users = [world.spectator, world.player(), players[1], world.staff("auditor"), world.staff("operator")]
    assert [audit(user, match_id).status_code for user in users] == [404, 404, 403, 403, 200]
    players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    assert [audit(user, match_id).status_code for user in users] == [404, 404, 200, 200, 200]
    assert audit(users[0], match_id).json == audit(users[0], "m_none").json


@pytest.mark.parametrize(
    ("visibility", "finished", "statuses"),
    [("private", True, [404, 200, 200]), ("private", False, [404, 403, 200]), ("public", False, [403, 403, 200])],
)
def test_damage_opens_a_match_to_nobody_new(world, visibility, finished, statuses):
    match_id, players = world.start(visibility=visibility)
    if finished:
        players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    log = world.service.matches.export(on_loop(world.service.matches.current(match_id)))
    created, *_, last = events_of(log)
    created["data"]["visibility"] = "public"
    forged = edited(edited(log, created | {"salt": another(created["salt"])}), last | {"type": "match_ended"})
    rewrite(world, match_id, forged.records)
    users = [world.player(), players[1], world.staff("auditor")]
    assert [audit(user, match_id).status_code for user in users] == statuses


def test_a_fork_fails_when_its_parent_is_changed(world):
    log = stored(world)
    fork = Play.fork(log, 8, key=world.service.keyring.signing_key, event_limit=8).fill_seats().play().export()
    plant(world, fork)
    assert found(world.spectator, fork.match) == {}
    rewrite(world, log.match, edited(log, one_millisecond_later(log)[6]).records)
    assert found(world.spectator, fork.match) == {"parents": 1}


def test_an_archived_match_is_audited_from_its_file(world):
    match_id, players = world.start()
    players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    world.clock.advance(8 * 24 * 3600)
    for _ in range(2):
        world.run_tasks()
    assert not world.redis.exists(redis_keys.log(match_id))
    assert found(world.spectator, match_id) == {}
    (file,) = world.folder.rglob(f"{match_id}*")
    file.write_bytes(file.read_bytes()[:-50])
    assert found(world.spectator, match_id) == {"chain": 1}
