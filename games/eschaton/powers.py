"""Plague, Curse and Dispel, whether bought with Influence or granted by a card."""

from collections.abc import Iterable, Iterator

from eonlog.games.eschaton.attributes import standing_bonuses, territory_bonuses
from eonlog.games.eschaton.effects.afflictions import (
    AuraDispelled,
    CurseDispelled,
    CurseLaid,
    PlagueEnded,
    PlagueStarted,
)
from eonlog.games.eschaton.effects.realm import CubesLost
from eonlog.games.eschaton.state import MOST_CURSES, PLAGUE_LOSS, State
from eonlog.games.eschaton.vocabulary import Stat
from eonlog.games.kit import Action, Answer, Table


def whose(seat: int, owner: int) -> str:
    return "your own" if owner == seat else f"seat {owner}'s"


def plague_actions(state: State, price: str = "") -> Iterator[Action]:
    if state.plague_tokens:
        for territory, cubes in state.cubes.items():
            if any(cubes):
                yield Action(f"plague:{territory}", f"Start a Plague in {state.cards.names[territory]}{price}")


def curse_actions(state: State, seat: int, targets: Iterable[int], price: str = "") -> Iterator[Action]:
    for target in targets:
        if state.cults[target].curses < MOST_CURSES:
            yield Action(f"curse:{target}", f"Curse {whose(seat, target)} cult{price}")


def dispel_actions(
    state: State, seat: int, cursed: Iterable[int], enchanted: Iterable[int], price: str = ""
) -> Iterator[Action]:
    for target in cursed:
        if state.cults[target].curses:
            yield Action(f"dispel:{target}:curse", f"Dispel a Curse on {whose(seat, target)} cult{price}")
    for target in enchanted:
        for aura in dict.fromkeys(state.cults[target].auras):
            yield Action(f"dispel:{target}:{aura}", f"Dispel {whose(seat, target)} {state.cards.names[aura]}{price}")


def cast(table: Table[State], seat: int, answer: Answer, cost: int) -> None:
    match answer.action.split(":"):
        case ["plague", territory]:
            table.emit(PlagueStarted(seat, territory, cost))
        case ["curse", target]:
            table.emit(CurseLaid(seat, int(target), cost))
        case ["dispel", target, "curse"]:
            table.emit(CurseDispelled(seat, int(target), cost))
        case ["dispel", target, aura]:
            table.emit(AuraDispelled(seat, int(target), aura, cost))


def suffer_plagues(table: Table[State], seat: int) -> None:
    state = table.state
    if not state.plagues:
        return
    bonuses = standing_bonuses(state, seat) + territory_bonuses(state.cards, state.dominated(seat))
    ward = sum(bonus.amount for bonus in bonuses if bonus.stat is Stat.WARD)
    for territory, cubes in state.garrisons(seat).items():
        if territory in state.plagues and (lost := min(PLAGUE_LOSS * state.plagues[territory] - ward, cubes)) > 0:
            table.emit(CubesLost(seat, territory, lost, "plague"))
            end_plague_if_empty(table, territory)


def end_plague_if_empty(table: Table[State], territory: str) -> None:
    if territory in table.state.plagues and not any(table.state.cubes[territory]):
        table.emit(PlagueEnded(territory))
