"""The bot's plans on the map: take the territories that give the most Favor for the least effort, then dig in."""

from collections.abc import Iterator
from dataclasses import dataclass

from eonlog.games.eschaton.bot.deck import bonus_value
from eonlog.games.eschaton.bot.outlook import Outlook
from eonlog.games.eschaton.state import PLAGUE_LOSS, sole_leader
from eonlog.games.eschaton.vocabulary import Measure
from eonlog.games.kit import Answer

COMMANDS = ("bolster", "advance", "slaughter")


@dataclass(frozen=True)
class Order:
    verb: str
    territory: str
    cubes: int
    origin: str = ""
    victim: int = 0

    def answer(self) -> Answer:
        if self.origin:
            return Answer(f"{self.verb}:{self.origin}", {"to": self.territory, "cubes": self.cubes})
        victim = f":{self.victim}" if self.verb == "slaughter" else ""
        return Answer(f"{self.verb}:{self.territory}{victim}", {"cubes": self.cubes})


class WarRoom:
    """A copy of the map on which orders are tried."""

    def __init__(self, outlook: Outlook) -> None:
        self.outlook, self.seat = outlook, outlook.seat
        self.cubes = {territory: each["cubes"][:] for territory, each in outlook.view["territories"].items()}
        self.pool = outlook.cult["pool"]
        self.worth = {territory: self._worth(territory) for territory in self.cubes}

    def _worth(self, territory: str) -> float:
        outlook, row = self.outlook, self.outlook.cards.territory[territory]
        worth = row.favor + bonus_value(row.bonus) * outlook.rounds_left * 0.7
        worth += outlook.omen_value(Measure.TERRITORIES) + outlook.omen_value(Measure.PRESENCE)
        worth += 3 * outlook.omen_value(Measure.CUBES_IN, territory)
        worth += outlook.omen_value(Measure.STRONGHOLDS) if row.bonus else 0
        plagued = outlook.view["territories"][territory]["plagues"] and outlook.rounds_left
        return worth * (0.3 if plagued else 1)

    def lead(self, territory: str) -> int:
        cubes = self.cubes[territory]
        return cubes[self.seat] - max(cubes[: self.seat] + cubes[self.seat + 1 :])

    def standing(self, territory: str, cubes: list[int]) -> float:
        """What these cubes in a territory are worth to the bot. A wide lead is safer than a narrow one."""
        leader = sole_leader(cubes)
        if leader is None:
            return 0.0
        safety = 1 - 0.3 / (cubes[leader] - sorted(cubes)[-2])
        return self.worth[territory] * safety * (1 if leader == self.seat else -self.outlook.threat(leader))

    def swing(self, territory: str, gained: int = 0, victim: int = 0, slain: int = 0) -> float:
        after = self.cubes[territory][:]
        after[self.seat] += gained
        after[victim] -= min(slain, after[victim])
        return self.standing(territory, after) - self.standing(territory, self.cubes[territory])

    def plague_value(self, territory: str) -> float:
        cubes, rounds = self.cubes[territory], min(self.outlook.rounds_left + 0.5, 3)
        if self.outlook.view["territories"][territory]["plagues"]:
            rounds /= 3
        deaths = [min(count, PLAGUE_LOSS * rounds) for count in cubes]
        harm = sum(dead * self.outlook.threat(seat) for seat, dead in enumerate(deaths) if seat != self.seat)
        return (harm - deaths[self.seat]) * self.worth[territory] / 8

    def march(self, budget: int) -> tuple[float, Order] | None:
        """The best March, and its value a cube."""
        turn = self.outlook.view["turn"]
        plans = self._best_plan(budget, ("march",), dict(turn["marched"]) if turn else {})
        return (plans[0], plans[1][0]) if plans else None

    def next_command(self) -> Order | None:
        """Plan all the Aggression that is left, and give the order that has to come first."""
        turn, budget = self.outlook.view["turn"], self.outlook.left["aggression"]
        assert turn is not None
        verbs = COMMANDS[2 if turn["slaughter_left"] is not None else 1 if turn["advanced"] else 0 :]
        arrived = dict(turn["advanced"])
        orders: list[Order] = []
        while budget and (plan := self._best_plan(budget, verbs, arrived) or self._spend_the_rest(verbs)):
            for order in plan[1]:
                self._try(order, arrived)
                orders.append(order)
                budget -= order.cubes
        legal = [order for order in orders if self._offered(order)]
        if not legal:
            return None
        first = min(legal, key=lambda order: COMMANDS.index(order.verb))
        if first.verb != "bolster":
            return first
        same = [order for order in legal if (order.verb, order.territory) == ("bolster", first.territory)]
        merged = Order("bolster", first.territory, sum(order.cubes for order in same))
        return merged if self._offered(merged) else first

    def _offered(self, order: Order) -> bool:
        action = self.outlook.prompt.action(order.answer().action)
        return action is not None and order.cubes <= getattr(action.fields[-1], "max", 0)

    def _try(self, order: Order, arrived: dict[str, int]) -> None:
        if order.verb == "slaughter":
            self.cubes[order.territory][order.victim] -= order.cubes
            return
        self.cubes[order.territory][self.seat] += order.cubes
        if order.origin:
            self.cubes[order.origin][self.seat] -= order.cubes
            arrived[order.territory] = arrived.get(order.territory, 0) + order.cubes
        else:
            self.pool -= order.cubes

    def _best_plan(
        self, budget: int, verbs: tuple[str, ...], arrived: dict[str, int]
    ) -> tuple[float, list[Order]] | None:
        best: tuple[float, list[Order]] | None = None
        leads = {territory: self.lead(territory) for territory in self.cubes}
        for territory, lead in leads.items():
            if lead > 0 or 1 - lead > budget:
                continue
            gain = self.swing(territory, gained=1 - lead)
            for loss, orders in self._conquests(territory, leads, verbs, arrived):
                cost = sum(order.cubes for order in orders)
                if cost <= budget and (gain - loss) / cost > (best[0] if best else 0):
                    best = ((gain - loss) / cost, orders)
        return best

    def _conquests(
        self, territory: str, leads: dict[str, int], verbs: tuple[str, ...], arrived: dict[str, int]
    ) -> Iterator[tuple[float, list[Order]]]:
        """Ways to come to dominate a territory, each with what it gives up elsewhere."""
        cubes, needed = self.cubes[territory], 1 - leads[territory]
        mine = cubes[self.seat]
        if mine and "slaughter" in verbs:
            kills = [
                Order("slaughter", territory, count - mine + 1, victim=rival)
                for rival, count in enumerate(cubes)
                if rival != self.seat and count >= mine
            ]
            if sum(order.cubes for order in kills) <= mine:
                yield -0.1, kills
        if needed <= self.pool and self._can_bolster(territory, verbs):
            yield 0.0, [Order("bolster", territory, needed)]
        for verb in {"march", "advance"}.intersection(verbs):
            for origin in self.outlook.cards.neighbours[territory]:
                movable = self.cubes[origin][self.seat] - arrived.get(origin, 0)
                move = Order(verb, territory, needed, origin)
                if movable >= needed:
                    yield -self.swing(origin, gained=-needed), [move]
                spare = min(movable, leads[origin] - 1) if leads[origin] > 0 else movable
                if 0 < needed - spare <= self.pool and self._can_bolster(origin, verbs):
                    yield -self.swing(origin, gained=-spare), [Order("bolster", origin, needed - spare), move]

    def _can_bolster(self, territory: str, verbs: tuple[str, ...]) -> bool:
        return "bolster" in verbs and self.outlook.prompt.action(f"bolster:{territory}") is not None

    def _spend_the_rest(self, verbs: tuple[str, ...]) -> tuple[float, list[Order]] | None:
        """One more cube where the hold is weakest, or one rival fewer."""
        outlook, options = self.outlook, []
        for territory, cubes in self.cubes.items():
            lead = self.lead(territory)
            urgency = self.worth[territory] / (1 + abs(lead))
            if self.pool and self._can_bolster(territory, verbs):
                options.append((urgency + outlook.omen_value(Measure.CUBES), [Order("bolster", territory, 1)]))
            # From its own seat on, so that bots' ties do not all fall on seat 0.
            for rival in (*range(self.seat + 1, len(cubes)), *range(self.seat)):
                if (count := cubes[rival]) and outlook.prompt.action(f"slaughter:{territory}:{rival}"):
                    value = urgency * (1.3 if count == cubes[self.seat] - lead else 0.6)
                    kill = Order("slaughter", territory, 1, victim=rival)
                    options.append((value + outlook.omen_value(Measure.KILLS), [kill]))
        return max(options, key=lambda option: option[0], default=None)
