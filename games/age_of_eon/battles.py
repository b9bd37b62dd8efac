"""Beginning and winning a battle, and the end of the match."""

from collections.abc import Sequence

from eonlog.games.age_of_eon.battle_effects import TurnBegan
from eonlog.games.age_of_eon.handling import draw_cards
from eonlog.games.age_of_eon.layout import HAND_SIZE, SEATS
from eonlog.games.age_of_eon.match_effects import (
    BattleBegan,
    BattleScored,
    CharacterDefeated,
    DeckShuffled,
    StoneClaimed,
    StoneTaken,
)
from eonlog.games.age_of_eon.opening import deal_lands, reveal_characters
from eonlog.games.age_of_eon.power import battle_result
from eonlog.games.age_of_eon.state import State
from eonlog.games.kit import Result, Table, leaders

TIES_THAT_DEFEAT_BOTH = 2


def begin_battle(table: Table[State], starter: int | None = None) -> None:
    """Unless told otherwise, whoever was last chosen to start does so."""
    state = table.state
    starter = state.starter if starter is None else starter
    assert starter is not None
    for seat, player in enumerate(state.players):
        table.emit(DeckShuffled(seat, table.shuffle(player.deck)))
        draw_cards(table, seat, HAND_SIZE)
    table.emit(BattleBegan(state.battle + 1, starter))
    table.emit(TurnBegan(starter))


def settle_battle(table: Table[State]) -> None:
    """The loser's character falls; after a second tie, both do. Then the match ends, or the next battle begins."""
    state = table.state
    result = battle_result(state)
    winner = result.winner
    table.emit(BattleScored(result.power, result.land_winners, winner))
    both_fall = state.ties == TIES_THAT_DEFEAT_BOTH
    for seat, player in enumerate(state.players):
        if player.character and (both_fall or winner == 1 - seat):
            table.emit(CharacterDefeated(seat, player.character))

    standing = [seat for seat, player in enumerate(state.players) if player.character or player.waiting]
    if len(standing) < len(SEATS):
        table.emit(StoneClaimed(standing[0] if standing else None))
        return
    if winner is not None and winner != state.stone:
        table.emit(StoneTaken(winner))
    reveal_characters(table)
    deal_lands(table)
    begin_battle(table, winner)


def score(state: State, contenders: Sequence[int]) -> Result:
    """A point for each of the rival's characters that has fallen. Nobody wins a draw."""
    scores = [len(state.players[1 - seat].defeated) for seat in SEATS]
    ahead = leaders(scores, contenders)
    return Result(ahead if len(ahead) == 1 else [], scores, [{"characters_defeated": each} for each in scores])
