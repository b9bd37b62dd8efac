"""The recorded answers still give the recorded match, word for word. See playthroughs/write.py."""

import pytest

from eonlog.games.registry import installed_games
from tests.games.playthroughs.write import FOLDER, tell_again

OURS = ["epoch", "age-of-eon", "eons", "eschaton"]


@pytest.mark.parametrize("game", OURS)
def test_a_playthrough_is_unchanged(game):
    assert tell_again(installed_games()[game]).splitlines() == (FOLDER / f"{game}.txt").read_text("utf-8").splitlines()
