"""The Aggression step: Bolster, Advance, Slaughter. Giving a later command closes the earlier ones."""

from collections.abc import Iterator, Mapping

from eonlog.games.eschaton.attributes import Totals
from eonlog.games.eschaton.effects.realm import CubesAdvanced, CubesBolstered, CubesSlaughtered
from eonlog.games.eschaton.powers import end_plague_if_empty, whose
from eonlog.games.eschaton.state import State
from eonlog.games.eschaton.vocabulary import Stat
from eonlog.games.kit import Action, Answer, Integer, One, Table


def actions(state: State, left: Totals) -> Iterator[Action]:
    turn, aggression = state.playing, left[Stat.AGGRESSION]
    if not aggression:
        return
    if turn.slaughter_left is None:
        if not turn.advanced:
            yield from _bolsters(state, min(aggression, state.cults[turn.seat].pool))
        yield from moves(state, "advance", turn.advanced, aggression)
    yield from _slaughters(state, aggression)


def _bolsters(state: State, most: int) -> Iterator[Action]:
    seat, cards = state.playing.seat, state.cards
    for territory, cubes in state.cubes.items():
        if most and (cubes[seat] or territory == cards.citadel_id):
            yield Action(f"bolster:{territory}", f"Bolster {cards.names[territory]}", [Integer("cubes", 1, most)])


def moves(state: State, verb: str, arrived: Mapping[str, int], budget: int) -> Iterator[Action]:
    """Marches or Advances. A cube that has arrived in this way cannot leave in the same way."""
    for territory, cubes in state.garrisons(state.playing.seat).items():
        if most := min(cubes - arrived.get(territory, 0), budget):
            yield Action(
                f"{verb}:{territory}",
                f"{verb.title()} from {state.cards.names[territory]}",
                [One("to", state.cards.neighbours[territory]), Integer("cubes", 1, most)],
            )


def _slaughters(state: State, aggression: int) -> Iterator[Action]:
    turn = state.playing
    for territory, cap in (turn.slaughter_left or state.garrisons(turn.seat)).items():
        for victim, cubes in enumerate(state.cubes[territory]):
            if most := min(cubes, cap, aggression):
                label = f"Slaughter {whose(turn.seat, victim)} cubes in {state.cards.names[territory]}"
                yield Action(f"slaughter:{territory}:{victim}", label, [Integer("cubes", 1, most)])


def bolster(table: Table[State], seat: int, answer: Answer) -> None:
    table.emit(CubesBolstered(seat, answer.subject, answer.integer("cubes")))


def advance(table: Table[State], seat: int, answer: Answer) -> None:
    table.emit(CubesAdvanced(seat, answer.subject, answer.one("to"), answer.integer("cubes")))
    end_plague_if_empty(table, answer.subject)


def slaughter(table: Table[State], seat: int, answer: Answer) -> None:
    territory, victim = answer.subject.split(":")
    table.emit(CubesSlaughtered(seat, territory, int(victim), answer.integer("cubes")))
    end_plague_if_empty(table, territory)
