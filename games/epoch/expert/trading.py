"""Offers and replies. A trade has to gain more than it gives the rival, and an offer has to be likely to be taken."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import prod
from statistics import fmean
from typing import cast

from eonlog.games.epoch.appraisal import Appraisal, without
from eonlog.games.epoch.cards import Aspect, Cards, Sort
from eonlog.games.epoch.expert.prospects import Prospects
from eonlog.games.epoch.expert.rival import Price, Rival
from eonlog.games.epoch.sampling import choice_of, offers_in
from eonlog.games.epoch.state import Choice
from eonlog.games.epoch.trade import MOST_CARDS_TO_CHOOSE_FROM, TABLE
from eonlog.games.epoch.view import BargainView, OfferView, TermsView
from eonlog.games.kit import Action, Answer, Many, Prompt

MOST_OFFERS = 4
"""In a turn, since a person may have to answer them all."""
_LEAST_PROMISE = 0.02
_CARDS_TO_PART_WITH = 4


def trade(own: Prospects, prompt: Prompt) -> Answer | None:
    offers = offers_in(own.horizon.view)
    for offer in offers:
        if (terms := offer["terms"]) and prompt.action(f"decline:{offer['id']}"):
            accept = prompt.action(f"accept:{offer['id']}")
            return (accept and _acceptance(own, offer["seat"], terms, accept)) or Answer(f"decline:{offer['id']}")
    if prompt.optional:
        return None
    made = [offer for offer in offers if offer["seat"] == own.seat]
    if any(offer["status"] == "accepted" and own.seat in (offer["seat"], offer["to"]) for offer in offers):
        for offer in made:
            if _is_regretted(own, offer):
                return Answer(f"withdraw:{offer['id']}")
    if len(made) < MOST_OFFERS and prompt.action("offer") and (proposal := _Market(own, prompt, made).best_offer()):
        return proposal
    return Answer("ready")


def _acceptance(own: Prospects, seat: int, terms: TermsView, accept: Action) -> Answer | None:
    rival = Rival(own, seat)

    def net(paid: list[str]) -> float:
        return own.hand(without([*own.held, *terms["give"]], paid)) - rival.cost(paid) + rival.cost(terms["give"])

    paid, picks = list(terms["want"]), {}
    for field in cast(list[Many], accept.fields):
        for _ in range(field.min):
            paid.append(max(without(field.options, paid), key=lambda card: net([*paid, card])))
        picks[field.name] = paid[-field.min :]
    # Whoever names a card probably holds more of its set.
    margin = own.weights.margin * (1 + 2 * len(terms["want"]))
    return Answer(accept.id, picks) if not paid or net(paid) - own.hand(own.held) > margin else None


def _is_regretted(own: Prospects, offer: OfferView | BargainView) -> bool:
    """After a trade, an older offer may give away what has become precious."""
    if offer["status"] != "open" or not (terms := offer["terms"]):
        return False
    kept, price = (
        without(own.held, terms["give"]),
        [card for card in own.horizon.unseen if _pays(card, offer, own.cards)],
    )
    gain = fmean(own.gains(kept, price).values() or [0]) * max(sum(terms["want_any"].values()), 1)
    return own.hand(kept) + gain < own.hand(own.held) - own.weights.margin


def _pays(card: str, offer: OfferView | BargainView, cards: Cards) -> bool:
    """Whether the card could be part of the offer's price."""
    if choice := choice_of(offer):
        return choice.allows(card, cards)
    terms = offer["terms"]
    return terms is not None and (card in terms["want"] or cards.sort_of[card] in terms["want_any"])


