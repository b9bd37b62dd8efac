"""The standard bot. It looks one move ahead, and takes the move that most raises its chance of the battle."""

from dataclasses import replace
from math import exp
from random import Random
from typing import TypeAlias

from eonlog.games.age_of_eon.cards import AttackEffect, Cards, Character, Force
from eonlog.games.age_of_eon.layout import LAND_AND_SEAT, LAND_INDEX
from eonlog.games.age_of_eon.outlook import Change, Outlook
from eonlog.games.age_of_eon.view import AgeOfEonView
from eonlog.games.kit import Action, Answer, Field, Many, One, Sight

Rated: TypeAlias = tuple[float, Answer]

# A Force is worth more late, when it cannot be answered. This much gain is asked for each turn that it could wait.
_PATIENCE = 0.04
_WEAK_CARD = 4
_MOST_WEIGHED = 9
_FORCE_WORTH = {
    Force.REDRAW: 0.0,
    Force.REPLACE: 0.0,
    Force.DESTROY_PAIR: 0.0,
    Force.MOVE: 0.2,
    Force.SWITCH_LANDS: 0.2,
    Force.SWITCH_SIDES: 0.6,
    Force.PROTECT: 0.5,
    Force.BOOST_FACE_DOWN: 1.0,
    Force.FLIP_ANY: 1.0,
    Force.FLIP_RIVAL: 1.0,
}
"""Empires differ only in their Forces. These follow the empires' shares of wins in docs/reference/bots.md."""
_FAVOURITISM = 1.8


def standard_bot(sight: Sight[AgeOfEonView, Cards], random: Random) -> Answer:
    prompt, view = sight.prompt, sight.view
    if worths := empire_worths(sight):
        # Now and then it takes a weaker empire, so that players and simulations meet them all.
        return Answer(random.choices(list(worths), [exp(_FAVOURITISM * worth) for worth in worths.values()])[0])
    if view["step"] is None:
        # The last card of a battle cannot be answered. The order of characters is random, so that no rival can plan.
        return Answer("go:second") if prompt.action("go:second") else prompt.sample(random)

    plays, forces = rated_answers(sight)
    return forces[0][1] if forces and forces[0][0] > 0 else plays[0][1]


def empire_worths(sight: Sight[AgeOfEonView, Cards]) -> dict[str, float]:
    """By the action that chooses each empire on offer. It is empty at any other prompt."""
    pack = sight.pack
    return {
        action.id: sum(_FORCE_WORTH[pack.character[each].force] for each in pack.characters_of(empire))
        for action in sight.prompt.actions
        if (empire := action.id.removeprefix("empire:")) != action.id
    }


def rated_answers(sight: Sight[AgeOfEonView, Cards]) -> tuple[list[Rated], list[Rated]]:
    """In a battle, best first: the plays with their chances, and the Forces with what they gain over waiting."""
    outlook = Outlook(sight.view, sight.seat, sight.pack)
    character = sight.pack.character[sight.view["seats"][sight.seat]["character"] or ""]
    answers = [answer for action in sight.prompt.actions for answer in _shortlist(action).answers()]
    waiting = outlook.chance() + _PATIENCE * max(0, len(outlook.hand) - 2)
    forces = [(_rate_force(outlook, character, each) - waiting, each) for each in answers if each.verb == "force"]
    plays = [(_rate(outlook, each), each) for each in answers if each.verb != "force"]
    return sorted(plays, key=_rating, reverse=True), sorted(forces, key=_rating, reverse=True)


def _rating(rated: Rated) -> float:
    return rated[0]


def _shortlist(action: Action) -> Action:
    def cut(field: Field) -> Field:
        if isinstance(field, Many):
            return replace(field, options=field.options[:_MOST_WEIGHED])
        # A hand is listed weakest first, and only weak cards are worth spending face down.
        if isinstance(field, One) and field.name == "card" and action.id in ("play-face-down", "cast-seal"):
            return replace(field, options=field.options[:3])
        return field

    return replace(action, fields=list(map(cut, action.fields)))


def _rate(outlook: Outlook, answer: Answer) -> float:
    match answer.verb:
        case "play":
            card, land = answer.one("card"), LAND_INDEX[answer.subject]
            played = outlook.adding(card, land, outlook.seat)
            return outlook.chance([played, *_best_flip(outlook, card, land)], [card])
        case "play-face-down" | "cast-seal":
            land = LAND_INDEX[answer.one("land")]
            changes = [Change(land, outlook.seat, outlook.seats[outlook.seat]["face_down_power"], 1)]
            if answer.verb == "cast-seal":
                changes.append(Change(land, outlook.rival, 0, 1))
            return outlook.chance(changes, [answer.one("card")])
        case "flip":
            return outlook.chance([outlook.flipping(answer.subject)])
        case "discard":
            return outlook.chance(spent=answer.many("cards"))
    return outlook.chance()


def _best_flip(outlook: Outlook, card: str, land: int) -> list[Change]:
    """What the card's own effect would best do on that Land."""
    attack, sides = outlook.pack.attack[card], outlook.lands[land]["sides"]
    if attack.effect is AttackEffect.FLIP:
        targets = sides[0]["cards"] + sides[1]["cards"]
    elif attack.effect is AttackEffect.FLIP_POWER:
        face_up = [each for each in sides[outlook.rival]["cards"] if each["face_up"]]
        targets = [each for each in face_up if outlook.pack.power[each["card"] or ""] == attack.amount]
    else:
        return []

    def gain(change: Change) -> float:
        return change.power if change.seat == outlook.seat else -change.power

    flips = [outlook.flipping(each["space"]) for each in targets if not each["protected"]]
    return sorted((change for change in flips if gain(change) > 0), key=gain)[-1:]


def _rate_force(outlook: Outlook, character: Character, answer: Answer) -> float:
    if character.force is Force.REDRAW:
        # Drawing and discarding cannot make a hand worse, and helps while it holds a weak card.
        return 1.0 if outlook.hand and outlook.pack.power[outlook.hand[0]] <= _WEAK_CARD else 0.0
    return outlook.chance(_force_changes(outlook, character, answer))


def _force_changes(outlook: Outlook, character: Character, answer: Answer) -> list[Change]:
    me = outlook.seat
    if character.force is Force.PROTECT:
        return [Change(*LAND_AND_SEAT[space], character.boost) for space in answer.many("spaces")]
    spaces = [answer.one(name) for name in answer.args]
    cards = [outlook.cards[space]["card"] for space in spaces]
    places = [LAND_AND_SEAT[space] for space in spaces]
    removed = [outlook.removing(space) for space in spaces]
    match character.force:
        case Force.REPLACE:
            return [*removed, outlook.adding(None, *places[0])]
        case Force.DESTROY_PAIR:
            return [*removed, *(outlook.adding(None, *place) for place in places)]
        case Force.SWITCH_SIDES | Force.SWITCH_LANDS:
            return [*removed, outlook.adding(cards[0], *places[1]), outlook.adding(cards[1], *places[0])]
        case Force.MOVE:
            return [*removed, outlook.adding(cards[0], LAND_INDEX[answer.action.rpartition(":")[2]], me)]
        case Force.BOOST_FACE_DOWN:
            lying = [space for space, card in outlook.cards.items() if not card["face_up"]]
            mine = [LAND_AND_SEAT[space] for space in lying + spaces if LAND_AND_SEAT[space][1] == me]
            return [outlook.flipping(spaces[0]), *(Change(*place, character.boost) for place in mine)]
    return [outlook.flipping(spaces[0])]
