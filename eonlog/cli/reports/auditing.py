"""`audit`'s report in plain words."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from eonlog.cli.reports.looks import looks_listing
from eonlog.cli.reports.page import Check, Listing, Page, Problem, Result, Wording, wording_of
from eonlog.cli.reports.verification import GENERAL_LIMITS
from eonlog.games.kit import joined
from eonlog.referee.tournaments.state import is_tournament

WORDINGS = {
    "keys": Wording(
        "Each of the service's signing keys was vouched for by the one before.",
        "The service has dropped a signing key, or uses one that its earlier key did not vouch for.",
    ),
    "checkpoint": Wording(
        "The service has signed its list of finished matches, and the list is the one that it signed.",
        "The list of finished matches is not one that the service's key has signed.",
    ),
    "origin": Wording(
        "It is the same list as at the last audit, not one that was begun again.",
        "The service has begun its list again, as it does after restoring a backup. Matches may have been lost.",
    ),
    "consistency": Wording(
        "Since the last audit the list has only grown.",
        "The service has signed two lists that contradict each other: it has rewritten its past.",
    ),
    "witnesses": Wording(
        "Enough independent witnesses have signed that same list.",
        "Too few independent witnesses have signed the list, or they have signed another.",
    ),
    "missing": Wording(
        "Each finished match and tournament is in the list, and so is each ruling after a tournament's end.",
        "A finished match or tournament, or a ruling on one, was left out of the list.",
    ),
    "doubled": Wording("No match is in the list twice.", "A match is in the list more than once."),
    "deleted": Wording("No match that was checked has been removed.", "A finished match has been removed."),
    "replaced": Wording(
        "No match that was checked has been replaced by another version.",
        "A finished match has been replaced by another version.",
    ),
    "match": Wording(
        "Each match that was checked is unchanged, and its cards, moves, clocks and scores follow the rules.",
        "This match's record is damaged, or does not follow the rules.",
    ),
    "tournament": Wording(
        "Each tournament that was checked is unchanged, and its results follow from its matches and rulings.",
        "This tournament's record is damaged, or does not follow from its matches and rulings.",
    ),
    "looks": Wording(
        "Each look at secrets that the operators' diary has is also in the record of its match, if that has finished.",
        "An operator looked at this match's secrets during play, and its record does not show it.",
    ),
    "operators_log": Wording(
        "The diary of what the service's operators did has not been changed.",
        "The diary of what the service's operators did has been changed or cut.",
    ),
    "rulings": Wording(
        "Each correction of a result that was checked is in that diary, and is shown as the diary has it.",
        "The service shows a correction of this result that its operators' diary lacks, or hides one that it has.",
    ),
}
_ON_REQUEST = ("witnesses",)

_HEADLINES = {
    Result.PASSED: "The audit found no fault",
    Result.FAILED: "The audit found {faults}",
    Result.UNKNOWN: "The audit could not be completed",
}


def audit_page(report: Mapping[str, Any], url: str, completed: Collection[str], acknowledged: int) -> Page:
    """`completed` are the checks that this run took to their end."""
    faults = report["faults"]
    result = Result.FAILED if faults else Result.UNKNOWN if report["incomplete"] else Result.PASSED
    facts = {
        "Service": re.sub("//[^/]*@", "//", url),  # Without a password, since the page is for others.
        "Matches in its list": "Unknown" if report["size"] is None else f"{report['size']:,}",
        "Checked for the first time": f"{report['verified']:,}",
        "Checked again": f"{report['rechecked']:,}",
    }
    if acknowledged:
        facts["Earlier faults that the auditor has set aside"] = f"{acknowledged:,}"
    return Page(
        title="Audit of a game service",
        result=result,
        headline=_HEADLINES[result].format(faults="a fault" if len(faults) == 1 else f"{len(faults):,} faults"),
        summary=(
            "The service keeps a signed list of every finished match, called its ledger. An audit compares that list "
            "with the one that it saved last time, and plays each new match again from its record."
        ),
        facts=facts,
        failures=[_problem(fault) for fault in faults],
        obstacles=report["incomplete"],
        checks=list(_checks({fault["check"] for fault in faults}, completed)),
        listings=[
            looks_listing(report["looks"]),
            Listing(
                "Rulings",
                ["Match", "Day", "Ruling", "Reason"],
                [*map(_ruling_row, report["rewinds"] + report["rulings"])],
            ),
            Listing("Also noted", ["Note"], [[notice] for notice in report["notices"]]),
        ],
        limits=[*_limits(completed), *GENERAL_LIMITS],
        command="eonlog audit --url URL --token TOKEN --key KEY",
    )


def ruling_words(ruling: Mapping[str, Any]) -> str:
    if ruling["kind"] != "result":
        return str(ruling["kind"])
    return f"won by {joined([f'seat {seat}' for seat in ruling['winners']])}" if ruling.get("winners") else "a draw"


def _ruling_row(ruling: Mapping[str, Any]) -> list[str]:
    return [ruling["match"], ruling["at"][:10], ruling_words(ruling).capitalize(), ruling["reason"]]


def _problem(fault: Mapping[str, Any]) -> Problem:
    where = "The service"
    if named := fault["match"]:
        where = f"{'Tournament' if is_tournament(named) else 'Match'} {named}"
    if fault["check"] == "operators_log":
        where = "The operators' diary"
    where += f", event {fault['seq']}" if fault["seq"] else ""
    meaning = f"{wording_of(fault['check'], WORDINGS).failure} This was first seen on {fault['found_at'][:10]}."
    return Problem(where, meaning, fault["detail"], fault["evidence"])


def _checks(failed: Collection[str], completed: Collection[str]) -> Iterator[Check]:
    for name in dict.fromkeys([*WORDINGS, *sorted(failed), *sorted(completed)]):
        result = Result.FAILED if name in failed else Result.PASSED if name in completed else Result.UNKNOWN
        if result is not Result.UNKNOWN or name not in _ON_REQUEST:
            is_first = result is Result.UNKNOWN and name in ("origin", "consistency") and "checkpoint" in completed
            note = "This is the first audit of this list, or the first since it was begun again." if is_first else ""
            yield Check(name, wording_of(name, WORDINGS).claim, result, note)


def _limits(completed: Collection[str]) -> Iterator[tuple[str, str]]:
    why = "An audit holds the service to what it has seen. A player's receipt covers the time before."
    yield "That nothing was rewritten before an audit first saw it.", why
    yield "That every older match is still there.", "Each audit looks again at some of them, in turn."
    yield "That no match was hidden altogether.", "Its players can ask for proof that it is in the list, and get none."
    if "witnesses" not in completed:
        yield "That everyone is shown the same list.", "Independent witnesses show that, and this audit asked for none."
    why = "That is ruled out only if the last player to sit down sent a random text, and is no ally of the service."
    yield "That the service did not pick the deals.", why
    yield "Who made each move.", "A move that its player did not sign is the service's word."
