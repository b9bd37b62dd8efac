from dataclasses import replace
from random import Random

import pytest

from eonlog.games.eons import GAME, orbits
from eonlog.games.kit import Sandbox, clone
from tests.games.eons.arranging import Universe
from tests.games.experts import masked, questions, same_choice, sight_of


def sampled(match, seat=0, seed=0):
    return GAME.sample_state(sight_of(GAME, match.state, seat), Random(seed))


def known(state, seat):
    """Without what a view drops: the order of the discards, dead bodies' numbers, and orbits chosen as by default."""
    copy = masked(GAME, state, seat)
    for architect in copy.architects:
        architect.chosen_orbits = sorted(orbits.rogues(architect))
    return replace(copy, discards=sorted(copy.discards), bodies_created=0)


@pytest.mark.parametrize(("seats", "level", "options"), [(2, "random", {}), (4, "standard", {"extra_entropy": 2})])
def test_a_sampled_state_is_the_true_one_in_all_that_the_seat_knows(seats, level, options):
    box = Sandbox(GAME, seats, options=options)
    for seat in questions(box, [level] * seats):
        assert known(sampled(box, seat), seat) == known(box.state, seat)


def test_samples_deal_the_unseen_cards_in_many_ways():
    box = Sandbox(GAME, 2)
    seat = box.waiting_for()[0]
    unseen = sorted(box.state.deck + box.state.architects[1 - seat].hand)
    samples = [sampled(box, seat, seed) for seed in range(10)]
    assert all(sorted(each.deck + each.architects[1 - seat].hand) == unseen for each in samples)
    assert len({tuple(each.architects[1 - seat].hand) for each in samples}) == 10


def test_a_sample_keeps_a_list_of_reactions_as_it_was_narrowed():
    match = Universe()
    match.state.stockpile = dict.fromkeys(match.state.stockpile, 40)
    star = match.place(0, "yellow-star", "6 H + 12 C + 12 O + 10 Fe")
    match.begin("fusion")
    times = 0
    while narrow := match.prompt(0).action(f"narrow:{star}"):
        match.act(0, narrow.id, recipe=narrow.fields[0].options[2])
        assert GAME.prompt(sampled(match), 0) == match.prompt(0)
        times += 1
    assert times == 2


def test_a_sample_keeps_orbits_that_were_chosen():
    match = Universe()
    for seat in (0, 1):
        match.place(seat, "white-dwarf", "2 C")
        match.place(seat, "iron-planet")
        poor = match.place(seat, "gas-giant")
    match.give(0, pool="9 H + 9 C")
    match.begin("account")
    match.act(1, "orbit", planets=[poor])
    match.act(0, "orbit", **match.prompt(0).default.args)
    sample = sampled(match)
    assert [each.chosen_orbits for each in sample.architects] == [["iron-planet-2"], [poor]]
    assert GAME.prompt(sample, 0).decision == "threshold"


def test_dealing_the_hidden_cards_again_changes_none_of_its_choices():
    box, random = Sandbox(GAME, 2, 3), Random(0)
    for seat in questions(box, ["expert", "standard"]):
        twin = clone(box.state)
        rival = twin.architects[1 - seat]
        pile = twin.deck + rival.hand
        random.shuffle(pile)
        rival.hand, twin.deck = pile[: len(rival.hand)], pile[len(rival.hand) :]
        assert twin != box.state
        assert same_choice(GAME, box.state, twin, seat)
