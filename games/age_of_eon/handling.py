"""Drawing, flipping and destroying: what card effects and Mighty Forces do to cards."""

from eonlog.games.age_of_eon.battle_effects import CardDestroyed, CardFlipped, CardsDrawn
from eonlog.games.age_of_eon.layout import LAND_AND_SEAT, LAND_NAMES
from eonlog.games.age_of_eon.state import Placed, State
from eonlog.games.kit import Table


def draw_cards(table: Table[State], seat: int, count: int) -> tuple[str, ...]:
    cards = table.state.players[seat].deck[:count]
    table.emit(CardsDrawn(seat, count, cards))
    return cards


def flip(table: Table[State], seat: int, space: str) -> None:
    placed = table.state.at(space)
    table.emit(CardFlipped(seat, placed.card, space, not placed.face_up))


def destroy(table: Table[State], space: str) -> None:
    table.emit(CardDestroyed(table.state.at(space).card, space))


def describe(state: State, seat: int, placed: Placed) -> str:
    """A card on the table, in the words of a prompt to this seat."""
    land, holder = LAND_AND_SEAT[placed.space]
    where = LAND_NAMES[land]
    if placed.secret and holder != seat:
        return f"the rival's face-down card in space {placed.space[-1]} of {where}"
    whose = "your" if holder == seat else "the rival's"
    way = "" if placed.face_up else "face-down "
    return f"{whose} {way}{state.setup.pack.attack_name[placed.card]} on {where}"
