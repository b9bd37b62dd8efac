"""Plans for Marches and for Aggression: again and again, the orders that gain most for each point that they cost."""

from collections import Counter
from dataclasses import dataclass, replace

from eonlog.games.eschaton.bot.war import COMMANDS, Order
from eonlog.games.eschaton.expert.realm import Realm

_LEAST_GAIN = 0.002


@dataclass(frozen=True, slots=True)
class Move:
    gain: float
    cost: int
    orders: tuple[Order, ...]


class Campaign:
    """Tries its moves on the realm's cubes, and puts them back afterwards."""

    def __init__(self, realm: Realm, marching: bool) -> None:
        foresight, turn = realm.foresight, realm.foresight.view["turn"]
        assert turn is not None
        self._realm, self._seat, self._neighbours = realm, realm.seat, foresight.cards.neighbours
        self._verb = "march" if marching else "advance"
        self._arrived = Counter(turn["marched"] if marching else turn["advanced"])
        self._can_move, self._can_slay = turn["slaughter_left"] is None, not marching
        self._pool = foresight.cult["pool"]
        self._bases = {
            action.id.partition(":")[2] for action in foresight.prompt.actions if action.id.startswith("bolster:")
        }
        self._slain = Counter(
            {each: realm.cubes[each][self._seat] - cap for each, cap in (turn["slaughter_left"] or {}).items()}
        )
        self._arrivals: dict[str, list[tuple[int, float, int, int]]] = {}
        self._departures: dict[str, dict[int, float]] = {}

    def plan(self, budget: int) -> list[Move]:
        before, moves = self._realm.cubes.copy(), []
        while budget and (move := self._best(budget)):
            moves.append(move)
            budget -= move.cost
            for order in move.orders:
                self._try(order)
        self._realm.cubes = before
        return moves

    def _try(self, order: Order) -> None:
        realm = self._realm
        if order.verb == "slaughter":
            realm.cubes[order.territory] = realm.changed(order.territory, 0, order.victim, order.cubes)
            self._slain[order.territory] += order.cubes
        else:
            realm.cubes[order.territory] = realm.changed(order.territory, order.cubes)
        if order.origin:
            realm.cubes[order.origin] = realm.changed(order.origin, -order.cubes)
            self._arrived[order.territory] += order.cubes
        elif order.verb == "bolster":
            self._pool -= order.cubes
        for territory in (order.territory, order.origin):
            self._arrivals.pop(territory, None)
            self._departures.pop(territory, None)

    def _best(self, budget: int) -> Move | None:
        seat, best_rate, best = self._seat, _LEAST_GAIN, None
        free = {
            territory: cubes[seat] - max(self._arrived[territory], self._slain[territory])
            for territory, cubes in self._realm.cubes.items()
            if cubes[seat] and self._can_move
        }
        for territory, cubes in self._realm.cubes.items():
            origins = [each for each in self._neighbours[territory] if each in free]
            if not (origins or cubes[seat] or territory in self._bases):
                continue
            for brought, gain, victim, slain in self._options(territory):
                # Cubes that are brought in cost at least a point each, so most options need no closer look.
                if (least := brought + slain) > budget or gain <= best_rate * least:
                    continue
                if not brought or (territory in self._bases and brought <= self._pool):
                    best_rate, best = gain / least, (gain, least, territory, brought, "", 0, victim, slain)
                for origin in origins if brought else ():
                    spare = min(free[origin], brought)
                    for taken in range(spare, -1, -1) if origin in self._bases else (brought,) * (spare == brought):
                        raised = brought - taken
                        if (cost := least + raised) > budget or raised > self._pool:
                            break
                        if (net := gain - self._loss(origin, taken)) > best_rate * cost:
                            best_rate, best = net / cost, (net, cost, territory, brought, origin, raised, victim, slain)
        if best is None:
            return None
        gain, cost, territory, brought, origin, raised, victim, slain = best
        orders = (
            Order("bolster", origin, raised),
            Order(self._verb if origin else "bolster", territory, brought, origin),
            Order("slaughter", territory, slain, victim=victim),
        )
        return Move(gain, cost, tuple(order for order in orders if order.cubes))

    def _options(self, territory: str) -> list[tuple[int, float, int, int]]:
        """The cubes to bring, the gain, a victim and the cubes to slay: one cube, or enough to tie, lead or clear."""
        if territory not in self._arrivals:
            cubes = self._realm.cubes[territory]
            mine = cubes[self._seat]
            rivals = [
                (seat % len(cubes), cubes[seat % len(cubes)]) for seat in range(self._seat + 1, self._seat + len(cubes))
            ]
            behind = max(count for _, count in rivals) - mine
            tries = [(brought, 0, 0) for brought in sorted({1, behind, behind + 1, behind + 2}) if brought > 0]
            cap = mine - self._slain[territory]
            for victim, count in rivals if self._can_slay else ():
                for slain in sorted({1, (count - mine + 2) // 2, count - mine + 1, count}):
                    if 0 < slain <= count:
                        tries.append((max(slain - cap, 0), victim, slain))
            self._arrivals[territory] = [
                (brought, self._realm.swing(territory, brought, victim, slain), victim, slain)
                for brought, victim, slain in tries
            ]
        return self._arrivals[territory]

    def _loss(self, origin: str, cubes: int) -> float:
        losses = self._departures.setdefault(origin, {0: 0.0})
        if cubes not in losses:
            losses[cubes] = -self._realm.swing(origin, -cubes)
        return losses[cubes]


def first_order(moves: list[Move]) -> Order:
    """The rules take Bolsters first and Slaughters last. Like orders are given as one."""
    orders = [order for move in moves for order in move.orders]
    first = min(orders, key=lambda order: COMMANDS.index(order.verb) if order.verb in COMMANDS else 0)
    alike = (order.cubes for order in orders if replace(order, cubes=first.cubes) == first)
    return replace(first, cubes=sum(alike))


def worth_within(moves: list[Move], budget: int) -> float:
    """What the plan would gain with fewer points."""
    worth = 0.0
    for move in moves:
        worth += move.gain * min(max(budget / move.cost, 0), 1)
        budget -= move.cost
    return worth
