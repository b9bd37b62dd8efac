"""What `verify` says of a tournament that passes: its standings, its rulings, and what it takes on trust."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from eonlog.cli.reports.page import Listing
from eonlog.games.kit import joined, plural

Report: TypeAlias = Mapping[str, Any]

LATER_RULINGS = "Later rulings may exist: this check is offline. A new export would have them."


def standings_listing(report: Report) -> Listing:
    rows = [
        [
            str(each["rank"] or "-"),
            each["player"]["id"],
            *(f"{round(figure, 2):g}" for figure in (each["points"], *each["tiebreaks"].values())),
            "Disqualified" if each.get("disqualified") else "Withdrawn" if each["withdrawn"] else "",
        ]
        for each in report["standings"]
    ]
    headings = ["Rank", "Player", "Points", "Buchholz", "Sonneborn-Berger", "Note"]
    return Listing(f"The standings of {report['tournament']}", headings, rows, is_folded=False)


def rulings_listing(report: Report) -> Listing:
    rows = [
        [str(each["seq"]), _when(each), _who(each), ruling_words(each), each["reason"]] for each in report["rulings"]
    ]
    headings = ["Event", "When (UTC)", "By", "Ruling", "Reason"]
    return Listing(f"The rulings in {report['tournament']}", headings, rows, is_folded=False)


def ruling_line(ruling: Report) -> str:
    about = f"ruling at event {ruling['seq']}, {_when(ruling)}, by {_who(ruling)}"
    return f'{about}: {ruling_words(ruling)}. Reason: "{ruling["reason"]}"'


def ruling_words(ruling: Report) -> str:
    if "player" in ruling:
        return f"{ruling['player']} is {'disqualified' if ruling['disqualified'] else 'removed'}"
    return f"The point of {ruling['match']} goes to {joined(ruling['winners']) if ruling['winners'] else 'nobody'}"


def unsigned_listing(tables: Sequence[Report]) -> Listing:
    """Whatever happened in a player's seat without their signature."""
    rows = []
    for table in tables:
        for seat in table["seats"]:
            kinds = (table[kind] for kind in ("unsigned_moves", "timeouts", "stand_ins", "service_acts"))
            events = [", ".join(str(each["seq"]) for each in kind if each["seat"] == seat["seat"]) for kind in kinds]
            if any(events):
                cells = (f"At event {each}" if each else "None" for each in events)
                rows.append([table["match"], seat["player"] or "No player", *cells])
    headings = ["Match", "Player", "Unsigned moves", "Timeouts", "Stand-ins", "Acts of the service"]
    return Listing("The events that no player signed", headings, rows)


def taken_on_trust(report: Report) -> Iterator[tuple[str, str]]:
    if not report["strict"]:
        why = "That is the service's word. In a strict tournament, each player signs their entry."
        yield "Who entered, and with which key.", why
    elif unnamed := report["entrants_without_a_given_key"]:
        why = f"Each entry is signed, and no --player-key says whose key it is for {plural(len(unnamed), 'player')}."
        yield "Whose key each entry bears.", why
    if report["strict"]:
        why = "Nobody could pick a deal. The service could still cancel one that it disliked, or make a table twice."
        yield "That no deal was refused.", f"{why} A cancelled table is listed here, and a receipt shows a second one."
    yield "That a player withdrew, or did not come.", "Neither is signed, so both are the service's word."
    if report["version"] < 2:
        yield "That the pairings were the right ones.", "For release 1.1, a round need only seat every player once."
    else:
        why = "The pairings were worked out again. The service has a hand in the lot that orders level players."
        yield "That the lot was fair.", why
    if report["rulings"]:
        yield "That each ruling was fair.", "Who made it, and their reason, are the service's word."
    if given_up := report["given_up"]:
        yield "That a table's record was really lost.", f"The service says so of {joined(given_up)}."
    if not (report.get("ledger") or {}).get("cosigned"):
        why = "No witness was checked." if report.get("ledger") else "No proof puts the tournament in the ledger."
        yield "That everyone is shown these standings.", f"{why} Witnesses of the ledger would show it."
    yield "That there is no later ruling.", LATER_RULINGS


def _when(ruling: Report) -> str:
    return str(ruling["at"][:16]).replace("T", " ") + (", after the end" if ruling["after_end"] else "")


def _who(ruling: Report) -> str:
    return f"{ruling['by']} ({ruling['role']})"
