"""What a viewer may know. Cards and territories are named by their catalogue ids."""

from collections import Counter
from typing import TypedDict

from eonlog.games.eschaton import attributes, favor
from eonlog.games.eschaton.state import STEP_STATS, STEPS, State, Turn, sole_leader
from eonlog.games.eschaton.vocabulary import Stat
from eonlog.games.kit import LayeredView, Viewer


class TerritoryView(TypedDict):
    """`cubes` has one entry a seat."""

    cubes: list[int]
    plagues: int
    dominated_by: int | None


class CultView(TypedDict):
    """`hand` is null to other seats. `unseen` counts the face-down cards: the deck, and the hand where that is null.

    `bonuses` sums what Events, Auras, Relic pairs and territories add to a turn, leaving out bonuses per card.
    `favor` is the score if the world ended now, without the open Omen; `breakdown` adds up to it.
    """

    hand: list[str] | None
    hand_size: int
    deck_size: int
    unseen: dict[str, int]
    discard: dict[str, int]
    pyre: dict[str, int]
    auras: list[str]
    omens: list[str]
    pool: int
    curses: int
    kills: int
    bonuses: dict[str, int]
    favor: int
    breakdown: dict[str, int]


class TurnView(TypedDict):
    """`unused` and `used` are the cards in play; only the first can be sacrificed.
    `backing` lists, by stat, the unused cards that spending any of it would use.

    `totals` and `left` are by stat, and `left` is 0 for a step that is over. `divined` is null to other seats.
    `marched` and `advanced` count, by territory, the cubes that have arrived and cannot move that way again.
    `slaughter_left` is null until Slaughter begins.
    """

    seat: int
    step: str
    unused: list[str]
    used: list[str]
    backing: dict[str, list[str]]
    totals: dict[str, int]
    left: dict[str, int]
    divined: list[str] | None
    divined_count: int
    marched: dict[str, int]
    advanced: dict[str, int]
    slaughter_left: dict[str, int] | None


class EventView(TypedDict):
    """An Event of this round, and the seats that it touches."""

    card: str
    seats: list[int]


class OmenView(TypedDict):
    """`progress` is each seat's figure, and `claimant` the seat that would take the Omen now."""

    card: str
    progress: list[int]
    claimant: int | None


class DeedView(TypedDict):
    """The deed of an Edict or Event that waits for a seat's choice."""

    seat: int
    card: str
    verb: str
    amount: int


class DecksView(TypedDict):
    """The order of every deck, top first."""

    cults: list[list[str]]
    arcana: list[str]
    events: list[str]


class EschatonView(TypedDict):
    """`revealed` lists what the Event deck has shown, oldest first. `decks` is null unless the viewer sees all."""

    round: int
    marker: int
    variants: list[str]
    event_deck_size: int
    revealed: list[str]
    events: list[EventView]
    omen: OmenView | None
    arcana_size: int
    conclave: dict[str, int]
    plague_tokens: int
    territories: dict[str, TerritoryView]
    cults: list[CultView]
    turn: TurnView | None
    deed: DeedView | None
    decks: DecksView | None


def _public(state: State) -> EschatonView:
    territories: dict[str, TerritoryView] = {
        territory: {"cubes": cubes[:], "plagues": state.plagues.get(territory, 0), "dominated_by": sole_leader(cubes)}
        for territory, cubes in state.cubes.items()
    }
    return {
        "round": state.round,
        "marker": state.marker,
        "variants": [variant for variant, chosen in vars(state.setup.options).items() if chosen],
        "event_deck_size": len(state.event_deck),
        "revealed": state.revealed[:],
        "events": [{"card": event.card, "seats": list(event.seats)} for event in state.events],
        "omen": _omen(state, state.omen) if state.omen else None,
        "arcana_size": len(state.arcana),
        "conclave": state.conclave.copy(),
        "plague_tokens": state.plague_tokens,
        "territories": territories,
        "cults": [_cult(state, seat, tally, territories) for seat, tally in enumerate(favor.breakdown(state))],
        "turn": _turn(state, state.turn) if state.turn else None,
        "deed": _deed(state) if state.deeds else None,
        "decks": None,
    }


