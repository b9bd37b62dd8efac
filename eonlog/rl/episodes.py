"""One match with no log and no clocks, in which one seat at a time is asked."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any

from eonlog.events.canonical import digest
from eonlog.games.kit import Answer, Game, Pack, Prompt, Sandbox, Sight, Viewer
from eonlog.games.kit.game import Bot
from eonlog.games.registry import installed_games
from eonlog.referee.match import OPEN_SEAT
from eonlog.referee.new_match import EVENT_LIMIT, NewMatch
from eonlog.referee.refusals import InvalidRequest


@dataclass(frozen=True)
class Terms:
    """What all of an environment's matches share."""

    game: Game[Any]
    seats: int
    options: dict[str, Any]
    pack: Pack[Any]

    @classmethod
    def checked(
        cls, game: str | Game[Any], seats: int, options: Mapping[str, Any] | None, pack: Pack[Any] | None
    ) -> "Terms":
        """With the options' defaults filled in, or `ValueError` if the service would refuse such a match."""
        game = installed_games()[game] if isinstance(game, str) else game
        pack = pack or game.standard_pack
        if pack.format.contents is not game.pack.contents:
            raise ValueError(f"That pack is for {pack.document['game']}.")
        try:
            data = NewMatch(game, pack, "", [OPEN_SEAT] * seats, options or {}, visibility="private").data(b"")
        except InvalidRequest as refusal:
            raise ValueError(str(refusal)) from None
        return cls(game, seats, data["options"], pack)

    @cached_property
    def pack_hash(self) -> str:
        return digest(self.pack.document)

    def bot(self, bot: str | Bot) -> Bot:
        if not isinstance(bot, str):
            return bot
        if bot not in self.game.bot_levels:
            raise ValueError(f"{self.game.title} has no bot {bot!r}. It has: {', '.join(self.game.bot_levels)}.")
        return self.game.bot_levels[bot]

    def __deepcopy__(self, _: object) -> "Terms":
        return self


class Episode:
    """`asked` is the seat whose move it is and its prompt, or None once the match is over.

    Seats are asked as the referee asks bots: after each event, those with optional prompts and then one of the
    others, in a random order, until one answers.
    """

    def __init__(self, terms: Terms, seed: int, most_events: int = EVENT_LIMIT) -> None:
        self.terms = terms
        self.sandbox = Sandbox(terms.game, terms.seats, seed, terms.options, terms.pack)
        self._most_events = most_events
        self._order, self._bots_random = Random(f"order {seed}"), Random(f"bots {seed}")
        self._queue: list[tuple[int, Prompt]] = []
        self._go_on()

    @property
    def asked(self) -> tuple[int, Prompt] | None:
        return self._queue[0] if self._queue else None

    def view(self, seat: int) -> Any:
        return self.sandbox.view(Viewer(seat))

    def give(self, answer: Answer | None) -> None:
        """The answer of the seat that is asked. None leaves an optional prompt, and is the default of any other."""
        seat, prompt = self._queue[0]
        if answer := answer or prompt.default:
            fitted = prompt.fit(answer)
            self.sandbox.run(lambda table: self.terms.game.decide(table, seat, fitted))
            self._go_on()
        else:
            del self._queue[0]

    def let_bot_answer(self, bot: Bot) -> None:
        seat, prompt = self._queue[0]
        self.give(bot(Sight(seat, self.view(seat), prompt, self.terms.pack.contents), self._bots_random))

    def rewards(self) -> list[float]:
        """They add up to 0. A sole winner gets 1, winners share, and with no winner all get 0."""
        winners, seats = self.sandbox.result().winners, self.terms.seats
        if not winners or seats == 1:
            return [float(bool(winners))] * seats
        return [((seat in winners) * seats / len(winners) - 1) / (seats - 1) for seat in range(seats)]

    def outcome(self) -> dict[str, Any]:
        result = self.sandbox.result()
        return {"winners": list(result.winners), "scores": list(result.scores)}

    def _go_on(self) -> None:
        self._queue = []
        while not self.sandbox.ended and len(self.sandbox.history) <= self._most_events:
            asked = [(seat, prompt) for seat in range(self.terms.seats) if (prompt := self.sandbox.prompt(seat))]
            if not all(prompt.optional for _, prompt in asked):
                self._order.shuffle(asked)
                self._queue = sorted(asked, key=lambda each: not each[1].optional)
                return
            self.sandbox.run(self.terms.game.resolve)
