"""What a bot thinks things are worth, in points at the end of the match."""

from collections.abc import Mapping
from functools import cached_property
from math import ceil

from eonlog.games.eons.cards import ATTACHMENTS, BODIES, Cosmos, Impact, Kind, Play, Target, Whose
from eonlog.games.eons.create import suits
from eonlog.games.eons.cubes import add, covers
from eonlog.games.eons.view import BodyView, View
from eonlog.games.eons.weights import Weights

_LONGEST_OUTLOOK = 7


class Appraisal:
    def __init__(self, seat: int, view: View, pack: Cosmos, weights: Weights) -> None:
        self.seat, self.view, self.pack, self.weights = seat, view, pack, weights
        self.me = view["seats"][seat]
        self.rivals = len(view["seats"]) - 1
        eons = ceil(weights.eons_a_loss * view["entropy"] / len(view["seats"]))
        self.eons_left = min(eons, _LONGEST_OUTLOOK, view["last_eon"] - view["eon"])
        # Essence buys less as the end nears, and as it piles up.
        scarcity = min(1.0, weights.plenty / max(1, self.me["essence"]))
        self.essence_worth = (weights.essence + weights.essence_an_eon * self.eons_left) * scarcity

    @cached_property
    def bodies(self) -> dict[str, tuple[int, BodyView]]:
        return {body["id"]: (seat, body) for seat, each in enumerate(self.view["seats"]) for body in each["bodies"]}

    def cubes_worth(self, cubes: Mapping[str, int]) -> float:
        price = sum(self.pack.price.get(element, self.weights.unsold_price) * n for element, n in cubes.items())
        return self.weights.cubes * price * self.essence_worth

    def yield_worth(self, points: int, income: int) -> float:
        return points + self.weights.income * income * self.eons_left

    def lifespan(self, fuel: Mapping[str, int]) -> int:
        """For how many more eons a star could fuse, one recipe at a time, if nothing were harvested."""
        left = dict(fuel)
        for eons in range(_LONGEST_OUTLOOK):
            recipe = next((r for r in self.pack.recipes if not r.essence and covers(left, r.takes.heap)), None)
            if recipe is None:
                return eons
            add(left, recipe.takes.heap, -1)
            add(left, recipe.gives.heap)
        return _LONGEST_OUTLOOK

    def survival(self, fuel: Mapping[str, int]) -> float:
        return min(1.0, (self.lifespan(fuel) + 1) / (self.eons_left + 1))

    def body_worth(self, owner: int, body: BodyView) -> float:
        card, holder = self.pack.card[body["card"]], self.view["seats"][owner]
        worth = self.yield_worth(body["points"], body["income"])
        if body["rogue"]:
            return worth * (self.weights.rogue if self.eons_left else 0.0)
        stranded = min(card.orbits, max(0, holder["planets"] - holder["orbits"] + card.orbits))
        worth += self.weights.orbit_in_use * stranded
        return worth * self.survival(body["fuel"]) if card.kind is Kind.STAR else worth

    def creation_worth(self, play: Play) -> float:
        card, weights, spare = play.card, self.weights, self.me["orbits"] - self.me["planets"]
        if card.kind not in BODIES:
            return 0.0
        worth = self.yield_worth(card.points, card.income)
        if card.kind is Kind.PLANET and spare <= 0:
            return worth * (weights.new_rogue if self.eons_left else weights.last_rogue)
        worth += weights.orbit_needed * min(card.orbits, max(0, -spare))
        if self.eons_left and spare < 2:
            worth += weights.orbit_spare * min(card.orbits, 3)
        if card.kind is Kind.STAR:
            return worth * (weights.new_star + weights.new_star_lasting * self.survival(play.terms.fuel.heap))
        return worth

    def stake(self, owner: int) -> float:
        """What a seat's gain of one point is worth to us. The strongest rival matters most."""
        if owner == self.seat:
            return 1.0
        return -(self.weights.leader if self.lead_over(owner) == self.lead else self.weights.others / self.rivals)

    def lead_over(self, rival: int) -> int:
        return self.me["projected_points"] - self.view["seats"][rival]["projected_points"]

    @cached_property
    def lead(self) -> int:
        return min(self.lead_over(seat) for seat in range(self.rivals + 1) if seat != self.seat)

    def strike_worth(self, play: Play, owner: int, body: BodyView) -> float:
        card, stake = play.card, self.stake(owner)
        if card.kind in ATTACHMENTS:
            return stake * self.yield_worth(card.points, card.income) * (0.3 if body["rogue"] else 1.0)
        match play.terms.effect:
            case Impact.DESTROY:
                dread = self.weights.dread if self.view["entropy"] in (1, 2) else 0.0
                haste = self.weights.haste if self.lead > 0 else -dread
                return haste - stake * self.body_worth(owner, body)
            case Impact.STERILIZE:
                bare = self.pack.card[body["card"]]
                return -stake * self.yield_worth(body["points"] - bare.points, body["income"] - bare.income)
            case Impact.SIPHON:
                return self.cubes_worth(body["fuel"]) - (stake * self.body_worth(owner, body) if self.eons_left else 0)
            case Impact.NONE:
                return 0.0

    def aims(self, play: Play) -> list[str]:
        """The bodies that a play could be aimed at, whether or not we can pay for it yet."""
        card = self.pack.card
        return [
            body["id"]
            for owner, body in self.bodies.values()
            if play.terms.whose is not (Whose.RIVAL if owner == self.seat else Whose.OWN)
            and (owner == self.seat or body["id"] != self.view["seats"][owner]["focus"])
            and suits(play, card[body["card"]], [card[each] for each in body["attachments"]], body["fuel"])
        ]

    def play_worth(self, play: Play) -> tuple[float, str | None]:
        """The gain from a play after its cost, and its best target. One that lacks a target is worth nothing."""
        terms = play.terms
        worth = self.creation_worth(play) + self.cubes_worth(terms.gain.heap) - self.cubes_worth(terms.cubes)
        worth += (terms.gain_essence - terms.essence) * self.essence_worth
        if terms.target is Target.NONE:
            return worth, None
        strikes = {aim: self.strike_worth(play, *self.bodies[aim]) for aim in self.aims(play)}
        if not strikes:
            return 0.0, None
        if terms.every:
            return worth + sum(strikes.values()), None
        best = max(strikes, key=strikes.__getitem__)
        return worth + strikes[best], best
