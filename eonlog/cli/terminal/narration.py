"""Matches and events, as the API shows them, in lines for a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import orjson

from eonlog.games.kit import joined
from eonlog.output import plain
from eonlog.projections.matches.names import label_of


def seat_name(seat: dict[str, Any], *, has_accounts: bool = True) -> str:
    """The same name that narration uses. The players of a file, or of an imported match, have no accounts."""
    if seat["player"]:
        return plain(label_of(seat["player"]) or f"{'Erased player' if has_accounts else 'Seat'} {seat['seat']}")
    return f"{'Bot' if seat['bot'] else 'Seat'} {seat['seat']}"


def short_time(timestamp: str) -> str:
    return timestamp[:19].replace("T", " ")


def winners_in(match: Mapping[str, Any]) -> list[int]:
    """Of a finished match. A service of release 1.1 has only the outcome's."""
    return list(match.get("winners", match["outcome"]["winners"]))


def ruling_lines(match: Mapping[str, Any], names: Sequence[str]) -> Iterator[str]:
    """Newest first, since the last one counts."""
    for age, ruling in enumerate(reversed(match.get("rulings", ()))):
        what = "voided this match" if ruling["kind"] == "void" else "ruled this match a draw"
        if winners := ruling.get("winners"):
            what = f"ruled that {joined([names[seat] for seat in winners])} won"
        who = "Earlier, an operator" if age else "An operator"
        yield plain(f"{who} {what} ({short_time(ruling['at'])}). The reason given: {ruling['reason']}")


def compact(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and value and all(isinstance(item, str | int) for item in value):
        return ", ".join(map(compact, value))
    return orjson.dumps(value).decode()


def answer_of(event: dict[str, Any]) -> str:
    """What was played, if the viewer may know."""
    data = event.get("data", {})
    if "action" not in data:
        return ""
    args = "; ".join(f"{name}: {compact(value)}" for name, value in data["args"].items())
    return f"{data['action']} ({args})" if args else str(data["action"])


def text_of(effect: dict[str, Any], event: dict[str, Any]) -> str:
    if effect["type"] == "referee.time_ran_out" and "timeout" in event:
        return f"{effect['text']} {event['timeout']['text']}"
    return str(effect["text"])


def event_lines(event: dict[str, Any]) -> Iterator[str]:
    parts = [f"{event['seq']:>4}", short_time(event["at"]), event["type"]]
    if event["seat"] is not None:
        parts.append(f"seat {event['seat']}" + (" (bot)" if event.get("data", {}).get("by") == "bot" else ""))
    yield plain("  ".join(filter(None, [*parts, answer_of(event)])))
    for effect in event["effects"]:
        if text := text_of(effect, event):
            yield plain(f"      {text}")


def outline(value: Any, indent: str = "") -> Iterator[str]:
    """Any JSON, for a game that cannot be drawn here."""
    for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
        nested = isinstance(inner, dict) or (isinstance(inner, list) and any(isinstance(i, dict | list) for i in inner))
        if nested and inner:
            yield plain(f"{indent}{name}:")
            yield from outline(inner, indent + "  ")
        else:
            yield plain(f"{indent}{name}: {compact(inner)}")
