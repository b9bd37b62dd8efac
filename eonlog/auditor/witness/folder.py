"""A witness's folder: its key with the checkpoints that it has cosigned, and the evidence that it has been shown."""

import secrets
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from eonlog.auditor.state import UnusableState
from eonlog.events.ledger.checkpoints import read_checkpoint
from eonlog.events.ledger.witnessing.proofs import Submission
from eonlog.events.signing.signatures import SigningKey
from eonlog.files import make_folder, sync_folder, write_whole

MOST_EVIDENCE = 200
"""Files of each kind for each origin. Anyone can send a bad proof, and must not be able to fill the disk."""


class _State(msgspec.Struct, frozen=True):
    """One file, so that the key cannot outlive the memory of what it has signed."""

    format: Literal["eonlog-witness/1"]
    name: str
    private_key: Annotated[bytes, msgspec.Meta(min_length=32, max_length=32)]
    checkpoints: dict[str, str]
    """The newest signed note of each origin."""


class WitnessFolder:
    def __init__(self, path: Path, name: str | None = None) -> None:
        """A new folder gets a key, under this name."""
        self._file, self.evidence = path / "witness.json", path / "evidence"
        try:
            self._state = msgspec.json.decode(self._file.read_bytes(), type=_State)
            for note in self._state.checkpoints.values():
                read_checkpoint(note)
        except FileNotFoundError:
            chosen = name or f"eonlog/witness/{secrets.token_hex(6)}"
            self._save(_State("eonlog-witness/1", chosen, secrets.token_bytes(32), {}))
        except (msgspec.DecodeError, ValueError) as error:
            raise UnusableState(f"{self._file} is not a witness's state ({error}). Name a new folder.") from None
        if name not in (None, self._state.name):
            raise UnusableState(f"The witness in {path} is named {self._state.name}, which is part of its key.")
        self.name, self.key = self._state.name, SigningKey(self._state.private_key)

    def cosigned(self, origin: str) -> str | None:
        return self._state.checkpoints.get(origin)

    def keep(self, origin: str, note: str) -> None:
        """It is on the disk when this returns."""
        self._save(msgspec.structs.replace(self._state, checkpoints=self._state.checkpoints | {origin: note}))

    def keep_evidence(self, kind: str, held: str, shown: Submission) -> Path | None:
        """The file, unless there is one for these two checkpoints already, or no room."""
        ours, theirs = read_checkpoint(held), read_checkpoint(shown.note)
        start = f"{kind}-{_short_hash(ours.origin)}"
        path = self.evidence / f"{start}-{ours.size}-{theirs.size}-{_short_hash(ours.text + theirs.text)}.json"
        make_folder(self.evidence)
        if path.exists() or len(list(self.evidence.glob(f"{start}-*"))) >= MOST_EVIDENCE:
            return None
        _write(path, {"kind": kind, "cosigned": held, "shown": shown.note, "request": shown.text})
        sync_folder(self.evidence.parent)
        return path

    def _save(self, state: _State) -> None:
        _write(self._file, state)
        self._state = state


def _short_hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


def _write(path: Path, value: object) -> None:
    write_whole(path, msgspec.json.format(msgspec.json.encode(value)) + b"\n")
