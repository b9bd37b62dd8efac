"""A summary of every match, and one index over them: what lists of matches are served from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, product
from typing import Any, TypeAlias

import orjson

from eonlog.events.deflating import RowForm
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Command, Redis
from eonlog.events.redis.redis_keys import OPERATORS_LOG, Space, is_match
from eonlog.events.store.damage import MATCH_CLOSED
from eonlog.events.store.feed import Note, note_for_head, order_of
from eonlog.pacing import paced
from eonlog.parallel import in_batches
from eonlog.projections import blocks
from eonlog.projections.matches.cache import Matches
from eonlog.projections.matches.views import summarize
from eonlog.projections.projection import Copy, Source
from eonlog.referee.event_types import MATCH_EVENTS
from eonlog.referee.match import Status

Summary: TypeAlias = dict[str, Any]

ANY_GAME = "*"

_SPACE = Space("lobby")
ROWS = _SPACE.key("rows")
"""Hash: each match's summary, as `row_of` gives it."""
INDEX = _SPACE.key("index")
"""Sorted by text, for unfinished matches: `SCOPE|GAME|STATUS|TIME|ID`. TIME is when the match was created."""
FINISHED = _SPACE.key("finished")
"""The same for finished matches, in `blocks`. Each is also under the status `ended`, with the time of its end."""
_ENDED = "ended"
_FOR_GOOD = (Status.FINISHED, _ENDED)
_ENTRY_BYTES = 64
_MOST_A_COMMAND = 500
UNREAD = _SPACE.key("unread")
"""Sorted set: matches that could not be read, by when. Another process may have the game or the key."""
_READ_AGAIN_AFTER_MS = 60_000
_READ_AGAIN_AT_ONCE = 10
MOST_PASSED_OVER = 1000
_LEAST_READ, _MOST_READ = 50, 120
"""How many rows are read at a time. Parsing a large reply would hold up the event loop."""

_FORM = RowForm(
    b'"eschaton""eons""epoch""private""cancelled""resignation""abandoned""turn_limit""rated":false,"resigned":true,'
    b'"tournament":"t_","title_of":"m_","rematch_of":"m_","bot":"standard"},"key":"","clock":null,"visibility":"'
    b'{"id":"m_","game":"age-of-eon","rules":2,"commitment":"","options":{},"pack":"standard","pack_hash":"",'
    b'"clock":{"bank":0,"seconds":0},"visibility":"public","referee":3,"rated":true,"takebacks":false,"creator":"p_",'
    b'"created_at":18,"status":"finished","seats":[{"seat":0,"player":"p_","bot":null,"reserved_for":"p_"},'
    b'{"seat":1,"player":"p_","bot":null}],"outcome":{"breakdown":[{"characters_defeated":}],"reason":"rules",'
    b'"scores":[],"winners":[0]},"end":{"seq":,"hash":"","at":18'
)

_CHANGING = frozenset(name for name, event_type in MATCH_EVENTS.items() if not event_type.routine)


@dataclass(frozen=True)
class Search:
    """Which matches to list. A scope is `public`, `private` or an account's id, for its own matches and seats."""

    scopes: Sequence[str]
    game: str | None = None
    statuses: Sequence[str] = tuple(Status)
    since: int | None = None
    """Only matches created (with `by_end`, ended) at this time or later."""
    before: str | None = None
    """Only matches that sort before this `TIME|ID`, or this start of one: see `place_of`."""
    admits: Callable[[Summary], bool] = lambda _: True
    by_end: bool = False
    """Only finished matches, ordered by when they ended and not by when they were created."""


def place_of(summary: Summary, by_end: bool = False) -> str:
    return f"{place_at(summary['end']['at'] if by_end else summary['created_at'])}|{summary['id']}"


def place_at(milliseconds: int) -> str:
    return f"{max(0, milliseconds):015}"


