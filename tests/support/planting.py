"""Writes logs straight into Redis, as someone with access to it and no keyring could."""

from dataclasses import replace

import orjson

from eonlog.events.records import NO_EVENTS
from eonlog.events.redis import redis_keys
from eonlog.events.store.streams import Append, head_text, seal_of
from eonlog.loop import on_loop
from eonlog.projections import match_index
from eonlog.projections.matches.exported import history_of
from eonlog.projections.matches.views import summarize
from tests.support.logs import GAMES


def plant(world, export):
    """The log, its pack and its row in the match index."""
    world.service.packs.store.keep(export.pack)
    summary = summarize(history_of(export, GAMES).match)
    assert on_loop(world.service.store.append(Append(export.match, NO_EVENTS, export.records)))
    world.run_tasks("lobby")
    world.redis.hset(match_index.ROWS, export.match, orjson.dumps(summary))


def rewrite(world, match_id, records, *, move_head=False):
    world.redis.delete(redis_keys.log(match_id))
    for seq, record in enumerate(records, 1):
        world.redis.xadd(redis_keys.log(match_id), {"event": record.body, "seal": seal_of(record)}, id=f"{seq}-0")
    if move_head:
        head = replace(records[-1], seq=len(records)).head
        world.redis.hset(redis_keys.heads(redis_keys.partition_of(match_id)), match_id, head_text(head))
