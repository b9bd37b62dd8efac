"""The contract between a game and everything that runs it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any, Generic, Literal, TypeAlias, TypeVar

from eonlog.games.kit import effects
from eonlog.games.kit.effects import Effect
from eonlog.games.kit.packs.format import NoCards, PackFormat
from eonlog.games.kit.packs.pack import Pack
from eonlog.games.kit.packs.reading import read_pack
from eonlog.games.kit.prompts import Answer, Prompt
from eonlog.games.kit.table import Table
from eonlog.games.kit.words import Words

S = TypeVar("S")
P = TypeVar("P")
V = TypeVar("V")
Chosen = TypeVar("Chosen")


@dataclass(frozen=True)
class NoOptions:
    """The options of a game that has none."""


@dataclass(frozen=True)
class Setup(Generic[P, Chosen]):
    """What is fixed for a whole match. Where a later rules version differs, the rules branch on `rules`."""

    seats: int
    pack: P
    options: Chosen
    rules: int


@dataclass(frozen=True)
class Clock:
    seconds: int
    bank: int = 0
    per: Literal["decision", "turn"] = "decision"


@dataclass(frozen=True)
class Viewer:
    """A seat, the public, or someone who sees everything, the order of decks included."""

    seat: int | None = None
    sees_all: bool = False

    def sees(self, seat: int) -> bool:
        """Whether this viewer may know that seat's secrets."""
        return self.sees_all or seat == self.seat

    def sees_secret_of(self, stored_effect: Mapping[str, Any]) -> bool:
        return "secret" in stored_effect and (self.sees_all or self.seat in stored_effect["seen_by"])


PUBLIC = Viewer()
ALL = Viewer(sees_all=True)


@dataclass(frozen=True)
class LayeredView(Generic[S, V]):
    """A game's `view` in two steps, so that the service works out a position's public part once for all viewers."""

    public: Callable[[S], V]
    reveal: Callable[[V, S, Viewer], V]
    """The public view with a viewer's secrets in it. It copies what it changes, since other viewers get the rest."""

    def __call__(self, state: S, viewer: Viewer) -> V:
        return self.reveal(self.public(state), state, viewer)


class Ending(StrEnum):
    RULES = "rules"
    TURN_LIMIT = "turn_limit"


@dataclass(frozen=True)
class Result:
    """`scores` and `breakdown` have one entry a seat. A breakdown's keys are in snake_case, and add up to the score."""

    winners: Sequence[int]
    scores: Sequence[int]
    breakdown: Sequence[Mapping[str, int]]


def leaders(ranks: Sequence[Any], contenders: Iterable[int]) -> list[int]:
    """The contenders with the highest rank. A rank is a score, or a tuple of a score and its tie-breaks."""
    seats = list(contenders)
    best = max((ranks[seat] for seat in seats), default=None)
    return [seat for seat in seats if ranks[seat] == best]


@dataclass(frozen=True)
class Sight(Generic[V, P]):
    """All that a bot is given: what a player in its seat could fetch."""

    seat: int
    view: V
    prompt: Prompt
    pack: P


Bot: TypeAlias = Callable[[Sight[Any, Any], Random], Answer | None]
"""A bot may return None to leave an optional prompt unanswered."""


def random_bot(sight: Sight[Any, Any], random: Random) -> Answer | None:
    if sight.prompt.optional and random.random() < 0.5:
        return None
    return sight.prompt.sample(random)


@dataclass(frozen=True)
class CardUse:
    """For the simulator: the catalogue's `kinds` that can be used, and the uses in one effect.

    `in_effect` also gets the pack's contents. A use is a seat and a card that it played, bought or won, not one
    that it drew or discarded.
    """

    kinds: Sequence[str]
    in_effect: Callable[[Effect[Any], Any], Iterable[tuple[int, str]]]


@dataclass(frozen=True)
class Transfer:
    """Something of worth that one seat chose to hand to another. `amount` counts cards, cubes or the like."""

    giver: int
    taker: int
    amount: int


class UnknownEffect(ValueError):
    pass