class MatchIndex:
    name = "lobby"  # `eonlog rebuild` and the metrics show this name, so it must not change.
    space = _SPACE
    keys: Sequence[str] | None = (ROWS, INDEX, FINISHED, UNREAD)

    def __init__(self, redis: Redis, feed: Source[Note], matches: Matches) -> None:
        self._redis = redis
        self._matches = matches
        self.follows = feed

    def fold(self, items: list[Note], into: Copy) -> Iterator[Command]:
        now = order_of(items[-1].id)[0] if items else 0
        again = self._redis.zrangebyscore(into(UNREAD), "-inf", now - _READ_AGAIN_AFTER_MS, 0, _READ_AGAIN_AT_ONCE)
        changed = [*{note.stream for note in items if _may_change_summary(note)}.union(map(bytes.decode, again))]
        if any(note.stream == OPERATORS_LOG and note.may_have(MATCH_CLOSED) for note in items):
            changed = [*self._matches.closed_as_of(items).union(changed)]
        # Cache the matches, since this process's other projections are about to need them, unless this is a rebuild.
        histories = self._matches.all_readable(changed, keep=all(note.types is not None for note in items))
        added, removed = set[bytes](), set[bytes]()
        for (match_id, history), before in zip(histories, self.summaries(changed, into(ROWS)), strict=True):
            if history is None and self._matches.damage.is_closed(match_id):
                yield "ZREM", into(UNREAD), match_id
                # A closed match leaves the lists. Its row stays, to say who may be told that it was closed.
                if row := before or self.summaries([match_id])[0]:
                    yield "HSET", into(ROWS), match_id, row_of(row)
                    removed |= index_entries(row)
                continue
            yield ("ZREM", into(UNREAD), match_id) if history else ("ZADD", into(UNREAD), now, match_id)
            # Of a match that cannot be read, the live row is the best that is known.
            summary = summarize(history.match) if history else self.summaries([match_id])[0]
            if summary:
                yield "HSET", into(ROWS), match_id, row_of(summary)
                added |= index_entries(summary)
                removed |= index_entries(before) if before else set()
        yield from index_changes(self._redis, added, removed - added, into)

    def search(self, search: Search, page_size: int = 100) -> Iterator[Summary]:
        """The summaries that fit a search, newest first."""
        return (summary for _, summary in self._scan(search, page_size) if summary)

    def page(self, search: Search, limit: int) -> tuple[list[Summary], str | None]:
        """Up to `limit` summaries, and the `before` for the next page, if any.

        A page may be short, since at most `MOST_PASSED_OVER` matches that do not fit are skipped.
        """
        found: list[Summary] = []
        passed = None
        rows = self._scan(search, min(max(limit + 1, _LEAST_READ), _MOST_READ))
        for looked_at, (place, summary) in enumerate(paced(rows)):
            if len(found) == limit and (summary or looked_at == limit + MOST_PASSED_OVER):
                return found, place_of(found[-1], search.by_end)
            if looked_at == limit + MOST_PASSED_OVER:
                return found, passed
            found += [summary] if summary else []
            passed = place
        return found, None

    def _scan(self, search: Search, page_size: int) -> Iterator[tuple[str, Summary | None]]:
        """The `TIME|ID` of each index entry in the search's range, with the summary if the match fits."""
        statuses = search.statuses
        if search.by_end:
            statuses = [_ENDED] if Status.FINISHED in statuses else []
        lowest, before = place_at(search.since or 0), search.before or "~"
        while True:
            pipeline, spans = self._redis.pipeline(transaction=False), []
            for scope, status in product(search.scopes, statuses):
                prefix = f"{scope}|{search.game or ANY_GAME}|{status}|"
                if status in _FOR_GOOD:
                    spans.append(blocks.Span(prefix + lowest, prefix + before))
                else:
                    pipeline.zrevrangebylex(INDEX, f"({prefix}{before}", f"[{prefix}{lowest}", 0, page_size)
            # The finished are read last, so that a match which ends meanwhile is not missed.
            entries = chain(
                *pipeline.execute(), blocks.last_lines(self._redis, FINISHED, spans, page_size, _ENTRY_BYTES)
            )
            found = {entry.decode().split("|", 3)[3] for entry in entries}
            places = sorted(found, reverse=True)[:page_size]
            rows = self._redis.hmget(ROWS, [each.partition("|")[2] for each in places]) if places else []
            for place, row in zip(places, rows, strict=True):
                summary = _listed_summary_in(row) if row else None  # One by one, since the caller may stop early.
                fits = summary and summary["status"] in search.statuses and search.admits(summary)
                yield place, summary if fits else None
            if len(places) < page_size:
                return
            before = places[-1]

    def summaries(self, match_ids: Sequence[str], key: str = ROWS) -> list[Summary | None]:
        return summaries_in(self._redis, match_ids, key)

    def seqs(self, summaries: Sequence[Summary]) -> list[int]:
        """Each match's last `seq`.

        An unfinished match's is read from its log's head, as its row is not rewritten for each move.
        """
        pipeline = self._redis.pipeline(transaction=False)
        for summary in summaries:
            if not summary["end"]:
                pipeline.hget(redis_keys.heads(redis_keys.partition_of(summary["id"])), summary["id"])
        heads = iter(pipeline.execute())
        return [
            each["end"]["seq"] if each["end"] else note_for_head(each["id"], next(heads) or b"", "").seq
            for each in summaries
        ]


def summaries_in(redis: Redis, match_ids: Sequence[str], key: str = ROWS) -> list[Summary | None]:
    rows = redis.hmget(key, match_ids) if match_ids else []
    return [summary_in(row) if row else None for row in rows]


def row_of(summary: Summary) -> bytes:
    """A summary as it is stored: JSON, which is compressed once the match has finished."""
    return _FORM.packed(orjson.dumps(summary)) if summary["end"] else orjson.dumps(summary)


def summary_in(row: bytes) -> Summary:
    summary: Summary = orjson.loads(_FORM.json_in(row))
    return summary


_listed_summary_in = lru_cache(maxsize=256)(summary_in)
"""Many callers ask for the same first pages. The key is the stored row, so no summary is stale. None may be changed."""


def index_changes(redis: Redis, add: set[bytes], remove: set[bytes], into: Copy = str) -> Iterator[Command]:
    """The commands that add and remove these of `index_entries`."""
    for_good = {*filter(is_of_finished, add | remove)}
    for some in in_batches(remove - for_good, _MOST_A_COMMAND):
        yield "ZREM", into(INDEX), *some
    for some in in_batches(add - for_good, _MOST_A_COMMAND):
        yield "ZADD", into(INDEX), *(word for entry in some for word in ("0", entry))
    yield from blocks.changes(redis, into(FINISHED), add & for_good, remove & for_good)


def is_of_finished(entry: bytes) -> bool:
    return entry.split(b"|", 3)[2].decode() in _FOR_GOOD


def _may_change_summary(note: Note) -> bool:
    return is_match(note.stream) and (note.types is None or not _CHANGING.isdisjoint(note.types))


def accounts_in(summary: Summary) -> set[str]:
    seated = (seat["player"] or seat.get("reserved_for") for seat in summary["seats"])
    return {summary["creator"], *seated} - {None}


def index_entries(summary: Summary) -> set[bytes]:
    places = {summary["status"]: place_of(summary)} | (
        {_ENDED: place_of(summary, by_end=True)} if summary["end"] else {}
    )
    return {
        f"{scope}|{game}|{status}|{place}".encode()
        for status, place in places.items()
        for scope in {summary["visibility"], *accounts_in(summary)}
        for game in (ANY_GAME, summary["game"])
    }
