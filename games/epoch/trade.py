"""The Trade phase: offers between two seats, until every seat is ready."""

from eonlog.games.epoch import exploration
from eonlog.games.epoch.cards import Sort
from eonlog.games.epoch.effects import (
    CardsTraded,
    OfferDeclined,
    OfferMade,
    OfferWithdrawn,
    PhaseBegan,
    SeatReadied,
    tell_price,
)
from eonlog.games.epoch.state import EpochTable, Offer, Phase, State, Status, Terms
from eonlog.games.kit import Action, Answer, Counts, Field, Many, One, Prompt, Words, joined

_SORT_LABELS = {sort.value: f"Any {sort.noun}" for sort in Sort}


def prompt(state: State, seat: int) -> Prompt | None:
    replies = _replies(state, seat)
    if state.seats[seat].ready:
        if not replies:
            return None
        text = "You are ready, but can still settle open offers"
        return Prompt(text, replies, None, state.turn, "trade", lapses=True)
    actions = [*replies, *_proposals(state, seat), *exploration.actions(state, seat), Action("ready", "Done trading")]
    return Prompt("Trade, or say that you are done", actions, Answer("ready"), state.turn, "trade", lapses=True)


def _replies(state: State, seat: int) -> list[Action]:
    actions = []
    for offer in state.offers:
        if offer.status is not Status.OPEN or seat not in (offer.seat, offer.to):
            continue
        words = Words((), state.cards.names)
        goods, price = words.cards(offer.terms.give), joined(tell_price(offer.terms, words))
        if offer.seat == seat:
            actions.append(Action(f"withdraw:{offer.id}", f"Withdraw offer {offer.id}: {goods} for {price}"))
        else:
            if (picks := _picks(state, offer)) is not None:
                actions.append(
                    Action(f"accept:{offer.id}", f"Accept offer {offer.id}: get {goods}, give {price}", picks)
                )
            actions.append(Action(f"decline:{offer.id}", f"Decline offer {offer.id}"))
    return actions


def _picks(state: State, offer: Offer) -> list[Field] | None:
    """A field for each sort of unnamed card that the offer asks for, or None if its recipient cannot pay."""
    hand, terms = state.seats[offer.to].hand, offer.terms
    if any(card not in hand for card in terms.want):
        return None
    picks: list[Field] = []
    for sort in Sort:
        if count := terms.want_any.get(sort):
            options = [card for card in hand if state.cards.sort_of[card] is sort and card not in terms.want]
            if len(options) < count:
                return None
            picks.append(Many(sort.value, options, count, count))
    return picks


def _proposals(state: State, seat: int) -> list[Action]:
    """Any card that the seat cannot see may be asked for, so the options say nothing of who holds what."""
    if not state.offers_left(seat):
        return []
    hand = state.seats[seat].hand
    rivals = [other for other in range(state.setup.seats) if other != seat]
    seen = {*hand, *state.discards}
    unseen = [card for card in state.cards.deck if card not in seen]
    most = max(len(state.seats[rival].hand) for rival in rivals)
    to = One("to", [str(rival) for rival in rivals], {str(rival): f"Seat {rival}" for rival in rivals})
    actions = []
    if hand:
        give = Many("give", list(hand), 1, len(hand))
        want_any = Counts("want_any", dict.fromkeys(_SORT_LABELS, most), 0, most, labels=_SORT_LABELS)
        if most:
            actions.append(Action("offer", "Offer a trade", [to, give, Many("want", unseen, 0, most), want_any]))
        actions.append(Action("gift", "Offer a gift", [to, give]))
    if most:
        actions.append(Action("request", "Ask for a gift", [to, Many("want", unseen, 1, most)]))
    return actions


def decide(table: EpochTable, seat: int, answer: Answer) -> None:
    match answer.verb:
        case "ready":
            table.emit(SeatReadied(seat))
        case "offer" | "gift" | "request":
            table.emit(OfferMade(table.state.last_offer + 1, seat, int(answer.one("to")), _terms(answer)))
        case _:
            _settle(table, table.state.offer(int(answer.subject)), answer)


def _terms(answer: Answer) -> Terms:
    args = answer.args
    want_any = {Sort(sort): count for sort, count in args.get("want_any", {}).items()}
    return Terms(tuple(args.get("give", ())), tuple(args.get("want", ())), want_any)


def _settle(table: EpochTable, offer: Offer, answer: Answer) -> None:
    match answer.verb:
        case "accept":
            picked = [card for sort in offer.terms.want_any for card in answer.many(sort.value)]
            given, received = offer.terms.give, tuple(sorted((*offer.terms.want, *picked)))
            table.emit(CardsTraded(offer.id, offer.seat, offer.to, len(given), len(received), given, received))
        case "decline":
            table.emit(OfferDeclined(offer.id, offer.seat, offer.to))
        case "withdraw":
            table.emit(OfferWithdrawn(offer.id, offer.seat, offer.to))


def resolve(table: EpochTable) -> None:
    table.emit(PhaseBegan(Phase.AGE))
