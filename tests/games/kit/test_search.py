"""Listing answers, play-outs, the choice among them, and the check of a sampled state."""

from dataclasses import replace
from itertools import count, islice, product
from random import Random

import pytest

from eonlog.games.kit import (
    Action,
    Counts,
    Integer,
    Many,
    One,
    Playout,
    Prompt,
    Sandbox,
    Searcher,
    Setup,
    best_choice,
    clone,
    hurried,
)
from eonlog.games.kit.conformance import Check, Nonconformance, check_game
from eonlog.games.kit.fields import Misfit
from eonlog.games.registry import installed_games
from tests.games.kit import bluff
from tests.games.kit.bluff import CARDS, GAME


def asking(*actions):
    return Prompt("Choose", actions, None, 1, "choose")


@pytest.mark.parametrize(
    ("field", "number"),
    [
        (One("f", "abc"), 3),
        (Integer("f", -1, 2), 4),
        (Many("f", "dcba", 0, 2), 1 + 4 + 6),
        (Many("f", "cba", 2, 9, ordered=True), 6 + 6),
        (Counts("f", {"b": 2, "a": 1, "c": 0}, 0, 9), 3 * 2),
    ],
)
def test_every_answer_is_listed_once_in_its_stored_form(field, number):
    prompt = asking(Action("pick", "Pick", [field, Integer("times", 1, 2)]), Action("pass", "Pass"))
    listed = list(prompt.answers())
    assert len(set(map(repr, listed))) == len(listed) == number * 2 + 1
    assert [repr(prompt.fit(answer)) for answer in listed] == list(map(repr, listed))


def test_the_counts_listed_are_exactly_those_that_fit():
    random = Random(1)
    for _ in range(60):
        limits, costs = ({name: random.randrange(4) for name in "cab"} for _ in range(2))
        field = Counts("f", limits, random.randrange(3), random.randrange(2, 7), costs, random.randrange(9))
        fitting = []
        for numbers in product(range(4), repeat=3):
            try:
                fitting.append(field.fit(dict(zip("abc", numbers, strict=True))))
            except Misfit:
                continue
        assert sorted(map(repr, field.values())) == sorted(map(repr, fitting))


def test_a_vast_prompt_is_listed_lazily_and_sampled_from_every_action():
    hand = {f"card-{number}": 3 for number in range(60)}
    offer = Action("offer", "Offer", [Counts("give", hand, 40, 90), Many("take", list(hand), 0, 60)])
    prompt = asking(offer, Action("bid", "Bid", [Integer("amount", 1, 3)]), Action("pass", "Pass"))
    assert len(list(islice(prompt.answers(), 5))) == 5
    some = prompt.some_answers(12, Random(0))
    assert sorted(answer.action for answer in some) == ["bid"] * 3 + ["offer"] * 8 + ["pass"]
    assert len({repr(prompt.fit(answer)) for answer in some}) == 12
    small = asking(*prompt.actions[1:])
    assert small.some_answers(4, Random(0)) == list(small.answers())


def test_a_playout_follows_the_rules_and_stops_where_it_is_told():
    box = Sandbox(GAME, 3)
    playout = Playout(GAME, clone(box.state), 3, Random(0))
    assert playout.play_on(lambda *_: None, until=lambda state: state.round == 2).round == 2
    for seat in range(3):
        box.act(seat, "lay", **box.prompt(seat).default.args)
    box.resolve()
    assert playout.state == box.state
    assert sum(map(bool, playout.play_on(most_steps=2).laid)) == 2
    assert GAME.ending(playout.play_on())


@pytest.mark.parametrize("playouts", [0, 1, 2, 5, 7, 20, 200])
def test_the_best_choice_is_found_within_the_budget_however_much_the_deals_vary(playouts):
    calls = []

    def worth(luck, choice, random):
        calls.append(choice)
        return choice + luck + 100 * random.random()

    choices = [1, 2, 0, 6, 3, 5, 4]
    best = best_choice(choices, lambda random: 100 * random.random(), worth, playouts, Random(0))
    assert best == max(choices[: max(1, playouts)])
    assert len(calls) <= playouts


