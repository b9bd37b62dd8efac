"""What a viewer may know. Hidden are hands, the deck, unshown melds, and other seats' terms of trade."""

from dataclasses import replace
from typing import Literal, TypedDict

from eonlog.games.epoch.scoring import breakdown
from eonlog.games.epoch.state import Choice, Meld, Offer, State, Status, Terms
from eonlog.games.epoch.turn import is_ready
from eonlog.games.kit import LayeredView, Viewer

OfferStatus = Literal["open", "lapsed", "unanswered", "accepted", "declined", "withdrawn"]


class MeldView(TypedDict):
    """An Age, and the Advances melded with it."""

    age: str
    advances: list[str]


class TermsView(TypedDict):
    """As the offerer sees them: the cards to `give`, the named cards to `want`, and counts of any `advances`,
    `positive_ages` or `negative_ages` beyond those. `paid` is what the other seat handed over on accepting."""

    give: list[str]
    want: list[str]
    want_any: dict[str, int]
    paid: list[str]


class _OfferView(TypedDict):
    id: int
    seat: int
    status: OfferStatus
    given: int
    received: int
    terms: TermsView | None


class OfferView(_OfferView):
    """An offer from `seat` to `to`. Only those two see its `terms`, and whether it is `open` or has `lapsed`: to
    others it is `unanswered`. Once it is accepted, `given` and `received` count the cards that moved."""

    to: int


class ChoiceView(TypedDict):
    """The price is one card, which the other seat picks: one of `cards`, or else any Age of that `level` and, if it is
    not null, that `aspect`."""

    cards: list[str]
    level: int | None
    aspect: str | None


class BargainView(_OfferView):
    """An offer that goes `to_table`, or has a `choice`, or both. One to the table is public but for what was `paid`,
    and its `to` is null until a seat takes it. Otherwise it is as secret as any offer, and so is its `choice`."""

    to: int | None
    to_table: bool
    declined_by: list[int]
    choice: ChoiceView | None


class SeatView(TypedDict):
    """`hand` and the `chosen` meld are null for other viewers. `ready` means that the phase does not wait for the seat.
    `ages` lists its melded Ages in order, and `next_aspect` is null while either will do. `levels` goes by Advance;
    `progress` counts, by set, the Advances that have a level. `greatness` and `exemplary` list sets, and `leads` the
    Advances in which it leads alone. `score`, the sum of `breakdown`, is what it would get if the match ended now."""

    hand: list[str] | None
    hand_size: int
    ready: bool
    offers_left: int
    chosen: MeldView | None
    ages: list[str]
    last_meld: MeldView | None
    next_aspect: Literal["positive", "negative"] | None
    levels: dict[str, int]
    progress: dict[str, int]
    greatness: list[str]
    exemplary: list[str]
    leads: list[str]
    score: int
    breakdown: dict[str, int]


class EpochView(TypedDict):
    """`deck`, top first, is null unless the viewer sees everything. `discards` ends with the latest card.
    `offers` and `bargains` are those of the Trade phase in progress. `over` is true once the rules have ended the
    match."""

    turn: int
    turn_limit: int
    phase: Literal["trade", "age", "end"]
    over: bool
    melds_to_go_out: int
    hand_limit: int
    deck_size: int
    deck: list[str] | None
    discards: list[str]
    offers: list[OfferView]
    bargains: list[BargainView]
    seats: list[SeatView]


def _public(state: State) -> EpochView:
    return {
        "turn": state.turn,
        "turn_limit": state.cards.turn_limit,
        "phase": state.phase.value,
        "over": state.ending is not None,
        "melds_to_go_out": state.cards.melds_to_go_out,
        "hand_limit": state.cards.hand_limit,
        "deck_size": len(state.deck),
        "deck": None,
        "discards": list(state.discards),
        "offers": [],
        "bargains": [],
        "seats": [_seat(state, seat) for seat in range(state.setup.seats)],
    }


