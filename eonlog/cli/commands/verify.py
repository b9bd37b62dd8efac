"""`eonlog verify`."""

import sys
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from eonlog.auditor.placing import Proofs, check_place
from eonlog.cli.evidence import endorsements_beside, proofs_beside
from eonlog.cli.reports.looks import WHAT_IS_COVERED, look_line
from eonlog.cli.reports.page import html_option, write_page
from eonlog.cli.reports.verification import verification_page
from eonlog.cli.saved_logs import STDIN, check_keys, check_player_keys, logs_in, read_file
from eonlog.cli.tournament_reports import HELD_TO_KEYS, PLAYED, UNCHECKED, tournament_lines, with_tournaments_checked
from eonlog.cli.trust import Trust
from eonlog.cli.witnesses import quorum_of, quorum_option, witnesses_option
from eonlog.events.exports.reading import read_export, read_receipts
from eonlog.events.exports.writing import Export
from eonlog.events.ledger.witnessing.proofs import InclusionProof
from eonlog.events.ledger.witnessing.quorum import Quorum
from eonlog.events.signing.signatures import key_id
from eonlog.games.kit import plural
from eonlog.games.registry import GAMES_ON_DEMAND
from eonlog.output import Unusable, json_option, json_text, notice, plain, progress
from eonlog.parallel import in_parallel, usable_cores
from eonlog.projections.matches.views import describe_looks
from eonlog.referee import verification
from eonlog.referee.looks import FIRST_MARKING_REFEREE
from eonlog.referee.match import Match
from eonlog.referee.new_match import EVENT_LIMIT
from eonlog.referee.tournaments.results import PlayedTable
from eonlog.referee.tournaments.state import is_tournament
from eonlog.referee.verification.players import authors_of, players_in

_OWN_WORD = (
    "With --any-key, the keys are the file's own word: whoever made the file could have signed it. "
    "Pass the service's public key, from GET /v1/keys."
)
_PASS_A_KEY = (
    "Get the public key from the service itself, at GET /v1/keys, and pass it as --key. "
    "On the service's own host, pass its --data. To check a log whoever signed it, pass --any-key."
)


@dataclass(frozen=True)
class _Examiner:
    trust: Trust
    receipts: Sequence[dict[str, Any]]
    allow_unfinished: bool
    player_keys: Mapping[str, str]
    proofs: Sequence[InclusionProof]
    quorum: Quorum | None
    is_only_file: bool
    named: Collection[str]
    """What was given by name. The other logs were found in a folder, which may hold their proofs too."""

    def __call__(self, name: str) -> dict[str, Any]:
        report: dict[str, Any] = {"file": plain(name)}
        try:
            export, proofs = read_file(name, read_export), self._proofs_for(name)
        except Unusable as error:
            return report | {"ok": False, "checks": [], "error": error.format_message()}
        if is_tournament(export.match):
            return report | {UNCHECKED: (export, proofs)}
        receipts = [receipt for receipt in self.receipts if receipt["match"] == export.match]
        keys = self.trust.keys_for(export)
        due = set(self.player_keys)
        if due and not self.is_only_file:
            due &= players_in(export.records)
        report[HELD_TO_KEYS] = due
        verdict = verification.verify(
            export,
            GAMES_ON_DEMAND,
            keys=keys,
            receipts=receipts,
            allow_unfinished=self.allow_unfinished,
            player_keys={player: self.player_keys[player] for player in due},
        )
        if verdict.needs_upgrade and verdict.fault:
            cause = f"Eonlog cannot check {plain(name)}. {verdict.fault['detail']} Upgrade Eonlog."
            return report | {"match": export.match, "ok": False, "checks": [], "error": cause, "needs_upgrade": True}
        if proofs:
            report["ledger"] = check_place(verdict, export, proofs, keys, self.quorum)
        report |= {"match": export.match, **verdict.describe(), "fault": verdict.fault, "events": verdict.events}
        report |= {"keys_from": self.trust.source, "receipts": len(receipts)}
        if verdict.final:
            report |= _facts(verdict.final, export) | {"keys": sorted({record.key for record in export.records})}
            if verdict.ok and verdict.final.terms.tournament:
                report[PLAYED] = PlayedTable.of(verdict.final, export.records)
        if verdict.ok and (untrusted := self.trust.untrusted_in(export)):
            report |= self.trust.refusal(name, untrusted)
        return report

    def _proofs_for(self, name: str) -> Proofs | None:
        """None if nothing asks for its place in the ledger."""
        own = [] if name in self.named else proofs_beside(name)
        if own or self.proofs or self.quorum:
            return Proofs(self.proofs, own, endorsements_beside(name) if own else ())
        return None


