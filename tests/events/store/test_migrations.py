"""tests/frozen opens a whole data folder of the release. These are the cases that it does not hold."""

import orjson

from eonlog.events.redis import redis_keys
from eonlog.events.store.feed import Feed
from eonlog.events.store.migrations import migrate
from eonlog.events.store.streams import Store

PARTITION = redis_keys.partition_of("m_old")
CHANGES = redis_keys.in_partition(PARTITION, "feed:changes")
ENDED = {"entry": orjson.dumps({"id": "m_old", "end": {"seq": 9, "hash": "ab" * 32, "at": 1}})}


def test_only_what_a_follower_had_not_passed_is_moved_and_only_once(any_redis):
    read, told, unread = (any_redis.xadd(CHANGES, ENDED) for _ in range(3))
    any_redis.xadd(CHANGES, {"junk": "1"})
    for space, position in {"lobby": unread, "ledger": unread, "archiving": read, "webhook-endings": told}.items():
        any_redis.hset(f"eonlog:{{{space}}}:positions", PARTITION, position)
    for _ in range(2):
        migrate(Store(any_redis))
    notes, _, _ = Feed(any_redis).read(None)
    assert [(note.seq, note.types) for note in notes] == [
        (9, ["match_ended", "migrated", "told"]),
        (9, ["match_ended", "migrated"]),
    ]
    assert any_redis.xlen(CHANGES) == 0
