"""The table. Its parts are tuples and frozen dataclasses, so that a copy of the state shares them."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from eonlog.games.age_of_eon.cards import Cards, Symbol
from eonlog.games.age_of_eon.layout import LAND_AND_SEAT, LANDS, SEALS_A_BATTLE, SEATS, SPACE_IDS, SPACES_A_SIDE
from eonlog.games.kit import Setup

RULES = 2


class Phase(StrEnum):
    EMPIRES = "empires"
    CHARACTERS = "characters"
    STONE = "stone"
    BATTLE = "battle"
    SCORING = "scoring"
    FINISHED = "finished"


class Step(StrEnum):
    """What the active seat is asked in a battle."""

    TURN = "turn"
    FLIP = "flip"
    DISCARD = "discard"
    EXTRA_PLAY = "extra_play"


@dataclass(frozen=True, slots=True)
class Placed:
    """A card on a Land. It is `secret` from its face-down play until it is first turned up."""

    space: str
    card: str
    face_up: bool = True
    secret: bool = False
    protected: bool = False
    boost: int = 0


@dataclass(frozen=True, slots=True)
class Side:
    """One seat's half of a Land. `seals` are those that the rival has cast on it."""

    cards: tuple[Placed, ...] = ()
    seals: int = 0

    @property
    def free(self) -> int:
        return SPACES_A_SIDE - len(self.cards) - self.seals

    def without_secrets(self) -> "Side":
        return Side(tuple(replace(placed, card="") if placed.secret else placed for placed in self.cards), self.seals)


EMPTY_SIDES = (Side(),) * len(LANDS)


@dataclass(frozen=True, slots=True)
class Land:
    empire: str
    command: Symbol
    homeland_of: int | None


@dataclass(frozen=True)
class BattleResult:
    """`power` is by Land and then by seat. A winner of None is a tie."""

    power: tuple[tuple[int, ...], ...]
    land_winners: tuple[int | None, ...]
    winner: int | None


@dataclass(frozen=True)
class Battlefield:
    """The table as a battle left it, in its last `turn`. It holds only what everyone saw, and no rule reads it."""

    turn: int
    lands: tuple[Land, ...]
    sides: tuple[tuple[Side, ...], ...]
    face_down_power: tuple[int, ...]


@dataclass(slots=True)
class Player:
    empire: str | None = None
    has_ordered: bool = False
    character: str | None = None
    waiting: tuple[str, ...] = ()
    defeated: tuple[str, ...] = ()
    deck: tuple[str, ...] = ()
    hand: tuple[str, ...] = ()
    """Weakest first."""
    discards: tuple[str, ...] = ()
    sides: tuple[Side, ...] = EMPTY_SIDES
    seals_left: int = SEALS_A_BATTLE
    force_used: bool = False
    face_down_power: int = 0

    def placed(self) -> list[Placed]:
        return [placed for side in self.sides for placed in side.cards]

    def set_side(self, land: int, side: Side) -> None:
        self.sides = (*self.sides[:land], side, *self.sides[land + 1 :])


@dataclass(slots=True)
class State:
    setup: Setup[Cards, Any]
    players: list[Player] = field(default_factory=lambda: [Player() for _ in SEATS])
    phase: Phase = Phase.EMPIRES
    active: int | None = None
    """The seat that is asked. None while both order their characters, and while a phase waits to be resolved."""
    lands: tuple[Land, ...] = ()
    stone: int | None = None
    stone_cards: tuple[str, ...] = ()
    starter: int | None = None
    results: tuple[BattleResult, ...] = ()
    fighters: tuple[tuple[str, ...], ...] = ()
    """The characters of each finished battle."""
    last_field: Battlefield | None = None
    ties: int = 0
    """Tied battles since a character last fell."""
    battle: int = 0
    turn: int = 0
    last_turn: bool = False
    has_played: bool = False
    step: Step = Step.TURN
    flip_spaces: tuple[str, ...] = ()
    must_flip: bool = False
    extra_card: str | None = None

    def battlefield(self) -> Battlefield:
        return Battlefield(
            self.turn,
            self.lands,
            tuple(tuple(side.without_secrets() for side in player.sides) for player in self.players),
            tuple(player.face_down_power for player in self.players),
        )

    def free_space(self, land: int, seat: int) -> str:
        taken = [placed.space for placed in self.players[seat].sides[land].cards]
        return next(space for space in SPACE_IDS[land][seat] if space not in taken)

    def at(self, space: str) -> Placed:
        land, seat = LAND_AND_SEAT[space]
        return next(placed for placed in self.players[seat].sides[land].cards if placed.space == space)

    def put(self, placed: Placed) -> None:
        land, seat = LAND_AND_SEAT[placed.space]
        side = self.players[seat].sides[land]
        cards = (*side.cards, placed)
        if side.cards and placed.space < side.cards[-1].space:
            cards = tuple(sorted(cards, key=lambda each: each.space))
        self.players[seat].set_side(land, Side(cards, side.seals))

    def lift(self, space: str) -> Placed:
        land, seat = LAND_AND_SEAT[space]
        side, lifted = self.players[seat].sides[land], self.at(space)
        self.players[seat].set_side(land, Side(tuple(each for each in side.cards if each is not lifted), side.seals))
        return lifted
