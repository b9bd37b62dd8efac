import importlib
import pickle
import sys
from copy import deepcopy
from dataclasses import replace
from random import Random

import gymnasium
import numpy as np
import pytest

from eonlog import rl
from eonlog.games.kit import Answer, Result, Sandbox, Sight, Viewer
from eonlog.games.registry import installed_games
from tests.docs.examples import ROOT, example
from tests.rl.scripts import actions_for
from tests.support.tally import TALLY

EON = installed_games()["age-of-eon"]

pytestmark = pytest.mark.filterwarnings("ignore::eonlog.rl.UnencodedWarning")


def small(game, seats=2, bot="random"):
    """The settings for an environment with a short survey."""
    return {"encoding": rl.Encoding.survey(game, seats, bots=[bot], positions=100)}


def play_out(env, seed):
    """By agent, the last that it was told."""
    random, last = Random(seed), {}
    env.reset(seed=seed)
    for agent in env.agent_iter():
        seen, *last[agent] = env.last()
        allowed = np.flatnonzero(seen["action_mask"])
        env.step(random.choice(allowed) if len(allowed) else None)
    return last


def test_without_the_extra_the_import_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    monkeypatch.delitem(sys.modules, "eonlog.rl")
    with pytest.raises(ModuleNotFoundError, match=r"pip install 'eonlog\[rl\]'"):
        importlib.import_module("eonlog.rl")


@pytest.mark.parametrize(
    ("winners", "rewards"), [([1], [-0.5, 1, -0.5]), ([0, 2], [0.25, -0.5, 0.25]), ([0, 1, 2], [0] * 3), ([], [0] * 3)]
)
def test_rewards_come_at_the_end_and_add_up_to_nothing(winners, rewards):
    game = replace(TALLY, score=lambda *_: Result(winners, [4, 5, 6], [{}] * 3))
    last = play_out(rl.env(game, 3, **small(game, 3)), 0)
    outcome = {"winners": winners, "scores": [4, 5, 6]}
    assert [last[f"seat_{seat}"] for seat in range(3)] == [[reward, True, False, outcome] for reward in rewards]


def test_a_match_that_goes_on_too_long_is_truncated():
    env = rl.env(EON, max_events=10, **small(EON))
    assert [told[1:3] for told in play_out(env, 0).values()] == [[False, True]] * 2
    assert len(env.episode.sandbox.history) == 1 + 10


def test_a_seed_fixes_the_matches_that_follow_it():
    def deals(seed):
        table = rl.GameEnv("epoch", **small("epoch", bot="standard"))
        return [table.reset(seed=each) or table.episode.sandbox.state.deck for each in (seed, None)]

    assert deals(1) == deals(1)
    assert len({tuple(deck) for deck in deals(1) + deals(2)}) == 4


def test_an_offer_in_epoch_reaches_a_seat_that_was_ready():
    table = rl.GameEnv("epoch", **small("epoch", bot="standard"))
    table.reset(seed=0)

    def give(action, **args):
        for word in actions_for(table.encoding.vocabulary, table.episode.asked[1], Answer(action, args)):
            table.step(word)

    taker = table.episode.asked[0]
    give("ready")
    mine, theirs = (table.episode.view(seat)["seats"][seat]["hand"] for seat in (1 - taker, taker))
    give("offer", to=str(taker), give=mine[:2], want=theirs[:1], want_any={})
    assert table.agent_selection == f"seat_{taker}"
    waiting = deepcopy(table)
    give("accept:1")
    assert table.episode.view(taker)["seats"][taker]["hand"] == sorted(mine[:2] + theirs[1:])
    waiting.step(waiting.encoding.words.index("<wait>"))
    assert (waiting.agent_selection, waiting.episode.view(taker)["offers"][0]["status"]) == (
        f"seat_{1 - taker}",
        "open",
    )


def test_a_masked_action_is_refused_and_changes_nothing():
    env = rl.env(EON, render_mode="ansi", **small(EON))
    env.reset(seed=0)
    before, drawn = env.last()[0], env.render()
    with pytest.raises(ValueError, match=r"does not allow 0\. It allows: .*\(yonashiro\)"):
        env.step(0)
    assert np.array_equal(env.last()[0]["observation"], before["observation"])
    env.step(env.encoding.words.index("yonashiro"))
    assert ("Yonashiro" in drawn, "Yonashiro" in env.render()) == (False, True)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: rl.env("chess"), "There is no game 'chess'"),
        (lambda: rl.env("age-of-eon", 3), "takes 2 seats"),
        (lambda: rl.env("eons", options={"fast": True}), "no option 'fast'"),
        (lambda: rl.env("eons", pack=EON.standard_pack), "That pack is for age-of-eon"),
        (lambda: rl.env("eons", **small(EON)), "for 2 seats of age-of-eon"),
        (lambda: rl.env("eons", render_mode="rgb_array"), "no render mode"),
        (lambda: rl.SoloEnv(EON, opponents=["best"], **small(EON)), "no bot 'best'. It has: random, standard"),
        (lambda: rl.SoloEnv(EON, opponents="random"), "as a list"),
        (lambda: rl.Encoding.load(ROOT / "package.json"), "not a saved encoding"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(make, cause):
    with pytest.raises((ValueError, KeyError), match=cause):
        make()


def test_an_encoding_can_be_kept(tmp_path):
    encoding = small(EON)["encoding"]
    encoding.save(tmp_path / "kept.json")
    view = Sandbox(EON, 2).view(Viewer(0))
    for kept in (rl.Encoding.load(tmp_path / "kept.json"), pickle.loads(pickle.dumps(encoding))):
        assert (kept.words, kept.features) == (encoding.words, encoding.features)
        assert np.array_equal(kept.observe(0, view, None)[0], encoding.observe(0, view, None)[0])


def test_a_policy_refuses_a_table_that_it_was_not_made_for():
    bot = small(EON)["encoding"].bot(lambda observation, mask: mask.argmax())
    table = rl.GameEnv("epoch", **small("epoch", bot="standard"))
    table.reset(seed=0)
    with pytest.raises(ValueError, match="is for age-of-eon, and this match is of another game"):
        table.step_bot(bot)
    with pytest.raises(ValueError, match="is for 2 seats of age-of-eon, so not for seat 2"):
        bot(Sight(2, {}, None, EON.standard_pack.contents), Random(0))


def test_alone_among_bots_the_agent_plays_every_seat_and_is_paid_for_its_own():
    random, seats, asked = Random(0), set(), set()

    def rival(sight, random):
        asked.add(sight.seat)
        return sight.prompt.sample(random)

    env = rl.SoloEnv(EON, opponents=[rival], **small(EON))
    for seed in range(6):
        asked.clear()
        (observation, info), over = env.reset(seed=seed), False
        while not over:
            assert observation in env.observation_space
            observation, reward, over, _, info = env.step(random.choice(np.flatnonzero(env.action_masks())))
        assert asked == {1 - info["seat"]}
        assert reward == {(info["seat"],): 1, (1 - info["seat"],): -1}.get(tuple(info["winners"]), 0)
        seats.add(info["seat"])
    assert seats == {0, 1}
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_the_guides_example_runs(capsys):
    exec(example("designers.md", "Let it learn"), {})
    assert "seat_1" in capsys.readouterr().out
