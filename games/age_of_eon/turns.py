"""Taking a turn: playing a card, its effect, and casting a Seal."""

from collections.abc import Callable, Sequence

from eonlog.games.age_of_eon import forces
from eonlog.games.age_of_eon.battle_effects import (
    CardPlayed,
    CardPlayedFaceDown,
    FlipDeclined,
    FlipOffered,
    SealCast,
    TurnBegan,
)
from eonlog.games.age_of_eon.cards import AttackEffect
from eonlog.games.age_of_eon.handling import describe, flip
from eonlog.games.age_of_eon.layout import LAND_IDS, LAND_INDEX, LAND_NAMES, LANDS
from eonlog.games.age_of_eon.match_effects import BattleEnded
from eonlog.games.age_of_eon.state import State, Step
from eonlog.games.kit import Action, Answer, One, Prompt, Table

_FACE_UP_PLAYS = [(f"play:{LAND_IDS[land]}", f"Play face up on {LAND_NAMES[land]}") for land in LANDS]


def prompt(state: State, seat: int) -> Prompt:
    if state.step is Step.TURN:
        return _turn_prompt(state, seat)
    if state.step is Step.FLIP:
        return _flip_prompt(state, seat)
    if state.step is Step.DISCARD:
        return forces.discard_prompt(state, seat)
    card = state.extra_card or ""
    actions, default = _plays(state, seat, (card,))
    return Prompt(f"Play {state.setup.pack.attack_name[card]} at once", actions, default, state.turn, "extra-play")


def decide(table: Table[State], seat: int, answer: Answer) -> None:
    """A turn ends by itself once its card is played, unless a choice is open or the Mighty Force could follow."""
    state = table.state
    if answer.action != "end-turn":
        _MOVES[answer.verb](table, seat, answer)
        if state.step is not Step.TURN or not state.has_played or forces.can_use_force(state, seat):
            return
    table.emit(TurnBegan(1 - seat) if state.players[1 - seat].hand else BattleEnded())


def _turn_prompt(state: State, seat: int) -> Prompt:
    force, player = forces.force_actions(state, seat), state.players[seat]
    if state.has_played:
        actions = [*force, Action("end-turn", "End your turn")]
        return Prompt("Use your Mighty Force, or end your turn", actions, Answer("end-turn"), state.turn, "force")
    actions, default = _plays(state, seat, player.hand)
    text = "Play a card, or use your Mighty Force first" if force else "Play a card"
    return Prompt(text, actions + force, default, state.turn, "play-after-force" if player.force_used else "play")


def _plays(state: State, seat: int, cards: Sequence[str]) -> tuple[list[Action], Answer]:
    """The ways to play one of these cards, and a default: the strongest that fits the first Land it can."""
    player, rival, bearing = state.players[seat], state.players[1 - seat], state.setup.pack.bearing
    actions, open_lands, sealable = [], [], []
    default = None
    for land in LANDS:
        if not player.sides[land].free:
            continue
        open_lands.append(LAND_IDS[land])
        if player.seals_left and rival.sides[land].free:
            sealable.append(LAND_IDS[land])
        matching = bearing[state.lands[land].command]
        if fitting := [card for card in cards if card in matching]:
            action_id, label = _FACE_UP_PLAYS[land]
            actions.append(Action(action_id, label, (One("card", fitting),)))
            default = default or Answer(action_id, {"card": fitting[-1]})
    any_card = One("card", cards)
    actions.append(Action("play-face-down", "Play face down", (any_card, One("land", open_lands))))
    if sealable:
        actions.append(Action("cast-seal", "Play face down and cast a Seal", (any_card, One("land", sealable))))
    return actions, default or Answer("play-face-down", {"card": cards[0], "land": open_lands[0]})


def _flip_prompt(state: State, seat: int) -> Prompt:
    actions = [Action(f"flip:{space}", f"Flip {describe(state, seat, state.at(space))}") for space in state.flip_spaces]
    if not state.must_flip:
        actions.append(Action("decline-flip", "Flip nothing"))
    text = "Choose the card to flip" if state.must_flip else "You may flip a card on this Land"
    return Prompt(text, actions, Answer(actions[-1].id), state.turn, "flip")


def _play_face_up(table: Table[State], seat: int, answer: Answer) -> None:
    state, card, land = table.state, answer.one("card"), LAND_INDEX[answer.subject]
    table.emit(CardPlayed(seat, card, state.free_space(land, seat)))
    attack = state.setup.pack.attack[card]
    if attack.effect is AttackEffect.FLIP:
        _offer_flip(table, seat, land)
    elif attack.effect is AttackEffect.FLIP_POWER:
        _flip_power(table, seat, land, attack.amount)


def _offer_flip(table: Table[State], seat: int, land: int) -> None:
    """Any unprotected card on the Land may be flipped, so there is always one: the card just played."""
    cards = [placed for player in table.state.players for placed in player.sides[land].cards]
    table.emit(FlipOffered(seat, tuple(placed.space for placed in cards if not placed.protected), compulsory=False))


def _flip_power(table: Table[State], seat: int, land: int, power: int) -> None:
    """A face-up card of this power must be flipped. After a switch there can be two to choose from."""
    state = table.state
    spaces = tuple(
        placed.space
        for placed in state.players[1 - seat].sides[land].cards
        if placed.face_up and not placed.protected and state.setup.pack.power[placed.card] == power
    )
    if len(spaces) > 1:
        table.emit(FlipOffered(seat, spaces, compulsory=True))
    elif spaces:
        flip(table, seat, spaces[0])


def _play_face_down(table: Table[State], seat: int, answer: Answer) -> None:
    space = table.state.free_space(LAND_INDEX[answer.one("land")], seat)
    table.emit(CardPlayedFaceDown(seat, answer.one("card"), space))


def _cast_seal(table: Table[State], seat: int, answer: Answer) -> None:
    _play_face_down(table, seat, answer)
    table.emit(SealCast(seat, answer.one("land")))


def _flip_chosen(table: Table[State], seat: int, answer: Answer) -> None:
    flip(table, seat, answer.subject)


def _decline_flip(table: Table[State], seat: int, answer: Answer) -> None:
    table.emit(FlipDeclined(seat))


_MOVES: dict[str, Callable[[Table[State], int, Answer], None]] = {
    "play": _play_face_up,
    "play-face-down": _play_face_down,
    "cast-seal": _cast_seal,
    "flip": _flip_chosen,
    "decline-flip": _decline_flip,
    "force": forces.use_force,
    "discard": forces.discard,
}