@dataclass(frozen=True, eq=False, kw_only=True)
class Game(Generic[S]):
    """A game, declared as pure functions over its state: an unfrozen dataclass that only effects change."""

    id: str
    title: str
    summary: str
    seats: range
    clock: Clock
    """The default, generous enough for a first match."""
    rules: int = 1
    """The version that new matches get. Raise it when old inputs would produce something else."""
    options: type[Any] = NoOptions
    """A frozen dataclass in which every field has a default."""
    pack: PackFormat[Any] = field(default_factory=lambda: PackFormat(NoCards))
    refuse_setup: Callable[[Setup[Any, Any]], str | None] = lambda _: None
    """Why these seats, options and pack cannot be played together, if they cannot."""

    effects: Sequence[type[Effect[S]]]
    new_state: Callable[[Setup[Any, Any]], S]
    """The table before anything is dealt."""
    set_up: Callable[[Table[S]], None]
    prompt: Callable[[S, int], Prompt | None]
    decide: Callable[[Table[S], int, Answer], None]
    """Play an answer. It fits the seat's prompt, so there is nothing left to check."""
    resolve: Callable[[Table[S]], None] = lambda _: None
    """Close a phase. A worker runs it whenever the match has not ended and waits for no seat."""
    phase: Callable[[S], str]
    ending: Callable[[S], Ending | None]
    score: Callable[[S, Sequence[int]], Result]
    """The standing at any moment, since a match can be cut short. Only the given seats can win."""

    view: Callable[[S, Viewer], Mapping[str, Any]]
    """JSON built up from allowed fields. It shares no list or dict with the state."""
    view_type: type[Any]
    """The `TypedDict` that `view` returns. It becomes the view's schema in the OpenAPI file."""
    draw: Callable[[Any, Any, Words], str] | None = None
    """A view and the pack's contents as plain text, at most 100 columns wide, for a terminal."""
    board: Path | str | None = None
    """The folder of a web board inside the game's own package: `board.js`, `board.css`, `guide.js`, `cover.svg`."""
    bots: Mapping[str, Bot] = field(default_factory=dict)
    """Levels beyond `random`, weakest first."""
    stand_in: str | None = None
    """The level that plays for someone who has timed out or resigned. Without it, the strongest does."""
    sample_state: Callable[[Sight[Any, Any], Random], S] | None = None
    """For search: a whole state that gives the seat this view and prompt, with all that it cannot see dealt anew."""
    card_use: CardUse | None = None
    length: Callable[[S], Mapping[str, int]] = lambda _: {}
    """For the simulator: a match's length in the game's own units besides turns, such as `{"rounds": 9}`."""
    offers: Sequence[type[Effect[S]]] = ()
    """The effects that can change another seat's prompt while it is open. Its player then gets a notice."""
    transfers: Mapping[type[Effect[S]], Callable[[Any], Iterable[Transfer]]] = field(default_factory=dict)
    """For `eonlog screen`: the effects in which seats give each other something, and the transfers in one."""

    mask: Callable[[S, Viewer], None]
    """For the twin test: blank out, in a copy of the state, all that the rules hide from this viewer."""
    disclosures: Sequence[type[Effect[S]]] = ()
    """For the twin test: effects by which the rules show something of hidden cards without naming them, as a total."""
    census: Callable[[S], Mapping[str, int]] = lambda _: {}
    """For the conformance suite: every card and cube, counted wherever it is. The counts never change once set up."""

    def __post_init__(self) -> None:
        if self.board is not None and not (Path(self.board).is_absolute() and Path(self.board).is_dir()):
            raise ValueError(
                f"the board {self.board} is not the absolute path of a folder; is it in the package's data?"
            )
        if self.stand_in not in (None, *self.bot_levels):
            raise ValueError(f"the stand_in {self.stand_in!r} is not among the levels: {', '.join(self.bot_levels)}")

    @cached_property
    def bot_levels(self) -> Mapping[str, Bot]:
        return {"random": random_bot, **self.bots}

    @cached_property
    def stand_in_level(self) -> str:
        return self.stand_in or list(self.bot_levels)[-1]

    @cached_property
    def standard_pack(self) -> Pack[Any]:
        if self.pack.standard is None:
            return Pack.of(self.pack, self.id, "standard", self.pack.contents())
        return read_pack(self.pack, self.pack.standard)

    def rules_version(self, wanted: int | None) -> int:
        """The newest, unless another is wanted."""
        if wanted is not None and not 1 <= wanted <= self.rules:
            versions = f"the versions 1 to {self.rules}" if self.rules > 1 else "only version 1"
            raise ValueError(f"{self.title} has {versions} of its rules, not {wanted}")
        return wanted or self.rules

    def evolve(self, state: S, stored_effect: Mapping[str, Any]) -> None:
        effects.restore(self._effect_class(stored_effect), stored_effect).apply(state)

    def narrate(self, stored_effect: Mapping[str, Any], viewer: Viewer, words: Words) -> str:
        with_secret = viewer.sees_secret_of(stored_effect)
        return effects.narrate(self._effect_class(stored_effect), stored_effect, words, with_secret=with_secret)

    def discloses(self, stored_effect: Mapping[str, Any]) -> bool:
        kind = self._effect_class(stored_effect)
        return kind in self.disclosures or effects.restore(kind, stored_effect).discloses()

    @cached_property
    def _effect_classes(self) -> dict[str, type[Effect[S]]]:
        return {kind.stored_as: kind for kind in self.effects}

    def _effect_class(self, stored_effect: Mapping[str, Any]) -> type[Effect[S]]:
        try:
            return self._effect_classes[stored_effect["type"]]
        except KeyError:
            raise UnknownEffect(f"{self.title} has no effect {stored_effect['type']!r}") from None
