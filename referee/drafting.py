"""Writes the events of one command against a working copy of a match."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from eonlog.events.records import Event, Sealed, new_event
from eonlog.games.kit import Effect, Table
from eonlog.games.kit.chance import Chance, chance_key
from eonlog.games.kit.effects import store
from eonlog.referee.clocks import ask_of, urgency_of
from eonlog.referee.event_types import MATCH_EVENTS
from eonlog.referee.match import Match
from eonlog.referee.replay import close_event, replay
from eonlog.referee.signed_moves import command_in

_chance_key = lru_cache(maxsize=4096)(chance_key)


def chance_of(match: Match) -> Chance:
    entropies = tuple([seat.entropy for seat in match.seats])
    return Chance(_chance_key(match.terms.seed, match.terms.id, entropies), match.chance_uses)


class Attempt(NamedTuple):
    """An event for which a game's rules are being run."""

    event_type: str
    seat: int | None = None
    answer: dict[str, Any] | None = None
    ending: str | None = None


@dataclass(frozen=True)
class Sources:
    """What the referee takes from outside, so that an audit can hand it what was recorded."""

    salt: Callable[[], str]
    chance: Callable[[Match], Chance] = chance_of
    stand_in_level: Callable[[Match], str] = lambda match: match.terms.game.stand_in_level
    crash: Callable[[Match, Attempt], None] = lambda match, attempt: None
    """It raises where the rules once did, whether or not they have been mended since."""
    seal: Callable[[Event], Sealed] = Sealed.of


class Draft:
    """`match` is the working copy and `events` what has been written. Drop the draft, and nothing has happened."""

    def __init__(self, match: Match, now: int, sources: Sources, *, in_place: bool = False) -> None:
        """`in_place` spares the copy, for a caller that never goes back to `match`."""
        self._in_place = in_place
        self.before = self.match = match
        self.now = max(now, match.at)
        self.sources = sources
        self.events: list[Sealed] = []
        self.authorship: Mapping[str, Any] = {}
        """A signature, or `signed_moves.BY_SERVICE`. Set it before the command, whose event then has it in `data`."""
        self.labels: list[str] = []
        """For the feed's note of these events."""
        self.players_event: Event | None = None
        """The event that records a player's command."""
        self.failed: Attempt | None = None
        """Set once a game's rules have raised."""

    def running_rules(self, attempt: Attempt) -> "_RunningRules":
        """Whatever is raised in here is the fault of the game's rules."""
        self.sources.crash(self.match, attempt)
        return _RunningRules(self, attempt)

    def drop_unfinished_event(self) -> None:
        """Rules that raise may leave the working copy half changed."""
        self.match = replay(self.before, self.events)

    def write(
        self,
        event_type: str,
        seat: int | None,
        data: dict[str, Any],
        rulings: Sequence[Effect[Match]] = (),
        rule: Callable[[Table[Any]], None] | None = None,
    ) -> None:
        """One event: the referee's effects, then those of a game's rule."""
        if self._in_place:
            self.match.memo.clear()
        elif self.match is self.before:
            self.match = self.before.copy()
        match = self.match
        match.at = self.now
        event = new_event(match.id, match.head, self.now, self.sources.salt(), event_type, data, seat)
        event["effects"] = [store(ruling) for ruling in rulings]
        if self.players_event is None and command_in(event):
            event["data"] = {**data, **self.authorship}
            self.players_event = event
        for ruling in rulings:
            ruling.apply(match)
        if rule:
            chance = self.sources.chance(match)
            table = Table(match.state, chance)
            rule(table)
            event["effects"] += table.effects
            if draws := chance.uses - match.chance_uses:
                event["draws"] = draws
            if asks := self._new_asks(seat if MATCH_EVENTS[event_type].answers else None):
                event["asks"] = asks
        sealed = self.sources.seal(event)
        close_event(match, event, sealed.hash, sealed.body)
        self.events.append(sealed)

    def _new_asks(self, answered: int | None) -> list[dict[str, Any]]:
        """The questions that changed. They are stored so that a replay need not work out any prompt."""
        match = self.match
        game = match.terms.game
        over = game.ending(match.state) is not None
        asks = []
        for number, seat in enumerate(match.seats):
            prompt = match.memo[number] = None if over else game.prompt(match.state, number)
            asked = seat.question and (seat.question.turn, seat.question.decision, seat.question.urgency)
            if number == answered or asked != (prompt and (prompt.turn, prompt.decision, urgency_of(prompt))):
                asks.append(ask_of(number, prompt))
        return asks


@dataclass(slots=True)
class _RunningRules:
    """A class, since a generator would cost each action several times as much."""

    draft: Draft
    attempt: Attempt

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, Exception):
            self.draft.failed = self.attempt


def offered_players(before: Match, after: Match, events: Sequence[Event]) -> list[str]:
    """Those to whom a rival's command has given an optional prompt, or whose prompt its offer has changed."""
    offered = {ask["seat"] for event in events for ask in event.get("asks", ()) if ask.get("urgency") == "optional"}
    offers = {offer.stored_as for offer in after.terms.game.offers}
    if offers and any(effect["type"] in offers for event in events for effect in event["effects"]):
        asked = (number for number, seat in enumerate(after.seats) if seat.player and seat.question)
        offered |= {number for number in asked if before.prompt(number) != after.prompt(number)}
    seats = (after.seats[number] for number in sorted(offered - {events[-1]["seat"]}))
    return [seat.player for seat in seats if seat.player and not seat.bot]
