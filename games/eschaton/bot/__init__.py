"""The `standard` bot. It values cards and territories in Favor, and leans toward the open Omen."""

from collections import Counter
from collections.abc import Iterable
from random import Random

from eonlog.games.eschaton.bot.deck import Appraiser, bonus_value
from eonlog.games.eschaton.bot.outlook import Outlook
from eonlog.games.eschaton.bot.war import WarRoom
from eonlog.games.eschaton.cards import Cards
from eonlog.games.eschaton.influence import cost_of
from eonlog.games.eschaton.state import POWER_COSTS, Step
from eonlog.games.eschaton.view import EschatonView, TurnView
from eonlog.games.kit import Answer, Sight

_MARCH_SHARE = 0.3
"""Land taken early may be lost again, and Aggression could take it too, so a March counts for this share."""


def standard(sight: Sight[EschatonView, Cards], random: Random) -> Answer | None:
    outlook = Outlook(sight.seat, sight.view, sight.prompt, sight.pack, random)
    if deed := sight.view["deed"]:
        return _do_deed(outlook, deed["amount"])
    turn = sight.view["turn"]
    return (turn and _take_turn(outlook, turn)) or sight.prompt.default


def _take_turn(outlook: Outlook, turn: TurnView) -> Answer | None:
    """None stands for the default: play, draw all, divine all, or finish the step."""
    if turn["divined"]:
        return _keep(outlook, turn["divined"])
    for card in turn["unused"]:
        if card in outlook.cards.relic:
            return Answer(f"sacrifice:{card}")
    if turn["step"] == Step.INFLUENCE:
        return _spend_influence(outlook)
    if turn["step"] == Step.AGGRESSION and (order := WarRoom(outlook).next_command()):
        return order.answer()
    if turn["step"] in (Step.AGGRESSION, Step.SACRIFICE):
        return _burn(outlook, turn["unused"])
    return None


def _whim(outlook: Outlook) -> float:
    """Keeps the bot from building the same deck in every match."""
    return outlook.random.uniform(0.75, 1.25)


def _keep(outlook: Outlook, divined: list[str]) -> Answer:
    appraiser = Appraiser(outlook)
    values = {card: appraiser.gain_value(card) * _whim(outlook) for card in dict.fromkeys(divined)}
    best = sorted(divined, key=values.__getitem__, reverse=True)[: 1 + outlook.left["scour"]]
    return Answer("keep", {"cards": dict(Counter(card for card in best if values[card] > 0))})


def _burn(outlook: Outlook, cards: Iterable[str]) -> Answer | None:
    appraiser = Appraiser(outlook)
    value, card = max(((appraiser.burn_value(card), card) for card in cards), default=(0.0, ""))
    return Answer(f"sacrifice:{card}") if value > 0 else None


def _spend_influence(outlook: Outlook) -> Answer | None:
    appraiser, room, influence = Appraiser(outlook), WarRoom(outlook), outlook.left["influence"]
    if outlook.left["inspire"] and (march := room.march(outlook.left["inspire"])):
        return march[1].answer()
    options: list[tuple[float, int, Answer]] = []
    for action in outlook.prompt.actions:
        answer = Answer(action.id)
        if answer.verb == "recruit":
            cost = cost_of(outlook.cards.cultist[answer.subject], outlook.left["discount"])
        elif answer.verb in ("plague", "curse", "dispel"):
            cost = POWER_COSTS[answer.verb]
        else:
            continue
        options.append((_value(appraiser, room, answer, 1) * _whim(outlook), cost, answer))
    if march := room.march(influence):
        share = _MARCH_SHARE if outlook.rounds_left > 1 else 1
        options.append((march[0] * march[1].cubes * share, march[1].cubes, march[1].answer()))
    options = [option for option in options if option[0] > 0]
    if not options:
        return None
    # A purchase is judged together with the best thing that the change would buy.
    with_change = [max((value for value, cost, _ in options if cost <= change), default=0) for change in range(21)]
    return max(options, key=lambda option: option[0] + 0.8 * with_change[min(influence - option[1], 20)])[2]


def _do_deed(outlook: Outlook, amount: int) -> Answer:
    appraiser, room = Appraiser(outlook), WarRoom(outlook)
    answers = [Answer(action.id) for action in outlook.prompt.actions]
    return max(answers, key=lambda answer: _value(appraiser, room, answer, amount) * _whim(outlook))


def _value(appraiser: Appraiser, room: WarRoom, answer: Answer, amount: int) -> float:
    outlook = appraiser.outlook
    match answer.action.split(":"):
        case ["recruit", card]:
            return appraiser.gain_value(card)
        case ["purge", card]:
            return appraiser.burn_value(card)
        case ["summon", territory]:
            return room.swing(territory, gained=amount)
        case ["smite", territory, rival]:
            return room.swing(territory, victim=int(rival), slain=amount)
        case ["convert", territory, rival]:
            return room.swing(territory, min(amount, room.cubes[territory][int(rival)]), int(rival), amount)
        case ["plague", territory]:
            return room.plague_value(territory)
        case ["curse", target]:
            return -_side(outlook, int(target)) * 0.25 * outlook.rounds_left
        case ["dispel", target, "curse"]:
            return _side(outlook, int(target)) * 0.3 * outlook.rounds_left
        case ["dispel", target, aura]:
            absence = min(outlook.rounds_left, 2.5)
            return -_side(outlook, int(target)) * bonus_value(outlook.cards.aura[aura].bonus) * absence
    return 0.0


def _side(outlook: Outlook, seat: int) -> float:
    """What a seat's gain of 1 is worth to the bot."""
    return 1.0 if seat == outlook.seat else -outlook.threat(seat)
