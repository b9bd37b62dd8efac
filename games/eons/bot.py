"""The bots: they build what pays best, keep their stars alive, and strike at the leader. Only their weights differ."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from random import Random
from typing import Any

from eonlog.games.eons.appraisal import Appraisal
from eonlog.games.eons.cards import Cosmos, Kind, Play
from eonlog.games.eons.chart import reactions
from eonlog.games.eons.cubes import Heap, add, tidy
from eonlog.games.eons.view import BodyView, View
from eonlog.games.eons.weights import EXPERT, STANDARD, Weights
from eonlog.games.kit import Answer, Counts, One, Prompt, Sight

_MOST_WEIGHED = 100
"""Of one star's reactions, so that the bot stays quick on any pack."""


def choose(sight: Sight[View, Cosmos], random: Random, weights: Weights) -> Answer | None:
    mind, prompt = Appraisal(sight.seat, sight.view, sight.pack, weights), sight.prompt
    match prompt.actions[-1].id.partition(":")[0]:
        case "withhold" | "end-turn":
            return refocus(mind, prompt, last_chance=prompt.actions[-1].id == "withhold") or Answer(
                prompt.actions[-1].id
            )
        case "pass":
            return create(mind, prompt) if sight.view["phase"] == "create" else purchase(mind)
        case "return":
            return shed(mind, prompt)
        case "keep":
            return plan(mind)
        case "fuse" | "burn-out":
            return fuse(mind, prompt)
        case "harvest":
            stars = [body for body in mind.me["bodies"] if body["fresh"]]
            return Answer(
                "harvest", {star["id"]: harvest(mind, star, star["fuel"], star["fresh"])[1] for star in stars}
            )
    return prompt.default


standard_bot = partial(choose, weights=STANDARD)
expert_bot = partial(choose, weights=EXPERT)


def create(mind: Appraisal, prompt: Prompt) -> Answer:
    best, answer = 0.0, None
    for action in prompt.actions:
        if play := mind.pack.play.get(action.id):
            worth, target = mind.play_worth(play)
            if worth > mind.weights.worth_playing and worth / outlay(mind, play) > best:
                best, answer = worth / outlay(mind, play), Answer(action.id, {"target": target} if target else {})
    return answer or refocus(mind, prompt, last_chance=True) or Answer("pass")


def outlay(mind: Appraisal, play: Play) -> float:
    """Plays are ranked by their gain for what they use up, so that a pool goes further."""
    cubes = sum(mind.pack.price.get(element, 2) * n for element, n in play.terms.cubes.items())
    return mind.weights.turn + play.terms.essence + mind.weights.cube_outlay * cubes


def refocus(mind: Appraisal, prompt: Prompt, *, last_chance: bool) -> Answer | None:
    """Shield the best body, or rescue a rogue planet. Until its last chance, the one move waits for a clear gain."""

    def need(body: BodyView) -> float:
        planet = is_planet(mind, body)
        if planet and mind.me["planets"] + (held is not None and is_planet(mind, held)) > mind.me["orbits"]:
            return mind.weights.rescue + mind.yield_worth(body["points"], body["income"])
        return mind.body_worth(mind.seat, body) if planet or mind.pack.card[body["card"]].is_star else 0.0

    held = mind.bodies[mind.me["focus"]][1] if mind.me["focus"] else None
    best = max(mind.me["bodies"], key=need, default=None)
    if best is None or not prompt.action(f"focus:{best['id']}"):
        return None
    gain = need(best) - (need(held) if held else -0.1)
    return Answer(f"focus:{best['id']}") if gain > (0 if last_chance else mind.weights.early_focus) else None


def is_planet(mind: Appraisal, body: BodyView) -> bool:
    return mind.pack.card[body["card"]].kind is Kind.PLANET


