"""The part of `eonlog verify` that is about tournaments, and standings as commands print them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from eonlog.cli.columns import in_columns
from eonlog.cli.trust import Trust
from eonlog.games.kit import plural
from eonlog.referee.tournaments.results import PlayedTable
from eonlog.referee.tournaments.standings import standings_of
from eonlog.referee.tournaments.verification import verify_tournament

PLAYED = "played"
"""In a match's report, until it has come through here: its `PlayedTable`, if its log is sound."""
UNCHECKED = "unchecked"
"""In a tournament's report, until then: its `Export`."""


def with_tournaments_checked(
    reports: Iterable[dict[str, Any]], trust: Trust, allow_unfinished: bool
) -> Iterator[dict[str, Any]]:
    """The matches' reports as they come, and then those of the tournaments, which need the matches."""
    played: dict[str, PlayedTable] = {}
    waiting, untrusted_in, looked, unmarked = [], {}, {}, set()
    for report in reports:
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
        export = report.pop(UNCHECKED)
        keys = trust.keys_for(export)
        verdict, tournament = verify_tournament(export, played, keys=keys, allow_unfinished=allow_unfinished)
        report |= {"tournament": export.match, **verdict.describe(), "fault": verdict.fault, "events": verdict.events}
        report["keys_from"] = trust.source
        if tournament:
            report |= {"game": tournament.terms.game, "status": tournament.stage, "cancelled": tournament.cancelled}
            report["rounds"] = len(tournament.started_rounds)
            report["standings"] = [
                each.describe() | {"player": {"id": each.player}, "withdrawn": each.player in tournament.withdrawn}
                for each in standings_of(tournament)
            ]
            tables = [table.match for each in tournament.rounds for table in each.tables]
            report["looked"] = [look for match in tables for look in looked.get(match, ())]
            report |= {"looks": len(report["looked"]), "marks_looks": unmarked.isdisjoint(tables)}
            # Its results are only as good as the keys of the matches that decided them.
            decided = (table.match for each in tournament.rounds for table in each.tables if table.result)
            if untrusted := {*trust.untrusted_in(export), *(key for match in decided for key in untrusted_in[match])}:
                report |= trust.refusal(report["file"], sorted(untrusted))
        yield report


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


def standings_lines(standings: Iterable[Mapping[str, Any]], names: Mapping[str, str]) -> list[str]:
    """Players who are not in `names` are shown by their ids."""
    rows = [
        [
            str(each["rank"] or "-"),
            names.get(each["player"]["id"], each["player"]["id"]),
            *(f"{round(figure, 2):g}" for figure in (each["points"], *each["tiebreaks"].values())),
            "disqualified" if each.get("disqualified") else "withdrawn" if each["withdrawn"] else "",
        ]
        for each in standings
    ]
    return in_columns([["RANK", "PLAYER", "POINTS", "BUCHHOLZ", "SONNEBORN-BERGER", ""], *rows])
