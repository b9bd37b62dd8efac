"""Players' reports of other players. They are in no log, so that they can be erased with their author."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec

from eonlog.events.records import Event
from eonlog.events.redis.connection import Redis, write_all, write_if
from eonlog.events.redis.redis_keys import TABLES
from eonlog.events.store.operators_log import Act
from eonlog.loop import on_loop
from eonlog.pacing import paced
from eonlog.referee.refusals import InvalidRequest, NotFound
from eonlog.service.accounts.parsed_tables import ParsedTable
from eonlog.service.accounts.records import Accounts, Role
from eonlog.service.acts import Acts
from eonlog.service.club.moderation import evidence
from eonlog.service.club.talk import Said, said_in
from eonlog.service.ids import id_from, new_id
from eonlog.service.limits import REPORTS_SENT
from eonlog.service.limits.allowances import Allowances
from eonlog.service.matches.access import Caller
from eonlog.service.matches.queries import Queries

REPORTS = TABLES["reports"]
"""Hash: each report, by its reporter's id, a space, and its own id."""

_KEPT_FOR_MS = 180 * 24 * 3600 * 1000


@dataclass(frozen=True)
class Report:
    id: str
    created_at: int
    reporter: str
    player: str
    match: str | None
    text: str
    speakers: list[str] | None = None
    """The players in the report's copy of the talk. None if it has no copy."""
    closed_at: int | None = None
    closed_by: str | None = None
    closed_reason: str | None = None

    @property
    def field(self) -> str:
        return f"{self.reporter} {self.id}"


@dataclass(frozen=True)
class Reports:
    redis: Redis
    accounts: Accounts
    queries: Queries
    allowances: Allowances
    acts: Acts
    now: Callable[[], int]

    def __post_init__(self) -> None:
        self.acts.on("report_closed", self._close)

    def send(self, caller: Caller, idempotency_key: str | None, *, player: str, match: str | None, text: str) -> Report:
        reporter, reported = caller.require(Role.PLAYER).id, self.accounts.get(player)
        if reported is None or reported.role is not Role.PLAYER or player == reporter:
            raise InvalidRequest.about("player", "Give the id of another player.")
        try:
            seated = on_loop(self.queries.find(caller, match)).match.players if match else ()
        except NotFound as unknown:
            raise InvalidRequest.about("match", str(unknown)) from None
        report_id = id_from("r", f"{reporter}\n{idempotency_key}") if idempotency_key else new_id("r")
        report = Report(report_id, self.now(), reporter, player, match, text)
        if row := self.redis.hget(REPORTS, report.field):
            first = _parse(row)
            if (first.player, first.match, first.text) != (player, match, text):
                raise InvalidRequest.about("Idempotency-Key", "This key was used for a different report.")
            return first
        self.allowances.take("reports", reporter, REPORTS_SENT, "You have sent too many reports.")
        copy: list[Said] = []
        if match and reporter in seated:  # Talk is private: only one who can read it may hand it to the operators.
            copy = evidence.choose(said_in(self.redis, match), player, text)
            report = replace(report, speakers=evidence.speakers_in(copy))
        write = "HSET", REPORTS, report.field, msgspec.json.encode(report)
        write_if(self.redis, REPORTS, report.field, "", [write, *evidence.storing(report.id, copy)])
        return report

    def talk_of(self, report: Report) -> list[Said] | None:
        return None if report.speakers is None else evidence.read(self.redis, report.id, report.speakers)

    def search(self, *, status: str | None = None, player: str | None = None) -> list[Report]:
        """Newest first."""
        oldest = self.now() - _KEPT_FOR_MS
        return [
            report
            for report in self._table.current()
            if report.created_at > oldest and status in (None, status_of(report)) and player in (None, report.player)
        ]

    def sent_by(self, reporter: str) -> list[Report]:
        """Oldest first."""
        rows = dict(self.redis.hscan_iter(REPORTS, match=f"{reporter} *", count=1000)).values()
        return sorted(map(_parse, rows), key=lambda report: (report.created_at, report.id))

    def close(self, caller: Caller, report_id: str, reason: str) -> Report:
        operator = caller.require(Role.OPERATOR)

        def find() -> Report:
            if report := next((each for each in self.search() if each.id == report_id), None):
                return report
            raise NotFound("There is no such report.")

        def decide() -> list[Act]:
            report = find()
            noted = {"account": operator.id, "report": report.id, "player": report.player, "reason": reason}
            return [] if report.closed_at else [Act("report_closed", noted, [{"type": "report_closed"}])]

        self.acts.perform(decide)
        return find()

    def _close(self, _: dict[str, Any], event: Event) -> None:
        """Apply a closing. The report is found by its id, as the log does not name the reporter, who may be erased."""
        data = event["data"]
        for field, row in self.redis.hscan_iter(REPORTS, match=f"* {data['report']}", count=1000):
            if not (report := _parse(row)).closed_at:
                closed = replace(report, closed_at=event["at"], closed_by=data["account"], closed_reason=data["reason"])
                # Guarded, so that it cannot bring back a report whose author has just been erased.
                write_if(self.redis, REPORTS, field, row, [("HSET", REPORTS, field, msgspec.json.encode(closed))])

    def forget(self, account_id: str) -> None:
        """Drop an erased account's reports and words.

        Its words stay in reports about it, or erasing would destroy evidence.
        """
        for report in self._stored():
            if report.reporter == account_id:
                self._drop([report])
            elif account_id != report.player and account_id in (report.speakers or ()):
                write_all(self.redis, evidence.dropping(report.id, [account_id]))

    def drop_old(self) -> None:
        oldest = self.now() - _KEPT_FOR_MS
        self._drop([report for report in self._stored() if report.created_at <= oldest])

    @cached_property
    def _table(self) -> ParsedTable[list[Report]]:
        return ParsedTable(self.redis, REPORTS, self._stored)

    def _stored(self) -> list[Report]:
        """Newest first."""
        rows = dict(self.redis.hscan_iter(REPORTS, count=1000)).values()
        return sorted(map(_parse, paced(rows)), key=lambda report: (report.created_at, report.id), reverse=True)

    def _drop(self, reports: list[Report]) -> None:
        for report in reports:
            talk = evidence.dropping(report.id, report.speakers or ())
            write_all(self.redis, [("HDEL", REPORTS, report.field), *talk])


def status_of(report: Report) -> str:
    return "closed" if report.closed_at else "open"


def _parse(row: bytes) -> Report:
    return msgspec.json.decode(row, type=Report)