def shopping(mind: Appraisal, essence: int, stock: Mapping[str, int]) -> tuple[list[str], Heap]:
    """The cards to aim for with this much Essence, best first, and the cubes to buy for them."""
    hand = Counter(mind.me["hand"])
    worths = [(mind.play_worth(play)[0], play) for card in hand for play in mind.pack.plays_of[card]]
    worths.sort(key=lambda each: -each[0] / outlay(mind, each[1]))
    pool, price = dict(mind.me["pool"]), mind.pack.price
    wanted: list[str] = []
    basket: Heap = {}
    for worth, play in worths:
        while worth > mind.weights.worth_buying and hand[play.card.id]:
            missing = tidy({element: max(0, n - pool.get(element, 0)) for element, n in play.terms.cubes.items()})
            if any(e not in price or basket.get(e, 0) + n > stock[e] for e, n in missing.items()):
                break
            cost = play.terms.essence + sum(price[element] * n for element, n in missing.items())
            if cost > essence:
                break
            essence -= cost
            add(basket, missing)
            add(pool, missing)
            add(pool, play.terms.cubes, -1)
            hand[play.card.id] -= 1
            wanted.append(play.card.id)
    return wanted, basket


def purchase(mind: Appraisal) -> Answer:
    _, basket = shopping(mind, mind.me["essence"], mind.view["stockpile"])
    return Answer("buy", {"cubes": basket}) if basket else Answer("pass")


def plan(mind: Appraisal) -> Answer:
    """Keep the good cards that this eon's Essence and the next's could pay for."""
    essence = mind.me["essence"] + int(mind.weights.foresight * mind.me["income"])
    wanted, _ = shopping(mind, essence, mind.view["stockpile"])
    good = [
        card
        for card in wanted
        if any(mind.play_worth(play)[0] > mind.weights.worth_keeping for play in mind.pack.plays_of[card])
    ]
    unwanted = Counter(mind.me["hand"]) - Counter(good)
    return Answer("discard", {"cards": dict(unwanted)}) if unwanted else Answer("keep")


def shed(mind: Appraisal, prompt: Prompt) -> Answer:
    """Return the cubes that the hand needs least, cheapest first."""
    field = prompt.actions[0].fields[0]
    assert isinstance(field, Counts)
    needed: Heap = {}
    for card in mind.me["hand"] or ():
        add(needed, mind.pack.card[card].cubes)
    cubes = [
        (index < needed.get(element, 0), mind.cubes_worth({element: 1}) / (1 + index), element)
        for element, held in mind.me["pool"].items()
        for index in range(held)
    ]
    return Answer("return", {"cubes": dict(Counter(element for *_, element in sorted(cubes)[: field.min]))})


def fuse(mind: Appraisal, prompt: Prompt) -> Answer:
    """Resolve the best star first, while the stockpile is fullest."""
    stars = [body for body in mind.me["bodies"] if body["must_fuse"]]
    star = max(stars, key=lambda body: body["points"] + body["income"])
    options: list[tuple[float, str, dict[str, Any]]] = []
    if prompt.action(f"burn-out:{star['id']}"):
        options.append((mind.cubes_worth({"uranium": 1}), "burn-out", {}))
    allowed = reactions(mind.pack.recipes, star["fuel"], mind.me["essence"])
    action = prompt.action(f"fuse:{star['id']}")
    listed = action.fields[0].options if action and isinstance(action.fields[0], One) else ()
    possible = [reaction for reaction in allowed if reaction.id in listed]
    for reaction in possible[:: 1 + len(possible) // _MOST_WEIGHED]:
        left = dict(star["fuel"])
        add(left, reaction.spent, -1)
        worth = harvest(mind, star, left, reaction.made)[0] - reaction.essence * mind.essence_worth
        options.append((worth, "fuse", {"reaction": reaction.id}))
    _, verb, args = max(options, key=lambda option: option[0])
    return Answer(f"{verb}:{star['id']}", args)


def harvest(mind: Appraisal, star: BodyView, fuel: Mapping[str, int], fresh: Mapping[str, int]) -> tuple[float, Heap]:
    """Take new cubes for as long as they are worth more than the life that they would give the star."""
    card = mind.pack.card[star["card"]]
    orbits = min(card.orbits, mind.me["planets"])
    shining = mind.yield_worth(card.points, card.income) + mind.weights.orbit_kept * orbits

    def worth(taken: Heap) -> float:
        left = dict(fuel)
        add(left, fresh)
        add(left, taken, -1)
        return shining * mind.survival(left) + mind.weights.harvest * mind.cubes_worth(taken)

    best: tuple[float, Heap] = (worth({}), {})
    for element, number in reversed(tidy(fresh).items()):
        tries = [best[1] | {element: n} for n in range(1, number + 1)]
        best = max(best, *((worth(taken), taken) for taken in tries), key=lambda each: each[0])
    return best
