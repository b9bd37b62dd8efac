"""The faults of a pack that span cells or rows."""

from collections.abc import Iterator, Sequence
from math import prod

from eonlog.games.eons.cards import (
    ATTACHMENTS,
    BODIES,
    REMNANTS,
    Card,
    Cosmos,
    Impact,
    Kind,
    Recipe,
    StartingEntropy,
    Stockpile,
    Target,
    Terms,
)
from eonlog.games.eons.cubes import ELEMENTS, Element
from eonlog.games.eons.state import HAND_SIZE, SEATS, STARTING_CUBES
from eonlog.games.kit import Fault, slug

MOST_CARDS = 500
MOST_WAYS = 6
MOST_FUEL = 12
MOST_RECIPES = 8
MOST_REACTIONS = 100_000
"""For a star that held every cube in the game. Each prompt works out all of a star's reactions."""


def check(pack: Cosmos) -> Iterator[Fault]:
    yield from check_names(pack)
    yield from check_cards(pack)
    yield from check_alternatives(pack)
    yield from check_recipes(pack)
    yield from check_prices(pack)
    yield from check_seats("stockpile", pack.stockpile)
    yield from check_seats("entropy", pack.entropy)
    for row, stock in enumerate(pack.stockpile):
        for element, each in STARTING_CUBES.items():
            if stock.heap.get(element, 0) < each * stock.seats:
                cause = f"{stock.seats} seats need {each * stock.seats} {element} for their starting pools"
                yield Fault(cause, "stockpile", row, element)


def check_names(pack: Cosmos) -> Iterator[Fault]:
    """Cards, recipes and elements share one catalogue."""
    taken = set(ELEMENTS)
    tables: dict[str, Sequence[Card | Recipe]] = {"cards": pack.cards, "recipes": pack.recipes}
    for table, rows in tables.items():
        for row, entry in enumerate(rows):
            if not entry.id:
                yield Fault("a name needs a letter or a digit", table, row, "name")
            elif entry.id in taken:
                yield Fault(f"another card, recipe or element is called {entry.name!r}", table, row, "name")
            taken.add(entry.id)


def check_cards(pack: Cosmos) -> Iterator[Fault]:
    total, dealt = sum(card.copies for card in pack.cards), HAND_SIZE * SEATS[-1]
    if total < dealt:
        yield Fault(f"the deck has {total} cards, and {SEATS[-1]} seats are dealt {dealt}", "cards", None, "copies")
    if total > MOST_CARDS:
        yield Fault(f"the deck has {total} cards, and may have at most {MOST_CARDS}", "cards", None, "copies")
    for row, card in enumerate(pack.cards):
        for column, cause in (*face_faults(card), *terms_faults(card.kind, card)):
            yield Fault(cause, "cards", row, column)


def face_faults(card: Card) -> Iterator[tuple[str, str]]:
    for column in ("points", "income"):
        if card.kind is Kind.EVENT and getattr(card, column):
            yield column, f"an event does not stay in play, so it has no {column}"
    if card.kind is Kind.PLANET or card.kind not in BODIES:
        if card.orbits:
            yield "orbits", "only a star, nebula, black hole or neutron star can have orbits"
        if card.counts_as_star:
            yield "counts_as_star", "only a nebula, black hole or neutron star can count as a star"
    if card.habitable and card.kind is not Kind.PLANET:
        yield "habitable", "only a planet can be habitable"


