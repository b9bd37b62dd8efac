"""Compacts what releases 1.0 and 1.1 kept of finished matches: their rows, index, ledger entries and rating steps."""

from collections.abc import Iterator
from functools import partial

from eonlog.events.ledger.entries import ENTRIES, ENTRY_FORM
from eonlog.events.redis.connection import Command, Redis, write_all
from eonlog.parallel import in_batches
from eonlog.projections import blocks
from eonlog.projections.follower import drop_draft, rewrite
from eonlog.projections.match_index import FINISHED, INDEX, ROWS, MatchIndex, is_of_finished, row_of, summaries_in
from eonlog.projections.ratings.tables import HISTORY, RATINGS

_AT_ONCE = 500


def compact(redis: Redis) -> Iterator[None]:
    """Each piece is written only if what it read still stands, so a process that was frozen can undo no later work."""
    lobby = MatchIndex.space
    drop_draft(redis, lobby)  # A rebuild that an earlier release began has the old form.
    for rows in in_batches(redis.hscan_iter(ROWS, count=_AT_ONCE), _AT_ONCE):
        rewrite(redis, lobby, partial(_rows_anew, redis, [match_id.decode() for match_id, _ in rows]))
        yield
    for start in _starts(redis, INDEX):
        rewrite(redis, lobby, partial(_move_finished, redis, start))
        yield
    for rows in in_batches(redis.hscan_iter(ENTRIES, count=_AT_ONCE), _AT_ONCE):
        if plain := [(index, row) for index, row in rows if row.startswith(b"{")]:
            unchanged: list[Command] = [("EXPECT", ENTRIES, index, row) for index, row in plain]
            write_all(redis, [*unchanged, *(("HSET", ENTRIES, index, ENTRY_FORM.packed(row)) for index, row in plain)])
        yield
    for start in _starts(redis, HISTORY):
        rewrite(redis, RATINGS, partial(_join_steps, redis, start))
        yield


def _starts(redis: Redis, key: str) -> Iterator[bytes]:
    """Where each piece of a sorted set begins. The next is looked up first, since the caller changes the set."""
    found = redis.zrangebylex(key, "-", "+", 0, 1)
    while found:
        start = b"[" + found[0]
        found = redis.zrangebylex(key, start, "+", _AT_ONCE, 1)
        yield start


def _rows_anew(redis: Redis, match_ids: list[str]) -> Iterator[Command]:
    for match_id, summary in zip(match_ids, summaries_in(redis, match_ids), strict=True):
        if summary:
            yield "HSET", ROWS, match_id, row_of(summary)


def _move_finished(redis: Redis, start: bytes) -> Iterator[Command]:
    if entries := {*filter(is_of_finished, redis.zrangebylex(INDEX, start, "+", 0, _AT_ONCE))}:
        yield from blocks.changes(redis, FINISHED, add=entries)
        yield "ZREM", INDEX, *entries


def _join_steps(redis: Redis, start: bytes) -> Iterator[Command]:
    found = redis.zrangebylex(HISTORY, start, "+", 0, _AT_ONCE)
    return blocks.replacing(HISTORY, found, [line for block in found for line in blocks.lines_in(block)])
