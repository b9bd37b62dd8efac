"""Exploration: two Ages buy the top card of the deck."""

from eonlog.games.epoch.discovery import deal
from eonlog.games.epoch.effects import Explored
from eonlog.games.epoch.state import EpochTable, State
from eonlog.games.kit import Action, Answer, Many

AGES_TO_EXPLORE = 2


def actions(state: State, seat: int) -> list[Action]:
    ages = state.cards.ages_in(state.seats[seat].hand)
    if len(ages) < AGES_TO_EXPLORE:
        return []
    price = Many("ages", ages, AGES_TO_EXPLORE, AGES_TO_EXPLORE)
    return [Action("explore", "Explore: give up two Ages for a new card", [price])]


def explore(table: EpochTable, seat: int, answer: Answer) -> None:
    table.emit(Explored(seat, answer.many("ages")))
    deal(table, [seat])
