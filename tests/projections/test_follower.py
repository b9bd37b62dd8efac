"""The loop that every projection shares, with a projection that counts events."""

import pytest

from eonlog.events.redis import redis_keys
from eonlog.events.redis.redis_keys import Space
from eonlog.events.store import feed as feed_module
from eonlog.projections.follower import Follower
from tests.support.world import World


class EventCounts:
    name, space = "counts", Space("counts")
    keys = (space.key("by-stream"),)

    def __init__(self, feed):
        self.follows, self.while_folding = feed, lambda: None

    def fold(self, items, into):
        self.while_folding()
        return [("HINCRBY", into(self.keys[0]), note.stream, note.seq - note.after) for note in items]


@pytest.fixture
def world(any_redis, tmp_path):
    return World(any_redis, tmp_path, settings={"feed_days": 0})


def counts(world):
    return {stream.decode(): int(count) for stream, count in world.redis.hgetall(EventCounts.keys[0]).items()}


def following(world):
    projection = EventCounts(world.service.feed)
    return projection, Follower(world.redis, projection)


def test_a_batch_that_twins_both_fold_is_committed_once(world):
    match_id, _ = world.start()
    (projection, slow), (_, quick) = following(world), following(world)
    projection.while_folding = quick.catch_up
    assert slow.is_behind()
    slow.catch_up()
    assert (counts(world), slow.is_behind(), slow.lag(world.clock())) == ({match_id: 4}, False, 0)


def test_the_feed_is_trimmed_behind_the_slowest_follower(world):
    match_id, _ = world.start()
    key, feed, (_, slow) = redis_keys.feed(redis_keys.partition_of(match_id)), world.service.feed, following(world)
    quick = world.service.followers["lobby"]
    quick.catch_up()
    feed.trim(quick.cursors() + slow.cursors())
    slow.catch_up()
    assert counts(world) == {match_id: 4}
    feed.trim(quick.cursors() + slow.cursors())
    assert world.redis.xlen(key) == 1


def test_a_rebuild_shows_the_old_copy_until_the_new_one_is_whole_and_misses_no_append(world):
    before, _ = world.start()
    projection, follower = following(world)
    world.redis.hset(EventCounts.keys[0], "m_stray", 1)
    seen, meanwhile = [], []

    def append_and_trim():
        seen.append(counts(world))
        if not meanwhile:
            meanwhile.append(world.start()[0])
            world.run_tasks("lobby")
            world.service.feed.trim(world.service.followers["lobby"].cursors() + follower.cursors()[1:])

    projection.while_folding = append_and_trim
    follower.rebuild()
    assert seen == [{"m_stray": 1}] * 2
    assert counts(world) == {before: 4, meanwhile[0]: 4}
    assert [world.redis.ttl(key) for key in world.redis.scan_iter("eonlog:{counts}*")] == [-1, -1]


def test_a_listing_gives_each_stream_once_though_redis_changes_its_order_midway(world, monkeypatch):
    """As it does when it restarts. Each batch is read by another process too."""
    monkeypatch.setattr(feed_module, "_STREAMS_AT_ONCE", 2)
    streams, heads = [f"t_{number}" for number in range(5)], redis_keys.heads(redis_keys.OTHER_LOGS)
    match_id, _ = world.start()
    listed, cursor = [], world.service.feed.start()
    while "listing" in cursor:
        streams.reverse()
        world.redis.delete(heads)
        world.redis.hset(heads, mapping=dict.fromkeys(streams, "1:abc"))
        elsewhere = feed_module.Feed(world.redis).read(cursor)
        notes, cursor, _ = world.service.feed.read(cursor)
        assert elsewhere[:2] == (notes, cursor)
        listed += [note.stream for note in notes]
    assert listed == [match_id, *sorted(streams)]


def test_a_rebuild_that_is_killed_changes_nothing_and_its_draft_expires(world):
    match_id, _ = world.start()
    _, follower = following(world)
    follower.catch_up()
    with pytest.raises(ZeroDivisionError):
        follower.rebuild(advance=lambda: 1 / 0)
    assert counts(world) == {match_id: 4}
    assert [world.redis.ttl(key) > 0 for key in world.redis.scan_iter("eonlog:{counts}*:draft")] == [True, True]


def test_a_damaged_match_and_a_false_note_stop_no_projection(world):
    (damaged, players), (sound, _) = world.start(), world.start()
    players[0].ok("POST", f"/v1/matches/{damaged}/resign")
    world.redis.xdel(redis_keys.log(damaged), "2-0")
    world.redis.xadd(redis_keys.feed(0), {"note": "nonsense"})
    other = world.another_process()
    other.run_tasks()
    assert not any(follower.is_behind() for follower in other.service.followers.values())
    assert [item["id"] for item in other.spectator.ok("GET", "/v1/matches")["items"]] == [sound]


def test_a_rebuild_never_sets_the_live_copy_back(world):
    world.start()
    (projection, rebuilder), (_, live), late = following(world), following(world), []
    live.catch_up()

    def overtake_the_drafts_last_batch():
        if len(late) < 2:
            late.append(world.start()[0])
            live.catch_up()

    projection.while_folding = overtake_the_drafts_last_batch
    rebuilder.rebuild()
    assert counts(world)[late[1]] == 4
