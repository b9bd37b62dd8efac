"""Each tournament's rounds and standings, an index over them, and which of them need a worker."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, TypeAlias

import orjson

from eonlog.events.records import CorruptLog
from eonlog.events.redis.connection import Command, Redis, write_if
from eonlog.events.redis.redis_keys import OPERATORS_LOG, Space, is_match
from eonlog.events.store.damage import TOURNAMENT_CLOSED, ClosedMatch
from eonlog.events.store.feed import Note
from eonlog.projections.match_index import place_of
from eonlog.projections.projection import Copy, Source
from eonlog.projections.tournaments.logs import TournamentLogs
from eonlog.projections.tournaments.rulings import describe_ruling
from eonlog.referee.tournaments.standings import standings_of
from eonlog.referee.tournaments.state import Stage, Table, Tournament, is_tournament

Row: TypeAlias = dict[str, Any]

_SPACE = Space("standings")
_SUMMARIES = _SPACE.key("summaries")
_DETAILS = _SPACE.key("details")
"""Hashes, by tournament."""
_INDEX = _SPACE.key("index")
"""Sorted by text: `SCOPE|STATUS|TIME|ID`. The scope is `all`, or an account that created or entered the tournament."""
_TABLES = _SPACE.key("tables")
"""Hash: each undecided table's match, to its tournament."""
_DUE = _SPACE.key("due")
"""Sorted set: tournaments, by when they next need a worker."""
_NEWS = _SPACE.key("news")
"""Hash: for each tournament that is due, its news: the last note of the feed that concerned it."""

_EVERYONE = "all"
_PAGE = 200
_DETAILS_ONLY = ("seq", "rounds", "standings", "rulings")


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
        **({"expired": True} if tournament.expired else {}),
    }


def detail(tournament: Tournament) -> Row:
    """A tournament's full row. A round shows only once it has started, so that every match that it names exists."""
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
    rulings = {"rulings": [*map(describe_ruling, tournament.rulings)]} if tournament.rulings else {}
    return summarize(tournament) | {"seq": tournament.head.seq, "rounds": rounds, "standings": standings} | rulings


def _table(table: Table) -> Row:
    winners, absent = (table.outcome.winners, table.outcome.absent) if table.outcome else (None, [])
    row: Row = {"match": table.match, "players": table.players, "winners": winners, "absent": absent}
    if table.rulings:
        row["ruling"] = describe_ruling(table.rulings[-1])
    if table.is_given_up:
        row["given_up"] = True
    if table.replaced:
        row["replaced"] = [
            {name: _table(each)[name] for name in ("match", "players", "absent")} for each in table.replaced
        ]
    return row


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
                yield from _call_worker(owner.decode(), f"{note.stream} {note.seq}", into)
        for tournament_id, news in self._changed(items, into).items():
            try:
                tournament = self._logs.require(tournament_id)
            except ClosedMatch:
                yield from self._drop(tournament_id, into)
                yield from _call_worker(tournament_id, "closed", into)  # For the tables that wait.
            except CorruptLog:  # One damaged tournament must not stop the others.
                yield from self._keep_last_row(tournament_id, into)
                yield from _call_worker(tournament_id, news, into)  # The tournament goes on if its log is mended.
            else:
                yield from _store(tournament, into)
                if tournament.ended_at is None:  # An open one too: its creator may have been suspended.
                    yield from _call_worker(tournament.id, news, into)

    def _changed(self, items: list[Note], into: Copy) -> dict[str, str]:
        """The tournaments to read, each with its news."""
        damage, others = self._logs.matches.damage, set[str]()
        if any(note.stream == OPERATORS_LOG and note.may_have(TOURNAMENT_CLOSED) for note in items):
            others |= self._logs.matches.closed_as_of(items)
        if _is_rebuild(into):  # A rebuild gets no note of a log that has lost its head.
            others |= damage.found().keys()
        news = dict.fromkeys(others, "damaged") | {note.stream: f"{note.stream} {note.seq}" for note in items}
        return {stream: news[stream] for stream in news if is_tournament(stream)}

    def _keep_last_row(self, tournament_id: str, into: Copy) -> Iterator[Command]:
        """In a rebuild, copy the live row of a tournament that cannot be read: it is the best that is known."""
        if _is_rebuild(into) and (row := self.details(tournament_id)):
            yield from self._drop(tournament_id, into)
            summary = {name: value for name, value in row.items() if name not in _DETAILS_ONLY}
            yield from _store_row(summary, row, into)

    def _drop(self, tournament_id: str, into: Copy) -> Iterator[Command]:
        if stored := self._redis.hget(into(_DETAILS), tournament_id):
            row = orjson.loads(stored)
            yield "ZREM", into(_INDEX), *_index_entries(row)
            yield from (("HDEL", into(key), tournament_id) for key in (_SUMMARIES, _DETAILS))
            yield from (("HDEL", into(_TABLES), table["match"]) for each in row["rounds"] for table in each["tables"])

    def ids(self) -> Iterator[str]:
        """The ids of all tournaments that have a row, newest first."""
        return (summary["id"] for summary in self.all_of(None))

    def all_of(self, account: str | None) -> Iterator[Row]:
        before = None
        while page := self.search(account, tuple(Stage), before, _PAGE):
            yield from page
            before = place_of(page[-1])

    def details(self, tournament_id: str) -> Row | None:
        row = self.details_as_json(tournament_id)
        return orjson.loads(row) if row else None

    def details_as_json(self, tournament_id: str) -> bytes | None:
        row: bytes | None = self._redis.hget(_DETAILS, tournament_id)
        return row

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
        """The tournaments that need a worker now, each with its last news, which `put_off` takes."""
        due = [each.decode() for each in self._redis.zrangebyscore(_DUE, "-inf", now, 0, most)]
        return list(zip(due, (news or b"" for news in self._redis.hmget(_NEWS, due)), strict=True)) if due else []

    def put_off(self, tournament_id: str, news: bytes, until: int | None) -> None:
        """Make a tournament due at `until`, or not at all for None. Nothing changes if it has had news since `news`."""
        done: list[Command] = [("ZREM", _DUE, tournament_id), ("HDEL", _NEWS, tournament_id)]
        write_if(self._redis, _NEWS, tournament_id, news, [("ZADD", _DUE, until, tournament_id)] if until else done)


