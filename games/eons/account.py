"""ACCOUNT, all at once: orbits and the threshold, then points, Essence and the new order. The match ends here."""

from collections.abc import Sequence

from eonlog.games.eons import focus, orbits
from eonlog.games.eons.cards import Kind
from eonlog.games.eons.cubes import tidy
from eonlog.games.eons.effects import CubesReturned, OrbitsChosen, OrderSet, SeatScored, UniverseEnded
from eonlog.games.eons.entropy import threshold
from eonlog.games.eons.state import LAST_EON, Architect, Board, State
from eonlog.games.kit import Action, Answer, Counts, Ending, Many, Prompt, Result, leaders, plural

_HEADINGS = {
    Kind.STAR: "stars",
    Kind.PLANET: "planets",
    Kind.NEBULA: "nebulae",
    Kind.BLACK_HOLE: "black_holes",
    Kind.NEUTRON_STAR: "neutron_stars",
    Kind.LIFE: "life",
    Kind.CIVILIZATION: "civilizations",
}


def prompt(state: State, seat: int) -> Prompt | None:
    architect = state.architects[seat]
    if architect.chosen_orbits is None and 0 < orbits.capacity(architect) < len(orbits.needing_orbit(architect)):
        return orbit_prompt(state, architect)
    if number := excess(state, architect):
        return threshold_prompt(state, architect, number)
    return None


def orbit_prompt(state: State, architect: Architect) -> Prompt:
    places, left_out = orbits.capacity(architect), orbits.rogues(architect)
    labels = {
        planet.id: f"{focus.label(planet)}: {plural(planet.points, 'point')}, {planet.income} Essence"
        for planet in orbits.needing_orbit(architect)
    }
    return Prompt(
        f"Choose up to {plural(places, 'planet')} to orbit. The rest are rogue, and give nothing this eon",
        [Action("orbit", "Put these planets into orbit", [Many("planets", list(labels), 0, places, labels=labels)])],
        Answer("orbit", {"planets": sorted(planet for planet in labels if planet not in left_out)}),
        state.turn,
        "orbit",
    )


def threshold_prompt(state: State, architect: Architect, number: int) -> Prompt:
    pool = tidy(architect.pool)
    lightest = [element for element, held in pool.items() for _ in range(held)][:number]
    limits = {element: min(held, number) for element, held in pool.items()}
    return Prompt(
        f"You may keep {threshold(state.entropy)} cubes. Return {number} to the stockpile",
        [Action("return", "Return these cubes", [Counts("cubes", limits, number, number)])],
        Answer("return", {"cubes": {element: lightest.count(element) for element in sorted(set(lightest))}}),
        state.turn,
        "threshold",
    )


def excess(state: State, architect: Architect) -> int:
    limit = threshold(state.entropy)
    return 0 if limit is None else max(0, sum(architect.pool.values()) - limit)


def decide(table: Board, seat: int, answer: Answer) -> None:
    if answer.verb == "orbit":
        table.emit(OrbitsChosen(seat, answer.many("planets")))
    else:
        table.emit(CubesReturned(seat, answer.counts("cubes")))


def advance(table: Board) -> None:
    """A pool of one element has only one way down to the threshold."""
    for seat, architect in enumerate(table.state.architects):
        if len(architect.pool) == 1 and (number := excess(table.state, architect)):
            table.emit(CubesReturned(seat, dict.fromkeys(architect.pool, number)))


def settle(table: Board) -> None:
    """Points are counted afresh, never added up. Seats tied in every way keep their order."""
    state = table.state
    for seat, architect in enumerate(state.architects):
        bodies = orbits.scoring(architect)
        table.emit(SeatScored(seat, sum(body.points for body in bodies), sum(body.income for body in bodies)))
    ranks = [(architect.points, len(architect.bodies), architect.essence) for architect in state.architects]
    order = sorted(state.order, key=ranks.__getitem__, reverse=True)
    if order != state.order:
        table.emit(OrderSet(tuple(order)))
    if state.entropy == 0:
        table.emit(UniverseEnded(Ending.RULES))
    elif state.eon >= LAST_EON:
        table.emit(UniverseEnded(Ending.TURN_LIMIT))


def score(state: State, contenders: Sequence[int]) -> Result:
    """Most points, then most Essence. A match that is cut short counts the bodies as they stand."""
    breakdown = [dict.fromkeys(_HEADINGS.values(), 0) for _ in state.architects]
    for architect, points in zip(state.architects, breakdown, strict=True):
        for body in orbits.scoring(architect):
            for card in (body.card, *body.attachments):
                points[_HEADINGS[card.kind]] += card.points
    scores = [sum(points.values()) for points in breakdown]
    ranks = [(points, architect.essence) for points, architect in zip(scores, state.architects, strict=True)]
    return Result(leaders(ranks, contenders), scores, breakdown)
