"""Brings what release 1.0 stored up to date. It can run at any time, beside a twin and beside that release."""

from contextlib import suppress
from typing import Any

import orjson

from eonlog.events.records import Head
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis, Script, Word
from eonlog.events.redis.redis_keys import Space
from eonlog.events.store.feed import note_text, order_of
from eonlog.events.store.streams import Store

_MOVE_NOTES = Script(__file__, "move_notes")
_NOTES_AT_ONCE = 500

MIGRATED = "migrated"
"""Among a note's types: the match ended under that release."""
ENDING_WAS_TOLD = "told"
"""Among a note's types: that release has already queued the webhooks for this ending."""

_OLD_FEEDS = {"changes": ("lobby", "ledger", "archiving", "webhook-endings"), "turns": ("webhooks",)}
"""That release had two feeds, which held summaries. With each, the spaces of those who followed it."""


def migrate(store: Store) -> None:
    store.move_head_to_last(redis_keys.OPERATORS_LOG)
    old_feeds = [(name, partition) for name in _OLD_FEEDS for partition in redis_keys.PARTITIONS]
    pipeline = store.redis.pipeline(transaction=False)
    for name, partition in old_feeds:
        pipeline.xlen(_key_of(name, partition))
    for (name, partition), length in zip(old_feeds, pipeline.execute(), strict=True):
        if length:
            _empty_old_feed(store, name, partition)


def last_unmigrated_change(redis: Redis) -> int:
    """The time of the newest entry that is still in that release's feeds, or 0."""
    pipeline = redis.pipeline(transaction=False)
    for name in _OLD_FEEDS:
        for partition in redis_keys.PARTITIONS:
            pipeline.xrevrange(_key_of(name, partition), count=1)
    return max((order_of(newest[0][0].decode())[0] for newest in pipeline.execute() if newest), default=0)


def _key_of(name: str, partition: int) -> str:
    return redis_keys.in_partition(partition, f"feed:{name}")


def _empty_old_feed(store: Store, name: str, partition: int) -> None:
    """An entry that some follower had not passed becomes a note."""
    redis, key = store.redis, _key_of(name, partition)
    positions = {space: redis.hget(Space(space).key("positions"), partition) or b"" for space in _OLD_FEEDS[name]}
    while entries := redis.xrange(key, count=_NOTES_AT_ONCE):
        words: list[Word] = []
        for entry_id, fields in entries:
            behind = [space for space, at in positions.items() if order_of(at.decode()) < order_of(entry_id.decode())]
            note = ""
            with suppress(ValueError, LookupError, TypeError):  # What no append wrote is dropped.
                note = _note_for(orjson.loads(fields[b"entry"]), behind) if behind else ""
            words += entry_id, note
        _MOVE_NOTES(redis, [key, redis_keys.feed(partition)], words)


def _note_for(entry: dict[str, Any], behind: list[str]) -> str:
    if "prompts" in entry:
        return note_text(entry["match"], entry["seq"] - 1, Head(entry["seq"], ""), ["action_taken"])
    if end := entry["end"]:
        types = ["match_ended", MIGRATED, *([] if "webhook-endings" in behind else [ENDING_WAS_TOLD])]
        return note_text(entry["id"], end["seq"] - 1, Head(end["seq"], end["hash"]), types)
    return note_text(entry["id"], 0, Head(0, ""), ["match_created"])  # It names no event, and has the match read again.
