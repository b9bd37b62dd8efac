"""The part of `eonlog verify` that is about tournaments."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

from eonlog.auditor.placing import check_place
from eonlog.cli.reports.tournaments import LATER_RULINGS, ruling_line
from eonlog.cli.standings import standings_lines
from eonlog.cli.trust import Trust
from eonlog.events.ledger.witnessing.quorum import Quorum
from eonlog.games.kit import plural
from eonlog.output import plain
from eonlog.projections.matches.views import timestamp
from eonlog.referee.tournaments.results import PlayedTable
from eonlog.referee.tournaments.standings import standings_of
from eonlog.referee.tournaments.state import Tournament
from eonlog.referee.tournaments.verification import verify_tournament
from eonlog.referee.verification import CheckName, Verdict

PLAYED = "played"
"""In a match's report, until it has come through here: its `PlayedTable`, if its log is sound."""
UNCHECKED = "unchecked"
"""In a tournament's report, until then: its `Export`, and its `Proofs` if it is held to any."""
HELD_TO_KEYS = "held_to_keys"
"""In any report, until it is printed: the players whose --player-key applied to its file."""


def with_tournaments_checked(
    reports: Iterable[dict[str, Any]],
    trust: Trust,
    allow_unfinished: bool,
    player_keys: Mapping[str, str],
    quorum: Quorum | None,
) -> Iterator[dict[str, Any]]:
    """The matches' reports as they come, and then those of the tournaments, which need the matches."""
    played: dict[str, PlayedTable] = {}
    waiting, untrusted_in, looked, unmarked = [], {}, {}, set()
    too_new: set[str] = set()
    for report in reports:
        if report.get("needs_upgrade"):
            too_new.add(report["match"])
        if table := report.pop(PLAYED, None):
            played[report["match"]], untrusted_in[report["match"]] = table, report.get("untrusted_keys", [])
        if report.get("looked"):
            looked[report["match"]] = report["looked"]
        if report.get("marks_looks") is False:
            unmarked.add(report["match"])
        if UNCHECKED in report:
            waiting.append(report)
        else:
            yield report
    for report in waiting:
        export, proofs = report.pop(UNCHECKED)
        keys = trust.keys_for(export)
        verdict, tournament = verify_tournament(
            export, played, keys=keys, player_keys=player_keys, allow_unfinished=allow_unfinished
        )
        if proofs:
            report["ledger"] = check_place(verdict, export, proofs, keys, quorum)
        # An entrant may have sat at no table, after a bye or a no-show. A log that fails cannot say who entered.
        report[HELD_TO_KEYS] = {*tournament.entries} if tournament else {*player_keys}
        if cause := _why_too_new(verdict, too_new):
            error = f"Eonlog cannot check {report['file']}. {cause} Upgrade Eonlog."
            yield report | {
                "tournament": export.match,
                "ok": False,
                "checks": [],
                "error": error,
                "needs_upgrade": True,
            }
            continue
        report |= {"tournament": export.match, **verdict.describe(), "fault": verdict.fault, "events": verdict.events}
        report["keys_from"] = trust.source
        if tournament and verdict.ok:
            report |= {"game": tournament.terms.game, "status": tournament.stage, "cancelled": tournament.cancelled}
            report["rounds"] = len(tournament.started_rounds)
            report["standings"] = [
                each.describe() | {"player": {"id": each.player}, "withdrawn": each.player in tournament.withdrawn}
                for each in standings_of(tournament)
            ]
            report["tables"] = tables = [table.match for table in tournament.deals]
            report |= _on_trust(tournament, player_keys)
            report["looked"] = [look for match in tables for look in looked.get(match, ())]
            report |= {"looks": len(report["looked"]), "marks_looks": unmarked.isdisjoint(tables)}
            # Its results are only as good as the keys of the matches that decided them.
            at_tables = (key for match in tables for key in untrusted_in.get(match, ()))
            if untrusted := {*trust.untrusted_in(export), *at_tables}:
                report |= trust.refusal(report["file"], sorted(untrusted))
        yield report


def _why_too_new(verdict: Verdict, too_new: Collection[str]) -> str | None:
    """If nothing is wrong but that this release cannot check the tournament, or the match of one of its tables."""
    if (fault := verdict.first_fault) is None:
        return None
    if verdict.needs_upgrade:
        return fault.detail
    match = fault.detail.partition(" ")[0]
    is_only_cause = verdict.faults.keys() == {CheckName.RESULTS} and match in too_new
    return f"Its table {plain(match)} cannot be checked." if is_only_cause else None


def _on_trust(tournament: Tournament, player_keys: Mapping[str, str]) -> dict[str, Any]:
    end = tournament.ending or tournament.head
    rulings = [
        asdict(each)
        | {"at": timestamp(each.at), "after_end": each.seq > end.seq}
        | {"role": "organiser" if each.by == tournament.terms.creator else "operator"}
        for each in tournament.rulings
    ]
    return {
        "rulings": rulings,
        "given_up": [table.match for each in tournament.rounds for table in each.tables if table.is_given_up],
        "version": tournament.terms.version,
        "strict": tournament.terms.strict,
        "entrants_without_a_given_key": [player for player in tournament.players if player not in player_keys],
    }


def tournament_lines(report: dict[str, Any]) -> Iterator[str]:
    about = f"{report['file']}: the tournament {report['tournament']}, {plural(report['events'], 'event')}"
    if fault := report["fault"]:
        yield f"FAILED  {about}"
        yield f"        event {fault['seq']} fails the check `{fault['name']}`. {fault['detail']}"
    else:
        state = "cancelled" if report["cancelled"] else report["status"]
        yield f"OK      {about}, {report['game']}, {plural(report['rounds'], 'round')}, {state}"
    yield f"        passed: {', '.join(check['name'] for check in report['checks'] if check['ok']) or 'nothing'}"
    if report.get("standings"):
        yield from (f"        {line}" for line in standings_lines(report["standings"], {}))
    if report["ok"]:
        yield from (f"        {ruling_line(each)}" for each in report["rulings"])
        yield from (f"        the log of {match} is lost, on the server's word" for match in report["given_up"])
        yield f"        {LATER_RULINGS}"