def _facts(match: Match, export: Export) -> dict[str, Any]:
    authors = authors_of(export.records)
    seats = [
        {
            "seat": number,
            "player": seat.player,
            "entropy": seat.entropy or None,
            "joined_at": seat.joined_at or None,
            "public_key": seat.key and seat.key.public_key,
            "signed_only": bool(seat.key and seat.key.signed_only),
            "signed": authors.signed[seat.player or ""],
            "unsigned": authors.unsigned[seat.player or ""],
        }
        for number, seat in enumerate(match.seats)
    ]
    terms = {name: match.terms.data.get(name) for name in ("game", "rules", "event_limit", "parent")}
    by_service = {"timeouts": authors.timeouts, "stand_ins": authors.stand_ins, "service_acts": authors.service_acts}
    by_service["unsigned_moves"] = authors.unsigned_moves
    by_service["holds"] = [hold._asdict() for hold in match.holds]
    by_service["rewinds"] = [rewind._asdict() for rewind in match.rewinds]
    looks: dict[str, Any] = {"looks": len(match.looks), "looked": describe_looks(match)}
    looks["marks_looks"] = match.terms.referee >= FIRST_MARKING_REFEREE
    return terms | {"outcome": match.outcome, "seats": seats} | by_service | looks


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--key", "keys", metavar="BASE64", multiple=True, callback=check_keys, help="Trust this key. Repeatable.")
@click.option("--data", metavar="DIR", help="With no --key, trust its keyring.  [default: ~/.local/share/eonlog]")
@click.option(
    "--keyring", metavar="FILE", help="Trust the keys in this file.  [default: keyring.json in the data folder]"
)
@click.option("--any-key", is_flag=True, help="Take each file's own word for its keys.")
@click.option(
    "--receipt",
    "receipt_files",
    metavar="FILE",
    type=click.Path(),
    multiple=True,
    help="Receipts that the logs must hold.",
)
@click.option(
    "--player-key",
    "player_keys",
    metavar="PLAYER=BASE64",
    multiple=True,
    callback=check_player_keys,
    help="The key with which this player must have signed every command. Repeatable.",
)
@click.option("--allow-unfinished", is_flag=True, help="Accept a log that has not reached its end.")
@html_option
@click.option(
    "--proof", "proof_files", metavar="FILE", multiple=True, help="From GET /v1/ledger/proof/MATCH. One for each log."
)
@witnesses_option
@quorum_option
@json_option
def verify(
    files: tuple[str, ...],
    keys: tuple[str, ...],
    data: str | None,
    keyring: str | None,
    any_key: bool,
    receipt_files: tuple[str, ...],
    player_keys: dict[str, str],
    allow_unfinished: bool,
    html_file: Path | None,
    proof_files: tuple[str, ...],
    witnesses: str | None,
    quorum: int | None,
    as_json: bool,
) -> None:
    """Check exported logs, with no server. A folder stands for the logs and proofs in it, and - for standard input.

    Exits with 1 if a check fails, or else with 2 if a file cannot be read, needs a newer Eonlog, or is signed by a key
    that is not trusted. --json prints one line a file.
    """
    names = [name for given in files for name in logs_in(given)]
    receipts = [receipt for name in receipt_files for receipt in read_file(name, read_receipts)]
    proofs, wanted = [read_file(name, InclusionProof.read) for name in proof_files], quorum_of(witnesses, quorum)
    # On a service's own host EONLOG_WITNESSES is set for the workers, and asks nothing of this command.
    is_asked = click.get_current_context().get_parameter_source("witnesses") is ParameterSource.COMMANDLINE
    named = {*files}
    if (is_asked or quorum) and not proofs and not any(proofs_beside(name) for name in names if name not in named):
        raise Unusable("--witnesses needs --proof, which holds their cosignatures. Save GET /v1/ledger/proof/MATCH.")
    wanted = wanted if is_asked or quorum or proofs else None
    trust = Trust.chosen(keys, any_key, data, keyring)
    examiner = _Examiner(trust, receipts, allow_unfinished, player_keys, proofs, wanted, len(names) == 1, named)
    counts, matches, seated = Counter[str](), set(), set[str]()
    for_page = []
    with progress("Verifying", len(names), prints=True) as advance:
        reports = in_parallel(examiner, names, 1 if STDIN in names else min(usable_cores(), len(names)))
        for report in with_tournaments_checked(reports, trust, allow_unfinished, player_keys, wanted):
            counts[_result(report)] += 1
            seated |= report.pop(HELD_TO_KEYS, set())
            matches.add(report.get("match"))
            if "error" in report:
                notice(f"Error: {report['error']}")
            if as_json:
                click.echo(json_text(report))
            elif "error" not in report:
                click.echo("\n".join(map(plain, _lines(report))))
            if html_file:
                for_page.append(report)
            advance()
    # If no file could be read, nothing says that the receipts and the players are not those files'.
    is_any_read = counts["unreadable"] < len(names) or matches != {None}
    strays = [receipt for receipt in receipts if receipt["match"] not in matches] if is_any_read else []
    absent = sorted(player_keys.keys() - seated) if is_any_read else []
    if as_json:
        for missing in (*map(_stray, strays), *map(_absent, absent)):
            click.echo(json_text(missing))
    else:
        for match, count in Counter(receipt["match"] for receipt in strays).items():
            click.echo(plain(f"MISSING {match[:40]}: its log is not among the files, for {plural(count, 'receipt')}."))
        for player in absent:
            click.echo(plain(f"MISSING {player[:40]}: a key was given for this player, who sits in none of the files."))
    say = notice if as_json else click.echo
    if len(names) > 1:
        others = f"{counts['failed']} failed, {counts['unreadable']} unreadable"
        others += f", {counts['untrusted']} under an untrusted key" if counts["untrusted"] else ""
        say(f"{counts['passed']} of {len(names)} logs pass, {others}.")
    if counts["untrusted"]:
        notice(_PASS_A_KEY)
    if any_key and counts["unreadable"] < len(names):
        say(_OWN_WORD)
    if html_file:
        lacking = sorted({receipt["match"] for receipt in strays})
        write_page(html_file, verification_page(for_page, lacking, absent, has_key=not any_key))
    sys.exit(1 if counts["failed"] or strays or absent else 0 if counts["passed"] == len(names) else 2)


