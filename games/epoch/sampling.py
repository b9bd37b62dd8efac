"""A whole table that agrees with what one seat has seen."""

from dataclasses import replace
from random import Random
from typing import TypeGuard

from eonlog.games.epoch import age, turn
from eonlog.games.epoch.cards import Aspect, Cards, Sort
from eonlog.games.epoch.state import Choice, Civilization, Meld, Offer, Phase, State, Status, Terms
from eonlog.games.epoch.view import BargainView, EpochView, MeldView, OfferView, SeatView
from eonlog.games.kit import Prompt, Setup, Sight
from eonlog.games.kit.game import NoOptions

_LATEST_RULES = 2


def sample_state(sight: Sight[EpochView, Cards], random: Random) -> State:
    view = sight.view
    state = State(
        Setup(len(view["seats"]), sight.pack, NoOptions(), _LATEST_RULES),
        [_civilization(each, sight.pack) for each in view["seats"]],
        deck=[],
        discards=list(view["discards"]),
        turn=view["turn"],
        phase=Phase(view["phase"]),
        leads={advance: seat for seat, each in enumerate(view["seats"]) for advance in each["leads"]},
    )
    _deal(state, view, random)
    if state.phase is Phase.AGE:
        _choose_melds(state, sight, random)
    if state.phase is Phase.TRADE:
        state.offers = [_offer(shown, state, random) for shown in offers_in(view)]
        state.last_offer = state.offers[-1].id if state.offers else 0
        _restore_readiness(state, sight.seat, sight.prompt)
        # Only the actions on offer tell which rules a match has.
        if turn.prompt(state, sight.seat) != sight.prompt:
            state.setup = replace(state.setup, rules=1)
    return state


def offers_in(view: EpochView) -> list[OfferView | BargainView]:
    """Offers of both kinds, oldest first."""
    offers: list[OfferView | BargainView] = [*view["offers"], *view["bargains"]]
    return sorted(offers, key=lambda offer: offer["id"])


def unseen_cards(view: EpochView, cards: Cards) -> list[str]:
    """Those in the deck and in rivals' hands."""
    seen = {*view["discards"], *(card for each in view["seats"] for card in each["hand"] or ())}
    return [card for card in cards.deck if card not in seen]


def _meld(shown: MeldView) -> Meld:
    return Meld(shown["age"], tuple(shown["advances"]))


def _civilization(shown: SeatView, cards: Cards) -> Civilization:
    """Of earlier melds a view keeps only the Ages, which is all that the rules read."""
    melds = [Meld(card, ()) for card in shown["ages"][:-1]]
    return Civilization(
        hand=list(shown["hand"] or ()),
        ready=shown["ready"],
        offers_made=cards.offers_per_turn - shown["offers_left"],
        chosen=_meld(shown["chosen"]) if shown["chosen"] else None,
        melds=[*melds, _meld(shown["last_meld"])] if shown["last_meld"] else [],
        levels=dict(shown["levels"]),
        greatness=list(shown["greatness"]),
        exemplary=list(shown["exemplary"]),
    )


def _deal(state: State, view: EpochView, random: Random) -> None:
    unseen = unseen_cards(view, state.cards)
    room = [0 if each["hand"] is not None else each["hand_size"] for each in view["seats"]]
    for seat, card in _sightings(view):
        if room[seat] and card in unseen:
            unseen.remove(card)
            state.add_to_hand(seat, [card])
            room[seat] -= 1
    random.shuffle(unseen)
    for seat, count in enumerate(room):
        state.add_to_hand(seat, unseen[:count])
        del unseen[:count]
    state.deck = unseen


def _sightings(view: EpochView) -> list[tuple[int, str]]:
    """Who holds what, surest first: the cards of open offers, then those that this phase's trades were seen to move."""
    offered, traded = [], []
    for offer in reversed(offers_in(view)):
        if (terms := offer["terms"]) and offer["status"] == "open":
            offered += [(offer["seat"], card) for card in terms["give"]]
        elif terms and offer["status"] == "accepted" and offer["to"] is not None:
            traded += [(offer["to"], card) for card in terms["give"]]
            traded += [(offer["seat"], card) for card in terms["paid"] or terms["want"]]
    return offered + traded


def _choose_melds(state: State, sight: Sight[EpochView, Cards], random: Random) -> None:
    """A rival that has chosen has picked any of its melds, if it holds one."""
    for seat, each in enumerate(state.seats):
        if each.ready and seat != sight.seat and (melds := age.melds(state, seat)):
            answer = random.choice(melds).sample(random)
            each.chosen = Meld(answer.subject, tuple(sorted(answer.many("advances"))))


def _is_bargain(shown: OfferView | BargainView) -> TypeGuard[BargainView]:
    return "to_table" in shown


def choice_of(shown: OfferView | BargainView) -> Choice | None:
    if not _is_bargain(shown) or not (choice := shown["choice"]):
        return None
    return Choice(tuple(choice["cards"]), choice["level"] or 0, Aspect(choice["aspect"]) if choice["aspect"] else None)


def _offer(shown: OfferView | BargainView, state: State, random: Random) -> Offer:
    status = Status.OPEN if shown["status"] == "unanswered" else Status(shown["status"])
    offer = Offer(shown["id"], shown["seat"], shown["to"], Terms((), (), {}), status, shown["given"], shown["received"])
    if _is_bargain(shown):
        offer = replace(offer, to_table=shown["to_table"], declined_by=tuple(shown["declined_by"]))
    if terms := shown["terms"]:
        want_any = {Sort(sort): count for sort, count in terms["want_any"].items()}
        known = Terms(tuple(terms["give"]), tuple(terms["want"]), want_any)
        return replace(offer, terms=known, paid=tuple(terms["paid"]), choice=choice_of(shown))
    # Secret terms are made up: one card for one. What is closed stays closed, whatever it was.
    hand = state.seats[offer.seat].hand
    if status is Status.OPEN and not hand:
        offer = replace(offer, status=Status.LAPSED)
    give = (random.choice(hand),) if hand else ()
    if _is_bargain(shown):
        level = random.choice(state.cards.ages).level
        return replace(offer, terms=Terms(give, (), {}), choice=Choice(level=level))
    return replace(offer, terms=Terms(give, (), {Sort.ADVANCES: 1}))


def _restore_readiness(state: State, seat: int, prompt: Prompt) -> None:
    """A view shows a seat that has a last call as not ready. Only the viewer's own prompt tells the two apart."""
    kind, _, number = prompt.decision.rpartition(" ")
    if kind == "trade":
        state.seats[seat].returns = int(number) - 1
    if kind == "last call" or all(each.ready for each in state.seats):
        for each in state.seats:
            each.passed_over = state.last_offer if each.ready else 0
            each.ready = True
