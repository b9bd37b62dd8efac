"""Cosigns a checkpoint only if it extends the last one cosigned for its origin."""

import re
import threading
import time
from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import NamedTuple, Self

import structlog

from eonlog.auditor.witness.folder import WitnessFolder
from eonlog.events.ledger import merkle
from eonlog.events.ledger.checkpoints import BadCheckpoint, Checkpoint, open_note, read_checkpoint
from eonlog.events.ledger.witnessing.cosignatures import Signer, VerifierKey, cosign
from eonlog.events.ledger.witnessing.proofs import Submission

log = structlog.get_logger()


class Reply(NamedTuple):
    status: int
    text: str
    content_type: str = "text/plain; charset=utf-8"


class TrustedLog(NamedTuple):
    origin: str
    key: VerifierKey

    @classmethod
    def parse(cls, text: str) -> Self:
        """`KEY=ORIGIN`, or a key alone whose name is the origin. A name holds no +, and the rest of a key no =."""
        parts = re.fullmatch(r"([^+]*\+[^=]*)=([^\x00-\x1f]+)", text)
        key = VerifierKey.parse(parts[1] if parts else text, Signer.LOG)
        return cls(parts[2] if parts else key.name, key)


class Cosigner:
    def __init__(self, folder: WitnessFolder, logs: Sequence[TrustedLog], now: Callable[[], float] = time.time) -> None:
        self.key = VerifierKey(folder.name, Signer.WITNESS, folder.key.public_key)
        self._folder = folder
        self._logs = logs
        self._now = now
        self._turn = threading.Lock()

    def add_checkpoint(self, body: bytes) -> Reply:
        try:
            shown = Submission.read(body)
        except ValueError as error:
            return Reply(HTTPStatus.BAD_REQUEST, f"The request is refused: {error}.\n")
        origin = read_checkpoint(shown.note).origin
        if not (trusted := [(key.name, key.public_key) for signs, key in self._logs if signs == origin]):
            return Reply(HTTPStatus.NOT_FOUND, "This witness does not know the origin.\n")
        try:
            checkpoint = open_note(shown.note, trusted)
        except BadCheckpoint as error:
            return Reply(HTTPStatus.FORBIDDEN, f"The checkpoint is refused: {error}.\n")
        try:
            with self._turn:  # Two requests that both saw the same state could each get a branch cosigned.
                return self._judge(shown, checkpoint)
        except OSError as error:
            log.error("state_not_stored", cause=error.strerror)
            return Reply(HTTPStatus.SERVICE_UNAVAILABLE, "This witness cannot store its state.\n")

    def _judge(self, shown: Submission, new: Checkpoint) -> Reply:
        held = self._folder.cosigned(new.origin)
        old = read_checkpoint(held) if held else Checkpoint(new.origin, 0, merkle.EMPTY_ROOT)
        if held and new.size == old.size and new.root != old.root:
            self._keep_evidence("split", held, shown)
        if shown.old > new.size:
            return Reply(HTTPStatus.BAD_REQUEST, "The old size is past the checkpoint's.\n")
        if shown.old != old.size:
            return Reply(HTTPStatus.CONFLICT, f"{old.size}\n", "text/x.tlog.size")
        if not _extends(new, old, shown.hashes):
            if held and new.size > old.size:
                self._keep_evidence("unproved", held, shown)
            return Reply(HTTPStatus.UNPROCESSABLE_ENTITY, "The checkpoint is not shown to extend the last one.\n")
        if held is None or new != old:
            self._folder.keep(new.origin, shown.note)
            log.info("cosigned", origin=new.origin, size=new.size)
        return Reply(HTTPStatus.OK, cosign(self.key.name, self._folder.key, shown.note, int(self._now())))

    def _keep_evidence(self, kind: str, held: str, shown: Submission) -> None:
        if path := self._folder.keep_evidence(kind, held, shown):
            log.error("evidence_kept", kind=kind, origin=read_checkpoint(held).origin, file=str(path))


def _extends(new: Checkpoint, old: Checkpoint, proof: Sequence[bytes]) -> bool:
    if old.size == 0:
        return not proof and (new.size > 0 or new.root == merkle.EMPTY_ROOT)
    return merkle.proves_consistency(old.size, old.root, new.size, new.root, proof)
