"""The standard bot: it trades for what its record lacks, explores with spare Ages, and makes its best meld."""

from collections.abc import Iterator
from random import Random
from statistics import fmean
from typing import cast

from eonlog.games.epoch.appraisal import Appraisal, without
from eonlog.games.epoch.cards import SORT_OF_ASPECT, Aspect, Cards, Sort
from eonlog.games.epoch.exploration import AGES_TO_EXPLORE
from eonlog.games.epoch.view import BargainView, EpochView, OfferView, TermsView
from eonlog.games.kit import Action, Answer, Many, Sight

MOST_OFFERS = 2
GAIN_TO_ACCEPT = 0.1
GAIN_TO_OFFER = 0.4


def standard_bot(sight: Sight[EpochView, Cards], random: Random) -> Answer | None:
    player = _Player(sight, random)
    match sight.view["phase"]:
        case "trade":
            return player.trade()
        case "age":
            return player.explore() or player.meld()
        case "end":
            return player.explore() or player.discard()


def _choices(action: Action) -> list[Many]:
    return cast(list[Many], action.fields)


class _Player:
    def __init__(self, sight: Sight[EpochView, Cards], random: Random) -> None:
        self.seat, self.view, self.prompt, self.cards = sight.seat, sight.view, sight.prompt, sight.pack
        self.own = self.view["seats"][self.seat]
        self.hand = self.own["hand"] or []
        self.appraisal = Appraisal(self.view, self.cards, self.seat)
        self.random = random

    def trade(self) -> Answer | None:
        offers: list[OfferView | BargainView] = [*self.view["offers"], *self.view["bargains"]]
        for offer in offers:
            if self.prompt.action(f"decline:{offer['id']}") and offer["terms"]:
                return self._reply(offer, offer["terms"])
        if self.prompt.optional:
            return None
        return next(self._proposals(), None) or Answer("ready")

    def _reply(self, offer: OfferView | BargainView, terms: TermsView) -> Answer:
        """Take a trade that gains enough, unless it helps the rival far more."""
        if accept := self.prompt.action(f"accept:{offer['id']}"):
            after = without([*self.hand, *terms["give"]], terms["want"])
            picks = {}
            for choice in _choices(accept):
                picks[choice.name] = self.appraisal.least_missed(after, choice.options, choice.min)
                after = without(after, picks[choice.name])
            rival = Appraisal(self.view, self.cards, offer["seat"])
            paid, got = self.cards.advances_in(without(self.hand, after)), self.cards.advances_in(terms["give"])
            rival_gain = (rival.advances(paid) - rival.advances(got)) / len(self.view["seats"])
            if self.appraisal.hand(after) - self.appraisal.hand(self.hand) > max(GAIN_TO_ACCEPT, rival_gain):
                return Answer(accept.id, picks)
        return Answer(f"decline:{offer['id']}")

    def _proposals(self) -> Iterator[Answer]:
        """Offers that promise no card twice in a turn."""
        made = [offer["terms"] for offer in self.view["offers"] if offer["seat"] == self.seat and offer["terms"]]
        if len(made) < MOST_OFFERS and self.prompt.action("offer"):
            promised = [card for terms in made for card in terms["give"]]
            yield from self._age_swaps(promised)
            yield from self._advance_swaps(promised)

    def _age_swaps(self, promised: list[str]) -> Iterator[Answer]:
        """With no Age of the aspect that it needs, it offers one of the other to a seat that needs that."""
        ages = self.cards.ages_in(self.hand)
        if not self.own["next_aspect"] or self.cards.ages_in(promised):
            return
        needed = Aspect(self.own["next_aspect"])
        if not ages or any(self.cards.age[card].aspect is needed for card in ages):
            return
        takers = [rival for rival in self._rivals() if self.view["seats"][rival]["next_aspect"] != needed]
        if takers:
            spare = self.appraisal.spare_ages(self.hand) or ages
            yield _offer(takers[0], spare[-1], SORT_OF_ASPECT[needed])

    def _advance_swaps(self, promised: list[str]) -> Iterator[Answer]:
        """An Advance worth well under the average goes to the seat that can use it best, for any other."""
        held = self.cards.advances_in(self.hand)
        free = without(held, promised)
        unseen = without(self.cards.set_of, {*held, *self.view["discards"]})
        if not free or not unseen:
            return
        [card] = self.appraisal.least_missed(self.hand, free, 1)
        kept = without(held, [card])
        expected = fmean(self.appraisal.advances([*kept, other]) for other in unseen)
        if expected - self.appraisal.advances(held) > GAIN_TO_OFFER:
            taker = max(self._rivals(), key=lambda rival: Appraisal(self.view, self.cards, rival).advances([card]))
            yield _offer(taker, card, Sort.ADVANCES)

    def _rivals(self) -> list[int]:
        """Those with cards, in a random order, so that no seat is favoured."""
        rivals = [seat for seat, each in enumerate(self.view["seats"]) if seat != self.seat and each["hand_size"]]
        return self.random.sample(rivals, len(rivals))

    def explore(self) -> Answer | None:
        spare = self.appraisal.spare_ages(self.hand)
        return Answer("explore", {"ages": spare[:AGES_TO_EXPLORE]}) if len(spare) >= AGES_TO_EXPLORE else None

    def meld(self) -> Answer:
        melds = [
            Answer(action.id, {"advances": self.appraisal.best_advances(choice.options, choice.min)})
            for action in self.prompt.actions
            if action.id.startswith("meld:")
            for choice in _choices(action)
        ]
        return max(melds, key=lambda meld: self.appraisal.advances(meld.many("advances")), default=Answer("pass"))

    def discard(self) -> Answer:
        excess = len(self.hand) - self.cards.hand_limit
        return Answer("discard", {"cards": self.appraisal.least_missed(self.hand, self.hand, excess)})


def _offer(to: int, card: str, sort: Sort) -> Answer:
    return Answer("offer", {"to": str(to), "give": [card], "want": [], "want_any": {sort.value: 1}})
