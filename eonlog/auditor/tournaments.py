"""The audit's check of a finished tournament: its log against the ledger, its matches, and what the service shows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from eonlog.auditor import fetching
from eonlog.auditor.matches import Finding, Judge
from eonlog.auditor.state import Fault, Leaf, LoggedRuling, State
from eonlog.client import Client, errors
from eonlog.events.exports.reading import UnreadableExport, read_export
from eonlog.events.exports.writing import Export
from eonlog.events.ledger.checkpoints import BadCheckpoint, open_checkpoint
from eonlog.events.ledger.witnessing.proofs import InclusionProof
from eonlog.referee.tournaments.evidence import in_ledger, matches_named
from eonlog.referee.tournaments.results import PlayedTable
from eonlog.referee.tournaments.standings import standings_of
from eonlog.referee.tournaments.state import VERSION, Tournament
from eonlog.referee.tournaments.verification import verify_tournament
from eonlog.referee.verification.seals import member


class _Unchecked(Exception):
    """Why a tournament can be neither passed nor failed."""


@dataclass
class TournamentCheck:
    client: Client
    judge: Judge
    state: State
    is_soon: Callable[[Callable[[], bool]], bool]
    """Asks until the answer is yes, or the audit has waited long enough."""
    played: dict[str, PlayedTable] = field(default_factory=dict)
    """The tables that this run has verified."""

    def __call__(self, last: Leaf) -> Finding:
        """`last` is its newest leaf, or has the `seq` 0 if it has none."""
        try:
            return self._finding(last)
        except errors.NotFound:
            fault = Fault("deleted", f"{last.match} has finished, and the service no longer has it.", last.match)
        except UnreadableExport as error:
            fault = Fault("tournament", f"The export of {last.match} cannot be read: {error}", last.match)
        except errors.CorruptLog as error:
            fault = Fault("tournament", str(error), last.match)
        except (errors.InternalError, _Unchecked) as error:
            return Finding(last, unchecked=f"{last.match} cannot be checked: {error}")
        return Finding(last, fault)

    def _finding(self, last: Leaf) -> Finding:
        log = self.client.export_tournament(last.match)
        export = read_export(log)
        if export.match != last.match:
            raise UnreadableExport("is the log of something else")
        logged = [Leaf(export.match, each.seq, each.hash) for each in in_ledger(export.records)]
        entered = [leaf for leaf in self.state.leaves if leaf.match == last.match]
        if fault := next(_lost(entered, logged), None):
            return Finding(last, fault)
        fault = self._fault_in(export) or next(self._missing(logged, entered), None)
        if not (fault or logged or last.match in self.state.before_ledger):
            self.state.before_ledger.append(last.match)
        return Finding(last, fault, log=log)

    def _fault_in(self, export: Export) -> Fault | None:
        name = export.match
        if isinstance(version := member(export.records[0].event, "data", "version"), int) and version > VERSION:
            raise _Unchecked(f"install a release with version {version} of tournaments.")
        for match in matches_named(export.records):
            if match not in self.played:
                self._verify_table(match)
        verdict, tournament = verify_tournament(export, self.played, keys=self.judge.keys)
        if not tournament:
            return Fault("tournament", verdict.explain(), name, verdict.sound_events + 1)
        noted = self.state.tournament_rulings.pop(name, {})
        if hidden := sorted(noted.items() - {(each.seq, each.by) for each in tournament.rulings}):
            seq, account = hidden[0]
            detail = f"The operators' log has a ruling by {account} as event {seq} of {name}, whose own log lacks it."
            return Fault("rulings", detail, name, seq)
        stray = next(_not_at_their_tables(self.state.rulings or (), tournament), None)
        if stray:  # A ruling reaches its table a moment after it is logged.
            self.is_soon(lambda: fetching.shown_tournament(self.client, name).seq > tournament.head.seq)
        shown = fetching.shown_tournament(self.client, name)
        if shown.seq > tournament.head.seq:
            raise _Unchecked("the service shows events that its export did not have. A ruling may have just come.")
        if stray:
            detail = f"The operators' log has a ruling on {stray.match} that has not reached its table in {name}."
            return Fault("rulings", detail, name)
        due = [each.describe() for each in standings_of(tournament)]
        if shown.places != [(each["player"], each["rank"], each["points"]) for each in due]:
            return Fault("rulings", f"The service shows other standings of {name} than its log and rulings give.", name)
        return None

    def _verify_table(self, match: str) -> None:
        """One that is lacking or unsound fails the tournament, if a result rests on it."""
        with suppress(errors.NotFound, errors.Forbidden, errors.CorruptLog, UnreadableExport):
            if log := fetching.finished_log(self.client, match):
                end = read_export(log).records[-1]
                finding = self.judge((Leaf(match, end.seq, end.hash), log))
                if finding.unchecked:
                    raise _Unchecked(finding.unchecked)
                if finding.played:
                    self.played[match] = finding.played

    def _missing(self, logged: Sequence[Leaf], entered: Sequence[Leaf]) -> Iterator[Fault]:
        for leaf in logged:
            if leaf not in entered and not self._is_proved(leaf):
                what = "is finished" if leaf == logged[0] else f"has a ruling as event {leaf.seq}"
                yield Fault("missing", f"{leaf.match} {what}, and the ledger has no leaf for it.", leaf.match, leaf.seq)

    def _is_proved(self, leaf: Leaf) -> bool:
        """It may have been entered since this run read the ledger."""

        def has_proof() -> bool:
            with suppress(UnreadableExport, BadCheckpoint):
                proof = InclusionProof.read(fetching.proof(self.client, leaf.match, leaf.seq) or b"")
                return proof.holds(leaf.to_bytes()) and bool(open_checkpoint(proof.note, self.state.keys))
            return False

        return self.is_soon(has_proof)


def _not_at_their_tables(rulings: Iterable[LoggedRuling], tournament: Tournament) -> Iterator[LoggedRuling]:
    """Of the last ruling on each match. A table that was undecided when the tournament was cancelled takes none."""
    for logged in {each.match: each for each in rulings if each.tournament == tournament.id}.values():
        table = tournament.table_of(logged.match)
        if table and table.outcome:
            winners = table.winners_by(logged.ruling.winners)
            if not any(
                each.entry and each.entry[1] == logged.seq and each.winners == winners for each in table.rulings
            ):
                yield logged


def _lost(entered: Sequence[Leaf], logged: Sequence[Leaf]) -> Iterator[Fault]:
    for leaf in (each for each in entered if each not in logged):
        if logged and logged[0] in entered and leaf.seq > logged[-1].seq:
            detail = f"The ledger has a ruling on {leaf.match} as event {leaf.seq}, and its log stops before that."
            yield Fault("rulings", detail, leaf.match, leaf.seq)
        else:
            detail = f"The log of {leaf.match} does not have {leaf.hash} as event {leaf.seq}, as the ledger says."
            yield Fault("replaced", detail, leaf.match, leaf.seq)
