"""Folds events into a match. It computes no prompt, runs no rule and draws no chance."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from eonlog.events.records import FORMAT_VERSION, Event, Record, Sealed
from eonlog.games.kit import Clock, Game, Pack, Setup, Viewer, Words, clone
from eonlog.games.kit.effects import narrate, restore
from eonlog.referee.clocks import Question, Timer, prompt_id
from eonlog.referee.effects import RULINGS
from eonlog.referee.event_types import MATCH_EVENTS
from eonlog.referee.match import BOT_PREFIX, OPEN_SEAT, REFEREE, Match, Seat, Terms
from eonlog.referee.past import extend_trail

ANSWERS = frozenset(name for name, kind in MATCH_EVENTS.items() if kind.answers)


class Unreplayable(ValueError):
    """A log needs something that this installation does not know."""


def blank_match(
    game: Game[Any], pack: Pack[Any], match_id: str, at: int, seed: bytes, data: dict[str, Any], parent: Match | None
) -> Match:
    """A match before its first event, whose `data` this is. A fork's `parent` is at the position that it names."""
    if data["rules"] > game.rules:
        raise Unreplayable(f"{match_id} needs version {data['rules']} of the rules of {game.title}; upgrade Eonlog")
    if data.get("referee", 1) > REFEREE:
        raise Unreplayable(f"{match_id} needs version {data['referee']} of the referee; upgrade Eonlog")
    clock = Clock(**data["clock"]) if data["clock"] else None
    setup = Setup(len(data["seats"]), pack.contents, msgspec.convert(data["options"], game.options), data["rules"])
    seats = [
        Seat(Timer(clock.bank * 1000 if clock else 0), bot=None if kind == OPEN_SEAT else kind.removeprefix(BOT_PREFIX))
        for kind in data["seats"]
    ]
    ancestors, table = (parent.terms.ancestors + 1, clone(parent.state)) if parent else (0, None)
    return Match(
        Terms(match_id, game, pack, setup, clock, seed, at, data, ancestors, table), seats, clone(table), at=at
    )


def match_before(created: Event, game: Game[Any], pack: Pack[Any], parent: Match | None = None) -> Match:
    """The match to which a log's first event, and then all the others, can be applied."""
    if created["type"] != "match_created":
        raise Unreplayable("a log starts with match_created")
    seed = bytes.fromhex(created["effects"][0]["secret"]["seed"])
    return blank_match(game, pack, created["match"], created["at"], seed, created["data"], parent)


def apply_event(match: Match, event: Event, event_hash: str, body: bytes) -> None:
    """Move a match, in place, past its next event, whose stored bytes are `body`."""
    if event["v"] != FORMAT_VERSION or event["type"] not in MATCH_EVENTS:
        raise Unreplayable(f"event {event['seq']} is of an unknown kind: {event['type']!r}, version {event['v']!r}")
    match.at = event["at"]
    evolve = match.terms.game.evolve
    for effect in event["effects"]:
        if ruling := RULINGS.get(effect["type"]):
            restore(ruling, effect).apply(match)
        else:
            evolve(match.state, effect)
    close_event(match, event, event_hash, body)
    match.memo.clear()


def replay(match: Match, records: Iterable[Record | Sealed]) -> Match:
    """A copy of the match, moved past these records."""
    match = match.copy()
    for record in records:
        apply_event(match, record.event, record.hash, record.body)
    return match


def close_event(match: Match, event: Event, event_hash: str, body: bytes) -> None:
    """What is left once an event's effects are applied: the head, the questions and the clocks."""
    match.seq, match.hash = event["seq"], event_hash
    match.chance_uses += event.get("draws", 0)
    if event["type"] != "secrets_read":
        match.active_at = match.at
    kind = MATCH_EVENTS[event["type"]]
    answered = event["seat"] if kind.answers else None
    if "signed" in event["data"]:
        player = event["data"].get("player") or match.seats[event["seat"]].player
        match.signed_at = {**match.signed_at, str(player): match.seq}
    if kind.settle:
        kind.settle(match, event)
    if match.trail:
        match.trail = extend_trail(match.trail, event, match.state)
    if match.past is not None:
        match.past = body, match.past
    for ask in event.get("asks", ()):
        _ask(match, ask, answered=ask["seat"] == answered)


def _ask(match: Match, ask: Mapping[str, Any], *, answered: bool) -> None:
    seat, clock, now = match.seats[ask["seat"]], match.terms.clock, match.play_time
    before = seat.question
    if before and clock and not seat.bot:
        seat.timer.stop(before, now)
    if "decision" not in ask:
        seat.question = None
        return
    turn, decision = ask["turn"], ask["decision"]
    goes_on = before is not None and before.turn == turn and before.decision == decision
    if before and goes_on and not answered:
        since = before.awaited_since if before.awaited else now
        seat.question = Question(before.id, before.since, turn, decision, ask["urgency"], before.extended, since)
        return
    new_id = prompt_id(ask["seat"], match.seq, match.hash)
    seat.question = Question(new_id, match.seq, turn, decision, ask["urgency"], False, now)
    if clock and not goes_on:
        seat.timer.start(clock, seat.question, now)


def narrate_effect(game: Game[Any], effect: Mapping[str, Any], viewer: Viewer, words: Words) -> str:
    if ruling := RULINGS.get(effect["type"]):
        return narrate(ruling, effect, words, with_secret=False)
    return game.narrate(effect, viewer, words)
