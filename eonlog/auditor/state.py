"""What an auditor keeps from one run to the next."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec

from eonlog.events.ledger.checkpoints import leaf_of, open_checkpoint
from eonlog.events.records import NO_EVENTS, Head
from eonlog.files import write_whole
from eonlog.referee.tournaments.state import is_tournament
from eonlog.referee.winners import Ruling


class UnusableState(Exception):
    pass


class Leaf(msgspec.Struct, frozen=True, array_like=True):
    match: str
    seq: int
    hash: str

    def to_bytes(self) -> bytes:
        return leaf_of(self.match, self.seq, self.hash)

    @property
    def name(self) -> str:
        """No two leaves may share one. A tournament has a leaf for its end, and one for each later ruling."""
        return f"{self.match} up to event {self.seq}" if is_tournament(self.match) else self.match


class Fault(msgspec.Struct):
    check: str
    detail: str
    match: str | None = None
    seq: int | None = None
    evidence: list[str] = []
    """Signed checkpoints that show it to a third party."""
    found_at: str = ""
    acknowledged: bool = False

    def is_same(self, other: "Fault") -> bool:
        return (self.check, self.match, self.detail) == (other.check, other.match, other.detail)


class NotedLook(msgspec.Struct, array_like=True):
    entry: int
    """Its `seq` in the operators' log."""
    account: str
    mark: int | None
    """The event of the match that it names."""


class LoggedRuling(msgspec.Struct):
    match: str
    seq: int
    """Of its entry in the operators' log."""
    account: str
    ruling: Ruling
    tournament: str | None = None
    """The one whose table the entry says that it also rules on."""


class ListPlace(msgspec.Struct):
    """How far the list of finished matches has been read."""

    newest_end: datetime | None = None
    cursor: str | None = None
    """The next page of a pass through the whole list, which takes one page a run."""
    unmet: list[str] = []
    """Matches of the ledger that this pass has yet to meet."""


class State(msgspec.Struct):
    format: Literal["eonlog-audit/1"]
    keys: list[str] = []
    """The trusted public keys, oldest first."""
    checkpoint: str | None = None
    operators_log: Head = NO_EVENTS
    operators_log_recheck_from: int = 0
    imported_keys: list[str] | None = None
    """The ids of the keys that the operators' log names for imports. None until the whole log has been read."""
    rulings: list[LoggedRuling] | None = None
    """Oldest first. None until the whole log has been read."""
    list_place: ListPlace = msgspec.field(default_factory=ListPlace)
    looks: dict[str, list[NotedLook]] = {}
    """By match: those that the operators' log has, and that have not been compared with the match's log yet."""
    tournament_rulings: dict[str, dict[int, str]] = {}
    """Likewise, by tournament: the events that the operators' log says are rulings, each with its operator."""
    faults: list[Fault] = []
    recheck_from: int = 0
    unverified: list[str] = []
    """Matches under the checkpoint that no run has got to yet."""
    before_ledger: list[str] = []
    """Sound tournaments that ended under release 1.1, and so have no leaf."""
    leaves: list[Leaf] = []
    """Those under the checkpoint. The root shows that one was changed, and these show which."""

    @property
    def open_faults(self) -> list[Fault]:
        return [fault for fault in self.faults if not fault.acknowledged]

    def record(self, fault: Fault) -> Fault:
        if known := next((each for each in self.faults if each.is_same(fault)), None):
            return known
        fault.found_at = now()
        self.faults.append(fault)
        return fault


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def load_state(path: Path) -> State:
    try:
        state = msgspec.json.decode(path.read_bytes(), type=State)
        if state.checkpoint is not None:
            open_checkpoint(state.checkpoint, state.keys)
    except FileNotFoundError:
        return State("eonlog-audit/1")
    except (msgspec.DecodeError, ValueError) as error:
        # Starting afresh would forget what the service has signed.
        raise UnusableState(f"{path} is not an audit's state ({error}). Restore it, or name a new file.") from None
    return state


def save_state(path: Path, state: State) -> None:
    write_whole(path, msgspec.json.encode(state) + b"\n")
