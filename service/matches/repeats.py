"""A signed command that has no id of its own, such as a resignation, is recognised by its signature."""

from collections.abc import Mapping
from typing import Any

from eonlog.events.records import Record
from eonlog.projections.matches.history import History


def earlier_record(history: History, player: str, event_type: str, signed: Mapping[str, Any]) -> Record | None:
    """The event of this type in which the player has already sent this signature."""
    seats, sig = history.match.seats, signed["sig"].encode()
    for record in history.records[max(0, signed["seq"]) :]:
        if sig in record.body and (event := record.event)["type"] == event_type:
            data = event["data"]
            # Only a leaver's seat can have changed hands since, and that event names its player.
            if data.get("signed") == signed and (data.get("player") or seats[event["seat"]].player) == player:
                return record
    return None
