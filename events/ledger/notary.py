"""Signs the ledger's checkpoints, and never two that disagree."""

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import structlog
from redis.exceptions import ReadOnlyError

from eonlog.events.ledger import merkle
from eonlog.events.ledger.checkpoints import BadCheckpoint, Checkpoint, open_checkpoint, read_checkpoint
from eonlog.events.ledger.entries import HEAD, DamagedLedger, Ledger, Tree
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.operators_log import OperatorsLog
from eonlog.files import make_folder, write_whole

log = structlog.get_logger()


class SignedBefore:
    """The largest checkpoint of each origin that this host has signed. It is in files, as Redis can lose writes."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._in_memory: dict[str, Checkpoint] = {}

    def largest(self, origin: str) -> Checkpoint | None:
        known = [self._in_memory[origin]] if origin in self._in_memory else []
        with suppress(OSError, ValueError):
            known.append(read_checkpoint(self._path(origin).read_text("utf-8")))
        return max(known, key=lambda checkpoint: checkpoint.size, default=None)

    def add(self, checkpoint: Checkpoint, note: str) -> None:
        largest = self.largest(checkpoint.origin)
        if largest and largest.size >= checkpoint.size:
            return
        self._in_memory[checkpoint.origin] = checkpoint
        try:
            make_folder(self._folder)
            write_whole(self._path(checkpoint.origin), note.encode())
        except OSError as error:  # A host with its own Redis and keyring may have no folder that it can write.
            log.warning("checkpoint_not_kept", folder=str(self._folder), error=error.strerror)

    def _path(self, origin: str) -> Path:
        return self._folder / sha256(origin.encode()).hexdigest()[:24]


class Notary:
    """Signs a tree only if it is stored, the replicas have it, and it extends whatever was signed before."""

    def __init__(
        self,
        ledger: Ledger,
        keyring: Keyring,
        operators_log: OperatorsLog,
        confirm: Callable[[str], object],
        signed_before: SignedBefore,
    ) -> None:
        self._ledger = ledger
        self._keyring = keyring
        self._operators_log = operators_log
        self._confirm = confirm
        self._signed_before = signed_before

    def is_behind(self) -> bool:
        """Whether the checkpoint lacks a leaf, or the signature of the key now in use."""
        try:
            signed = open_checkpoint(self._ledger.note() or "", [self._keyring.signing_key.public_key])
        except BadCheckpoint:
            return True
        return Tree(signed.origin, signed.size) != self._ledger.tree()

    def newest_note(self) -> str:
        """The newest signed checkpoint.

        If there is none, as in a new ledger before any worker has run, one is signed now.
        """
        return self._ledger.note() or self.sign()

    def sign_if_behind(self) -> None:
        if self.is_behind():
            self.sign()

    def sign(self) -> str:
        """Publish a checkpoint of the tree as it stands."""
        while not (note := self._try_to_sign()):
            pass
        return note

    def start_new_origin(self, reason: str = "restored") -> str:
        """For a restore: the old origin may have signed leaves that the backup lacks. Gives the new origin."""
        self._ledger.drop_rows_beyond_head()
        while not (origin := self._rename(self._ledger.tree(), reason)):
            pass
        self.sign()
        return origin

    def _try_to_sign(self) -> str | None:
        # Read what was signed before reading the tree, which another process can then only have made larger.
        origin = self._ledger.tree().origin
        published, remembered = self._published(), self._signed_before.largest(origin)
        tree = self._ledger.tree()
        if tree.origin != origin:
            return None
        checkpoint = Checkpoint(*tree, self._ledger.root(tree.size))
        if published and published.origin == origin and not self._extends(checkpoint, published):
            raise DamagedLedger("its tree does not extend its own checkpoint, so no other will be signed")
        if remembered and not self._extends(checkpoint, remembered):
            log.error("ledger_rolled_back", origin=origin, signed=remembered.size, stored=tree.size)
            self._rename(tree, "rolled_back")
            return None
        if self._ledger.is_retired():
            raise ReadOnlyError("This store is retired, and another may go on with its ledger.")
        self._confirm(HEAD)
        # After a failover, what the replicas confirmed may not be what was read.
        if self._ledger.tree() != tree or self._ledger.root(tree.size) != checkpoint.root:
            return None
        note = checkpoint.signed(self._keyring.signing_key)
        self._signed_before.add(checkpoint, note)
        return note if self._ledger.publish(tree, note) else None

    def _published(self) -> Checkpoint | None:
        note = self._ledger.note()
        try:
            return open_checkpoint(note, [key["public_key"] for key in self._keyring.entries]) if note else None
        except BadCheckpoint as error:
            raise DamagedLedger(f"its checkpoint is refused, as {error}") from None

    def _extends(self, new: Checkpoint, old: Checkpoint) -> bool:
        if old.size == 0 or old.size > new.size:
            return old.size == 0
        proof = self._ledger.hashes(merkle.consistency_path(old.size, new.size))
        return merkle.proves_consistency(old.size, old.root, new.size, new.root, proof)

    def _rename(self, tree: Tree, reason: str) -> str | None:
        if origin := self._ledger.rename(tree):
            data = {"origin": origin, "previous": tree.origin, "size": tree.size, "reason": reason}
            self._operators_log.note("ledger_origin_started", data)
        return origin
