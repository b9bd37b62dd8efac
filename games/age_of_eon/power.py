"""What cards are worth, and who wins a Land and a battle."""

from collections.abc import Sequence

from eonlog.games.age_of_eon.cards import Cards
from eonlog.games.age_of_eon.layout import SEATS
from eonlog.games.age_of_eon.state import BattleResult, Placed, Player, State


def threshold_power(pack: Cards, player: Player) -> int:
    """Printed power lying face up. Boosts come only at the end of the battle, so they do not count here."""
    power = pack.power
    return sum([power[placed.card] for side in player.sides for placed in side.cards if placed.face_up])


def final_power(pack: Cards, player: Player, placed: Placed, at_home: bool) -> int:
    """What a card would score if the battle ended now."""
    if not placed.face_up:
        return player.face_down_power
    attack = pack.attack[placed.card]
    return (attack.homeland_power if at_home else attack.power) + placed.boost


def land_winner(power: Sequence[int], homeland_of: int | None) -> int | None:
    return homeland_of if power[0] == power[1] else int(power[1] > power[0])


def battle_result(state: State) -> BattleResult:
    power = tuple(tuple(_side_power(state, land, seat) for seat in SEATS) for land in range(len(state.lands)))
    winners = tuple(land_winner(totals, land.homeland_of) for totals, land in zip(power, state.lands, strict=True))
    first, second = (winners.count(seat) for seat in SEATS)
    return BattleResult(power, winners, None if first == second else int(second > first))


def _side_power(state: State, land: int, seat: int) -> int:
    player, at_home = state.players[seat], state.lands[land].homeland_of == seat
    return sum(final_power(state.setup.pack, player, placed, at_home) for placed in player.sides[land].cards)
