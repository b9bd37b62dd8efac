"""The cards, recipes and elements of a pack, with what each does in words."""

from typing import Any

from eonlog.games.eons.cards import ATTACHMENTS, BODIES, Card, Cosmos, Impact, Kind, Play, Recipe, Target, Whose
from eonlog.games.eons.cubes import SYMBOLS, amounts
from eonlog.games.kit import joined, plural

_NOUNS = {
    Target.STAR: "star",
    Target.NEBULA: "nebula",
    Target.PLANET: "planet",
    Target.HABITABLE_PLANET: "habitable planet",
    Target.LIVING_PLANET: "living planet",
}
_DEEDS = {
    Impact.DESTROY: "Destroy {}.",
    Impact.STERILIZE: "Discard the Life and Civilization on {}.",
    Impact.SIPHON: "Take all the cubes on {} into your pool.",
}


def catalogue(pack: Cosmos) -> list[dict[str, Any]]:
    return [
        *(card_entry(card, pack.plays_of[card.id]) for card in pack.cards),
        *map(recipe_entry, pack.recipes),
        *(element_entry(element, pack.price.get(element)) for element in SYMBOLS),
    ]


def card_entry(card: Card, plays: list[Play]) -> dict[str, Any]:
    ways = [f"Or ({play.way}): {play_text(play)}" if play.way else play_text(play) for play in plays]
    return {
        "id": card.id,
        "name": card.name,
        "kind": card.kind.value,
        "copies": card.copies,
        "points": card.points,
        "income": card.income,
        "orbits": card.orbits,
        "habitable": card.habitable,
        "counts_as_star": card.is_star,
        "plays": [play_entry(play) for play in plays],
        "text": " ".join([*face_text(card), *ways]),
        "source": card.source.value,
    }


def play_entry(play: Play) -> dict[str, Any]:
    terms = play.terms
    return {
        "action": play.action,
        "way": play.way,
        "essence": terms.essence,
        "fuel": dict(terms.fuel.heap),
        "returns": dict(terms.returns.heap),
        "destroys": dict(terms.destroys.heap),
        "target": terms.target.value,
        "whose": terms.whose.value,
        "every": terms.every,
        "effect": terms.effect.value,
        "gain": dict(terms.gain.heap),
        "gain_essence": terms.gain_essence,
        "text": play_text(play),
    }


def face_text(card: Card) -> list[str]:
    sentences = []
    if card.kind in BODIES or card.kind in ATTACHMENTS:
        when = " while it orbits or has your Focus" if card.kind is Kind.PLANET else ""
        when = " while its planet scores" if card.kind in ATTACHMENTS else when
        sentences.append(f"Worth {plural(card.points, 'point')} and {card.income} Essence an eon{when}.")
    if card.orbits:
        sentences.append(f"Holds {plural(card.orbits, 'planet')} in orbit.")
    if card.habitable:
        sentences.append("Habitable.")
    if card.counts_as_star and card.kind is not Kind.STAR:
        sentences.append("Counts as a star, but never fuses.")
    return sentences


def play_text(play: Play) -> str:
    terms = play.terms
    payments = [f"pay {amounts(terms.returns.heap, terms.essence)}"] if terms.returns.heap or terms.essence else []
    if terms.fuel.heap:
        payments.append(f"put {amounts(terms.fuel.heap)} on it as fuel")
    if terms.destroys.heap:
        payments.append(f"remove {amounts(terms.destroys.heap)} from the game")
    cost = joined(payments, "costs nothing")
    sentences = [f"{cost[0].upper()}{cost[1:]}."]
    if play.card.kind in ATTACHMENTS:
        sentences.append(f"Attach it to {aim_text(play)} that has no {play.card.kind.capitalize()}.")
    elif terms.effect is not Impact.NONE:
        sentences.append(_DEEDS[terms.effect].format(aim_text(play)))
    elif terms.target is not Target.NONE:
        sentences.append(f"Needs {aim_text(play)} in play.")
    if terms.gain.heap or terms.gain_essence:
        sentences.append(f"Take {amounts(terms.gain.heap, terms.gain_essence)} from the stockpile.")
    return " ".join(sentences)


def aim_text(play: Play) -> str:
    noun, every = _NOUNS[play.terms.target], play.terms.every
    match play.terms.whose:
        case Whose.OWN:
            return f"{'every' if every else 'a'} {noun} of yours"
        case Whose.RIVAL:
            return f"every {noun} of your rivals" if every else f"a rival's {noun}"
        case Whose.ANY:
            return f"{'every' if every else 'any'} {noun}"


def recipe_entry(recipe: Recipe) -> dict[str, Any]:
    return {
        "id": recipe.id,
        "name": recipe.name,
        "kind": "recipe",
        "takes": dict(recipe.takes.heap),
        "gives": dict(recipe.gives.heap),
        "essence": recipe.essence,
        "text": f"A star turns {amounts(recipe.takes.heap, recipe.essence)} into {amounts(recipe.gives.heap)}.",
        "source": recipe.source.value,
    }


def element_entry(element: str, price: int | None) -> dict[str, Any]:
    return {
        "id": element,
        "name": element.capitalize(),
        "kind": "element",
        "symbol": SYMBOLS[element],
        "price": price,
        "text": f"Sold for {price} Essence a cube." if price else "Not for sale.",
    }