def test_a_tie_goes_to_the_earlier_choice():
    assert best_choice("abcde", Random.random, lambda *_: 1.0, 50, Random(0)) == "a"


def sample_bluff(sight, random):
    """Bluff's view does not say who has laid a card, so here nobody has."""
    view, state = sight.view, bluff.new_state(Setup(len(sight.view["hands"]), sight.pack, None, 1))
    mine = view["hands"][sight.seat]
    unseen = [card for card in CARDS if card not in mine + view["shown"]]
    random.shuffle(unseen)
    state.hands = [list(hand or (unseen.pop() for _ in mine)) for hand in view["hands"]]
    state.deck, state.shown, state.stake, state.round = unseen, list(view["shown"]), view["stake"], sight.prompt.turn
    return state


def search_bluff(sight, random, playouts):
    def worth(state, answer, random):
        playout = Playout(GAME, clone(state), state.setup.seats, random)
        playout.act(sight.seat, answer)
        return playout.play_on().points[sight.seat]

    answers = sight.prompt.some_answers(playouts, random)
    return best_choice(answers, lambda random: sample_bluff(sight, random), worth, playouts, random)


SEARCHING = replace(GAME, sample_state=sample_bluff, bots={**GAME.bots, "expert": Searcher(search_bluff, 500)})


def sampling(change):
    def sample_state(sight, random):
        state = sample_bluff(sight, random)
        change(state, sight)
        return state

    return replace(GAME, sample_state=sample_state)


def fickle(sight, random, playouts):
    return list(sight.prompt.answers())[next(TICKS) % 2]


TICKS = count()
FAULTS = {
    "view.stake": sampling(lambda state, _: setattr(state, "stake", 9)),
    "prompt.clock": sampling(lambda state, _: setattr(state, "round", 0)),
    "does not ask it": sampling(lambda state, sight: state.laid.__setitem__(sight.seat, "ace")),
    "another census": sampling(lambda state, _: state.deck.__setitem__(0, state.deck[1])),
    "two sampled states": sampling(lambda state, _: setattr(state, "note", next(TICKS))),
    "shares .shown": sampling(lambda state, sight: setattr(state, "shown", sight.view["shown"])),
    "playing on": sampling(lambda state, _: setattr(state, "points", [])),
    "chose otherwise": replace(SEARCHING, bots={"expert": Searcher(fickle, 9)}),
}


def test_a_game_that_samples_and_searches_conforms():
    tally = check_game(SEARCHING, 2)
    assert tally.matches == 4
    assert tally.samples >= tally.matches * bluff.ROUNDS
    assert check_game(GAME, 2).samples == 0


@pytest.mark.parametrize("cause", FAULTS)
def test_a_planted_fault_in_sampling_is_named(cause):
    with pytest.raises(Nonconformance, match=cause) as caught:
        check_game(FAULTS[cause], 2)
    assert caught.value.check in (Check.SAMPLE, Check.PURITY, Check.BOT)


def test_hurrying_cuts_only_a_searchers_budget():
    bots = hurried(SEARCHING).bots
    assert bots == {"standard": bluff.highest_card, "expert": Searcher(search_bluff, 2)}


def test_the_stand_in_is_the_strongest_level_unless_the_game_names_one():
    assert SEARCHING.stand_in_level == "expert"
    assert replace(SEARCHING, stand_in="standard").stand_in_level == "standard"
    assert {installed_games()[game].stand_in_level for game in ("epoch", "age-of-eon", "eons", "eschaton")} == {
        "standard"
    }
    with pytest.raises(ValueError, match="'master' is not among the levels: random, standard"):
        replace(GAME, stand_in="master")
