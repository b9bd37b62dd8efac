"""The Trade phase: offers to a seat or to the whole table, until every seat is ready."""

from eonlog.games.epoch import exploration
from eonlog.games.epoch.cards import Aspect, Sort
from eonlog.games.epoch.effects import (
    CardsTraded,
    ChoiceOffered,
    LastCallPassed,
    OfferDeclined,
    OfferMade,
    OfferWithdrawn,
    PhaseBegan,
    SeatReadied,
    TableOfferDeclined,
    TableOfferMade,
    TableOfferWithdrawn,
    TradingResumed,
    tell_price,
)
from eonlog.games.epoch.state import Choice, EpochTable, Offer, Phase, State, Status, Terms
from eonlog.games.kit import Action, Answer, Counts, Field, Many, One, Prompt, Words, joined

RETURNS_A_TURN = 2
"""Going back to trading starts the seat's clock again, so it has a limit."""
MOST_CARDS_TO_CHOOSE_FROM = 8
TABLE = "table"

_SORT_LABELS = {sort.value: f"Any {sort.noun}" for sort in Sort}
_EITHER = "either"


def prompt(state: State, seat: int) -> Prompt | None:
    own, replies = state.seats[seat], _replies(state, seat)
    decision = f"trade {own.returns + 1}" if own.returns else "trade"
    if not own.ready:
        actions = [*replies, *_proposals(state, seat), *exploration.actions(state, seat)]
        actions.append(Action("ready", "Done trading"))
        return Prompt("Trade, or say that you are done", actions, Answer("ready"), state.turn, decision, lapses=True)
    if offer := state.last_call(seat):
        actions = [*replies, *_proposals(state, seat), Action("ready", "Let the offers go")]
        text = "Everyone is ready, and an offer to you has no answer"
        return Prompt(text, actions, Answer("ready"), state.turn, f"last call {offer}", lapses=True)
    if state.setup.rules >= 2 and state.offers:
        actions = [*replies, *(_proposals(state, seat) if replies else ())]
        actions += [Action("resume", "Go back to trading")] * (own.returns < RETURNS_A_TURN)
        text = "You are ready, but can still trade"
    else:
        actions, text = replies, "You are ready, but can still settle open offers"
    return Prompt(text, actions, None, state.turn, decision, lapses=True) if actions else None


def _replies(state: State, seat: int) -> list[Action]:
    actions = []
    for offer in state.offers:
        if offer.status is not Status.OPEN or not (offer.seat == seat or offer.asks(seat)):
            continue
        words = Words((), state.cards.names)
        goods, price = words.cards(offer.terms.give), joined(tell_price(offer.terms, words, offer.choice))
        if offer.seat == seat:
            actions.append(Action(f"withdraw:{offer.id}", f"Withdraw offer {offer.id}: {goods} for {price}"))
        else:
            if (picks := _picks(state, offer, seat)) is not None:
                actions.append(
                    Action(f"accept:{offer.id}", f"Accept offer {offer.id}: get {goods}, give {price}", picks)
                )
            actions.append(Action(f"decline:{offer.id}", f"Decline offer {offer.id}"))
    return actions


def _picks(state: State, offer: Offer, seat: int) -> list[Field] | None:
    """A field for each sort of unnamed card that the offer asks for, or None if the seat cannot pay."""
    hand, terms = state.seats[seat].hand, offer.terms
    if offer.choice:
        options = [card for card in hand if offer.choice.allows(card, state.cards)]
        return [Many("pick", options, 1, 1)] if options else None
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
    partners = {str(rival): f"Seat {rival}" for rival in rivals}
    to = One("to", list(partners), partners)
    give = Many("give", list(hand), 1, len(hand))
    price: list[Field] = [
        Many("want", unseen, 0, most),
        Counts("want_any", dict.fromkeys(_SORT_LABELS, most), 0, most, labels=_SORT_LABELS),
    ]
    actions = []
    if hand and most:
        actions.append(Action("offer", "Offer a trade", [to, give, *price]))
    if hand:
        actions.append(Action("gift", "Offer a gift", [to, give]))
    if most:
        actions.append(Action("request", "Ask for a gift", [to, Many("want", unseen, 1, most)]))
    if hand and most and state.setup.rules >= 2:
        if len(rivals) > 1:
            actions.append(Action("offer_to_table", "Offer a trade to the whole table", [give, *price]))
            partners = partners | {TABLE: "The whole table"}
        actions += _choice_offers(state, One("to", list(partners), partners), give, unseen)
    return actions


def _choice_offers(state: State, to: One, give: Many, unseen: list[str]) -> list[Action]:
    levels = {str(level): f"Level {level}" for level in sorted({age.level for age in state.cards.age.values()})}
    aspects = {_EITHER: "Either aspect"} | {aspect.value: aspect.value.capitalize() for aspect in Aspect}
    age = [One("level", list(levels), levels), One("aspect", list(aspects), aspects)]
    actions = [Action("offer_for_age", "Offer a trade for an Age of one level", [to, give, *age])]
    if len(unseen) > 1:
        one_of = Many("one_of", unseen, 2, min(len(unseen), MOST_CARDS_TO_CHOOSE_FROM))
        actions.append(Action("offer_for_one_of", "Offer a trade for one of several cards", [to, give, one_of]))
    return actions


def decide(table: EpochTable, seat: int, answer: Answer) -> None:
    match answer.verb:
        case "ready" if offer := table.state.last_call(seat):
            table.emit(LastCallPassed(seat, offer))
        case "ready":
            table.emit(SeatReadied(seat))
        case "resume":
            table.emit(TradingResumed(seat))
        case "accept" | "decline" | "withdraw":
            _settle(table, seat, table.state.offer(int(answer.subject)), answer)
        case _:
            _make_offer(table, seat, answer)


def _make_offer(table: EpochTable, seat: int, answer: Answer) -> None:
    args, offer = answer.args, table.state.last_offer + 1
    want_any = {Sort(sort): count for sort, count in args.get("want_any", {}).items()}
    terms, choice = Terms(tuple(args.get("give", ())), tuple(args.get("want", ())), want_any), _choice(answer)
    if args.get("to", TABLE) == TABLE:
        table.emit(TableOfferMade(offer, seat, terms, choice))
    elif choice:
        table.emit(ChoiceOffered(offer, seat, int(args["to"]), terms, choice))
    else:
        table.emit(OfferMade(offer, seat, int(args["to"]), terms))


def _choice(answer: Answer) -> Choice | None:
    if "level" in answer.args:
        aspect = answer.one("aspect")
        return Choice(level=int(answer.one("level")), aspect=None if aspect == _EITHER else Aspect(aspect))
    return Choice(answer.many("one_of")) if "one_of" in answer.args else None


def _settle(table: EpochTable, seat: int, offer: Offer, answer: Answer) -> None:
    if answer.verb == "accept":
        picked = [card for cards in answer.args.values() for card in cards]
        given, received = offer.terms.give, tuple(sorted((*offer.terms.want, *picked)))
        table.emit(CardsTraded(offer.id, offer.seat, seat, len(given), len(received), given, received))
    elif offer.to is None:
        declines = answer.verb == "decline"
        table.emit(TableOfferDeclined(offer.id, offer.seat, seat) if declines else TableOfferWithdrawn(offer.id, seat))
    else:
        table.emit((OfferDeclined if answer.verb == "decline" else OfferWithdrawn)(offer.id, offer.seat, offer.to))


def resolve(table: EpochTable) -> None:
    table.emit(PhaseBegan(Phase.AGE))
