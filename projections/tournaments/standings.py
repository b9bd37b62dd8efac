"""Each tournament's rounds and standings, an index over them, and which of them need a worker."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, TypeAlias

import orjson
import structlog

from eonlog.events.records import CorruptLog
from eonlog.events.redis.connection import Command, Redis, write_if
from eonlog.events.redis.redis_keys import Space, is_match
from eonlog.events.store.feed import Note
from eonlog.projections.match_index import place_of
from eonlog.projections.projection import Copy, Source
from eonlog.projections.tournaments.logs import TournamentLogs
from eonlog.referee.tournaments.standings import standings_of
from eonlog.referee.tournaments.state import Stage, Table, Tournament, is_tournament

log = structlog.get_logger()

Row: TypeAlias = dict[str, Any]

_SPACE = Space("standings")
_SUMMARIES = _SPACE.key("summaries")
_DETAILS = _SPACE.key("details")
"""Hashes, by tournament."""
_INDEX = _SPACE.key("index")
"""Sorted by text: `SCOPE|STATUS|PLACE`. The scope is `all`, or an account that created it or has entered."""
_TABLES = _SPACE.key("tables")
"""Hash: each undecided table's match, to its tournament."""
_DUE = _SPACE.key("due")
"""Sorted set: tournaments, by when they next need a worker."""
_NEWS = _SPACE.key("news")
"""Hash: for each of those, the last note that concerned it."""

_EVERYONE = "all"


def summarize(tournament: Tournament) -> Row:
    return asdict(tournament.terms) | {
        "id": tournament.id,
        "status": tournament.stage.value,
        "cancelled": tournament.cancelled,
        "created_at": tournament.created_at,
        "ended_at": tournament.ended_at,
        "planned_rounds": tournament.planned_rounds or tournament.terms.rounds,
        "round": len(tournament.started_rounds),
        "entrants": len(tournament.players),
    }


def detail(tournament: Tournament) -> Row:
    """A round shows once it has started, so that every match that it names exists."""
    rounds = [
        {
            "number": each.number,
            "check_in_until": each.check_in_until,
            "tables": [_table(table) for table in each.tables],
            "byes": each.byes,
        }
        for each in tournament.started_rounds
    ]
    standings = [
        each.describe() | {"withdrawn": each.player in tournament.withdrawn} for each in standings_of(tournament)
    ]
    return summarize(tournament) | {"seq": tournament.head.seq, "rounds": rounds, "standings": standings}


def _table(table: Table) -> Row:
    winners, absent = (table.result.winners, table.result.absent) if table.result else (None, [])
    return {"match": table.match, "players": table.players, "winners": winners, "absent": absent}


class Standings:
    name = "standings"
    space = _SPACE
    keys: Sequence[str] | None = (_SUMMARIES, _DETAILS, _INDEX, _TABLES, _DUE, _NEWS)

    def __init__(self, redis: Redis, feed: Source[Note], logs: TournamentLogs) -> None:
        self._redis = redis
        self._logs = logs
        self.follows = feed

    def fold(self, items: list[Note], into: Copy) -> Iterator[Command]:
        at_tables = [note for note in items if _may_decide_a_table(note)]
        owners = self._redis.hmget(into(_TABLES), [note.stream for note in at_tables]) if at_tables else []
        for note, owner in zip(at_tables, owners, strict=True):
            if owner:
                yield from _call_worker(owner.decode(), note, into)
        for note in {note.stream: note for note in items if is_tournament(note.stream)}.values():
            try:
                tournament = self._logs.read(note.stream)
            except CorruptLog as damage:  # One must not stop the others. It keeps its last row.
                log.error("corrupt_log", match=damage.match, seq=damage.seq, cause=str(damage))
                continue
            if tournament:
                yield from _store(tournament, into)
                if tournament.stage is not Stage.OPEN and tournament.ended_at is None:
                    yield from _call_worker(tournament.id, note, into)

    def details(self, tournament_id: str) -> Row | None:
        row = self._redis.hget(_DETAILS, tournament_id)
        return orjson.loads(row) if row else None

    def search(self, account: str | None, stages: Sequence[str], before: str | None, most: int) -> list[Row]:
        """Summaries, newest first."""
        pipeline = self._redis.pipeline(transaction=False)
        for stage in stages:
            prefix = f"{account or _EVERYONE}|{stage}|"
            pipeline.zrevrangebylex(_INDEX, f"({prefix}{before or '~'}", f"[{prefix}", 0, most)
        places = {entry.decode().split("|", 2)[2] for entries in pipeline.execute() for entry in entries}
        ids = [place.partition("|")[2] for place in sorted(places, reverse=True)[:most]]
        return [orjson.loads(row) for row in self._redis.hmget(_SUMMARIES, ids) if row] if ids else []

    def due(self, now: int, most: int) -> list[tuple[str, bytes]]:
        """Each with the last news of it, for `put_off`."""
        due = [each.decode() for each in self._redis.zrangebyscore(_DUE, "-inf", now, 0, most)]
        return list(zip(due, (news or b"" for news in self._redis.hmget(_NEWS, due)), strict=True)) if due else []

    def put_off(self, tournament_id: str, news: bytes, until: int | None) -> None:
        """Unless there has been news since that. With no time, it needs no worker again."""
        done: list[Command] = [("ZREM", _DUE, tournament_id), ("HDEL", _NEWS, tournament_id)]
        write_if(self._redis, _NEWS, tournament_id, news, [("ZADD", _DUE, until, tournament_id)] if until else done)


def _may_decide_a_table(note: Note) -> bool:
    return is_match(note.stream) and (note.may_have("match_ended") or note.may_have("player_joined"))


def _call_worker(tournament_id: str, note: Note, into: Copy) -> Iterator[Command]:
    yield "HSET", into(_NEWS), tournament_id, f"{note.stream} {note.seq}"
    yield "ZADD", into(_DUE), 0, tournament_id


def _store(tournament: Tournament, into: Copy) -> Iterator[Command]:
    summary, creator = summarize(tournament), tournament.terms.creator
    yield "HSET", into(_SUMMARIES), tournament.id, orjson.dumps(summary)
    yield "HSET", into(_DETAILS), tournament.id, orjson.dumps(detail(tournament))
    place, scopes = place_of(summary), {_EVERYONE, creator, *tournament.players}
    for scope in scopes.union(tournament.entries):
        yield "ZREM", into(_INDEX), *(f"{scope}|{stage}|{place}" for stage in Stage)
        if scope in scopes:
            yield "ZADD", into(_INDEX), 0, f"{scope}|{tournament.stage}|{place}"
    for each in tournament.rounds:
        if each.tables:
            yield "HDEL", into(_TABLES), *(table.match for table in each.tables)
    if tournament.stage is Stage.RUNNING and tournament.undecided:
        yield "HSET", into(_TABLES), *(word for table in tournament.undecided for word in (table.match, tournament.id))
