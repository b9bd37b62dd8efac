"""Submits checkpoints. Each witness is waited for on a thread of its own, which outlives the job."""

import threading
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

import structlog

from eonlog.events.ledger import merkle
from eonlog.events.ledger.checkpoints import read_checkpoint, split_note
from eonlog.events.ledger.entries import Ledger, stored_checkpoint
from eonlog.events.ledger.witnessing.cosignatures import cosignature_by
from eonlog.events.ledger.witnessing.proofs import Submission
from eonlog.events.ledger.witnessing.quorum import BadWitnessFile, Witness, read_witnesses
from eonlog.events.ledger.witnessing.store import Answer, CosignatureStore, Standing
from eonlog.logs import fault
from eonlog.workers.witnesses import posting

log = structlog.get_logger()

RENEW_MS = 60_000
"""An unchanged checkpoint is submitted again, since only a recent cosignature shows that no larger one exists."""
_FIRST_PAUSE_MS, _LONGEST_PAUSE_MS = 1000, 15_000
_MOST_TRIES = 4

_TELL_IT = "Give it the verifier key at GET /v1/ledger/key."
_OTHER_HISTORY = "This ledger does not extend the one that it cosigned: it was rolled back or rewritten."
_REFUSALS: dict[int, tuple[Answer, str]] = {
    HTTPStatus.NOT_FOUND: (Answer.UNKNOWN_ORIGIN, f"It does not know this ledger's origin. {_TELL_IT}"),
    HTTPStatus.FORBIDDEN: (Answer.UNKNOWN_KEY, f"It does not know the key now in use, as after a rotation. {_TELL_IT}"),
    HTTPStatus.UNPROCESSABLE_ENTITY: (Answer.INCONSISTENT, _OTHER_HISTORY),
}


class _Refused(Exception):
    def __init__(self, answer: Answer, detail: str) -> None:
        self.answer, self.detail = answer, detail


class Submitter:
    def __init__(
        self,
        witness_file: Path | None,
        ledger: Ledger,
        cosignatures: CosignatureStore,
        now: Callable[[], int],
        post: Callable[[str, bytes], tuple[int, bytes]] = posting.post,
    ) -> None:
        self._witness_file = witness_file
        self._ledger = ledger
        self._cosignatures = cosignatures
        self._now = now
        self._post = post
        self._enrolled: list[Witness] | None = None
        self._complaint = ""
        self._passed_over: set[str] = set()
        self._threads: dict[Witness, threading.Thread] = {}

    def is_pending(self) -> bool:
        return self._listed() != self._enrolled or bool(self._due())

    def send_off(self) -> None:
        """Start on what is due, and wait for none of it."""
        listed = self._listed()
        if listed != self._enrolled:
            self._cosignatures.enrol(listed)
            self._enrolled = listed
        for witness in self._due():
            self._threads[witness] = threading.Thread(target=self._serve, args=(witness,), daemon=True)
            self._threads[witness].start()

    def wait(self) -> None:
        for thread in list(self._threads.values()):
            thread.join()

    def _listed(self) -> list[Witness]:
        """The file is read each time, so that a witness can be added with no restart."""
        try:
            listed = read_witnesses(self._witness_file, self._warn_once) if self._witness_file else []
            self._complaint = ""
        except BadWitnessFile as error:
            if str(error) != self._complaint:
                log.error("witnesses_unreadable", cause=str(error))
            listed, self._complaint = self._enrolled or [], str(error)
        return listed

    def _warn_once(self, cause: str) -> None:
        if cause not in self._passed_over:
            self._passed_over.add(cause)
            log.warning("witness_passed_over", cause=cause)

    def _due(self) -> list[Witness]:
        idle = [each for each in self._enrolled or () if not ((busy := self._threads.get(each)) and busy.is_alive())]
        if not idle or not (newest := self._ledger.note()):
            return []
        standings, now = self._cosignatures.standings(), self._now()
        return [each for each in idle if _is_due(standings.get(each.key.text), newest, now)]

    def _serve(self, witness: Witness) -> None:
        try:
            try:
                self._cosignatures.add(witness, *self._obtain(witness), self._now())
            except _Refused as refused:
                if (before := self._cosignatures.standings().get(witness.key.text)) and before.answer != refused.answer:
                    log.warning("witness_failed", witness=witness.key.name, cause=refused.detail)
                self._cosignatures.note_failure(witness, refused.answer, refused.detail, self._now())
        except Exception as error:  # It comes due again.
            log.error("witnessing_failed", witness=witness.key.name, **fault(error))

    def _obtain(self, witness: Witness) -> tuple[str, str]:
        """A checkpoint, and this witness's line for it."""
        note, standing = self._cosignatures.next_for(witness, self._newest())
        origin, size, _ = read_checkpoint(note)
        old = min(size, standing.size_under(origin) or 0)
        for _ in range(_MOST_TRIES):
            status, body = self._submit(witness, old, note)
            if status == HTTPStatus.OK:
                if found := cosignature_by(witness.key, split_note(note)[0], body.split("\n")):
                    return note, found.line
                raise _Refused(Answer.REFUSED, "Its reply has no true cosignature by the key in the witnesses' file.")
            if status != HTTPStatus.CONFLICT:
                raise _Refused(*_REFUSALS.get(status, (Answer.REFUSED, f"It answered with the status {status}.")))
            held = int(body) if body.strip().isdecimal() and len(body) < 22 else old
            if held > size:  # Another worker may have been quicker, with a newer checkpoint.
                note = self._newest()
                size = read_checkpoint(note).size
            # Witnesses of an earlier draft of the protocol answer 409 to another root of the same size.
            if held > size or held == old:
                raise _Refused(Answer.INCONSISTENT, f"It holds {held} leaves, and we have {size}. {_OTHER_HISTORY}")
            old = held
        raise _Refused(Answer.REFUSED, "It gave another size each time that it was asked.")

    def _newest(self) -> str:
        note = self._ledger.note() or ""
        stored_checkpoint(note)
        return note

    def _submit(self, witness: Witness, old: int, note: str) -> tuple[int, str]:
        proof = self._ledger.hashes(merkle.consistency_path(old, read_checkpoint(note).size)) if old else []
        try:
            status, body = self._post(f"{witness.url}/add-checkpoint", Submission(old, proof, note).text.encode())
        except posting.Unreachable as error:
            raise _Refused(Answer.UNREACHABLE, str(error)) from None
        return status, body.decode(errors="replace")


def _is_due(standing: Standing | None, newest: str, now: int) -> bool:
    if standing is None:
        return True
    if standing.failures:
        pause = min(_LONGEST_PAUSE_MS, _FIRST_PAUSE_MS << min(standing.failures - 1, 10))
    else:
        pause = RENEW_MS if standing.note == newest else 0
    return not 0 <= now - standing.asked_at < pause
