"""A view as plain text."""

from collections.abc import Iterator
from textwrap import fill

from eonlog.games.epoch.cards import Aspect, Cards, Sort
from eonlog.games.epoch.effects import tell_meld, tell_offer
from eonlog.games.epoch.state import Choice, Meld, Terms
from eonlog.games.epoch.view import BargainView, ChoiceView, EpochView, OfferView, SeatView
from eonlog.games.kit import Words, plural

WIDTH = 100


def draw(view: EpochView, cards: Cards, words: Words) -> str:
    stage = "the match is over" if view["over"] else f"{view['phase'].title()} phase"
    lines = [f"Turn {view['turn']}: {stage}. Deck {view['deck_size']}, discards {len(view['discards'])}."]
    for seat, each in enumerate(view["seats"]):
        lines += ["", _heading(view, each, words.seat(seat)), *_record(each, cards, words), *_hand(each, cards, words)]
    offers = {offer["id"]: _offer(offer, None, words) for offer in view["offers"]}
    offers |= {offer["id"]: _offer(offer, offer["choice"], words) for offer in view["bargains"]}
    if offers:
        lines += ["", "Offers", *(offers[number] for number in sorted(offers))]
    return "\n".join(fill(line, WIDTH, subsequent_indent=" " * 6) for line in lines)


def _heading(view: EpochView, seat: SeatView, name: str) -> str:
    facts = [
        plural(seat["score"], "point"),
        f"{len(seat['ages'])} of {plural(view['melds_to_go_out'], 'meld')}",
        plural(seat["hand_size"], "card"),
    ]
    if not view["over"]:
        facts.append(f"next Age {seat['next_aspect'] or 'of either aspect'}")
        facts.append("ready" if seat["ready"] else "deciding")
    return f"{name}: {', '.join(facts)}"


def _record(seat: SeatView, cards: Cards, words: Words) -> Iterator[str]:
    if seat["ages"]:
        yield f"  Ages: {', '.join(map(words.card, seat['ages']))}"
    for name, members in cards.members.items():
        if name in seat["progress"]:
            levels = [
                f"{words.card(card)} {seat['levels'][card]}{' (leads)' if card in seat['leads'] else ''}"
                for card in members
                if card in seat["levels"]
            ]
            exemplary = ", exemplary" if name in seat["exemplary"] else ""
            yield f"  {words.card(name)} {len(levels)}/{len(members)}{exemplary}: {', '.join(levels)}"


def _hand(seat: SeatView, cards: Cards, words: Words) -> Iterator[str]:
    for sort in Sort:
        held = [_card(card, cards, words) for card in seat["hand"] or () if cards.sort_of[card] is sort]
        if held:
            yield f"  In hand, {sort.noun}s: {', '.join(held)}"
    if chosen := seat["chosen"]:
        yield f"  Chosen: {tell_meld(Meld(chosen['age'], tuple(chosen['advances'])), words)}"


def _card(card: str, cards: Cards, words: Words) -> str:
    detail = f"level {cards.age[card].level}" if card in cards.age else words.card(cards.set_of[card])
    return f"{words.card(card)} ({detail})"


def _offer(offer: OfferView | BargainView, asked: ChoiceView | None, words: Words) -> str:
    if shown := offer["terms"]:
        want_any = {Sort(sort): count for sort, count in shown["want_any"].items()}
        terms, choice = Terms(tuple(shown["give"]), tuple(shown["want"]), want_any), None
        if asked:
            aspect = Aspect(asked["aspect"]) if asked["aspect"] else None
            choice = Choice(tuple(asked["cards"]), asked["level"] or 0, aspect)
        told = tell_offer(offer["seat"], offer["to"], terms, words, choice)
    else:
        told = f"{words.seat(offer['seat'])} to {words.seat(offer['to'] or 0)}"
    moved = f", {plural(offer['given'], 'card')} for {offer['received']}" if offer["status"] == "accepted" else ""
    return f"  {offer['id']}. {told} ({offer['status']}{moved})"
