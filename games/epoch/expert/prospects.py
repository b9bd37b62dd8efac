"""What a seat can expect to score, from the records, the turns that are left and the cards that are still to come."""

from collections.abc import Collection, Iterable, Sequence
from math import prod
from statistics import fmean

from eonlog.games.epoch.appraisal import without
from eonlog.games.epoch.cards import Aspect, Cards
from eonlog.games.epoch.expert.weights import Weights
from eonlog.games.epoch.sampling import unseen_cards
from eonlog.games.epoch.view import EpochView

_GOES_OUT = 0.6
"""The chance that a rival which lacks one meld makes it in this turn."""


class Horizon:
    """How long the match will last, and the chance that a seat gets each Advance in that time."""

    def __init__(self, view: EpochView, cards: Cards, weights: Weights) -> None:
        self.view, self.cards, self.weights = view, cards, weights
        self.unseen = unseen_cards(view, cards)
        self.melds_left = [view["melds_to_go_out"] - len(each["ages"]) for each in view["seats"]]
        self.turns = max(min(min(self.melds_left) * weights.pace - 0.7, view["turn_limit"] - view["turn"]), 0)
        """After this one."""
        self.lowest_level = min(age.level for age in cards.ages)
        seats, deck = len(view["seats"]), view["deck_size"]
        draws, share = self.turns * seats * cards.discovery_cards * 1.1, min(weights.reach / seats, 0.9)
        # The discards come round again only after the deck has run out.
        laps = max(draws - deck, 0) / max(len(cards.deck) - sum(each["hand_size"] for each in view["seats"]), 1)
        self._again = 1 - (1 - share) ** int(laps) * (1 - share * (laps % 1))
        in_hands = len(self.unseen) - deck
        first = share * (min(draws, deck) + 0.3 * in_hands * min(self.turns, 1)) / max(len(self.unseen), 1)
        self._chances = dict.fromkeys(self.unseen, 1 - (1 - first) * (1 - self._again))

    def chance(self, card: str) -> float:
        return self._chances.get(card, self._again)


