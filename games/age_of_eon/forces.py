"""Mighty Forces: when one may be used, the ways to use it, and what it does."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, TypeAlias

from eonlog.games.age_of_eon.battle_effects import (
    CardMoved,
    CardProtected,
    CardsDiscarded,
    CardsSwitched,
    DiscardRequired,
    ExtraPlayRequired,
    FaceDownCardsBoosted,
    ForceUsed,
)
from eonlog.games.age_of_eon.cards import Character, Force
from eonlog.games.age_of_eon.handling import describe, destroy, draw_cards, flip
from eonlog.games.age_of_eon.layout import LAND_IDS, LAND_INDEX, LAND_NAMES, LANDS
from eonlog.games.age_of_eon.power import threshold_power
from eonlog.games.age_of_eon.state import Placed, Player, State
from eonlog.games.kit import Action, Answer, Field, Many, One, Prompt, Table, joined, plural


class Use(NamedTuple):
    """One action of a Force: the Lands in its id, and the cards that each of its fields may name."""

    label: str
    targets: dict[str, list[Placed]]
    lands: tuple[int, ...] = ()


@dataclass(frozen=True)
class Rule:
    """`uses` takes the player, the rival and the character. One with an empty field is not offered."""

    uses: Callable[[Player, Player, Character], Iterator[Use]]
    unleash: Callable[[Table[State], int, Answer], None]


Uses: TypeAlias = Iterator[Use]


def character_of(state: State, seat: int) -> Character:
    return state.setup.pack.character[state.players[seat].character or ""]


def can_use_force(state: State, seat: int) -> bool:
    """This rests on public facts alone, so a turn may end by itself when the answer is no."""
    return next(_legal_uses(state, seat), None) is not None


def force_actions(state: State, seat: int) -> list[Action]:
    return [_action(state, seat, use) for use in _legal_uses(state, seat)]


def use_force(table: Table[State], seat: int, answer: Answer) -> None:
    table.emit(ForceUsed(seat, answer.subject.partition(":")[0]))
    _RULES[character_of(table.state, seat).force].unleash(table, seat, answer)


def discard_prompt(state: State, seat: int) -> Prompt:
    hand, count = state.players[seat].hand, character_of(state, seat).cards
    action = Action("discard", "Discard", [Many("cards", hand, count, count)])
    default = Answer("discard", {"cards": sorted(hand[:count])})
    return Prompt(f"Discard {plural(count, 'card')}", [action], default, state.turn, "discard")


def discard(table: Table[State], seat: int, answer: Answer) -> None:
    table.emit(CardsDiscarded(seat, answer.many("cards")))


def _legal_uses(state: State, seat: int) -> Uses:
    player = state.players[seat]
    if player.force_used or state.last_turn:
        return
    character = character_of(state, seat)
    if threshold_power(state.setup.pack, player) >= character.threshold:
        for use in _RULES[character.force].uses(player, state.players[1 - seat], character):
            if all(use.targets.values()):
                yield use


def _action(state: State, seat: int, use: Use) -> Action:
    character = character_of(state, seat)
    fields: list[Field] = []
    for name, targets in use.targets.items():
        labels = {placed.space: describe(state, seat, placed) for placed in targets}
        if character.force is Force.PROTECT:
            count = min(character.cards, len(targets))
            fields.append(Many(name, list(labels), count, count, labels=labels))
        else:
            fields.append(One(name, list(labels), labels))
    action_id = ":".join([f"force:{state.players[seat].character}", *(LAND_IDS[land] for land in use.lands)])
    return Action(action_id, f"{character.name}: {use.label}", fields)


def _unprotected(player: Player) -> list[Placed]:
    return [placed for placed in player.placed() if not placed.protected]


def _face_up(player: Player, lands: Sequence[int] = LANDS) -> list[Placed]:
    """The face-up cards that a Force can touch."""
    return [each for land in lands for each in player.sides[land].cards if each.face_up and not each.protected]


def _across(verb: str, player: Player, rival: Player) -> Uses:
    for land in LANDS:
        targets = {"mine": _face_up(player, (land,)), "theirs": _face_up(rival, (land,))}
        yield Use(f"{verb} a card on each side of {LAND_NAMES[land]}", targets, (land,))


def _switch(table: Table[State], first: str, second: str) -> None:
    table.emit(CardsSwitched((table.state.at(first).card, table.state.at(second).card), (first, second)))


def _redraw_uses(player: Player, rival: Player, character: Character) -> Uses:
    yield Use(f"draw {plural(character.cards, 'card')}, then discard as many", {})


def _redraw(table: Table[State], seat: int, answer: Answer) -> None:
    count = character_of(table.state, seat).cards
    draw_cards(table, seat, count)
    hand = table.state.players[seat].hand
    table.emit(CardsDiscarded(seat, hand) if len(hand) == count else DiscardRequired(seat, count))


def _replace_uses(player: Player, rival: Player, character: Character) -> Uses:
    yield Use("destroy a card of yours, then draw one and play it", {"space": _unprotected(player)})


def _replace(table: Table[State], seat: int, answer: Answer) -> None:
    destroy(table, answer.one("space"))
    (card,) = draw_cards(table, seat, 1)
    table.emit(ExtraPlayRequired(seat, card))


def _destroy_pair_uses(player: Player, rival: Player, character: Character) -> Uses:
    return _across("destroy", player, rival)


def _destroy_pair(table: Table[State], seat: int, answer: Answer) -> None:
    destroy(table, answer.one("mine"))
    destroy(table, answer.one("theirs"))
    draw_cards(table, seat, 1)
    draw_cards(table, 1 - seat, 1)


def _protect_uses(player: Player, rival: Player, character: Character) -> Uses:
    targets = _face_up(player)
    cards = plural(min(character.cards, len(targets)), "card")
    yield Use(f"protect {cards}, with a boost of {character.boost}", {"spaces": targets})


def _protect(table: Table[State], seat: int, answer: Answer) -> None:
    for space in answer.many("spaces"):
        table.emit(CardProtected(table.state.at(space).card, space, character_of(table.state, seat).boost))


def _switch_sides_uses(player: Player, rival: Player, character: Character) -> Uses:
    return _across("switch", player, rival)


def _switch_sides(table: Table[State], seat: int, answer: Answer) -> None:
    _switch(table, answer.one("mine"), answer.one("theirs"))


def _move_uses(player: Player, rival: Player, character: Character) -> Uses:
    for land in LANDS:
        if player.sides[land].free:
            elsewhere = _face_up(player, [other for other in LANDS if other != land])
            yield Use(f"move a card to {LAND_NAMES[land]}", {"space": elsewhere}, (land,))


def _move(table: Table[State], seat: int, answer: Answer) -> None:
    state, space = table.state, answer.one("space")
    land = LAND_INDEX[answer.action.rpartition(":")[2]]
    table.emit(CardMoved(state.at(space).card, space, state.free_space(land, seat)))


def _switch_lands_uses(player: Player, rival: Player, character: Character) -> Uses:
    for lands in combinations(LANDS, 2):
        targets = {"first": _face_up(player, lands[:1]), "second": _face_up(player, lands[1:])}
        yield Use(f"switch your cards between {joined(LAND_NAMES[land] for land in lands)}", targets, lands)


def _switch_lands(table: Table[State], seat: int, answer: Answer) -> None:
    _switch(table, answer.one("first"), answer.one("second"))


def _boost_face_down_uses(player: Player, rival: Player, character: Character) -> Uses:
    label = f"flip a card of yours, and score {character.boost} for each face-down card"
    yield Use(label, {"space": _face_up(player)})


def _boost_face_down(table: Table[State], seat: int, answer: Answer) -> None:
    flip(table, seat, answer.one("space"))
    table.emit(FaceDownCardsBoosted(seat, character_of(table.state, seat).boost))


def _flip_any_uses(player: Player, rival: Player, character: Character) -> Uses:
    yield Use("flip any card", {"space": _unprotected(player) + _unprotected(rival)})


def _flip_rival_uses(player: Player, rival: Player, character: Character) -> Uses:
    yield Use("flip a card of the rival's", {"space": _unprotected(rival)})


def _flip(table: Table[State], seat: int, answer: Answer) -> None:
    flip(table, seat, answer.one("space"))


_RULES = {
    Force.REDRAW: Rule(_redraw_uses, _redraw),
    Force.REPLACE: Rule(_replace_uses, _replace),
    Force.DESTROY_PAIR: Rule(_destroy_pair_uses, _destroy_pair),
    Force.PROTECT: Rule(_protect_uses, _protect),
    Force.SWITCH_SIDES: Rule(_switch_sides_uses, _switch_sides),
    Force.MOVE: Rule(_move_uses, _move),
    Force.SWITCH_LANDS: Rule(_switch_lands_uses, _switch_lands),
    Force.BOOST_FACE_DOWN: Rule(_boost_face_down_uses, _boost_face_down),
    Force.FLIP_ANY: Rule(_flip_any_uses, _flip),
    Force.FLIP_RIVAL: Rule(_flip_rival_uses, _flip),
}
