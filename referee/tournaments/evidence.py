"""What else a tournament's log calls for: leaves in the ledger, and the logs of matches.

The log need not have been checked, so its events may have any shape.
"""

from collections.abc import Sequence

from eonlog.events.records import Record
from eonlog.referee.verification.seals import member


def in_ledger(records: Sequence[Record]) -> Sequence[Record]:
    """Those that have leaves: the end, and each ruling after it.

    An end that release 1.1 wrote has none, until a ruling follows it. That release recorded no `version`.
    """
    ends = (at for at, record in enumerate(records) if member(record.event, "type") == "tournament_ended")
    entered = records[next(ends, len(records)) :]
    if len(entered) == 1 and not any(member(each.event, "data", "version") for each in (records[0], entered[0])):
        return []
    return entered


def matches_named(records: Sequence[Record]) -> list[str]:
    named = []
    for record in records:
        data = member(record.event, "data")
        tables = member(data, "tables")
        named += [member(each, "match") for each in tables] if isinstance(tables, list) else [member(data, "new_match")]
    return list(dict.fromkeys(match for match in named if isinstance(match, str)))
