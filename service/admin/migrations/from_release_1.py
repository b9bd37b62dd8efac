"""From version 1 to 2: what release 1.0 stored in another form. Release 1.1 may have done any part of it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import orjson

from eonlog.events.records import CorruptLog, Head
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis, Script, Word
from eonlog.events.redis.redis_keys import Space
from eonlog.events.store.feed import ENDING_WAS_TOLD, MIGRATED, note_text, order_of
from eonlog.events.store.streams import Store, head_text
from eonlog.projections.match_index import INDEX, ROWS, index_entries, summary_in
from eonlog.referee.match import may_be_rated

_MOVE_NOTES = Script(__file__, "move_notes")
_AT_ONCE = 500

_OLD_FEEDS = {"changes": ("lobby", "ledger", "archiving", "webhook-endings"), "turns": ("webhooks",)}
"""Release 1.0's two feeds, which held summaries, each with the spaces of the projections that followed it."""


def migrate(redis: Redis) -> Iterator[None]:
    _give_the_operators_log_a_head(redis)
    yield from _complete_the_match_index(redis)
    for name in _OLD_FEEDS:
        for partition in redis_keys.PARTITIONS:
            yield from _empty_old_feed(redis, name, partition)


def _give_the_operators_log_a_head(redis: Redis) -> None:
    store, name = Store(redis), redis_keys.OPERATORS_LOG
    with suppress(CorruptLog):  # The check of that log will say so.
        if (last := store.last(name)) and last.seq > store.head(name).seq:
            redis.hset(redis_keys.heads(redis_keys.OTHER_LOGS), name, head_text(last.head))


def _complete_the_match_index(redis: Redis) -> Iterator[None]:
    """Add what release 1.0's index lacked: whether a match is rated, and finished matches by their end."""
    rows = redis.hscan_iter(ROWS, count=_AT_ONCE)
    while summaries := [summary_in(row) for _, row in islice(rows, _AT_ONCE)]:
        pipeline = redis.pipeline(transaction=False)
        for summary in (each for each in summaries if "rated" not in each):
            pipeline.zadd(INDEX, dict.fromkeys(index_entries(summary), 0))
            terms = {"rated": may_be_rated(summary) and not summary.get("imported"), "takebacks": False}
            pipeline.hset(ROWS, summary["id"], orjson.dumps(summary | terms))
        pipeline.execute()
        yield
    redis.delete(Space("lobby").key("has-endings"))


def _empty_old_feed(redis: Redis, name: str, partition: int) -> Iterator[None]:
    """Delete an old feed's entries. One that some follower had not passed becomes a note in today's feed."""
    key = redis_keys.in_partition(partition, f"feed:{name}")
    while entries := redis.xrange(key, count=_AT_ONCE):
        positions = {space: redis.hget(Space(space).key("positions"), partition) or b"" for space in _OLD_FEEDS[name]}
        words: list[Word] = []
        for entry_id, fields in entries:
            behind = [space for space, at in positions.items() if order_of(at.decode()) < order_of(entry_id.decode())]
            note = ""
            with suppress(ValueError, LookupError, TypeError):  # What no append wrote is dropped.
                note = _note_for(orjson.loads(fields[b"entry"]), behind) if behind else ""
            words += entry_id, note
        _MOVE_NOTES(redis, [key, redis_keys.feed(partition)], words)
        yield


def _note_for(entry: dict[str, Any], behind: list[str]) -> str:
    if "prompts" in entry:
        return note_text(entry["match"], entry["seq"] - 1, Head(entry["seq"], ""), ["action_taken"])
    if end := entry["end"]:
        types = ["match_ended", MIGRATED, *([] if "webhook-endings" in behind else [ENDING_WAS_TOLD])]
        return note_text(entry["id"], end["seq"] - 1, Head(end["seq"], end["hash"]), types)
    return note_text(entry["id"], 0, Head(0, ""), ["match_created"])  # It names no event, and has the match read again.
