"""The lobby and each player's matches: a summary of every match, and one index over them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias

import orjson

from eonlog.events.redis.connection import Command, Redis, write_if
from eonlog.events.redis.redis_keys import LOBBY, LOBBY_INDEX, LOBBY_ROWS
from eonlog.events.store import feeds
from eonlog.referee.match import Status

Summary: TypeAlias = dict[str, Any]

ANY_GAME = "*"


@dataclass(frozen=True)
class Search:
    """`scopes` are `public`, `private` and ids of accounts, whose scope holds what they created or sit in."""

    scopes: Sequence[str]
    game: str | None = None
    statuses: Sequence[str] = tuple(Status)
    since: int | None = None
    """Created at this time or later."""
    before: str | None = None
    """A place, or the start of one: see `place_of`."""
    admits: Callable[[Summary], bool] = lambda _: True


def place_of(summary: Summary) -> str:
    return f"{place_at(summary['created_at'])}|{summary['id']}"


def place_at(milliseconds: int) -> str:
    return f"{max(0, milliseconds):015}"


class Lobby:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self.follower = feeds.Follower(redis, feeds.CHANGES, LOBBY)

    def follow(self) -> bool:
        return self.follower.follow(self._fold)

    def search(self, search: Search, page_size: int = 100) -> Iterator[Summary]:
        """Newest first."""
        prefixes = [
            f"{scope}|{search.game or ANY_GAME}|{status}|" for scope in search.scopes for status in search.statuses
        ]
        lowest, before = place_at(search.since or 0), search.before or "~"
        while True:
            pipeline = self._redis.pipeline(transaction=False)
            for prefix in prefixes:
                pipeline.zrevrangebylex(LOBBY_INDEX, f"({prefix}{before}", f"[{prefix}{lowest}", 0, page_size)
            found = {entry.decode().split("|", 3)[3] for entries in pipeline.execute() for entry in entries}
            places = sorted(found, reverse=True)[:page_size]
            for summary in self.summaries([place.partition("|")[2] for place in places]):
                if summary and summary["status"] in search.statuses and search.admits(summary):
                    yield summary
            if len(places) < page_size:
                return
            before = places[-1]

    def summaries(self, match_ids: Sequence[str]) -> list[Summary | None]:
        rows = self._redis.hmget(LOBBY_ROWS, match_ids) if match_ids else []
        return [orjson.loads(row) if row else None for row in rows]

    def restate(self, match_id: str, summarize: Callable[[], Summary | None]) -> None:
        """Make one match's row again from its log. It is safe beside a follower, which would only say the same."""
        while True:
            row = self._redis.hget(LOBBY_ROWS, match_id)
            summary = summarize()
            commands = _rewrite(summary) if summary else [("HDEL", LOBBY_ROWS, match_id)]
            if write_if(self._redis, LOBBY_ROWS, match_id, row or "", commands):
                return

    def listed_ids(self) -> Iterator[str]:
        return (match_id.decode() for match_id, _ in self._redis.hscan_iter(LOBBY_ROWS, count=500))

    def drop_stray_entries(self) -> None:
        """Remove from the index whatever no row accounts for."""
        scanned = (entry.decode() for entry, _ in self._redis.zscan_iter(LOBBY_INDEX, count=500))
        while entries := list(islice(scanned, 500)):
            match_ids = [entry.rpartition("|")[2] for entry in entries]
            for entry, match_id, row in zip(entries, match_ids, self._redis.hmget(LOBBY_ROWS, match_ids), strict=True):
                if not row or entry not in _index_entries(orjson.loads(row)):
                    write_if(self._redis, LOBBY_ROWS, match_id, row or "", [("ZREM", LOBBY_INDEX, entry)])

    def _fold(self, summaries: list[Summary]) -> Iterable[Command]:
        newest = {summary["id"]: summary for summary in summaries}
        for summary, before in zip(newest.values(), self.summaries(list(newest)), strict=True):
            if before and (outdated := _index_entries(before) - _index_entries(summary)):
                yield "ZREM", LOBBY_INDEX, *outdated
            yield from _rewrite(summary)


def _rewrite(summary: Summary) -> list[Command]:
    scored = [word for entry in _index_entries(summary) for word in ("0", entry)]
    return [("HSET", LOBBY_ROWS, summary["id"], orjson.dumps(summary)), ("ZADD", LOBBY_INDEX, *scored)]


def accounts_in(summary: Summary) -> set[str]:
    return {summary["creator"], *(seat["player"] for seat in summary["seats"])} - {None}


def _index_entries(summary: Summary) -> set[str]:
    return {
        f"{scope}|{game}|{summary['status']}|{place_of(summary)}"
        for scope in {summary["visibility"], *accounts_in(summary)}
        for game in (ANY_GAME, summary["game"])
    }