def _reveal(public: EpochView, state: State, viewer: Viewer) -> EpochView:
    seats = public["seats"].copy()
    for seat, own in enumerate(state.seats):
        if viewer.sees(seat):
            seats[seat] = {**seats[seat], "hand": list(own.hand), "chosen": _meld(own.chosen) if own.chosen else None}
    return {
        **public,
        "deck": list(state.deck) if viewer.sees_all else None,
        "offers": [
            {**_offer(offer, viewer), "to": offer.to}
            for offer in state.offers
            if offer.to is not None and not offer.is_bargain
        ],
        "bargains": [_bargain(offer, viewer) for offer in state.offers if offer.is_bargain],
        "seats": seats,
    }


view = LayeredView(_public, _reveal)


def _seat(state: State, seat: int) -> SeatView:
    own, set_of = state.seats[seat], state.cards.set_of
    aspect, points = state.next_aspect(seat), breakdown(state, seat)
    progress: dict[str, int] = {}
    for advance in own.levels:
        progress[set_of[advance]] = progress.get(set_of[advance], 0) + 1
    return {
        "hand": None,
        "hand_size": len(own.hand),
        "ready": state.ending is not None or is_ready(state, seat),
        "offers_left": state.offers_left(seat),
        "chosen": None,
        "ages": [meld.age for meld in own.melds],
        "last_meld": _meld(own.melds[-1]) if own.melds else None,
        "next_aspect": aspect.value if aspect else None,
        "levels": dict(own.levels),
        "progress": progress,
        "greatness": list(own.greatness),
        "exemplary": list(own.exemplary),
        "leads": sorted([advance for advance, leader in state.leads.items() if leader == seat]),
        "score": sum(points.values()),
        "breakdown": points,
    }


def _meld(meld: Meld) -> MeldView:
    return {"age": meld.age, "advances": list(meld.advances)}


def _is_party(offer: Offer, viewer: Viewer) -> bool:
    return viewer.sees(offer.seat) or (offer.to is not None and viewer.sees(offer.to))


def _offer(offer: Offer, viewer: Viewer) -> _OfferView:
    is_party = _is_party(offer, viewer)
    sees_terms = is_party or offer.to_table
    veiled = not sees_terms and offer.status in (Status.OPEN, Status.LAPSED)
    return {
        "id": offer.id,
        "seat": offer.seat,
        "status": "unanswered" if veiled else offer.status.value,
        "given": offer.given,
        "received": offer.received,
        "terms": _terms(offer.terms, offer.paid if is_party else ()) if sees_terms else None,
    }


def _bargain(offer: Offer, viewer: Viewer) -> BargainView:
    shown = _offer(offer, viewer)
    return {
        **shown,
        "to": offer.to,
        "to_table": offer.to_table,
        "declined_by": list(offer.declined_by),
        "choice": _choice(offer.choice) if offer.choice and shown["terms"] else None,
    }


def _choice(choice: Choice) -> ChoiceView:
    aspect = choice.aspect.value if choice.aspect else None
    return {"cards": list(choice.cards), "level": choice.level or None, "aspect": aspect}


def _terms(terms: Terms, paid: tuple[str, ...]) -> TermsView:
    return {
        "give": list(terms.give),
        "want": list(terms.want),
        "want_any": {sort.value: count for sort, count in sorted(terms.want_any.items())},
        "paid": list(paid),
    }


def mask(state: State, viewer: Viewer) -> None:
    if not viewer.sees_all:
        state.deck = [""] * len(state.deck)
    for seat, each in enumerate(state.seats):
        if not viewer.sees(seat):
            each.hand = [""] * len(each.hand)
            each.chosen = None
    for index, offer in enumerate(state.offers):
        if _is_party(offer, viewer):
            continue
        state.offers[index] = offer = replace(offer, paid=())
        if not offer.to_table:
            status = Status.OPEN if offer.status is Status.LAPSED else offer.status
            state.offers[index] = replace(
                offer, terms=Terms((), (), {}), status=status, choice=offer.choice and Choice()
            )
