"""What can happen in a battle."""

from collections.abc import Sequence
from dataclasses import replace

from eonlog.games.age_of_eon.layout import LAND_AND_SEAT, LAND_INDEX, LAND_NAMES, land_name
from eonlog.games.age_of_eon.state import Placed, Side, State, Step
from eonlog.games.kit import Effect, Secret, Words, plural


def _side_told(words: Words, space: str) -> str:
    return f"{words.seat(LAND_AND_SEAT[space][1])}'s side of {land_name(space)}"


def _play(state: State, seat: int, placed: Placed) -> None:
    player = state.players[seat]
    index = player.hand.index(placed.card)
    player.hand = player.hand[:index] + player.hand[index + 1 :]
    state.put(placed)
    if state.step is Step.EXTRA_PLAY:
        state.step, state.extra_card = Step.TURN, None
    else:
        state.has_played = True


def _close_flip(state: State) -> None:
    state.step, state.flip_spaces, state.must_flip = Step.TURN, (), False


class CardsDrawn(Effect[State]):
    seat: int
    count: int
    cards: Secret[tuple[str, ...]]

    def apply(self, state: State) -> None:
        player = state.players[self.seat]
        player.deck = player.deck[self.count :]
        player.hand = tuple(sorted(player.hand + self.cards, key=state.setup.pack.power.__getitem__))

    def seen_by(self) -> Sequence[int]:
        return (self.seat,)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} draws {plural(self.count, 'card')}."

    def confide(self, words: Words) -> str:
        return f"{words.seat(self.seat)} draws {words.cards(self.cards)}."


class TurnBegan(Effect[State]):
    seat: int

    def apply(self, state: State) -> None:
        state.active = self.seat
        state.turn += 1
        state.has_played = False
        state.last_turn = len(state.players[self.seat].hand) == 1 and not state.players[1 - self.seat].hand

    def tell(self, words: Words) -> str:
        return f"It is {words.seat(self.seat)}'s turn."


class CardPlayed(Effect[State]):
    seat: int
    card: str
    space: str

    def apply(self, state: State) -> None:
        _play(state, self.seat, Placed(self.space, self.card))

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} plays {words.card(self.card)} on {land_name(self.space)}."


class CardPlayedFaceDown(Effect[State]):
    seat: int
    card: Secret[str]
    space: str

    def apply(self, state: State) -> None:
        _play(state, self.seat, Placed(self.space, self.card, face_up=False, secret=True))

    def seen_by(self) -> Sequence[int]:
        return (self.seat,)

    def discloses(self) -> bool:
        return False

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} plays a card face down on {land_name(self.space)}."

    def confide(self, words: Words) -> str:
        return f"{words.seat(self.seat)} plays {words.card(self.card)} face down on {land_name(self.space)}."


class SealCast(Effect[State]):
    seat: int
    land: str

    def apply(self, state: State) -> None:
        land, rival = LAND_INDEX[self.land], state.players[1 - self.seat]
        side = rival.sides[land]
        rival.set_side(land, Side(side.cards, side.seals + 1))
        state.players[self.seat].seals_left -= 1

    def tell(self, words: Words) -> str:
        rival, land = words.seat(1 - self.seat), LAND_NAMES[LAND_INDEX[self.land]]
        return f"{words.seat(self.seat)} casts a Seal on {rival}'s side of {land}."


class FlipOffered(Effect[State]):
    seat: int
    spaces: tuple[str, ...]
    compulsory: bool

    def apply(self, state: State) -> None:
        state.step, state.flip_spaces, state.must_flip = Step.FLIP, self.spaces, self.compulsory

    def tell(self, words: Words) -> str:
        verb = "must" if self.compulsory else "may"
        return f"{words.seat(self.seat)} {verb} flip a card on {land_name(self.spaces[0])}."


class FlipDeclined(Effect[State]):
    seat: int

    def apply(self, state: State) -> None:
        _close_flip(state)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} flips nothing."


class CardFlipped(Effect[State]):
    """Whichever way it turns, both seats have now seen the card."""

    seat: int
    card: str
    space: str
    face_up: bool

    def apply(self, state: State) -> None:
        state.lift(self.space)
        state.put(Placed(self.space, self.card, self.face_up))
        _close_flip(state)

    def tell(self, words: Words) -> str:
        way = "up" if self.face_up else "down"
        return f"{words.seat(self.seat)} flips {words.card(self.card)} face {way} on {_side_told(words, self.space)}."


class ForceUsed(Effect[State]):
    seat: int
    character: str

    def apply(self, state: State) -> None:
        state.players[self.seat].force_used = True

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} uses the Mighty Force of {words.card(self.character)}."


class DiscardRequired(Effect[State]):
    seat: int
    count: int

    def apply(self, state: State) -> None:
        state.step = Step.DISCARD

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} must discard {plural(self.count, 'card')}."


class CardsDiscarded(Effect[State]):
    seat: int
    cards: tuple[str, ...]

    def apply(self, state: State) -> None:
        player = state.players[self.seat]
        player.hand = tuple(card for card in player.hand if card not in self.cards)
        player.discards += self.cards
        state.step = Step.TURN

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} discards {words.cards(self.cards)}."


class ExtraPlayRequired(Effect[State]):
    seat: int
    card: Secret[str]

    def apply(self, state: State) -> None:
        state.step, state.extra_card = Step.EXTRA_PLAY, self.card

    def seen_by(self) -> Sequence[int]:
        return (self.seat,)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} must play that card at once."

    def confide(self, words: Words) -> str:
        return f"{words.seat(self.seat)} must play {words.card(self.card)} at once."


class CardDestroyed(Effect[State]):
    card: str
    space: str

    def apply(self, state: State) -> None:
        state.lift(self.space)
        state.players[LAND_AND_SEAT[self.space][1]].discards += (self.card,)

    def tell(self, words: Words) -> str:
        return f"{words.card(self.card)} is destroyed on {_side_told(words, self.space)}."


class CardProtected(Effect[State]):
    card: str
    space: str
    boost: int

    def apply(self, state: State) -> None:
        state.put(replace(state.lift(self.space), protected=True, boost=self.boost))

    def tell(self, words: Words) -> str:
        return f"{words.card(self.card)} on {land_name(self.space)} is protected, and will score {self.boost} more."


class CardMoved(Effect[State]):
    card: str
    space: str
    to_space: str

    def apply(self, state: State) -> None:
        state.put(replace(state.lift(self.space), space=self.to_space))

    def tell(self, words: Words) -> str:
        return f"{words.card(self.card)} moves from {land_name(self.space)} to {land_name(self.to_space)}."


class CardsSwitched(Effect[State]):
    """`spaces` are where the two cards lay before."""

    cards: tuple[str, str]
    spaces: tuple[str, str]

    def apply(self, state: State) -> None:
        first, second = map(state.lift, self.spaces)
        state.put(replace(first, space=second.space))
        state.put(replace(second, space=first.space))

    def tell(self, words: Words) -> str:
        first, second = map(words.card, self.cards)
        here, there = (_side_told(words, space) for space in self.spaces)
        return f"{first} switches to {there}, and {second} to {here}."


class FaceDownCardsBoosted(Effect[State]):
    seat: int
    power: int

    def apply(self, state: State) -> None:
        state.players[self.seat].face_down_power = self.power

    def tell(self, words: Words) -> str:
        return f"Each of {words.seat(self.seat)}'s face-down cards will score {self.power}."
