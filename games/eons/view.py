"""What a viewer may know. Only hands and the order of the deck are hidden."""

from collections import Counter
from typing import TypedDict

from eonlog.games.eons import fusion, orbits
from eonlog.games.eons.cubes import ELEMENTS, tidy
from eonlog.games.eons.entropy import threshold
from eonlog.games.eons.state import LAST_EON, Phase, State
from eonlog.games.kit import LayeredView, Viewer


class BodyView(TypedDict):
    """A card in play. `points` and `income` include its `attachments`; a `rogue` planet gives neither.

    `fuel` is the cubes on a star, `fresh` those newly fused, and `must_fuse` marks a star still to be resolved.
    """

    id: str
    card: str
    points: int
    income: int
    attachments: list[str]
    rogue: bool
    fuel: dict[str, int]
    fresh: dict[str, int]
    must_fuse: bool


class SeatView(TypedDict):
    """`points` is the score at the last ACCOUNT; `projected_points` and `income` are what one would give now.

    `hand` is null where it is hidden. `orbits` is the seat's capacity, and `planets` the number that need a place.
    """

    hand: list[str] | None
    hand_size: int
    pool: dict[str, int]
    essence: int
    points: int
    projected_points: int
    income: int
    orbits: int
    planets: int
    focus: str | None
    focus_moved: bool
    passed: bool
    bodies: list[BodyView]


class View(TypedDict):
    """The table. `order` runs high to low; `active` is the seat on turn, or null where all act at once.

    `threshold` is the most cubes that a pool keeps through ACCOUNT, or null. `destroyed` cubes have left the game.
    `deck` is given, top first, only to a viewer who sees everything. `discards` counts the copies of each card.
    """

    eon: int
    last_eon: int
    phase: str
    order: list[int]
    active: int | None
    entropy: int
    starting_entropy: int
    threshold: int | None
    stockpile: dict[str, int]
    prices: dict[str, int]
    destroyed: dict[str, int]
    deck_size: int
    deck: list[str] | None
    discards: dict[str, int]
    seats: list[SeatView]


def _public(state: State) -> View:
    return {
        "eon": state.eon,
        "last_eon": LAST_EON,
        "phase": state.phase.value,
        "order": list(state.order),
        "active": active_seat(state),
        "entropy": state.entropy,
        "starting_entropy": state.starting_entropy,
        "threshold": threshold(state.entropy),
        "stockpile": {element: state.stockpile.get(element, 0) for element in ELEMENTS},
        "prices": dict(state.pack.price),
        "destroyed": tidy(state.destroyed),
        "deck_size": len(state.deck),
        "deck": None,
        "discards": dict(Counter(state.discards)),
        "seats": [seat_view(state, seat) for seat in range(state.setup.seats)],
    }


def _reveal(public: View, state: State, viewer: Viewer) -> View:
    seats = public["seats"][:]
    for seat, architect in enumerate(state.architects):
        if viewer.sees(seat):
            seats[seat] = {**seats[seat], "hand": list(architect.hand)}
    return {**public, "deck": list(state.deck) if viewer.sees_all else None, "seats": seats}


view = LayeredView(_public, _reveal)


def active_seat(state: State) -> int | None:
    if state.refocusing is not None:
        return state.refocusing
    if state.phase is Phase.FUSION:
        return fusion.fusing_seat(state)
    return state.queue[0] if state.queue else None


def seat_view(state: State, seat: int) -> SeatView:
    architect = state.architects[seat]
    rogues = orbits.rogues(architect)
    bodies: list[BodyView] = [
        {
            "id": body.id,
            "card": body.card.id,
            "points": body.points,
            "income": body.income,
            "attachments": [card.id for card in body.attachments],
            "rogue": body.id in rogues,
            "fuel": tidy(body.fuel),
            "fresh": tidy(body.fresh),
            "must_fuse": body.must_fuse,
        }
        for body in architect.bodies.values()
    ]
    return {
        "hand": None,
        "hand_size": len(architect.hand),
        "pool": tidy(architect.pool),
        "essence": architect.essence,
        "points": architect.points,
        "projected_points": sum(body["points"] for body in bodies if not body["rogue"]),
        "income": sum(body["income"] for body in bodies if not body["rogue"]),
        "orbits": orbits.capacity(architect),
        "planets": len(orbits.needing_orbit(architect)),
        "focus": architect.focus,
        "focus_moved": architect.focus_moved,
        "passed": state.phase is Phase.CREATE and seat not in state.queue,
        "bodies": bodies,
    }


def mask(state: State, viewer: Viewer) -> None:
    if not viewer.sees_all:
        state.deck = ["?"] * len(state.deck)
    for seat, architect in enumerate(state.architects):
        if not viewer.sees(seat):
            architect.hand = ["?"] * len(architect.hand)
