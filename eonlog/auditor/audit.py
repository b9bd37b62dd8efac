"""One run of an audit: hold the service to what it signed before, and verify what is new."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from eonlog.auditor import fetching
from eonlog.auditor.state import Fault, Leaf, State
from eonlog.client import Client, errors
from eonlog.events.canonical import NotCanonical, digest
from eonlog.events.exports.reading import UnreadableExport, read_export
from eonlog.events.exports.writing import Export
from eonlog.events.ledger import merkle
from eonlog.events.ledger.checkpoints import BadCheckpoint, Checkpoint, open_checkpoint, read_checkpoint
from eonlog.events.records import NO_EVENTS, Head, signed_text
from eonlog.events.redis.redis_keys import OPERATORS_LOG
from eonlog.events.signing.rotation import endorsed_text
from eonlog.events.signing.signatures import is_signed, key_id
from eonlog.games.registry import Games
from eonlog.referee.verification import verify
from eonlog.referee.verification.seals import by_id

_POLL_SECONDS = 0.5


class _Halt(Exception):
    """A fault past which nothing can be checked. Acknowledging it cannot make a run pass."""

    def __init__(self, check: str, detail: str, evidence: Sequence[str] = ()) -> None:
        self.fault = Fault(check, detail, evidence=list(evidence))


@dataclass
class Audit:
    """It changes `state` as it goes, so that a run which is cut short loses nothing that it found."""

    client: Client
    games: Games
    state: State
    wait: float
    """Seconds for which a finished match may be missing from the ledger."""
    accepted_origin: str | None = None
    sleep: Callable[[float], None] = time.sleep
    verified: int = 0
    rechecked: int = 0
    notices: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    """Why some matches could be neither passed nor failed."""
    _listed: set[str] = field(default_factory=set)
    _imported_keys: set[str] = field(default_factory=set)
    """The ids of other installations' keys, under which the operators' log says that matches were imported."""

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
        self._record(fault).acknowledged = False
        return False

    def due(self, recheck: int | None) -> list[Leaf]:
        """The new matches, those no longer listed, and the next `recheck` of the old ones in turn (None for all)."""
        state, unverified = self.state, set(self.state.unverified)
        old = [leaf for leaf in state.leaves if leaf.match not in unverified]
        start = state.recheck_from % len(old) if old else 0
        in_turn = (old[start:] + old[:start])[:recheck]
        state.recheck_from = start + len(in_turn)
        new = [leaf for leaf in state.leaves if leaf.match in unverified]
        return list(dict.fromkeys([*new, *(leaf for leaf in old if leaf.match not in self._listed), *in_turn]))

    def check_matches(self, leaves: Sequence[Leaf], advance: Callable[[], None]) -> None:
        unverified = dict.fromkeys(self.state.unverified)
        try:
            for leaf in leaves:
                if not self._check_match(leaf):
                    unverified[leaf.match] = None
                elif leaf.match in unverified:
                    del unverified[leaf.match]
                    self.verified += 1
                else:
                    self.rechecked += 1
                advance()
        finally:
            self.state.unverified = list(unverified)

    def _check_ledger(self) -> None:
        self.client.get("/v1/ledger/entries", limit=1)  # A token of the wrong role is refused before any long work.
        # In this order: what is listed must reach the ledger, and a rotation is in the keys before it signs anything.
        self._listed = fetching.finished_matches(self.client)
        note, leaves = self._fetch_ledger()
        records = self._fetch_operators_log()
        self._check_keys(fetching.keys(self.client))
        checkpoint = self._open(note, leaves)
        is_restored = self._compare_with_saved(checkpoint, note, leaves)
        if records is not None:
            self._check_operators_log(records, is_restored)
        counts = Counter(leaf.match for leaf in leaves)
        for match in (match for match, count in counts.items() if count > 1):
            self._record(Fault("doubled", f"The ledger has {counts[match]} leaves for {match}.", match, None, [note]))
        for match in sorted(self._listed - counts.keys()):
            self._record(Fault("missing", f"{match} is finished, and the ledger has no leaf for it.", match))
        unverified = set(self.state.unverified)
        done = {leaf for leaf in self.state.leaves if leaf.match not in unverified}
        self.state.unverified = list(dict.fromkeys(leaf.match for leaf in leaves if leaf not in done))
        self.state.checkpoint, self.state.leaves = note, leaves

    def _fetch_ledger(self) -> tuple[str, list[Leaf]]:
        leaves: list[Leaf] = []
        waited = 0.0
        while True:
            note = fetching.checkpoint(self.client)
            try:
                size = read_checkpoint(note).size
            except BadCheckpoint as error:
                raise _Halt("checkpoint", f"The checkpoint is refused: {error}.") from None
            leaves += fetching.leaves(self.client, range(len(leaves), size))
            if waited >= self.wait or self._listed <= {leaf.match for leaf in leaves}:
                return note, leaves
            self.sleep(_POLL_SECONDS)
            waited += _POLL_SECONDS

    def _fetch_operators_log(self) -> list[fetching.LogRecord] | None:
        try:
            return fetching.operators_log(self.client)
        except errors.CorruptLog as error:
            self._record(Fault("operators_log", str(error)))
            return None

    def _check_keys(self, served: Sequence[fetching.Key]) -> None:
        """Trust passes only from the newest trusted key to one that it has endorsed."""
        trusted = self.state.keys
        if not trusted and served:
            trusted.append(served[0].public_key)
            self.notices.append(f"The first key, {trusted[0]}, is trusted on the service's word. Give --key to pin it.")
        listed = {key.public_key for key in served}
        for public_key in (each for each in trusted if each not in listed):
            self._record(Fault("keys", f"The trusted key {key_id(public_key)} is no longer listed."))
        for key in (each for each in served if each.public_key not in trusted):
            text = endorsed_text(key_id(trusted[-1]), key.public_key)
            if key.endorsement and is_signed(trusted[-1], text, key.endorsement.sig):
                trusted.append(key.public_key)
                self.notices.append(f"The key was rotated to {key_id(key.public_key)}.")
            else:
                self._record(Fault("keys", f"The key {key_id(key.public_key)} is not endorsed by the one before it."))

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
            if checkpoint.size < saved.size or _root(leaves[: saved.size]) != saved.root:
                detail = f"The checkpoint of size {checkpoint.size} does not extend the saved one of size {saved.size}."
                for fault in (Fault("consistency", detail, evidence=evidence), *_losses(self.state.leaves, leaves)):
                    self._record(fault)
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
            fault.acknowledged, fault.found_at = True, fault.found_at or _now()
        return True

    def _check_operators_log(self, records: Sequence[fetching.LogRecord], is_restored: bool) -> None:
        keys, head = {key_id(public_key): public_key for public_key in self.state.keys}, NO_EVENTS
        for record in records:
            if cause := _flaw(record, head, keys):
                detail = f"Event {head.seq + 1} of the operators' log {cause}."
                self._record(Fault("operators_log", detail, seq=head.seq + 1))
            elif record.event.get("type") == "match_imported":
                self._imported_keys.update(fetching.imported_keys(record))
            # On past a flaw, from the record's own number: one that is acknowledged must not hide the next.
            seq = record.event.get("seq")
            head = Head(seq if type(seq) is int and 0 < seq < 2**53 else head.seq + 1, record.hash)
        saved, hashes = self.state.operators_log, [NO_EVENTS.hash, *(record.hash for record in records)]
        if hashes[saved.seq : saved.seq + 1] != [saved.hash]:
            detail = f"The operators' log was rewritten or cut: its event {saved.seq} is no longer {saved.hash}."
            if is_restored:
                self.notices.append(detail)
            else:
                self._record(Fault("operators_log", detail, seq=saved.seq))
        self.state.operators_log = Head(len(records), hashes[-1])

    def _check_match(self, leaf: Leaf) -> bool:
        """False if it could not be checked. A fault counts as checked."""
        match = leaf.match
        try:
            export = read_export(self.client.export(match))
        except errors.NotFound:
            fault = Fault("deleted", f"{match} is in the ledger, and the service no longer has it.", match)
        except errors.Forbidden:
            fault = Fault("replaced", f"{match} is in the ledger, and the service has it as unfinished.", match)
        except errors.CorruptLog as error:
            fault = Fault("match", str(error), match)
        except UnreadableExport as error:
            fault = Fault("match", f"The export of {match} cannot be read: {error}", match)
        except errors.InternalError as error:
            self.unchecked.append(f"{match} cannot be fetched: {error}")
            return False
        else:
            end = export.records[-1]
            if Leaf(export.match, end.seq, end.hash) != leaf:
                detail = f"The log of {match} does not end as the ledger says, with {leaf.hash} as event {leaf.seq}."
                fault = Fault("replaced", detail, match, leaf.seq)
            elif seq := self._signed_elsewhere(export):
                fault = Fault("match", f"Event {seq} of {match} is not signed by a trusted key.", match, seq)
            elif cause := _beyond_this_release(export.records[0].event, self.games):
                self.unchecked.append(f"{match} cannot be verified here: {cause}.")
                return False
            elif failed := (verdict := verify(export, self.games, keys=self._keys_for(export))).fault:
                fault = Fault("match", verdict.explain(), match, failed["seq"])
            else:
                return True
        self._record(fault)
        return True

    def _keys_for(self, export: Export) -> list[str]:
        """A fork of an imported match has ancestors signed elsewhere."""
        foreign = [key for name, key in by_id(export.keys.values()).items() if name in self._imported_keys]
        return self.state.keys + foreign

    def _signed_elsewhere(self, export: Export) -> int | None:
        """The first of the match's own events that names a key other than this service's."""
        trusted = by_id(self.state.keys)
        return next((seq for seq, record in enumerate(export.records, 1) if record.key not in trusted), None)

    def _record(self, fault: Fault) -> Fault:
        if known := next((each for each in self.state.faults if each.is_same(fault)), None):
            return known
        fault.found_at = _now()
        self.state.faults.append(fault)
        return fault


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _root(leaves: Sequence[Leaf]) -> bytes:
    return merkle.root_of(leaf.to_bytes() for leaf in leaves)


def _losses(saved: Sequence[Leaf], leaves: Sequence[Leaf]) -> Iterator[Fault]:
    kept, matches = set(leaves), {leaf.match for leaf in leaves}
    for leaf in (each for each in saved if each not in kept):
        was = f"{leaf.match} ended with {leaf.hash} under the saved checkpoint"
        if leaf.match in matches:
            yield Fault("replaced", f"{was}, and the ledger now has another end.", leaf.match, leaf.seq)
        else:
            yield Fault("deleted", f"{was}, and is no longer in the ledger.", leaf.match, leaf.seq)


def _flaw(record: fetching.LogRecord, after: Head, keys: dict[str, str]) -> str | None:
    event, seq = record.event, after.seq + 1
    try:
        if digest(event) != record.hash:
            return "does not have its recorded hash"
    except NotCanonical:
        return "is not an event"
    if (event.get("match"), event.get("seq"), event.get("prev")) != (OPERATORS_LOG, seq, after.hash):
        return "does not follow the event before"
    if record.key not in keys or not is_signed(
        keys[record.key], signed_text(OPERATORS_LOG, seq, record.hash), record.sig
    ):
        return "is not signed by a trusted key"
    return None


def _beyond_this_release(created: dict[str, object], games: Games) -> str | None:
    """A match that needs a plug-in or newer rules is no fault of the service's. It stays due."""
    data = created.get("data")
    game, rules = (data.get("game"), data.get("rules")) if isinstance(data, dict) else (None, None)
    if not isinstance(game, str) or not isinstance(rules, int):
        return None
    if game not in games:
        return f"install the game {game!r}"
    return f"install a release with version {rules} of the rules of {game}" if rules > games[game].rules else None
