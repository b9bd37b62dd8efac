"""The Scribe phase: the melds are shown together and recorded, and the match may end."""

from eonlog.games.epoch import end
from eonlog.games.epoch.effects import EpochEnded, ExemplaryEarned, GreatnessEarned, MeldScribed, WentOut
from eonlog.games.epoch.state import EpochTable, Meld
from eonlog.games.kit import Ending


def resolve(table: EpochTable) -> None:
    state = table.state
    for seat, each in enumerate(state.seats):
        if each.chosen:
            _record(table, seat, each.chosen)
    if any(each.went_out for each in state.seats):
        table.emit(EpochEnded(Ending.RULES))
    elif state.turn >= state.cards.turn_limit:
        table.emit(EpochEnded(Ending.TURN_LIMIT))
    else:
        end.begin(table)


def _record(table: EpochTable, seat: int, meld: Meld) -> None:
    cards, melder = table.state.cards, table.state.seats[seat]
    table.emit(MeldScribed(seat, meld))
    for name in sorted({cards.set_of[advance] for advance in meld.advances}):
        members = cards.members[name]
        if name not in melder.greatness and all(advance in melder.levels for advance in members):
            table.emit(GreatnessEarned(seat, name, cards.set_points[name]))
        if name not in melder.exemplary and all(advance in meld.advances for advance in members):
            table.emit(ExemplaryEarned(seat, name, cards.exemplary_points))
    if len(melder.melds) == cards.melds_to_go_out:
        table.emit(WentOut(seat, cards.going_out_points))