def _result(report: dict[str, Any]) -> str:
    if "error" in report:
        return "untrusted" if "untrusted_keys" in report else "unreadable"
    return "passed" if report["ok"] else "failed"


def _absent(player: str) -> dict[str, Any]:
    detail = f"A key was given for {player!r:.40}, who sits in none of the files."
    fault = verification.Fault(verification.CheckName.PLAYERS, 1, detail).describe()
    return {"file": None, "match": None, "player": plain(player), "ok": False, "checks": [fault], "fault": fault}


def _stray(receipt: dict[str, Any]) -> dict[str, Any]:
    detail = f"A receipt is for event {receipt['seq']} of {receipt['match']!r:.40}, whose log is not among the files."
    fault = verification.Fault(verification.CheckName.RECEIPTS, receipt["seq"], detail).describe()
    return {"file": None, "match": plain(receipt["match"]), "ok": False, "checks": [fault], "fault": fault}


def _signing(seat: dict[str, Any]) -> str:
    if not seat["public_key"]:
        return f"no key: {plural(seat['unsigned'], 'command')} on the server's word"
    counts = f"{seat['signed']} signed, {seat['unsigned']} unsigned"
    return f"key {key_id(seat['public_key'])}{', signed only' if seat['signed_only'] else ''}: {counts}"


