"""The audit's check of looks: each that the operators' log has must be in its match's own log too."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from eonlog.auditor.fetching import LogRecord, looks_in
from eonlog.auditor.matches import Finding
from eonlog.auditor.state import Fault, NotedLook, State
from eonlog.projections.matches.views import timestamp


@dataclass
class LookCheck:
    state: State
    _met: dict[tuple[str, str, int | None], dict[str, Any]] = field(default_factory=dict)

    @property
    def listed(self) -> list[dict[str, Any]]:
        """The looks that this run has met in either log, oldest first. Entries under one mark are one look."""
        return sorted(self._met.values(), key=lambda look: look["at"])

    def take_in(self, records: Iterable[LogRecord]) -> None:
        """New events of the operators' log. A look waits in the state until its match has finished."""
        for entry in looks_in(records):
            data = entry.data
            self._list({"match": data.match, "seq": data.mark, "account": data.account, "at": timestamp(entry.at)})
            if not data.damaged:
                noted = self.state.looks.setdefault(data.match, [])
                if all((each.account, each.mark) != (data.account, data.mark) for each in noted):
                    noted.append(NotedLook(entry.seq, data.account, data.mark))

    def compare(self, finding: Finding, *, is_new: bool) -> None:
        match = finding.leaf.match
        noted = self.state.looks.pop(match, [])
        if finding.looks is None:
            return
        for look in finding.looks if is_new else ():
            self._list(look)
        marks = {(look["account"], look["seq"]) for look in finding.looks}
        for each in noted:
            if (each.account, each.mark) not in marks:
                detail = f"Event {each.entry} of the operators' log has a look by {each.account} at {match}"
                self.state.record(Fault("looks", f"{detail}, whose own log lacks it.", match, each.mark))

    def lost(self, saved: Mapping[str, list[NotedLook]]) -> list[str]:
        """A restore takes a look out of both logs, but the operator has still seen the cards."""
        return [
            f"The restore has lost the mark of a look by {each.account} at {match}."
            for match, noted in saved.items()
            for each in noted
            if each not in self.state.looks.get(match, ())
        ]

    def _list(self, look: dict[str, Any]) -> None:
        self._met.setdefault((look["match"], look["account"], look["seq"]), look)
