"""A match as text: its table, its cards, its events and its outcome."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from textwrap import wrap
from typing import Any

import click

from eonlog.cli.terminal.narration import ruling_lines, winners_in
from eonlog.client import Match, Prompt
from eonlog.games.kit import Pack, Words, joined, plural, slug
from eonlog.games.registry import GAMES_ON_DEMAND
from eonlog.output import plain
from eonlog.projections.matches.names import label_of

WIDTH = 100
_MOST_CARDS = 8
_ENDINGS = {
    "turn_limit": "The match has reached its limit",
    "resignation": "The match has ended by resignation",
    "abandoned": "The match was abandoned",
    "cancelled": "The match was cancelled",
}


def say(text: str = "", **style: Any) -> None:
    """Everything goes through here, since names and cards are other people's text."""
    shown = plain(text, keep="\n")
    click.echo(click.style(shown, **style) if style else shown)


def seat_names(match: Match) -> list[str]:
    names = [
        (seat["player"] and label_of(seat["player"]))
        or f"{'Bot' if seat['bot'] and not seat['player'] else 'Seat'} {seat['seat']}"
        for seat in match["seats"]
    ]
    return [plain(f"{name} ({seat})" if names.count(name) > 1 else name) for seat, name in enumerate(names)]


def time_left(prompt: Prompt) -> str:
    if not prompt["deadline"]:
        return ""
    seconds = max(0, int((datetime.fromisoformat(prompt["deadline"]) - datetime.now(UTC)).total_seconds()))
    unit, size = ("h", 3600) if seconds >= 7200 else ("min", 60) if seconds >= 120 else ("s", 1)
    return f" ({seconds // size} {unit} left)"


class Screen:
    """`pack` is the service's reply about the match's pack."""

    def __init__(self, pack: Mapping[str, Any]) -> None:
        self._pack = pack
        self._card_names = {card["id"]: plain(card["name"]) for card in pack["catalogue"]}

    def name(self, match: Match, text: str) -> str:
        """A card's name for its id, and players' names for "Seat N": the rules know neither."""
        names = {str(seat): name for seat, name in enumerate(seat_names(match))}
        named = re.sub(r"\b[Ss]eat ([0-9]+)\b", lambda found: names.get(found[1], found[0]), text)
        return self._card_names.get(text) or plain(named)

    def table(self, match: Match) -> str:
        if match["view"] is None:
            return "The table is not laid yet."
        game = GAMES_ON_DEMAND.get(match["game"])
        if game and game.draw and game.rules >= match["rules"]:
            # The game installed here may differ from the service's. Then the outline still shows everything.
            with suppress(Exception):
                contents = Pack(game.pack, {"contents": self._pack["contents"]}).contents
                return game.draw(match["view"], contents, Words(seat_names(match), self._card_names))
        return "\n".join(self._outline(match, match["view"], ""))

    def cards(self, wanted: str) -> str:
        found = [card for card in self._pack["catalogue"] if slug(wanted) in slug(card["name"])]
        found = [card for card in found if slug(card["name"]) == slug(wanted)] or found
        if not found:
            return f'No card has "{wanted}" in its name.'
        if len(found) > _MOST_CARDS:
            return "\n".join(wrap(", ".join(card["name"] for card in found), WIDTH))
        return "\n".join(line for card in found for line in self._card(card))

    def outcome(self, match: Match) -> str:
        outcome, names = match["outcome"], seat_names(match)
        assert outcome is not None
        winners = [names[seat] for seat in winners_in(match)]
        verdict = f"{joined(winners)} {'wins' if len(winners) == 1 else 'win'}" if winners else "Nobody wins"
        lines = [f"{_ENDINGS.get(outcome['reason'], 'The match is over')}. {verdict}.", *ruling_lines(match, names)]
        for name, score, parts in zip(names, outcome["scores"], outcome["breakdown"], strict=False):
            detail = ", ".join(f"{part.replace('_', ' ')} {points}" for part, points in parts.items() if points)
            lines.append(f"  {name}: {plural(score, 'point')}" + (f" ({detail})" if detail else ""))
        if looks := match.get("looks"):
            lines.append(f"An operator looked at this match's secrets while it ran: {plural(looks, 'look')}.")
        return "\n".join(lines)

    def _card(self, card: Mapping[str, Any]) -> list[str]:
        rest = {name: value for name, value in card.items() if name not in ("id", "name", "kind", "text") and value}
        text = f"{card['name']} ({card['kind']}): {card.get('text', '')} {self._inline(rest) if rest else ''}"
        return wrap(text, WIDTH, subsequent_indent="    ")

    def _outline(self, match: Match, part: Mapping[str, Any], indent: str) -> Iterator[str]:
        for key, value in part.items():
            title = f"{indent}{self._card_names.get(key) or key.replace('_', ' ').capitalize()}:"
            if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
                is_by_seat = key in ("seats", "players") and len(value) == len(match["seats"])
                titles = seat_names(match) if is_by_seat else map(str, range(len(value)))
                yield title
                for name, each in zip(titles, value, strict=True):
                    yield f"{indent}  {name}:"
                    yield from self._outline(match, each, f"{indent}    ")
            elif isinstance(value, dict) and any(isinstance(each, dict | list) for each in value.values()):
                yield title
                yield from self._outline(match, value, f"{indent}  ")
            else:
                yield from wrap(f"{title} {self._inline(value)}", WIDTH, subsequent_indent=f"{indent}    ")

    def _inline(self, value: Any) -> str:
        if isinstance(value, dict):
            return ", ".join(f"{self._inline(key)} {self._within(each)}" for key, each in value.items()) or "none"
        if isinstance(value, list):
            return ", ".join(map(self._within, value)) or "none"
        if isinstance(value, bool):
            return "yes" if value else "no"
        return "-" if value is None else self._card_names.get(value, str(value))

    def _within(self, value: Any) -> str:
        return f"({self._inline(value)})" if isinstance(value, dict | list) else self._inline(value)