class _Market:
    """Weighs each of a few goods against each of a few prices, for each rival and for the whole table."""

    def __init__(self, own: Prospects, prompt: Prompt, made: Sequence[OfferView | BargainView]) -> None:
        self.own, self.prompt, self.made, self.cards, self.weights = own, prompt, made, own.cards, own.weights
        view, unseen = own.horizon.view, own.horizon.unseen
        # From its own seat on, so that ties do not all fall on seat 0.
        others = (*range(own.seat + 1, len(view["seats"])), *range(own.seat))
        self.rivals = [Rival(own, seat) for seat in others if view["seats"][seat]["hand_size"]]
        self.gains = own.gains(own.held, unseen)
        plain = Appraisal(view, self.cards, own.seat)
        self.shown = {card: plain.advances([card]) for card in self.cards.advances_in([*unseen, *own.held])}
        """What rivals can see each Advance to be worth to this seat."""

    def best_offer(self) -> Answer | None:
        best, most = None, _LEAST_PROMISE
        payments = [
            (price, [rival.payment(price, self.gains, self.shown) for rival in self.rivals]) for price in self._prices()
        ]
        for give in self._goods():
            loss, seen_loss = self._loss(give), sum(self.shown.get(card, 0) for card in give)
            sides = [
                (rival, sum(rival.appeal[card] for card in give), loss + rival.cost(give)) for rival in self.rivals
            ]
            for price, each_paid in payments:
                odds = {
                    str(rival.seat): (
                        paid.chance * rival.takes(appeal - paid.reluctance, paid.seen_gain - seen_loss),
                        paid.gain - cost,
                    )
                    for (rival, appeal, cost), paid in zip(sides, each_paid, strict=True)
                }
                promise, to = self._best_partner(odds)
                if promise > most and (promise := promise * self._novelty(give, price)) > most:
                    best, most = _offer(to, give, price), promise
        return best

    def _best_partner(self, odds: dict[str, tuple[float, float]]) -> tuple[float, str]:
        """The gain to expect, and from whom. `odds` has each rival's chance of accepting, and the gain if it does."""
        promises = [(chance * gain, to) for to, (chance, gain) in odds.items() if chance and gain > self.weights.margin]
        if promises and self.prompt.action("offer_to_table"):
            mean_gain = sum(chance * gain for chance, gain in odds.values()) / sum(
                chance for chance, _ in odds.values()
            )
            promises.append(((1 - prod(1 - chance for chance, _ in odds.values())) * mean_gain, TABLE))
        return max(promises, key=lambda each: each[0], default=(0.0, TABLE))

    def _loss(self, give: Sequence[str]) -> float:
        """Other open offers may be taken too, so this is also judged without their cards."""
        own = self.own
        promised = [
            card for each in self.made if each["status"] == "open" and each["terms"] for card in each["terms"]["give"]
        ]
        hands = (own.held, without(own.held, without(promised, give)))
        return max(own.hand(hand) - own.hand(without(hand, give)) for hand in hands)

    def _goods(self) -> list[tuple[str, ...]]:
        """One or two of the cards that cost least for their appeal."""

        def bargain(card: str) -> float:
            return self.own.hand(without(self.own.held, [card])) + max(rival.appeal[card] for rival in self.rivals)

        cheapest = sorted(sorted(self.own.held, key=bargain, reverse=True)[:_CARDS_TO_PART_WITH])
        return [*((card,) for card in cheapest), *combinations(cheapest, 2)]

    def _prices(self) -> Iterator[Price]:
        cards, gains, shown, rivals = self.cards, self.gains, self.shown, self.rivals
        most = max(rival.hand_size for rival in rivals)
        for sort in Sort:
            of_sort = [card for card in gains if cards.sort_of[card] is sort]
            for count in range(1, min(2 if sort is Sort.ADVANCES else 1, most) + 1):
                yield Price(of_sort, count, "offer", {"want": [], "want_any": {sort.value: count}})
        if not self.prompt.action("offer_for_one_of"):
            return
        reluctance = {
            card: (sum(rival.reluctance[card] for rival in rivals) + shown.get(card, 0) / 2) / len(rivals)
            for card in gains
        }
        advances = sorted(cards.advances_in(gains), key=lambda card: reluctance[card] - gains[card])
        ages = sorted(cards.ages_in(gains), key=lambda card: -gains[card])
        wishes = [
            advances[: MOST_CARDS_TO_CHOOSE_FROM // 2],
            advances[:MOST_CARDS_TO_CHOOSE_FROM],
            ages[:MOST_CARDS_TO_CHOOSE_FROM],
        ]
        wishes.append(sorted(gains, key=lambda card: reluctance[card] - gains[card])[:MOST_CARDS_TO_CHOOSE_FROM])
        for wish in wishes:
            if len(wish) > 1:
                yield Price(wish, 1, "offer_for_one_of", {"one_of": sorted(wish)})
        for aspect in Aspect:
            choice = Choice(level=self.own.horizon.lowest_level, aspect=aspect)
            lowest = [card for card in gains if choice.allows(card, cards)]
            yield Price(lowest, 1, "offer_for_age", {"level": str(choice.level), "aspect": aspect.value})

    def _novelty(self, give: Sequence[str], price: Price) -> float:
        """An offer promises less for each earlier one that it resembles, and nothing if it adds nothing to one."""
        share = 1.0
        for offer in self.made:
            if offer["status"] in ("open", "declined") and (terms := offer["terms"]):
                overlap = fmean(_pays(card, offer, self.cards) for card in price.cards)
                no_sweeter = set(give) <= set(terms["give"])
                if no_sweeter and overlap == 1 and price.count >= sum(terms["want_any"].values()):
                    return 0.0
                share *= self.weights.repeat ** (overlap + (not set(give).isdisjoint(terms["give"])) / 2)
        return share


def _offer(to: str, give: Sequence[str], price: Price) -> Answer:
    if to == TABLE and price.action == "offer":
        return Answer("offer_to_table", {"give": list(give), **price.args})
    return Answer(price.action, {"to": to, "give": list(give), **price.args})
