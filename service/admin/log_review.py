"""The operators' log as people read it: newest first, checked, searched, and with names. Damage is a finding."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import Any

from eonlog.events.records import CorruptLog, Record
from eonlog.events.store.operators_log import OperatorsLog
from eonlog.projections.matches.views import timestamp
from eonlog.referee.verification.seals import member
from eonlog.service.accounts.records import Accounts

MOST_ENTRIES_A_SEARCH = 5000
_MOST_FAULTS_LISTED = 20
_LONGEST_GAP_IN_A_RUN_MS = 10 * 60_000
_LATEST_TIME = 2**47
"""A time in the year 6429. A later one may not fit in a date."""


@dataclass
class _Entry:
    """An entry of the log. One that has a fault shows what it claims, as far as that can be read."""

    id: str
    record: Record
    check: Callable[[], str | None]
    type: str
    at: int | None
    data: dict[str, Any]

    @cached_property
    def fault(self) -> str | None:
        """It is checked when this is first asked, so a search checks only the entries that it shows."""
        return _sentence(cause) if (cause := self.check()) else None

    @property
    def is_a_step(self) -> bool:
        """Whether it is a look such as a replay or a live audit makes at each event.

        Runs of those are one row; exports never are.
        """
        return self.type == "secrets_read" and not self.fault and self.data["read"] in ("match", "events")

    def goes_on_from(self, earlier: "_Entry") -> bool:
        return (
            self.is_a_step
            and earlier.is_a_step
            and self.record.seq == earlier.record.seq + 1
            and all(self.data[name] == earlier.data[name] for name in ("account", "match"))
            and (self.at or 0) - (earlier.at or 0) <= _LONGEST_GAP_IN_A_RUN_MS
        )

    def fits(self, event_type: str | None, account: str | None, text: str) -> bool:
        return (
            event_type in (None, self.type)
            and account in (None, self.data.get("account"))
            and text.casefold() in "\n".join(map(str, self.data.values())).casefold()
        )


@dataclass(frozen=True)
class LogReview:
    log: OperatorsLog
    accounts: Accounts

    def rows(
        self, limit: int, cursor: str | None, event_type: str | None, account: str | None, text: str
    ) -> tuple[list[dict[str, Any]], str | None]:
        """A page of rows, and the next cursor.

        A search stops after `MOST_ENTRIES_A_SEARCH` entries, even if it has no row.
        """
        runs: list[list[_Entry]] = []
        entries, read_to = self._entries(cursor), None
        for entry in islice(entries, MOST_ENTRIES_A_SEARCH):
            if runs and runs[-1][-1].goes_on_from(entry):
                runs[-1].append(entry)
            elif entry.fits(event_type, account, text):
                if len(runs) == limit:
                    break
                runs.append([entry])
            read_to = entry.id
        else:
            read_to = read_to if next(entries, None) else None
        return [self._describe(run) for run in runs], read_to

    def check(self) -> dict[str, Any]:
        """Check the whole log as it is stored now.

        It also gives the types and accounts that the log can be searched by.
        """
        faults: dict[int, str] = {}
        if fault := self.log.check.end().fault:
            faults[fault.seq] = _sentence(fault.cause)
        events, types, accounts = 0, set(), set()
        for entry in self._entries(None):
            events += 1
            if entry.fault:
                faults[entry.record.seq] = entry.fault
            else:
                types.add(entry.type)
                accounts.add(entry.data.get("account", ""))
        return {
            "ok": not faults,
            "events": events,
            "faulty": len(faults),
            "faults": [{"seq": seq, "detail": detail} for seq, detail in sorted(faults.items())[:_MOST_FAULTS_LISTED]],
            "types": sorted(types),
            "accounts": self.accounts.names(sorted(accounts - {""})),
            **({"closed": self._is_closed()} if faults else {}),
        }

    def _is_closed(self) -> bool:
        """Whether an operator has closed all the damage that there is. Any other is noted."""
        with suppress(CorruptLog):
            self.log.check.inspect()
            return True
        return False

    def _entries(self, before: str | None) -> Iterator[_Entry]:
        for entry_id, record, after in self.log.check.linked(before):
            event = None
            with suppress(ValueError):
                event = record.event
            event_type, at, data = (member(event, name) for name in ("type", "at", "data"))
            yield _Entry(
                entry_id,
                record,
                partial(self.log.check.why_faulty, record, after),
                event_type if isinstance(event_type, str) else "",
                at if isinstance(at, int) and 0 <= at < _LATEST_TIME else None,
                data if isinstance(data, dict) else {},
            )

    def _describe(self, run: list[_Entry]) -> dict[str, Any]:
        newest, oldest = run[0], run[-1]
        named = [each for name in ("account", "player") if isinstance(each := newest.data.get(name), str)]
        row = {
            "seq": newest.record.seq,
            "at": timestamp(newest.at),
            "type": newest.type,
            "data": newest.data,
            "hash": newest.record.hash,
            "fault": newest.fault,
            "names": self.accounts.names(named),
        }
        if len(run) > 1:
            eyes = sorted({entry.data["as"] for entry in run})
            row["run"] = {"count": len(run), "from_seq": oldest.record.seq, "from_at": timestamp(oldest.at), "as": eyes}
        return row


def _sentence(cause: str) -> str:
    return f"{cause.capitalize()}."
