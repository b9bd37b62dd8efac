"""One run of an audit: hold the service to what it signed before, and verify what is new."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from eonlog.auditor import fetching, listing, matches, operators_log, rulings
from eonlog.auditor.keeping import KeptLogs
from eonlog.auditor.keys import Key
from eonlog.auditor.looks import LookCheck
from eonlog.auditor.state import Fault, Leaf, LoggedRuling, State, now
from eonlog.auditor.tournaments import TournamentCheck
from eonlog.auditor.witnessed import WitnessCheck
from eonlog.client import Client, errors
from eonlog.events.ledger import merkle
from eonlog.events.ledger.checkpoints import BadCheckpoint, Checkpoint, open_checkpoint, read_checkpoint
from eonlog.events.signing.endorsements import endorsed_text
from eonlog.events.signing.signatures import is_signed, key_id
from eonlog.games.registry import Games
from eonlog.referee.tournaments.state import is_tournament

_POLL_SECONDS = 0.5


class _Halt(Exception):
    """A fault past which nothing can be checked. Acknowledging it cannot make a run pass."""

    def __init__(self, check: str, detail: str, evidence: Sequence[str] = ()) -> None:
        self.fault = Fault(check, detail, evidence=list(evidence))


@dataclass
class Audit:
    """It changes `state` as it goes, so that a run which is cut short loses nothing that it found."""

    client: Client
    games: Games | None
    """None for the installed ones, with which it can use every core."""
    state: State
    wait: float
    """Seconds for which a finished match may be missing from the ledger."""
    accepted_origin: str | None = None
    sleep: Callable[[float], None] = time.sleep
    everything: bool = False
    """Read the lists from their start, and not only what is new in them."""
    kept: KeptLogs | None = None
    witnesses: WitnessCheck | None = None
    verified: int = 0
    rechecked: int = 0
    notices: list[str] = field(default_factory=list)
    new_rulings: list[LoggedRuling] = field(default_factory=list)
    rewinds: dict[int, fetching.Rewind] = field(default_factory=dict)
    """Those that this run has met in the operators' log, by their `seq` there."""
    unchecked: list[str] = field(default_factory=list)
    """Why some matches could be neither passed nor failed."""
    completed: set[str] = field(default_factory=set)
    """The checks, by the names that their faults have, which this run has taken to their end."""
    _listing: listing.Listing = field(default_factory=listing.Listing)
    _waited: float = 0.0

    @cached_property
    def looks(self) -> LookCheck:
        return LookCheck(self.state)

    def check_ledger(self) -> bool:
        """The keys, the ledger and the operators' log. False if there is no sound list of matches to go on with."""
        try:
            self._check_ledger()
        except _Halt as halt:
            fault = halt.fault
        except errors.CorruptLog as error:
            fault = Fault("checkpoint", str(error))
        else:
            return True
        self.state.record(fault).acknowledged = False
        return False

    def due(self, recheck: int | None) -> list[Leaf]:
        """The new matches, those unlisted or not yet kept, and the next `recheck` old ones in turn (None for all).

        A tournament comes once, as its newest leaf, or as one with the `seq` 0 if the ledger has none.
        """
        state, unverified = self.state, set(self.state.unverified)
        newest = {leaf.match: leaf for leaf in state.leaves}
        leaves = [leaf for leaf in state.leaves if leaf == newest[leaf.match] or not is_tournament(leaf.match)]
        old = [leaf for leaf in leaves if leaf.match not in unverified]
        start = state.recheck_from % len(old) if old else 0
        in_turn = (old[start:] + old[:start])[:recheck]
        state.recheck_from = start + len(in_turn)
        new = [leaf for leaf in leaves if leaf.match in unverified]
        unlisted = [leaf for leaf in old if leaf.match in self._listing.unlisted]
        lacking = [leaf for leaf in old if self.kept and self.kept.lacks(leaf.match)]
        touched = {*state.looks, *state.tournament_rulings, *(each.tournament for each in self.new_rulings)}
        noted = [leaf for leaf in old if leaf.match in touched]
        settled = {*newest, *(() if self.everything else {*state.before_ledger} - touched)}
        leafless = [Leaf(each, 0, "") for each in self._listing.tournaments if each not in settled]
        return list(dict.fromkeys([*new, *unlisted, *lacking, *noted, *in_turn, *leafless]))

    def check_matches(self, leaves: Sequence[Leaf], advance: Callable[[], None]) -> None:
        unverified = dict.fromkeys(self.state.unverified)
        judge = matches.Judge(self.state.keys, self.state.imported_keys or [], self.games)
        try:
            for finding in self._findings(judge, leaves):
                match = finding.leaf.match
                if finding.fault:
                    self.state.record(finding.fault)
                elif not finding.unchecked:
                    self.looks.compare(finding, is_new=self.everything or match in unverified)
                if finding.unchecked:
                    self.unchecked.append(finding.unchecked)
                    unverified[match] = None
                elif match in unverified:
                    del unverified[match]
                    self.verified += 1
                elif finding.leaf.seq:
                    self.rechecked += 1
                if self.kept and finding.log:
                    self.kept.keep(match, finding.log)
                advance()
        finally:
            self.state.unverified = list(unverified)
        if not self.unchecked:
            self.completed |= {"match", "tournament", "deleted", "replaced", "looks"}
        if self.kept:
            self._keep_imported(self.kept)

    def _findings(self, judge: matches.Judge, leaves: Sequence[Leaf]) -> Iterator[matches.Finding]:
        """The matches first, so that a tournament need not verify them again."""
        check = TournamentCheck(self.client, judge, self.state, self._is_soon)
        for finding in matches.findings(self.client, judge, [each for each in leaves if not is_tournament(each.match)]):
            if finding.played:
                check.played[finding.leaf.match] = finding.played
            yield finding
        yield from (check(leaf) for leaf in leaves if is_tournament(leaf.match))

    def _is_soon(self, holds: Callable[[], bool]) -> bool:
        """All calls share one `wait`, so that many missing leaves take no longer than one."""
        while not holds():
            if self._waited >= self.wait:
                return False
            self.sleep(_POLL_SECONDS)
            self._waited += _POLL_SECONDS
        return True

    def _keep_imported(self, kept: KeptLogs) -> None:
        """They have no leaf, and so are not checked."""
        for match in filter(kept.lacks, sorted(self._listing.imported)):
            if cause := kept.fetch(self.client, match):
                self.unchecked.append(cause)

    def _check_ledger(self) -> None:
        self.client.get("/v1/ledger/entries", limit=1)  # A token of the wrong role is refused before any long work.
        # In this order: what is listed must reach the ledger, and a rotation is in the keys before it signs anything.
        # A new folder of kept logs needs the whole list, which alone has the imported matches.
        whole_list = self.everything or bool(self.kept and self.kept.is_empty)
        self._listing = listing.read(self.client, self.state, whole_list)
        note, leaves = self._fetch_ledger()
        reading = self._fetch_operators_log()
        self._check_keys(fetching.keys(self.client))
        checkpoint = self._open(note, leaves)
        is_restored = self._compare_with_saved(checkpoint, note, leaves)
        if reading is not None:
            known = {(each.seq, each.match, each.ruling.at) for each in self.state.rulings or ()}
            self._check_operators_log(reading, is_restored)
            self._check_rulings(known)
        counts = Counter(leaf.name for leaf in leaves)
        for leaf in (each for each in leaves if counts[each.name] > 1):
            self.state.record(
                Fault(
                    "doubled", f"The ledger has {counts[leaf.name]} leaves for {leaf.name}.", leaf.match, None, [note]
                )
            )
        for match in sorted(self._listing.played - counts.keys()):
            self.state.record(Fault("missing", f"{match} is finished, and the ledger has no leaf for it.", match))
        unverified = set(self.state.unverified)
        done = {leaf for leaf in self.state.leaves if leaf.match not in unverified}
        self.state.unverified = list(dict.fromkeys(leaf.match for leaf in leaves if leaf not in done))
        self.state.checkpoint, self.state.leaves, self.state.list_place = note, leaves, self._listing.place
        self.completed |= {"keys", "checkpoint", "doubled", "missing"}
        if self.witnesses:
            self._check_witnesses(self.witnesses, note)

    def _check_witnesses(self, check: WitnessCheck, note: str) -> None:
        found = check.run(self.client, note, self.wait, self.sleep)
        if isinstance(found, Fault):
            self.state.record(found).acknowledged = False  # No run passes without its quorum.
        self.completed.add("witnesses")

    def _fetch_ledger(self) -> tuple[str, list[Leaf]]:
        """The saved leaves are not read again if, with the new ones, they give the checkpoint's root."""
        leaves = [] if self.everything else list(self.state.leaves)
        is_from_saved = bool(leaves)
        waited = 0.0
        while True:
            note = fetching.checkpoint(self.client)
            try:
                head = read_checkpoint(note)
            except BadCheckpoint as error:
                raise _Halt("checkpoint", f"The checkpoint is refused: {error}.") from None
            leaves += fetching.leaves(self.client, range(len(leaves), head.size))
            if is_from_saved and _root(leaves) != head.root:
                leaves = fetching.leaves(self.client, range(head.size))
            is_from_saved = False
            if waited >= self.wait or self._listing.played <= {leaf.match for leaf in leaves}:
                return note, leaves
            self.sleep(_POLL_SECONDS)
            waited += _POLL_SECONDS

    def _fetch_operators_log(self) -> operators_log.Reading | None:
        try:
            return operators_log.read(self.client, self.state, self.everything)
        except errors.CorruptLog as error:
            self.state.record(Fault("operators_log", str(error)))
            return None

    def _check_keys(self, served: Sequence[Key]) -> None:
        """Trust passes only from the newest trusted key to one that it has endorsed."""
        trusted = self.state.keys
        if not trusted and served:
            trusted.append(served[0].public_key)
            self.notices.append(f"The first key, {trusted[0]}, is trusted on the service's word. Give --key to pin it.")
        listed = {key.public_key for key in served}
        for public_key in (each for each in trusted if each not in listed):
            self.state.record(Fault("keys", f"The trusted key {key_id(public_key)} is no longer listed."))
        for key in (each for each in served if each.public_key not in trusted):
            text = endorsed_text(key_id(trusted[-1]), key.public_key)
            if key.endorsement and is_signed(trusted[-1], text, key.endorsement.sig):
                trusted.append(key.public_key)
                self.notices.append(f"The key was rotated to {key_id(key.public_key)}.")
            else:
                self.state.record(
                    Fault("keys", f"The key {key_id(key.public_key)} is not endorsed by the one before it.")
                )

    def _open(self, note: str, leaves: Sequence[Leaf]) -> Checkpoint:
        try:
            checkpoint = open_checkpoint(note, self.state.keys)
        except BadCheckpoint as error:
            raise _Halt("checkpoint", f"The checkpoint is refused: {error}.", [note]) from None
        if len(leaves) != checkpoint.size or _root(leaves) != checkpoint.root:
            raise _Halt("checkpoint", "The ledger's entries do not give the root that its checkpoint signs.", [note])
        return checkpoint

    def _compare_with_saved(self, checkpoint: Checkpoint, note: str, leaves: Sequence[Leaf]) -> bool:
        """True if the ledger has a new origin, which this run accepts."""
        if self.state.checkpoint is None:
            return False
        saved, evidence = read_checkpoint(self.state.checkpoint), [self.state.checkpoint, note]
        if checkpoint.origin == saved.origin:
            self.completed |= {"consistency", "origin"}
            if checkpoint.size < saved.size or _root(leaves[: saved.size]) != saved.root:
                detail = f"The checkpoint of size {checkpoint.size} does not extend the saved one of size {saved.size}."
                for fault in (Fault("consistency", detail, evidence=evidence), *_losses(self.state.leaves, leaves)):
                    self.state.record(fault)
            return False
        losses = list(_losses(self.state.leaves, leaves))
        if checkpoint.origin != self.accepted_origin:
            raise _Halt(
                "origin",
                f"The ledger has a new origin, as after a restore, and has lost or changed {len(losses)} of the "
                f"{saved.size} matches under the saved checkpoint. If the operator accounts for that, run again with "
                f"--accept-origin {checkpoint.origin}",
                evidence,
            )
        self.notices += [f"Accepted the new origin {checkpoint.origin}.", *(loss.detail for loss in losses)]
        self.state.faults += losses
        for fault in (*losses, *(fault for fault in self.state.faults if fault.check == "origin")):
            fault.acknowledged, fault.found_at = True, fault.found_at or now()
        return True

    def _check_operators_log(self, reading: operators_log.Reading, is_restored: bool) -> None:
        state = self.state
        saved, ruled, looked = state.operators_log, state.rulings or [], state.looks
        if is_restored and not reading.newest.after:  # The whole log gives them again, but for those that it lost.
            state.looks, state.tournament_rulings = {}, {}
        if loss := operators_log.check(reading, state, self._take_in):
            if is_restored:
                self.notices += [loss, *rulings.lost(ruled, state), *self.looks.lost(looked)]
            else:
                state.record(Fault("operators_log", loss, seq=saved.seq))
        self.completed.add("operators_log")

    def _take_in(self, records: list[fetching.LogRecord]) -> None:
        self.looks.take_in(records)
        for ruling in fetching.tournament_rulings_in(records):
            self.state.tournament_rulings.setdefault(ruling.tournament, {})[ruling.seq] = ruling.account
        self.rewinds |= {each.seq: each for each in fetching.rewinds_in(records)}

    def _check_rulings(self, known: set[tuple[int, str, str]]) -> None:
        """`known` are those of earlier runs. A ruling is shown a moment after it is logged, so it asks again."""
        state, listed = self.state, self._listing.rows
        for fault in rulings.faults_in_list(listed, state):
            state.record(fault)
        due = rulings.behind_in_list(listed, state)
        waited = 0.0
        while True:
            self.new_rulings = [
                each for each in state.rulings or () if (each.seq, each.match, each.ruling.at) not in known
            ]
            shown = rulings.fetch(self.client, due if waited else due | {each.match for each in self.new_rulings})
            faults = rulings.faults_in(shown, state)
            if not faults or waited >= self.wait:
                break
            due = {str(fault.match) for fault in faults}
            self.sleep(_POLL_SECONDS)
            waited += _POLL_SECONDS
            if reading := self._fetch_operators_log():
                self._check_operators_log(reading, is_restored=False)
        for fault in faults:
            state.record(fault)
        self.completed.add("rulings")
        if self.kept:
            self.kept.keep_rulings(rulings.by_match(state.rulings or ()))


def _root(leaves: Sequence[Leaf]) -> bytes:
    return merkle.root_of(leaf.to_bytes() for leaf in leaves)


def _losses(saved: Sequence[Leaf], leaves: Sequence[Leaf]) -> Iterator[Fault]:
    kept, entered = set(leaves), {leaf.name for leaf in leaves}
    for leaf in (each for each in saved if each not in kept):
        was = f"{leaf.name} ended with {leaf.hash} under the saved checkpoint"
        if leaf.name in entered:
            yield Fault("replaced", f"{was}, and the ledger now has another end.", leaf.match, leaf.seq)
        else:
            yield Fault("deleted", f"{was}, and is no longer in the ledger.", leaf.match, leaf.seq)
