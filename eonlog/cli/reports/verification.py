"""`verify`'s reports, one for each file, in plain words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from eonlog.cli.reports.looks import WHAT_IS_COVERED, looks_listing
from eonlog.cli.reports.page import Check, Listing, Page, Problem, Result, Wording, wording_of
from eonlog.cli.reports.tournaments import rulings_listing, standings_listing, taken_on_trust, unsigned_listing
from eonlog.games.kit import joined, plural
from eonlog.games.registry import GAMES_ON_DEMAND

Report: TypeAlias = Mapping[str, Any]

WORDINGS = {
    "chain": Wording(
        "No event has been changed, removed, added or put out of order.",
        "The record has been changed or damaged since it was written.",
    ),
    "signatures": Wording(
        "Every event bears the service's signature.",
        "This event does not bear the signature of the service's key.",
    ),
    "pack": Wording(
        "The cards are the ones that the match was created with.",
        "The file has other cards than the match was created with.",
    ),
    "parents": Wording(
        "The earlier match that this one goes on from is sound too.",
        "The earlier match that this one goes on from is missing or unsound.",
    ),
    "seed": Wording(
        "The secret that decided every shuffle was fixed before anyone sat down.",
        "The secret that decided the shuffles is not the one that the service promised to use.",
    ),
    "players": Wording(
        "Each move that a player signed bears that player's own signature.",
        "A move lacks the signature of the player that it is put down to.",
    ),
    "actions": Wording(
        "Every move was allowed, and is put down to whoever held the seat.",
        "A move was recorded that was not allowed at that moment.",
    ),
    "rules": Wording(
        "Played again by the rules, the match gives the same cards, scores and winner.",
        "What was recorded is not what the rules of the game give.",
    ),
    "clocks": Wording(
        "Nobody was timed out before their time was up.",
        "The times in the record do not agree with the match's clock.",
    ),
    "rounds": Wording(
        "Each round of the tournament has every player once, and there are as many rounds as its terms say.",
        "The tournament's rounds are not as its terms allow.",
    ),
    "results": Wording(
        "Each result in the tournament is that of its match's own record.",
        "A result in the tournament is not borne out by a sound record of its match.",
    ),
    "ending": Wording(
        "The record runs to the end of the match, and stops there.",
        "The record stops before the end of the match, or goes on after it.",
    ),
    "receipts": Wording(
        "The record agrees with the receipts that were handed out during play.",
        "The record does not bear out a receipt that was given with it.",
    ),
    "ledger": Wording(
        "The record's end, and each ruling after it, is in the service's signed list of what has finished.",
        "The proofs that were given do not put this record, as it is, in the service's list of what has finished.",
    ),
    "witnesses": Wording(
        "Enough independent witnesses have signed that same list.",
        "Too few independent witnesses have signed a list that holds this record.",
    ),
}
_ALWAYS = {
    "match": ("chain", "signatures", "pack", "seed", "actions", "rules", "clocks", "ending"),
    "tournament": ("chain", "signatures", "rounds", "results", "ending"),
}

_ENDINGS = {
    "rules": "played to its end",
    "turn_limit": "ended at its limit",
    "resignation": "ended by resignation",
    "abandoned": "abandoned",
    "cancelled": "cancelled",
}

GENERAL_LIMITS = (
    ("That nobody looked.", f"Whoever runs the service can see every card, and tell a player. {WHAT_IS_COVERED}"),
    ("That the players played fair.", "They could have agreed on the result, or had help."),
    ("When things happened.", "All times are the service's word. So are the choices that its bots made."),
    ("That Eonlog has the rules right.", "The match was checked against the game's rules as Eonlog has them."),
)


def verification_page(
    reports: Sequence[Report], lacking: Sequence[str], absent: Sequence[str], *, has_key: bool
) -> Page:
    """`lacking` are the matches with a receipt and no file, and `absent` the players with a key and no seat."""
    checked = [report for report in reports if "error" not in report]
    obstacles = [report["error"] for report in reports if "error" in report]
    failures = [problem for report in checked for problem in _problems(report)]
    failures += [
        Problem(f"Match {match}", "There is a receipt for this match, and no record of it.", "It is in no file given.")
        for match in lacking
    ]
    failures += [
        Problem(f"Player {player}", "A key was given for this player, and no record has them.", "They sit in no file.")
        for player in absent
    ]
    result = Result.FAILED if failures else Result.UNKNOWN if obstacles else Result.PASSED
    passed = sum(report["ok"] for report in checked)
    summary = (
        "A match's record lists everything that happened in it as numbered events, each signed by the service that "
        "ran it. This check reads the record and plays the match again, without asking that service anything."
    )
    if not has_key:
        summary += " It was not told the service's key, so it cannot say who made the record."
    looked = [look for report in checked if report["ok"] and "match" in report for look in report["looked"]]
    if looked:
        summary += f" An operator looked at secrets during play: {plural(len(looked), 'look')}, listed below."
    cups = [report for report in checked if report["ok"] and _kind(report) == "tournament"]
    if len(reports) == 1:
        facts, listings = _facts(reports[0]), [_seats(reports[0])]
    else:
        counts = {"Passed": passed, "Failed": len(checked) - passed, "Not checked": len(obstacles)}
        facts, listings = {name: f"{count:,}" for name, count in counts.items()}, [_matches(checked)]
    title = f"Check of a {_kind(reports[0])}'s record" if len(reports) == 1 else f"Check of {len(reports):,} records"
    if len(cups) == 1 and len(reports) > 1:
        title, facts = "Check of a tournament and its matches", _facts(cups[0]) | facts
    if cups:
        listings.insert(0, unsigned_listing([each for each in checked if each["ok"] and "seats" in each]))
    return Page(
        title=title,
        result=result,
        headline=_headline(result, reports, len(checked) - passed),
        summary=summary,
        facts=facts,
        failures=failures,
        obstacles=obstacles,
        checks=list(_checks(checked)),
        listings=[looks_listing(looked), *listings],
        results=[listing(each) for each in cups for listing in (standings_listing, rulings_listing)],
        limits=[
            *dict.fromkeys(limit for each in cups for limit in taken_on_trust(each)),
            *_limits(checked, has_key),
            *GENERAL_LIMITS,
        ],
        command=f"eonlog verify {'FOLDER' if cups else 'FILE'} --key KEY",
    )


def _headline(result: Result, reports: Sequence[Report], failed: int) -> str:
    files = len(reports)
    if result is Result.PASSED:
        return "The record passes every check" if files == 1 else f"All {files:,} records pass every check"
    if result is Result.UNKNOWN and any("untrusted_keys" in report for report in reports):
        return f"Anyone could have made {'this record' if files == 1 else 'some of these records'}"
    if result is Result.UNKNOWN:
        return "The record could not be checked" if files == 1 else "Some records could not be checked"
    if not failed:
        return "A record is missing"
    return "The record fails" if files == 1 else f"{failed:,} of {files:,} records {'fails' if failed == 1 else 'fail'}"


def _kind(report: Report) -> str:
    """Also the field that holds its id."""
    return "tournament" if "tournament" in report and "match" not in report else "match"


def _problems(report: Report) -> Iterator[Problem]:
    for check in sorted((check for check in report["checks"] if not check["ok"]), key=lambda check: check["seq"]):
        where = f"Event {check['seq']} of {_kind(report)} {report[_kind(report)]}, in the file {report['file']}"
        yield Problem(where, wording_of(check["name"], WORDINGS).failure, check["detail"])


def _checks(reports: Sequence[Report]) -> Iterator[Check]:
    results: dict[str, list[bool]] = {name: [] for name in WORDINGS}
    for check in (check for report in reports for check in report["checks"]):
        results.setdefault(check["name"], []).append(check["ok"])
    for name, oks in results.items():
        due = (report["checks"] for report in reports if name in _ALWAYS[_kind(report)])
        unreached = sum(all(check["name"] != name for check in checks) for checks in due)
        if oks or unreached:
            result = Result.FAILED if not all(oks) else Result.PASSED if oks else Result.UNKNOWN
            counts = {"passed": sum(oks), "failed": len(oks) - sum(oks), "not checked": unreached}
            note = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
            yield Check(name, wording_of(name, WORDINGS).claim, result, f"({note})" if len(reports) > 1 else "")


def _facts(report: Report) -> dict[str, str]:
    facts = {"File": report["file"], _kind(report).title(): report.get(_kind(report)), "Events": report.get("events")}
    if report["ok"]:
        facts |= {
            "Game": _game(report),
            "Result": _outcome(report),
            "Rulings": str(len(report["rulings"])) if "rulings" in report else "",
            "Looks by operators": _looks(report),
            "Held after a fault in the rules": ", ".join(f"at event {each['seq']}" for each in report.get("holds", ())),
            "Rewound by an operator": "; ".join(map(_rewind, report.get("rewinds", ()))),
            "Signed with the key": ", ".join(report.get("keys", ())),
        }
    return {name: str(value) for name, value in facts.items() if value}


def _looks(report: Report) -> str:
    return f"{report['looks']:,}" if report["marks_looks"] else "Unknown: play began before they were marked"


def _rewind(rewind: Report) -> str:
    return f'at event {rewind["seq"]}, to event {rewind["to"]}: "{rewind["reason"]}"'


def _game(report: Report) -> str:
    game = GAMES_ON_DEMAND.get(report.get("game", ""))
    return game.title if game else ""


def _outcome(report: Report) -> str:
    if _kind(report) == "tournament":
        return "Cancelled" if report["cancelled"] else str(report["status"]).capitalize()
    if not (outcome := report.get("outcome")):
        return "Unfinished"
    winners = joined([f"seat {seat}" for seat in outcome["winners"]]) if outcome["winners"] else None
    return f"{f'Won by {winners}' if winners else 'No winner'}; {_ENDINGS.get(outcome['reason'], outcome['reason'])}"


def _seats(report: Report) -> Listing:
    rows = []
    for seat in report.get("seats", ()) if report["ok"] else ():
        signed, unsigned = seat.get("signed", 0), seat.get("unsigned", 0)
        timeouts = [str(each["seq"]) for each in report.get("timeouts", ()) if each["seat"] == seat["seat"]]
        rows.append(
            [
                str(seat["seat"]),
                seat["player"] or "No player",
                str(report["outcome"]["scores"][seat["seat"]]) if report["outcome"] else "",
                f"{signed} of {signed + unsigned}" if seat["player"] else "",
                seat["entropy"] or "None",
                ", ".join(timeouts) or "Never",
            ]
        )
    return Listing("Who played", ["Seat", "Player", "Score", "Moves signed", "Random text", "Timed out at event"], rows)


def _matches(reports: Sequence[Report]) -> Listing:
    rows = [
        [report[_kind(report)], _game(report), _outcome(report), _looks(report), "Passed"]
        if report["ok"]
        else [report[_kind(report)], "", "", "", f"Failed at event {report['fault']['seq']}"]
        for report in sorted(reports, key=lambda report: report["ok"])
    ]
    return Listing("The records", ["Of", "Game", "Result", "Looks", "Check"], rows)


def _limits(reports: Sequence[Report], has_key: bool) -> Iterator[tuple[str, str]]:
    if not has_key:
        why = "The key was taken from the file itself, so anyone could have made the file and signed it."
        yield "That the record comes from the service.", f"{why} Ask for a check with the service's public key."
    sound = [report for report in reports if report["ok"] and "seats" in report]
    strict = {match for report in reports if report["ok"] and report.get("strict") for match in report["tables"]}
    others = [report for report in sound if report["match"] not in strict]
    if others or not strict:
        yield from _limits_unless_strict(others, is_only_record=len(reports) == 1)
    if held := sum(bool(report.get("holds")) for report in sound):
        why = f"The service held {plural(held, 'match', 'matches')}, and says that a fault in the game's rules was why."
        yield "That the rules really failed.", why
    if rewound := sum(bool(report.get("rewinds")) for report in sound):
        why = f"An operator undid play in {plural(rewound, 'match', 'matches')}. Players may have seen cards in it."
        yield "That a rewind was fair.", why
    if any(report.get("parent") for report in sound):
        yield "That the cards were secret.", "A match that goes on from an earlier one starts with cards already seen."
    if any(not report["outcome"] for report in sound):
        yield "That an unfinished record is whole.", "Its last events could have been cut off."
    why = "The service could sign a second, different record. A player's receipt, or an audit of the service, shows it."
    yield "That this is the only record of the match.", why


def _limits_unless_strict(sound: Sequence[Report], is_only_record: bool) -> Iterator[tuple[str, str]]:
    why = "That is ruled out only if the last player to sit down sent a random text, and is no ally of the service."
    if without := sum(not _last_joiner_sent_entropy(report) for report in sound):
        why += " None was sent here." if is_only_record else f" None was sent in {without:,} of these."
    yield "That the service did not pick the deal.", why
    why = "A move that its player did not sign is the service's word, and so is who owns a player's key."
    if unsigned := sum(seat.get("unsigned", 0) for report in sound for seat in report["seats"]):
        why += f" Here that goes for {plural(unsigned, 'move')}."
    yield "Who made each move.", why


def _last_joiner_sent_entropy(report: Report) -> bool:
    players = [seat for seat in report["seats"] if seat["player"]]
    return bool(players and max(players, key=lambda seat: seat["joined_at"])["entropy"])
