"""The `expert` bot. It builds its deck as an engine, burns what slows it, and plays the map by the odds."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from random import Random

from eonlog.games.eschaton.bot.deck import bonus_value
from eonlog.games.eschaton.cards import Cards
from eonlog.games.eschaton.expert.campaign import Campaign, first_order, worth_within
from eonlog.games.eschaton.expert.engine import Engine
from eonlog.games.eschaton.expert.foresight import Foresight
from eonlog.games.eschaton.expert.realm import Realm
from eonlog.games.eschaton.expert.weights import Weights
from eonlog.games.eschaton.influence import cost_of
from eonlog.games.eschaton.state import POWER_COSTS, STEP_STATS, Step
from eonlog.games.eschaton.view import EschatonView, TurnView
from eonlog.games.eschaton.vocabulary import Bonus, Measure, Stat
from eonlog.games.kit import Answer, Sight

WEIGHTS = Weights()
_SECOND_THOUGHTS = 0.85
"""What a purchase is worth after another, which may have met the same need."""


def expert(sight: Sight[EschatonView, Cards], random: Random, weights: Weights = WEIGHTS) -> Answer | None:
    player = _Player(Foresight(sight, weights))
    if deed := sight.view["deed"]:
        answers = [Answer(action.id) for action in sight.prompt.actions]
        return max(answers, key=lambda answer: player.worth(answer, deed["amount"]))
    turn = sight.view["turn"]
    return (turn and player.take(turn)) or sight.prompt.default


class _Player:
    def __init__(self, foresight: Foresight) -> None:
        self.foresight, self.cards, self.weights, self.left = (
            foresight,
            foresight.cards,
            foresight.weights,
            foresight.left,
        )

    @cached_property
    def engine(self) -> Engine:
        return Engine(self.foresight)

    @cached_property
    def realm(self) -> Realm:
        return Realm(self.foresight)

    def take(self, turn: TurnView) -> Answer | None:
        """None stands for the default: play, draw all, divine all, or finish the step."""
        if turn["divined"]:
            return self._keep(turn["divined"])
        unused = list(dict.fromkeys(turn["unused"]))
        for card in unused:
            if card in self.cards.relic:
                return Answer(f"sacrifice:{card}")
        if any(card in self.cards.edict or card in self.cards.aura for card in unused):
            return self._burn([card for card in unused if card in self.cards.edict], self.engine.use)
        # Spending uses up every card that adds to the total, so this is the last chance to burn one of those.
        step = Step(turn["step"])
        at_stake = [card for card in unused if not self.cards.printed[card].keys().isdisjoint(STEP_STATS[step])]
        match step:
            case Step.ZEAL:
                return None
            case Step.DIVINATION:
                return self._burn(at_stake, self.engine.use)
            case Step.INFLUENCE:
                return self._spend_influence(at_stake)
        return self._spend_aggression(at_stake) or self._burn(unused, lambda _: 0.0)

    def _keep(self, divined: list[str]) -> Answer:
        gains = {card: self.engine.gain(card) for card in dict.fromkeys(divined)}
        best = sorted(divined, key=gains.__getitem__, reverse=True)[: 1 + self.left[Stat.SCOUR]]
        return Answer("keep", {"cards": dict(Counter(card for card in best if gains[card] > 0))})

    def _burn(self, cards: list[str], use: Callable[[str], float]) -> Answer | None:
        gain, card = max(((self.engine.burn(card) - use(card), card) for card in cards), default=(0.0, ""))
        return Answer(f"sacrifice:{card}") if gain > 0 else None

    def _spend_aggression(self, at_stake: list[str]) -> Answer | None:
        points = self.left[Stat.AGGRESSION]
        if not points or not (moves := Campaign(self.realm, marching=False).plan(points)):
            return None

        def use(card: str) -> float:
            return worth_within(moves, points) - worth_within(moves, points - self.cards.printed[card][Stat.AGGRESSION])

        return self._burn(at_stake, use) or first_order(moves).answer()

    def _spend_influence(self, at_stake: list[str]) -> Answer | None:
        influence, inspire = self.left[Stat.INFLUENCE], self.left[Stat.INSPIRE]
        marches = Campaign(self.realm, marching=True).plan(min(influence, 4) + inspire)
        share = max(self.weights.march, self.foresight.ends_now)
        marching = [
            share * (worth_within(marches, inspire + paid) - worth_within(marches, inspire))
            for paid in range(influence + 1)
        ]
        wares = self._wares()
        # best[points] is the most that so much Influence can gain, and the purchase to begin with.
        best: list[tuple[float, Answer | None]] = []
        for points in range(influence + 1):
            options: list[tuple[float, Answer | None]] = [(marching[points], None)]
            options += [
                (gain + _SECOND_THOUGHTS * best[points - cost][0], answer)
                for cost, (gain, answer) in wares.items()
                if cost <= points
            ]
            best.append(max(options, key=lambda option: option[0]))

        def use(card: str) -> float:
            printed = self.cards.printed[card]
            if printed.keys() != {Stat.INFLUENCE}:
                return self.engine.use(card)
            return best[influence][0] - best[max(influence - printed[Stat.INFLUENCE], 0)][0]

        return self._burn(at_stake, use) or best[influence][1] or (marches[0].orders[0].answer() if marches else None)

    def _wares(self) -> dict[int, tuple[float, Answer]]:
        """The best purchase at each price."""
        wares: dict[int, tuple[float, Answer]] = {}
        for action in self.foresight.prompt.actions:
            answer = Answer(action.id)
            if answer.verb == "recruit":
                cost = cost_of(self.cards.cultist[answer.subject], self.left[Stat.DISCOUNT])
            elif answer.verb in ("plague", "curse", "dispel"):
                cost = POWER_COSTS[answer.verb]
            else:
                continue
            if (gain := self.worth(answer, 1)) > (wares[cost][0] if cost in wares else 0):
                wares[cost] = (gain, answer)
        return wares

    def worth(self, answer: Answer, amount: int) -> float:
        """Of a purchase, or of a target for a deed."""
        foresight, weights, rounds = self.foresight, self.weights, self.foresight.rounds_left
        pool = foresight.cult["pool"]
        match answer.action.split(":"):
            case ["recruit", card]:
                return self.engine.gain(card)
            case ["purge", card]:
                return self.engine.burn(card)
            case ["summon", territory]:
                return self.realm.swing(territory, min(amount, pool))
            case ["smite", territory, rival]:
                return self.realm.swing(territory, 0, int(rival), min(amount, self.realm.cubes[territory][int(rival)]))
            case ["convert", territory, rival]:
                cubes = min(amount, pool, self.realm.cubes[territory][int(rival)])
                return self.realm.swing(territory, cubes, int(rival), cubes)
            case ["plague", territory]:
                return weights.plague * self.realm.plague(territory)
            case ["curse", target]:
                return foresight.sides[int(target)] * (foresight.race(Measure.CURSES) - weights.curse * rounds)
            case ["dispel", target, "curse"] if int(target) == foresight.seat:
                return self.engine.bonus([Bonus(Stat.INFLUENCE, 1)]) * rounds - foresight.race(Measure.CURSES)
            case ["dispel", target, "curse"]:
                return foresight.sides[int(target)]
            case ["dispel", target, aura]:
                loss = weights.dispel * bonus_value(self.cards.aura[aura].bonus) * min(rounds, 2.5)
                return -foresight.sides[int(target)] * (loss + foresight.race(Measure.AURAS))
        return 0.0
