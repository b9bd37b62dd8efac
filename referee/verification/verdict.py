"""What a verification finds."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from eonlog.referee.match import Match


class CheckName(StrEnum):
    CHAIN = "chain"
    SIGNATURES = "signatures"
    PACK = "pack"
    PARENTS = "parents"
    SEED = "seed"
    PLAYERS = "players"
    ACTIONS = "actions"
    RULES = "rules"
    CLOCKS = "clocks"
    ROUNDS = "rounds"
    RESULTS = "results"
    """These two are a tournament's."""
    ENDING = "ending"
    RECEIPTS = "receipts"
    LEDGER = "ledger"
    WITNESSES = "witnesses"


class Fault(Exception):
    """A check fails at an event."""

    def __init__(self, check: CheckName, seq: int, detail: str) -> None:
        # A detail may quote the file, whose text can be of any length and need not be valid Unicode.
        detail = detail[:600].encode(errors="replace").decode()
        super().__init__(detail)
        self.check, self.seq, self.detail = check, seq, detail

    def describe(self) -> dict[str, Any]:
        return {"name": self.check.value, "ok": False, "seq": self.seq, "detail": self.detail}


class NeedsUpgrade(Fault):
    """The log names rules or a referee that are newer than this release's, so it can be neither passed nor failed."""


@dataclass
class Verdict:
    """A check that does not apply, or that an earlier fault kept from finishing, has neither passed nor failed."""

    match: str
    events: int
    passed: set[CheckName] = field(default_factory=set)
    faults: dict[CheckName, Fault] = field(default_factory=dict)
    final: Match | None = None
    """The match after its last event, if the rules could be run that far."""

    def fail(self, fault: Fault) -> None:
        known = self.faults.get(fault.check)
        if known is None or fault.seq < known.seq:
            self.faults[fault.check] = fault

    @property
    def ok(self) -> bool:
        return not self.faults

    @property
    def needs_upgrade(self) -> bool:
        """Nothing is wrong, as far as this release can check."""
        return bool(self.faults) and all(isinstance(fault, NeedsUpgrade) for fault in self.faults.values())

    @property
    def first_fault(self) -> Fault | None:
        in_order = (self.faults[name] for name in CheckName if name in self.faults)
        return min(in_order, key=lambda fault: fault.seq, default=None)

    @property
    def sound_events(self) -> int:
        """How many events come before the first bad one."""
        fault = self.first_fault
        return fault.seq - 1 if fault else self.events

    @property
    def fault(self) -> dict[str, Any] | None:
        """The entry of `checks` that names the first bad event."""
        fault = self.first_fault
        return fault.describe() if fault else None

    @property
    def checks(self) -> list[dict[str, Any]]:
        return [
            self.faults[name].describe() if name in self.faults else {"name": name.value, "ok": True}
            for name in CheckName
            if name in self.faults or name in self.passed
        ]

    def describe(self) -> dict[str, Any]:
        return {"ok": self.ok, "checks": self.checks}

    def explain(self) -> str:
        if fault := self.first_fault:
            return f"{self.match} fails the check `{fault.check}` at event {fault.seq}. {fault.detail}"
        return f"{self.match} passes every check."
