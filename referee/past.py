"""Lays a match's table again from its own events, for a rewind. Unlike a trail, it costs next to nothing until then."""

from collections.abc import Iterator
from typing import Any

import orjson

from eonlog.events.records import Event
from eonlog.games.kit import clone
from eonlog.games.kit.effects import StoredEffect
from eonlog.games.kit.trail import Trail
from eonlog.referee.match import Match

RULING_PREFIX = "referee."
_GOING_BACK = ("move_taken_back", "match_rewound")


def started_at(match: Match) -> int:
    """The `seq` of `match_started`, in an unfinished match that has one."""
    return match.seq + 1 - sum(1 for _ in _backwards(match))


def lay_table(match: Match, to: int) -> None:
    """Give the match the game's state, and the trail, that it had after that event."""
    terms, trail = match.terms, None
    state = terms.game.new_state(terms.setup) if terms.forked_table is None else clone(terms.forked_table)
    for event in _standing_after(match, to):
        for effect in _played_in(event):
            terms.game.evolve(state, effect)
        if terms.takebacks:
            trail = extend_trail(trail, event, state) if trail else Trail.begin(event["seq"], state)
    match.state, match.trail = state, trail


def extend_trail(trail: Trail, event: Event, state: Any) -> Trail:
    """`state` is the one after the event."""
    played = _played_in(event)
    mover = event["seat"] if event["type"] == "action_taken" and event["data"]["by"] == "player" else None
    is_step = (played or mover is not None) and trail.seq < event["seq"]
    return trail.then(event["seq"], mover, played, state) if is_step else trail


def _played_in(event: Event) -> list[StoredEffect]:
    return [effect for effect in event["effects"] if not effect["type"].startswith(RULING_PREFIX)]


def _standing_after(match: Match, to: int) -> Iterator[Event]:
    """The events up to that one that had not been undone by then, from `match_started` on."""
    standing = []
    for seq, body in zip(range(match.seq, 0, -1), _backwards(match), strict=False):
        if seq <= to:
            standing.append(body)
            if (event := orjson.loads(body))["type"] in _GOING_BACK:
                to = event["data"]["to"]
    return map(orjson.loads, reversed(standing))


def _backwards(match: Match) -> Iterator[bytes]:
    past = match.past
    while past:
        body, past = past
        yield body