def _reveal(public: EschatonView, state: State, viewer: Viewer) -> EschatonView:
    cults, turn = public["cults"][:], public["turn"]
    for seat, cult in enumerate(state.cults):
        if viewer.sees(seat):
            unseen = _counts(cult.deck) if cult.hand else cults[seat]["unseen"]
            cults[seat] = {**cults[seat], "hand": cult.hand[:], "unseen": unseen}
    if turn and viewer.sees(turn["seat"]):
        turn = {**turn, "divined": state.playing.divined[:]}
    return {**public, "cults": cults, "turn": turn, "decks": _decks(state) if viewer.sees_all else None}


view = LayeredView(_public, _reveal)


def _counts(pile: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for card in sorted(pile):
        counts[card] = counts.get(card, 0) + 1
    return counts


def _cult(state: State, seat: int, tally: dict[str, int], territories: dict[str, TerritoryView]) -> CultView:
    cult = state.cults[seat]
    dominated = [territory for territory, each in territories.items() if each["dominated_by"] == seat]
    bonuses: dict[str, int] = {}
    for bonus in attributes.standing_bonuses(state, seat) + attributes.territory_bonuses(state.cards, dominated):
        if not bonus.per:
            bonuses[str(bonus.stat)] = bonuses.get(bonus.stat, 0) + bonus.amount
    return {
        "hand": None,
        "hand_size": len(cult.hand),
        "deck_size": len(cult.deck),
        "unseen": _counts(cult.deck + cult.hand),
        "discard": _counts(cult.discard),
        "pyre": _counts(cult.pyre),
        "auras": cult.auras[:],
        "omens": cult.omens[:],
        "pool": cult.pool,
        "curses": cult.curses,
        "kills": cult.kills,
        "bonuses": bonuses,
        "favor": sum(tally.values()),
        "breakdown": tally,
    }


def _turn(state: State, turn: Turn) -> TurnView:
    totals = attributes.totals(state)
    left = attributes.unspent(state, totals)
    for step in STEPS[: STEPS.index(turn.step)]:
        left |= dict.fromkeys(STEP_STATS[step], 0)
    if turn.divined:
        left[Stat.DIVINATION] = 0
    return {
        "seat": turn.seat,
        "step": str(turn.step),
        "unused": turn.unused[:],
        "used": turn.used[:],
        "backing": {str(stat): cards for stat, cards in attributes.backing(state).items()},
        "totals": {str(stat): amount for stat, amount in totals.items() if stat is not Stat.WARD},
        "left": {str(stat): amount for stat, amount in left.items() if stat is not Stat.WARD},
        "divined": None,
        "divined_count": len(turn.divined),
        "marched": turn.marched.copy(),
        "advanced": turn.advanced.copy(),
        "slaughter_left": None if turn.slaughter_left is None else turn.slaughter_left.copy(),
    }


def _omen(state: State, card: str) -> OmenView:
    condition = state.cards.omen[card].condition
    figures = favor.progress(state, condition)
    return {"card": card, "progress": figures, "claimant": favor.claimant(condition, figures)}


def _deed(state: State) -> DeedView:
    owed = state.deeds[0]
    return {"seat": owed.seat, "card": owed.card, "verb": str(owed.deed.verb), "amount": owed.deed.amount}


def _decks(state: State) -> DecksView:
    return {"cults": [cult.deck[:] for cult in state.cults], "arcana": state.arcana[:], "events": state.event_deck[:]}


def mask(state: State, viewer: Viewer) -> None:
    """What a face-down pile holds can be deduced, so hiding its order is sorting it."""
    if viewer.sees_all:
        return
    for seat, cult in enumerate(state.cults):
        if not viewer.sees(seat):
            cult.hand, cult.deck = _sorted_together(cult.hand, cult.deck)
        cult.deck.sort()
    if state.turn and not viewer.sees(state.turn.seat):
        state.turn.divined, state.arcana = _sorted_together(state.turn.divined, state.arcana)
    state.arcana.sort()
    state.event_deck, state.boxed = _sorted_together(state.event_deck, state.boxed)


def _sorted_together(first: list[str], second: list[str]) -> tuple[list[str], list[str]]:
    both = sorted(first + second)
    return both[: len(first)], both[len(first) :]


def census(state: State) -> dict[str, int]:
    counts = Counter(state.conclave)
    counts.update(state.arcana + state.event_deck + state.boxed + state.revealed)
    counts.update(state.turn.divined if state.turn else ())
    for seat, cult in enumerate(state.cults):
        counts.update(state.owned(seat))
        counts[f"cubes:{seat}"] = cult.pool + sum(state.garrisons(seat).values())
    return dict(counts)