def terms_faults(kind: Kind, terms: Terms) -> Iterator[tuple[str, str]]:
    if kind is Kind.STAR and not 1 <= sum(terms.fuel.heap.values()) <= MOST_FUEL:
        yield "fuel", f"a star needs 1 to {MOST_FUEL} cubes of fuel"
    if kind is not Kind.STAR and terms.fuel.heap:
        yield "fuel", "only a star holds fuel; put these cubes under returns or destroys"
    if terms.every and (terms.target is Target.NONE or kind in ATTACHMENTS or kind in REMNANTS):
        yield "every", "only a card that can strike several targets may say yes here"
    if kind in ATTACHMENTS and terms.effect is not Impact.NONE:
        yield "effect", "life and civilization attach to their target, and have no other effect on it"
    if kind in REMNANTS and (terms.target, terms.effect) != (Target.STAR, Impact.DESTROY):
        column = "effect" if terms.target is Target.STAR else "target"
        yield column, "this kind of card takes the place of a star, so its target is star and its effect is destroy"
    elif kind is Kind.LIFE and terms.target not in (Target.PLANET, Target.HABITABLE_PLANET):
        yield "target", "life needs the target planet or habitable-planet"
    elif kind is Kind.CIVILIZATION and terms.target is not Target.LIVING_PLANET:
        yield "target", "civilization needs the target living-planet"
    elif terms.effect is Impact.DESTROY and terms.target is Target.NONE:
        yield "target", "destroy needs a target"
    elif terms.effect is Impact.STERILIZE and terms.target is not Target.LIVING_PLANET:
        yield "target", "sterilize needs the target living-planet"
    elif terms.effect is Impact.SIPHON and terms.target is not Target.STAR:
        yield "target", "siphon needs the target star"
    if kind is Kind.EVENT and terms.effect is Impact.NONE and not (terms.gain.heap or terms.gain_essence):
        yield "effect", "an event needs an effect or a gain"


def check_alternatives(pack: Cosmos) -> Iterator[Fault]:
    ways: dict[str, list[str]] = {}
    for row, other in enumerate(pack.alternatives):
        card = pack.card.get(slug(other.card))
        if card is None:
            yield Fault(f"there is no card called {other.card!r}", "alternatives", row, "card")
            continue
        known = ways.setdefault(card.id, [])
        if not slug(other.way) or slug(other.way) in known:
            yield Fault("each way of a card needs its own name, with a letter or a digit", "alternatives", row, "way")
        known.append(slug(other.way))
        if len(known) > MOST_WAYS:
            yield Fault(f"a card may have at most {MOST_WAYS} alternatives", "alternatives", row, "card")
        for column, cause in terms_faults(card.kind, other):
            yield Fault(cause, "alternatives", row, column)


def check_recipes(pack: Cosmos) -> Iterator[Fault]:
    if not 1 <= len(pack.recipes) <= MOST_RECIPES:
        yield Fault(f"the fusion chart has {len(pack.recipes)} recipes, and needs 1 to {MOST_RECIPES}", "recipes")
    for row, recipe in enumerate(pack.recipes):
        for column, cubes in (("takes", recipe.takes), ("gives", recipe.gives)):
            if not cubes.heap:
                yield Fault("a recipe takes at least one cube and gives at least one", "recipes", row, column)
    most = {element: max((row.heap.get(element, 0) for row in pack.stockpile), default=0) for element in ELEMENTS}
    repeats = [min((most[element] // n for element, n in each.takes.heap.items()), default=0) for each in pack.recipes]
    if prod(times + 1 for times in repeats) > MOST_REACTIONS:
        cause = f"one star could fuse in over {MOST_REACTIONS:,} ways; use fewer recipes, or ones that take more cubes"
        yield Fault(cause, "recipes", None, "takes")


def check_prices(pack: Cosmos) -> Iterator[Fault]:
    for row, price in enumerate(pack.prices):
        if price.element is Element.URANIUM:
            yield Fault("uranium is never for sale", "prices", row, "element")
        elif any(earlier.element is price.element for earlier in pack.prices[:row]):
            yield Fault(f"{price.element} has a price already", "prices", row, "element")


def check_seats(table: str, rows: Sequence[Stockpile | StartingEntropy]) -> Iterator[Fault]:
    counts = [each.seats for each in rows]
    for row, seats in enumerate(counts):
        if seats in counts[:row]:
            yield Fault(f"there is a row for {seats} seats already", table, row, "seats")
    for seats in SEATS:
        if seats not in counts:
            yield Fault(f"there is no row for {seats} seats", table, None, "seats")