class Prospects:
    """Worths for one seat. Only differences between them mean anything."""

    def __init__(self, horizon: Horizon, seat: int) -> None:
        view, weights = horizon.view, horizon.weights
        self.horizon, self.cards, self.weights, self.record = horizon, horizon.cards, weights, view["seats"][seat]
        self.seat, self.held = seat, self.record["hand"] or []
        self._rivals = [each["levels"] for other, each in enumerate(view["seats"]) if other != seat]
        going_on = prod(1 - _GOES_OUT for other, left in enumerate(horizon.melds_left) if left == 1 and other != seat)
        self.going_out = horizon.melds_left[seat] == 1
        self.closing = 1.0 if self.going_out or view["turn"] >= view["turn_limit"] else 1 - going_on
        """The chance that the seat's next meld is its last."""
        turns = horizon.turns + (view["phase"] == "trade")
        self._kept = turns / (turns + weights.stranded)
        """The chance that a card in hand gets melded."""
        if view["phase"] == "age":
            self._kept *= 1 - self.closing
        self._sets: dict[tuple[str, tuple[str, ...], tuple[str, ...]], float] = {}
        self._leads: dict[str, float] = {}

    def hand(self, hand: Collection[str]) -> float:
        advances = self.cards.advances_in(hand)
        worth = sum(
            self._set(name, (), held) - self._set(name, (), ()) for name, held in self._by_set(advances).items()
        )
        return worth + self.ages(self.cards.ages_in(hand), len(advances), self.record["next_aspect"])

    def gains(self, hand: Sequence[str], options: Iterable[str]) -> dict[str, float]:
        """What each of these cards alone would add to the hand."""
        cards, aspect = self.cards, self.record["next_aspect"]
        ages, advances = cards.ages_in(hand), cards.advances_in(hand)
        by_set, before = self._by_set(advances), self.ages(ages, len(advances), aspect)
        fills = self.ages(ages, len(advances) + 1, aspect) - before
        gains, by_kind = {}, dict[tuple[Aspect, int], float]()
        for card in options:
            if age := cards.age.get(card):
                if (kind := (age.aspect, age.level)) not in by_kind:
                    by_kind[kind] = self.ages([*ages, card], len(advances), aspect) - before
                gains[card] = by_kind[kind]
            else:
                name = cards.set_of[card]
                held = by_set.get(name, ())
                gains[card] = fills + self._set(name, (), (*held, card)) - self._set(name, (), held)
        return gains

    def ages(self, ages: Iterable[str], advances: int, aspect: str | None) -> float:
        """Ages are melded lowest first and in alternate aspects. Each is worth less, the longer it has to wait."""
        if aspect is None:
            return max(self.ages(ages, advances, each) for each in Aspect)
        weights, rows = self.weights, [self.cards.age[card] for card in ages]
        next_up = sorted(row.level for row in rows if row.aspect == aspect)
        later = sorted(row.level for row in rows if row.aspect != aspect)
        worth = 0.0
        for first_place, levels in enumerate((next_up, later)):
            for rank, level in enumerate(levels):
                wait = weights.later_age ** (first_place + 3 * rank)
                worth += max(
                    weights.age * wait * (self.horizon.lowest_level / level) ** weights.level, weights.spare_age
                )
        if next_up:
            worth += weights.playable / (1 + max(next_up[0] - advances, 0)) ** 2
        largest = max((level for level in next_up if level <= advances), default=0)
        last = weights.last_meld * largest + (weights.meld if largest and self.going_out else 0)
        return worth * (1 - 0.7 * self.closing) + last * self.closing

    def best_melds(self, advances: Sequence[str], most: int) -> dict[int, tuple[float, tuple[str, ...]]]:
        """For each level, the Advances to meld and what that gains over keeping them: a knapsack over the sets."""
        best: dict[int, tuple[float, tuple[str, ...]]] = {0: (0.0, ())}
        released = self._released(advances)
        for name, held in self._by_set(sorted(advances, key=lambda card: released[card] - self.lead(card))).items():
            kept = self._set(name, (), held)
            # Cards that are new to the record go first, since only they can complete the set.
            ranked = tuple(sorted(held, key=self.record["levels"].__contains__))
            for count, (gain, picked) in list(best.items()):
                for more in range(1, min(len(ranked), most - count) + 1):
                    total = gain + self._set(name, ranked[:more], ranked[more:]) - kept
                    total -= sum(released[card] for card in ranked[:more])
                    if count + more not in best or total > best[count + more][0]:
                        best[count + more] = (total, picked + ranked[:more])
        return best

    def least_missed(self, options: Sequence[str], count: int) -> list[str]:
        lost: list[str] = []
        for _ in range(count):
            lost.append(max(without(options, lost), key=lambda card: self.hand(without(self.held, [*lost, card]))))
        return lost

    def lead(self, card: str) -> float:
        """A level wins the lead, takes it from one rival, or bears on a race that the next copy will decide."""
        if card not in self._leads:
            rivals = [levels.get(card, 0) for levels in self._rivals]
            margin, again = self.record["levels"].get(card, 0) - max(rivals), self.horizon.chance(card)
            spoils = 1 / len(rivals) if margin == -1 and rivals.count(max(rivals)) == 1 else 0.0
            share = 1.0 if margin == 0 else spoils + (1 - spoils) * self.weights.guard * again / abs(margin)
            self._leads[card] = share * self.cards.lead_points
        return self._leads[card]

    def _released(self, advances: Sequence[str]) -> dict[str, float]:
        """What rivals gain if each card is melded in time for the reshuffle. One that is kept stays out of the deck."""
        horizon, seats = self.horizon, len(self.horizon.view["seats"])
        turns_to_go = horizon.view["deck_size"] // (seats * self.cards.discovery_cards)
        if turns_to_go > 1 or self.going_out:
            return dict.fromkeys(advances, 0.0)
        gains = [Prospects(horizon, seat).gains([], advances) for seat in range(seats) if seat != self.seat]
        share = self.weights.hoarding / (1 + 2 * turns_to_go)
        return {card: share * horizon.chance(card) * fmean(each[card] for each in gains) for card in advances}

    def _by_set(self, advances: Iterable[str]) -> dict[str, tuple[str, ...]]:
        by_set: dict[str, tuple[str, ...]] = {}
        for card in advances:
            name = self.cards.set_of[card]
            by_set[name] = (*by_set.get(name, ()), card)
        return by_set

    def _set(self, name: str, melded: tuple[str, ...], held: tuple[str, ...]) -> float:
        """All that one set promises, if these cards of it are melded now and those are kept."""
        if (key := (name, melded, held)) in self._sets:
            return self._sets[key]
        cards, weights, members = self.cards, self.weights, self.cards.members[name]
        to_come = 0.0 if self.going_out and self.horizon.view["phase"] == "age" else self._kept
        great = whole = 1.0
        for card in members:
            if card in melded:
                continue
            chance = self._kept if card in held else self.horizon.chance(card) * to_come
            great *= 1.0 if card in self.record["levels"] else chance
            whole *= 0.0 if melded else chance * (0.9 if card in held else weights.exemplary)
        worth = cards.set_points[name] * great + (
            0 if name in self.record["exemplary"] else cards.exemplary_points * whole
        )
        worth += sum(map(self.lead, melded)) + self._kept * sum(map(self.lead, held))
        self._sets[key] = worth + weights.filler * len(held) * (1 - self.closing)
        return self._sets[key]
