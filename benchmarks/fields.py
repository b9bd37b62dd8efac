"""Swiss tournaments between players of known strength. It is a script, so that a release's Python can run it too.

Its arguments are the numbers of fields, of players and of seats at a table. It prints two counts of fields.
"""

import sys
from dataclasses import replace
from random import Random

from eonlog.referee.tournaments import state
from eonlog.referee.tournaments.pairing import has_another_round
from eonlog.referee.tournaments.standings import standings_of
from tests.support.cups import PaperCup

ELO_DEVIATION = 200


def _play(seed: int, players: int, table_size: int) -> tuple[bool, bool]:
    """Whether the strongest came first alone, and whether first place was shared."""
    random = Random(seed)
    odds = {f"p_{number}": 10 ** (random.gauss(0, ELO_DEVIATION) / 400) for number in range(players)}
    cup = PaperCup(list(odds), table_size=table_size, seed=seed)
    if hasattr(state, "VERSION"):  # Release 1.1 has only one set of rules.
        cup.state.terms = replace(cup.state.terms, version=state.VERSION)
    while has_another_round(cup.state):
        cup.start_round()
        cup.decide(lambda seated: random.choices(seated, [odds[player] for player in seated]))
    first = [standing.player for standing in standings_of(cup.state) if standing.rank == 1]
    return first == [max(odds, key=odds.__getitem__)], len(first) > 1


if __name__ == "__main__":
    fields, players, table_size = map(int, sys.argv[1:])
    print(*map(sum, zip(*(_play(seed, players, table_size) for seed in range(fields)), strict=True)))