def _is_rebuild(into: Copy) -> bool:
    return into(_DETAILS) != _DETAILS


def _may_decide_a_table(note: Note) -> bool:
    return is_match(note.stream) and (note.may_have("match_ended") or note.may_have("player_joined"))


def watch_open_tournaments(redis: Redis) -> Iterator[None]:
    """A migration. Release 1.1 called no worker to an open tournament, so none would see it expire."""
    for tournament_id, summary in redis.hscan_iter(_SUMMARIES, count=_PAGE):
        if orjson.loads(summary)["status"] == Stage.OPEN:
            redis.zadd(_DUE, {tournament_id: 0})
        yield


def _call_worker(tournament_id: str, news: str, into: Copy) -> Iterator[Command]:
    yield "HSET", into(_NEWS), tournament_id, news
    yield "ZADD", into(_DUE), 0, tournament_id


def _index_entries(row: Row) -> list[str]:
    scopes = {_EVERYONE, row["creator"], *(each["player"] for each in row["standings"])}
    return [f"{scope}|{row['status']}|{place_of(row)}" for scope in scopes]


def _store_row(summary: Row, row: Row, into: Copy) -> Iterator[Command]:
    yield "HSET", into(_SUMMARIES), row["id"], orjson.dumps(summary)
    yield "HSET", into(_DETAILS), row["id"], orjson.dumps(row)
    yield from (("ZADD", into(_INDEX), 0, entry) for entry in _index_entries(row))


def _store(tournament: Tournament, into: Copy) -> Iterator[Command]:
    summary = summarize(tournament)
    for scope in {_EVERYONE, tournament.terms.creator, *tournament.entries}:
        yield "ZREM", into(_INDEX), *(f"{scope}|{stage}|{place_of(summary)}" for stage in Stage)
    yield from _store_row(summary, detail(tournament), into)
    if deals := tournament.deals:
        yield "HDEL", into(_TABLES), *(table.match for table in deals)
    if tournament.stage is Stage.RUNNING and tournament.undecided:
        yield "HSET", into(_TABLES), *(word for table in tournament.undecided for word in (table.match, tournament.id))