def _by_seat(events: Sequence[dict[str, Any]]) -> str:
    told: dict[int, list[str]] = {}
    for event in events:
        told.setdefault(event["seat"], []).append(
            str(event["seq"]) + (f" ({event['type']})" if "type" in event else "")
        )
    return "; ".join(f"seat {seat} at event {', '.join(places)}" for seat, places in sorted(told.items()))


def _looks_lines(report: dict[str, Any]) -> Iterator[str]:
    if report["marks_looks"]:
        yield f"        looks: {report['looks']}. {WHAT_IS_COVERED}"
    else:
        yield "        looks: unknown, since play began before they were marked in a match's log"
    yield from (f"          {look_line(look)}" for look in report["looked"])


def _place_lines(report: dict[str, Any]) -> Iterator[str]:
    if place := report.get("ledger"):
        cosigned = f"cosigned by {', '.join(place['cosigned'])}" if place["cosigned"] else "no witness was checked"
        yield f"        entry {place['index'] + 1} of {place['size']} in {place['origin']}, {cosigned}"


def _lines(report: dict[str, Any]) -> Iterator[str]:
    if "tournament" in report:
        yield from tournament_lines(report)
        yield from (*_place_lines(report), *_looks_lines(report)) if report["ok"] else ()
        return
    about = f"{report['file']}: {report['match']}, {plural(report['events'], 'event')}"
    if report["ok"]:
        state = f"ended ({report['outcome']['reason']})" if report["outcome"] else "unfinished"
        yield f"OK      {about}, {report['game']}, {state}"
    else:
        yield f"FAILED  {about}"
    for check in sorted((check for check in report["checks"] if not check["ok"]), key=lambda check: check["seq"]):
        yield f"        event {check['seq']} fails the check `{check['name']}`. {check['detail']}"
    yield f"        passed: {', '.join(check['name'] for check in report['checks'] if check['ok']) or 'nothing'}"
    if not report["ok"]:
        return
    yield f"        signed by: {', '.join(report['keys'])}"
    yield from _place_lines(report)
    if report["event_limit"] != EVENT_LIMIT:
        yield f"        created with a limit of {report['event_limit']} events, not the usual {EVENT_LIMIT}"
    if parent := report["parent"]:
        yield f"        a fork of {parent['match']} at event {parent['seq']}: its hands and decks were known"
    players = [seat for seat in report["seats"] if seat["player"]]
    last = max(players, key=lambda seat: seat["joined_at"], default=None)
    for seat in players:
        sent = f'entropy "{seat["entropy"]}"' if seat["entropy"] else "no entropy"
        yield f"        seat {seat['seat']} ({seat['player']}{', joined last' if seat is last else ''}): {sent}"
        yield f"          {_signing(seat)}"
    for name, title in (("timeouts", "timeouts"), ("stand_ins", "stand-ins"), ("service_acts", "acts of the service")):
        if report[name]:
            yield f"        {title}: {_by_seat(report[name])}"
    yield from _looks_lines(report)
    for hold in report["holds"]:
        cause = f"the rules raised {hold['error']:.60} during `{hold['during']}`"
        yield f"        held at event {hold['seq']}: on the server's word, {cause}"
    for rewind in report["rewinds"]:
        yield f'        rewound at event {rewind["seq"]} to event {rewind["to"]} by an operator: "{rewind["reason"]}"'
    if not (last and last["entropy"]):
        yield "        The deal was fixed before play. With no entropy from a last joiner, the operator could pick it."
