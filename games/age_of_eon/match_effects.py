"""What can happen before, between and after battles."""

from collections.abc import Sequence

from eonlog.games.age_of_eon.cards import Symbol
from eonlog.games.age_of_eon.layout import SEALS_A_BATTLE
from eonlog.games.age_of_eon.state import EMPTY_SIDES, BattleResult, Land, Phase, State
from eonlog.games.kit import Effect, Secret, Words, joined


class FirstPickWon(Effect[State]):
    seat: int

    def apply(self, state: State) -> None:
        state.active = self.seat

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} wins the toss, and has the first pick of the empires."


class EmpireChosen(Effect[State]):
    seat: int
    empire: str

    def apply(self, state: State) -> None:
        player, pack, rival = state.players[self.seat], state.setup.pack, 1 - self.seat
        player.empire = self.empire
        player.deck = pack.deck_of(self.empire)
        player.waiting = pack.characters_of(self.empire)
        state.active = None if state.players[rival].empire else rival

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} chooses {words.card(self.empire)}."


class LandsDealt(Effect[State]):
    """Also clears the table: every Attack card goes back to its own empire's deck, and Seals and Forces are ready."""

    empires: tuple[str, ...]
    commands: tuple[Symbol, ...]

    def apply(self, state: State) -> None:
        seat_of = {player.empire: seat for seat, player in enumerate(state.players)}
        dealt = zip(self.empires, self.commands, strict=True)
        state.lands = tuple(Land(empire, command, seat_of.get(empire)) for empire, command in dealt)
        for player in state.players:
            player.deck = state.setup.pack.deck_of(player.empire or "")
            player.hand = player.discards = ()
            player.sides = EMPTY_SIDES
            player.seals_left = SEALS_A_BATTLE
            player.force_used = False
            player.face_down_power = 0
        if state.phase is Phase.EMPIRES:
            state.phase = Phase.CHARACTERS

    def tell(self, words: Words) -> str:
        dealt = zip(self.empires, self.commands, strict=True)
        return f"The Lands are {joined(f'{words.card(empire)} ({command})' for empire, command in dealt)}."


class CharactersOrdered(Effect[State]):
    seat: int
    characters: Secret[tuple[str, ...]]

    def apply(self, state: State) -> None:
        player = state.players[self.seat]
        player.waiting = self.characters
        player.has_ordered = True

    def seen_by(self) -> Sequence[int]:
        return (self.seat,)

    def discloses(self) -> bool:
        return False

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} puts their characters in order."

    def confide(self, words: Words) -> str:
        return f"{words.seat(self.seat)} puts their characters in order: {words.cards(self.characters)}."


class CharacterRevealed(Effect[State]):
    seat: int
    character: str

    def apply(self, state: State) -> None:
        player = state.players[self.seat]
        player.character = self.character
        player.waiting = player.waiting[1:]

    def tell(self, words: Words) -> str:
        return f"{words.card(self.character)} steps forward for {words.seat(self.seat)}."


class StoneContested(Effect[State]):
    """Each seat shows a random card of its deck, and `seat` wins the Eternal Stone."""

    cards: tuple[str, ...]
    seat: int
    by_toss: bool

    def apply(self, state: State) -> None:
        state.stone_cards = self.cards
        state.stone = state.active = self.seat
        state.phase = Phase.STONE

    def tell(self, words: Words) -> str:
        shown = joined(f"{words.seat(seat)} shows {words.card(card)}" for seat, card in enumerate(self.cards))
        how = "wins the toss for" if self.by_toss else "takes"
        return f"{shown}. {words.seat(self.seat)} {how} the Eternal Stone."


class TurnOrderChosen(Effect[State]):
    seat: int
    goes_first: bool

    def apply(self, state: State) -> None:
        state.starter = self.seat if self.goes_first else 1 - self.seat
        state.active = None

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} chooses to go {'first' if self.goes_first else 'second'}."


class DeckShuffled(Effect[State]):
    seat: int
    cards: Secret[tuple[str, ...]]

    def apply(self, state: State) -> None:
        state.players[self.seat].deck = self.cards

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} shuffles their deck."

    def confide(self, words: Words) -> str:
        return f"{words.seat(self.seat)} shuffles their deck. From the top: {words.cards(self.cards)}."


class BattleBegan(Effect[State]):
    battle: int
    starter: int

    def apply(self, state: State) -> None:
        state.battle = self.battle
        state.starter = self.starter
        state.phase = Phase.BATTLE

    def tell(self, words: Words) -> str:
        return f"Battle {self.battle} begins, and {words.seat(self.starter)} goes first."


class BattleEnded(Effect[State]):
    def apply(self, state: State) -> None:
        state.phase = Phase.SCORING
        state.active = None

    def tell(self, words: Words) -> str:
        return "Both hands are empty, and the battle is over."


class BattleScored(Effect[State]):
    power: tuple[tuple[int, ...], ...]
    land_winners: tuple[int | None, ...]
    winner: int | None

    def apply(self, state: State) -> None:
        state.results += (BattleResult(self.power, self.land_winners, self.winner),)
        state.fighters += (tuple(player.character or "" for player in state.players),)
        state.last_field = state.battlefield()
        state.ties += self.winner is None

    def tell(self, words: Words) -> str:
        lands = joined(_score_told(words, *land) for land in zip(self.power, self.land_winners, strict=True))
        verdict = "The battle is tied" if self.winner is None else f"{words.seat(self.winner)} wins the battle"
        return f"The Lands end {lands}. {verdict}."


def _score_told(words: Words, power: Sequence[int], winner: int | None) -> str:
    score = f"{max(power)}-{min(power)}"
    if winner is None:
        return f"{score} to nobody"
    return f"{score} to {words.seat(winner)}" + (" (Homeland)" if power[0] == power[1] else "")


class CharacterDefeated(Effect[State]):
    seat: int
    character: str

    def apply(self, state: State) -> None:
        player = state.players[self.seat]
        player.character = None
        player.defeated += (self.character,)
        state.ties = 0

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} loses {words.card(self.character)}."


class StoneTaken(Effect[State]):
    seat: int

    def apply(self, state: State) -> None:
        state.stone = self.seat

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} takes the Eternal Stone."


class StoneClaimed(Effect[State]):
    """The match is over. With no `seat` it is a draw."""

    seat: int | None

    def apply(self, state: State) -> None:
        state.stone = self.seat
        state.phase = Phase.FINISHED

    def tell(self, words: Words) -> str:
        if self.seat is None:
            return "No character is left standing. The match is a draw, and nobody claims the Eternal Stone."
        return f"{words.seat(self.seat)} claims the Eternal Stone, and wins the match."
