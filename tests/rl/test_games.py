"""Every installed game, and the tutorial's, which declares nothing for the purpose."""

import json
import runpy
from copy import deepcopy
from hashlib import sha256
from random import Random

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from eonlog import rl
from eonlog.games.kit import Sight, Viewer, clone
from eonlog.games.registry import installed_games
from tests.docs.examples import ROOT
from tests.rl.scripts import actions_for

SEALED_BID = runpy.run_path(str(ROOT / "docs/sealed-bid/sealed_bid/__init__.py"))["GAME"]
GAMES = {**installed_games(), SEALED_BID.id: SEALED_BID}
MEANINGS = {
    "age-of-eon": "e4edc7dd9499",
    "epoch": "83259bd674e1",
    "eons": "df469a7af7c1",
    "eschaton": "3ad4eadba752",
}
"""Trained policies depend on these. They are the same in every process and on every machine."""

pytestmark = pytest.mark.filterwarnings(
    "ignore:(Observation (space for each agent probably|is not a NumPy)|Action mask numpy array is all zeros)",
    "ignore::eonlog.rl.UnencodedWarning",
)


CASES = [
    pytest.param(game, id=name, marks=pytest.mark.slow if name in ("epoch", "eschaton") else ())
    for name, game in GAMES.items()
]


@pytest.mark.parametrize("game", CASES)
def test_a_game_is_an_environment(game):
    """One test, so that a game is surveyed once however the tests are shared out."""
    api_test(rl.env(game), num_cycles=200)
    seed_test(lambda: rl.env(game), num_cycles=100)
    table = rl.GameEnv(game)
    if game.id in MEANINGS:
        meanings = json.dumps([table.encoding.words, table.encoding.features])
        assert sha256(meanings.encode()).hexdigest()[:12] == MEANINGS[game.id]
    table.reset(seed=1)
    random, told = Random(1), {}
    for _ in range(120):
        if not table.episode.asked:
            table.reset()
        seat, prompt = table.episode.asked
        sees_only_its_own(table, seat)
        view = table.episode.view(seat)
        assert told.setdefault(table.observe(table.agent_selection)["observation"].tobytes(), view) == view
        for action in prompt.actions:
            actions_for(table.encoding.vocabulary, prompt, action.sample(random))
        sight = Sight(seat, json.loads(json.dumps(view)), deepcopy(prompt), table.terms.pack.contents)
        plays_like_its_bot(table, sight, random)


def sees_only_its_own(table, seat):
    """With all that the seat may not know blanked out, it observes the same."""
    game, sandbox, agent = table.terms.game, table.episode.sandbox, table.agent_selection
    seen, state = table.observe(agent), sandbox.state
    sandbox.state = clone(state)
    game.mask(sandbox.state, Viewer(seat))
    again, sandbox.state = table.observe(agent), state
    assert all(np.array_equal(seen[key], again[key]) for key in seen)


def plays_like_its_bot(table, sight, random):
    """A random path through the masks, walked by a wrapped policy and the environment side by side."""
    agent, others = table.agent_selection, set(table.agents) - {table.agent_selection}
    before = {other: table.observe(other)["observation"] for other in others}

    def policy(observation, mask):
        seen = table.observe(agent)
        assert np.array_equal(seen["observation"], observation)
        assert np.array_equal(seen["action_mask"], mask)
        assert all(np.array_equal(table.observe(other)["observation"], before[other]) for other in others)
        action = random.choice(np.flatnonzero(mask))
        table.step(action)
        return action

    answer = table.encoding.bot(policy)(sight, random)
    assert answer == sight.prompt.fit(answer) if answer else sight.prompt.optional
