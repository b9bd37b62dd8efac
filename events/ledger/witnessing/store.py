"""The cosignatures that the service holds, and how each witness last answered.

They are one field of the ledger's head, so a backup copies them in the same read as the tree that they vouch for.
"""

from collections.abc import Callable, Sequence
from enum import StrEnum

import msgspec

from eonlog.events.ledger.checkpoints import read_checkpoint, split_note
from eonlog.events.ledger.entries import HEAD, Ledger
from eonlog.events.ledger.witnessing.quorum import Witness
from eonlog.events.redis.connection import Redis, write_if

_FIELD = "witnessed"
_MOST_CHECKPOINTS = 32


class Answer(StrEnum):
    WAITING = "waiting"
    COSIGNED = "cosigned"
    UNREACHABLE = "unreachable"
    UNKNOWN_ORIGIN = "unknown_origin"
    UNKNOWN_KEY = "unknown_key"
    INCONSISTENT = "inconsistent"
    REFUSED = "refused"


class Standing(msgspec.Struct):
    name: str
    url: str
    answer: Answer = Answer.WAITING
    detail: str = "It has not answered yet."
    failures: int = 0
    """How many requests in a row have failed."""
    asked_at: int = 0
    note: str | None = None
    """The note that the witness last cosigned, without the cosignature."""
    cosigned_at: int | None = None

    def size_under(self, origin: str) -> int | None:
        checkpoint = read_checkpoint(self.note) if self.note else None
        return checkpoint.size if checkpoint and checkpoint.origin == origin else None

    def owes(self, note: str) -> bool:
        """Whether the witness is answering, and has yet to cosign this checkpoint or a later one."""
        origin, size, _ = read_checkpoint(note)
        held = self.size_under(origin)
        return not self.failures and (held is None or held < size)


class _Cosigned(msgspec.Struct):
    origin: str
    size: int
    note: str
    lines: dict[str, str]
    """By the witness's verifier key."""

    @property
    def text(self) -> str:
        return self.note + "".join(f"{line}\n" for _, line in sorted(self.lines.items()))


class _Record(msgspec.Struct):
    standings: dict[str, Standing] = {}
    checkpoints: list[_Cosigned] = []
    """Smallest first."""
    shared: str | None = None
    """The checkpoint that every witness is asked for before a newer one. Witnesses of different speeds would otherwise
    never cosign the same checkpoint of a busy ledger, and a quorum needs them to."""


class CosignatureStore:
    def __init__(self, redis: Redis, ledger: Ledger) -> None:
        self._redis = redis
        self._ledger = ledger

    def standings(self) -> dict[str, Standing]:
        """How each witness last answered, by verifier key.

        It waits for no replica, so the status shows while one is away.
        """
        return self._read(unconfirmed=True)[1].standings

    def newest(self) -> str | None:
        """The newest checkpoint that has cosignatures, with them all."""
        held = self._of_this_origin()
        return held[-1].text if held else None

    def best_from(self, size: int) -> str | None:
        """Of the checkpoints with at least this many leaves, the newest of those with the most cosignatures."""
        held = [each for each in self._of_this_origin() if each.size >= size]
        return max(held, key=lambda each: (len(each.lines), each.size)).text if held else None

    def enrol(self, witnesses: Sequence[Witness]) -> None:
        """Make these the witnesses. Cosignatures of former witnesses stay until newer checkpoints take their place."""

        def change(record: _Record) -> None:
            known, record.standings = record.standings, {}
            for key, url in witnesses:
                kept = known.get(key.text)
                record.standings[key.text] = kept if kept and kept.url == url else Standing(key.name, url)

        self._update(change)

    def next_for(self, witness: Witness, newest: str) -> tuple[str, Standing]:
        """The checkpoint to ask this witness for."""

        def change(record: _Record) -> None:
            # A worker with another witness file may have removed this witness, which would then be asked without pause.
            record.standings.setdefault(witness.key.text, Standing(witness.key.name, witness.url))
            shared = record.shared
            is_ours = shared and read_checkpoint(shared).origin == read_checkpoint(newest).origin
            if not (shared and is_ours and any(each.owes(shared) for each in record.standings.values())):
                record.shared = newest

        record = self._update(change)
        standing = record.standings[witness.key.text]
        return record.shared if record.shared and standing.owes(record.shared) else newest, standing

    def add(self, witness: Witness, note: str, line: str, now: int) -> None:
        (origin, size, _), text, current = read_checkpoint(note), split_note(note)[0], self._ledger.tree().origin
        detail = f"It has cosigned the checkpoint of size {size}."

        def change(record: _Record) -> None:
            standing = Standing(witness.key.name, witness.url, Answer.COSIGNED, detail, 0, now, note, now)
            if witness.key.text in record.standings:
                record.standings[witness.key.text] = standing
            same = next((each for each in record.checkpoints if each.note.startswith(f"{text}\n")), None)
            others = [each for each in record.checkpoints if each is not same]
            added = _Cosigned(origin, size, note, (same.lines if same else {}) | {witness.key.text: line})
            held = sorted((each for each in (*others, added) if each.origin == current), key=lambda each: each.size)
            record.checkpoints = _worth_keeping(held, record)

        self._update(change)

    def note_failure(self, witness: Witness, answer: Answer, detail: str, now: int) -> None:
        def change(record: _Record) -> None:
            if standing := record.standings.get(witness.key.text):
                standing.answer, standing.detail, standing.asked_at = answer, detail, now
                standing.failures += 1

        self._update(change)

    def _of_this_origin(self) -> list[_Cosigned]:
        held = self._read()[1].checkpoints
        origin = self._ledger.tree().origin if held else None
        return [each for each in held if each.origin == origin]

    def _read(self, unconfirmed: bool = False) -> tuple[bytes, _Record]:
        stored = self._redis.execute_command("HGET", HEAD, _FIELD, unconfirmed=unconfirmed) or b""
        try:
            return stored, msgspec.json.decode(stored, type=_Record)
        except msgspec.DecodeError:  # There is none yet. If it is damaged, the witnesses will cosign again.
            return stored, _Record()

    def _update(self, change: Callable[[_Record], None]) -> _Record:
        while True:
            stored, record = self._read()
            before = msgspec.json.encode(record)
            change(record)
            after = msgspec.json.encode(record)
            if after == before or write_if(self._redis, HEAD, _FIELD, stored, [("HSET", HEAD, _FIELD, after)]):
                return record


def _worth_keeping(held: list[_Cosigned], record: _Record) -> list[_Cosigned]:
    """The checkpoints to keep.

    One is dropped once the current witnesses who cosigned it have all cosigned one newer one.
    """
    shared_size = read_checkpoint(record.shared).size if record.shared else None
    kept = []
    for index, each in enumerate(held):
        cosigners = each.lines.keys() & record.standings.keys()
        if each.size == shared_size or not any(cosigners <= newer.lines.keys() for newer in held[index + 1 :]):
            kept.append(each)
    return kept[-_MOST_CHECKPOINTS:]
