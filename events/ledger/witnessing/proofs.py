"""Two text formats, each of hashes and then a checkpoint: a C2SP `tlog-proof`, and the request of `tlog-witness`."""

import re
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import NamedTuple, Self

from eonlog.events.exports.reading import UnreadableExport
from eonlog.events.ledger import merkle
from eonlog.events.ledger.checkpoints import BadCheckpoint, read_checkpoint
from eonlog.text import decode

_PROOF_FORMAT = "c2sp.org/tlog-proof@v1"
_MOST_PROOF_BYTES = 2**18
_REST = r"(0|[1-9][0-9]{0,18})\n((?:[A-Za-z0-9+/]{43}=\n){0,63})\n(.*)"
_PROOF = re.compile(rf"{re.escape(_PROOF_FORMAT)}\n(?:extra [A-Za-z0-9+/=]*\n)?index {_REST}", re.DOTALL)
_SUBMISSION = re.compile(rf"old {_REST}", re.DOTALL)


class InclusionProof(NamedTuple):
    position: int
    hashes: Sequence[bytes]
    note: str

    @classmethod
    def read(cls, data: bytes) -> Self:
        """Parse a proof's file, however an editor saved it. This does not check that the proof holds."""
        if len(data) > _MOST_PROOF_BYTES:
            raise UnreadableExport(f"is larger than the limit of {_MOST_PROOF_BYTES // 1024} KiB for a proof")
        try:
            lines = decode(data).strip().splitlines()
            if not (parts := _PROOF.fullmatch("".join(f"{line.rstrip()}\n" for line in lines))):
                raise UnreadableExport(f"is not a proof in the format {_PROOF_FORMAT}")
            read_checkpoint(parts[3])
        except UnicodeDecodeError:
            raise UnreadableExport("is not text in UTF-8 or UTF-16") from None
        except BadCheckpoint:
            raise UnreadableExport("is a proof that does not end in a whole signed checkpoint") from None
        return cls(*_fields(parts))

    @property
    def text(self) -> str:
        return f"{_PROOF_FORMAT}\nindex {_text(*self)}"

    def holds(self, leaf: bytes) -> bool:
        """Whether the leaf is under the checkpoint, whoever signed that."""
        _, size, root = read_checkpoint(self.note)
        return merkle.proves_inclusion(merkle.leaf_hash(leaf), self.position, size, self.hashes, root)


class Submission(NamedTuple):
    """Asks a witness that holds a tree of `old` leaves to cosign a checkpoint that extends it."""

    old: int
    hashes: Sequence[bytes]
    note: str

    @classmethod
    def read(cls, body: bytes) -> Self:
        """`ValueError` if it is malformed."""
        if not (parts := _SUBMISSION.fullmatch(body.decode())):
            raise ValueError("it is not an `old` line, up to 63 hashes, a blank line and a checkpoint")
        read_checkpoint(parts[3])
        return cls(*_fields(parts))

    @property
    def text(self) -> str:
        return f"old {_text(*self)}"


def _fields(parts: re.Match[str]) -> tuple[int, list[bytes], str]:
    return int(parts[1]), [b64decode(line) for line in parts[2].split()], parts[3]


def _text(number: int, hashes: Sequence[bytes], note: str) -> str:
    return "\n".join([str(number), *(b64encode(each).decode() for each in hashes), "", note])
