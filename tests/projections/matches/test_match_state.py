import hmac
from dataclasses import replace
from hashlib import sha256

import pytest

from eonlog.events.redis import redis_keys
from eonlog.games.kit import ALL, Viewer
from eonlog.games.kit.chance import Chance
from eonlog.games.registry import Games, installed_games
from eonlog.projections.matches import cache
from eonlog.projections.matches.views import describe_match
from tests.support.tally import TALLY, Moved
from tests.support.world import World


@pytest.mark.parametrize("game", installed_games())
def test_a_restart_after_any_event_shows_the_same_views_prompts_and_deadlines(real_world, game):
    match_id, players = real_world.start(game, ["open", "bot:random"], clock={"seconds": 9, "bank": 500})
    viewers, shown = (Viewer(0), Viewer(1), ALL), {}
    for move in range(40):
        real_world.clock.advance(move % 13)
        real_world.play(match_id, players, moves=1, seed=move)
        live, rebuilt = real_world.service.matches.cached(match_id), real_world.service.matches.load(match_id)
        shown[live.match.seq] = [describe_match(live.match, viewer, {}) for viewer in viewers]
        assert rebuilt.match == live.match
        assert [describe_match(rebuilt.match, viewer, {}) for viewer in viewers] == shown[live.match.seq]
    for seq in sorted(shown, reverse=True):
        assert [describe_match(live.at(seq), viewer, {}) for viewer in viewers] == shown[seq]


def test_the_deal_follows_from_the_seed_and_the_entropy_alone(world):
    match_id, players = world.start("epoch")
    created, *_, started = world.events(match_id)
    seed = bytes.fromhex(created["effects"][0]["secret"]["seed"])
    assert sha256(seed).hexdigest() == created["data"]["commitment"]
    parts = [text.encode() for text in (match_id, players[0].id, players[1].id)]
    key = hmac.digest(seed, b"".join(len(part).to_bytes(4, "big") + part for part in parts), "sha256")
    (deck,) = started["effects"][1]["secret"].values()
    assert Chance(key).shuffle(deck) == deck


def test_a_long_match_costs_no_more_a_request_and_loads_without_prompts(real_redis, tmp_path, monkeypatch):
    prompts, applied, apply = [], [], Moved.apply
    game = replace(TALLY, prompt=lambda state, seat: prompts.append(seat) or TALLY.prompt(state, seat))
    monkeypatch.setattr(Moved, "apply", lambda effect, state: applied.append(1) or apply(effect, state))
    world = World(real_redis, tmp_path, games=Games([game]))
    match_id, players = world.start("tally", options={"turns": 200})
    world.play(match_id, players, moves=401)

    applied.clear()
    world.play(match_id, players, moves=1)
    assert len(applied) == 1

    prompts.clear()
    elsewhere = world.another_process()
    elsewhere.spectator.match(match_id, "?at=480")
    assert prompts == []
    applied.clear()
    elsewhere.spectator.match(match_id, "?at=470")
    assert 0 < len(applied) < 32


@pytest.mark.parametrize(("bound", "most"), [("MOST_EVENTS_OF_UNFINISHED", 10), ("MOST_MATCHES", 2)])
def test_the_cache_is_bounded(tally_world, monkeypatch, bound, most):
    monkeypatch.setattr(cache, bound, most)
    world = tally_world.another_process()
    ids = []
    for _ in range(5):
        world.clock.now += cache.IN_PLAY_MS
        ids.append(world.start("tally")[0])
    assert [world.service.matches.cached(each) is not None for each in ids] == [False, False, False, True, True]
    assert world.spectator.match(ids[0])["seq"] == 4


@pytest.mark.parametrize(("bound", "most"), [("MOST_EVENTS_OF_UNFINISHED", 8), ("MOST_MATCHES", 2)])
def test_matches_in_play_get_five_times_the_room_and_give_it_back(tally_world, monkeypatch, bound, most):
    monkeypatch.setattr(cache, bound, most)
    world = tally_world.another_process()
    ids = [world.start("tally")[0] for _ in range(12)]
    assert sum(world.service.matches.cached(each) is not None for each in ids) == 10
    world.clock.now += cache.IN_PLAY_MS
    ids.append(world.start("tally")[0])
    assert sum(world.service.matches.cached(each) is not None for each in ids) == 2


def test_a_process_whose_cache_is_ahead_of_the_store_starts_again_from_the_store(real_redis, tmp_path):
    ahead = World(real_redis, tmp_path, games=Games([TALLY]))
    match_id, players = ahead.start("tally")
    log_keys = (redis_keys.log(match_id), redis_keys.heads(redis_keys.partition_of(match_id)))
    saved = {key: real_redis.dump(key) for key in log_keys}
    ahead.play(match_id, players, moves=1)
    for key, value in saved.items():
        real_redis.restore(key, 0, value, replace=True)

    other = ahead.another_process()
    for number in (7, 8):
        player = players[1].through(other)
        player.act(match_id, player.match(match_id)["prompt"], {"action": "add", "args": {"number": number}})
    assert players[0].match(match_id)["view"]["totals"] == [0, 15]
