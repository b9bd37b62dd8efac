"""The standard bot. It looks one move ahead, and takes the move that most raises its chance of the battle."""

from collections.abc import Iterator
from itertools import combinations, product
from random import Random
from typing import Any, TypeAlias

from eonlog.games.age_of_eon.cards import AttackEffect, Cards, Character, Force
from eonlog.games.age_of_eon.layout import LAND_AND_SEAT, LAND_INDEX
from eonlog.games.age_of_eon.outlook import Change, Outlook
from eonlog.games.age_of_eon.view import AgeOfEonView
from eonlog.games.kit import Action, Answer, Many, One, Sight

Rated: TypeAlias = tuple[float, Answer]

# A Force is worth more late, when it cannot be answered. This much gain is asked for each turn that it could wait.
_PATIENCE = 0.04
_WEAK_CARD = 4
_MOST_WEIGHED = 9


def standard_bot(sight: Sight[AgeOfEonView, Cards], random: Random) -> Answer:
    prompt, view = sight.prompt, sight.view
    if view["step"] is None:
        # The last card of a battle cannot be answered. Empire and order are random, so that no rival can plan.
        return Answer("go:second") if prompt.action("go:second") else prompt.sample(random)

    outlook = Outlook(view, sight.seat, sight.pack)
    character = sight.pack.character[view["seats"][sight.seat]["character"] or ""]
    answers = [answer for action in prompt.actions for answer in _answers(action)]
    forces = [(_rate_force(outlook, character, answer), answer) for answer in answers if answer.verb == "force"]
    if forces:
        chance, answer = max(forces, key=_rating)
        if chance - outlook.chance() > _PATIENCE * max(0, len(outlook.hand) - 2):
            return answer
    return max(((_rate(outlook, answer), answer) for answer in answers if answer.verb != "force"), key=_rating)[1]


def _rating(rated: Rated) -> float:
    return rated[0]


def _answers(action: Action) -> Iterator[Answer]:
    choices: dict[str, list[Any]] = {}
    for field in action.fields:
        if isinstance(field, Many):
            choices[field.name] = [list(chosen) for chosen in combinations(field.options[:_MOST_WEIGHED], field.min)]
        elif isinstance(field, One):
            # A hand is listed weakest first, and only weak cards are worth spending face down.
            is_face_down_card = action.id in ("play-face-down", "cast-seal") and field.name == "card"
            choices[field.name] = list(field.options[:3] if is_face_down_card else field.options)
    for values in product(*choices.values()):
        yield Answer(action.id, dict(zip(choices, values, strict=True)))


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
