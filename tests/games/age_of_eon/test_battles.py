import pytest

from eonlog.games.age_of_eon import GAME
from eonlog.games.kit import PUBLIC
from tests.games.age_of_eon.arranging import battle, opened


def scored(**layout):
    match = battle(hand=[4], their_hand=[], **layout)
    match.hide(4, land=2)
    match.resolve()
    return match.view(PUBLIC)["last_battle"]


def defeated(match):
    return [len(seat["defeated"]) for seat in match.view(PUBLIC)["seats"]]


def test_the_books_battle_is_won_on_a_tied_homeland():
    result = scored(
        mine=[[9, 3], [6], [7, 5, -1]], theirs=[[9, 4], [-2, -3], [8, 5, 1]], commands="mmp", homes=[1, None, 0]
    )
    assert result == {"power": [[12, 16], [6, 0], [14, 14]], "land_winners": [1, 0, 0], "winner": 0}


@pytest.mark.parametrize(
    ("power", "home", "worth"), [(7, 0, 9), (9, 0, 12), (7, 1, 7), (9, 1, 9), (9, None, 9), (-7, 0, 0), (8, 0, 8)]
)
def test_the_seven_and_nine_gain_only_face_up_on_their_own_homeland(power, home, worth):
    assert scored(mine=[[power]], homes=[home])["power"][0] == [worth, 0]


def test_an_empty_homeland_goes_to_its_owner_and_one_land_beside_two_ties_wins():
    result = scored(mine=[[], [], [5]], theirs=[[], [], [5]], homes=[1])
    assert (result["land_winners"], result["winner"]) == ([1, None, None], 1)


def test_one_land_each_is_a_tied_battle():
    assert scored(mine=[[10]], theirs=[[], [], [1]])["winner"] is None


@pytest.mark.parametrize("winner", [0, 1])
def test_the_winner_keeps_their_character_takes_the_stone_and_must_start(winner):
    match = opened()
    before = [(player.character, player.waiting[0]) for player in match.state.players]
    match.finish(winner)
    assert match.seat(winner)["character"] == before[winner][0]
    assert match.seat(1 - winner)["character"] == before[1 - winner][1]
    assert (match.view(PUBLIC)["stone"], match.waiting_for()) == (winner, [winner])
    assert match.offered("play-face-down", winner)


@pytest.mark.parametrize("winner", [0, None])
def test_a_new_battle_resets_cards_seals_and_forces(winner):
    match = battle("tsukuyami", mine=[[], [10, 9]])
    match.act(0, "force:tsukuyami", space="land-2-0-1")
    match.hide(4, land=3, seal=True)
    match.state.players[0].sides = opened().state.players[0].sides
    match.finish(winner)
    seat = match.seat()
    assert (seat["seals_left"], seat["force"], seat["face_down_power"]) == (2, "gathering", 0)
    assert (seat["hand_count"], seat["deck_count"]) == (7, 3)
    assert [side["free"] for land in match.view(PUBLIC)["lands"] for side in land["sides"]] == [3] * 6


def test_after_ties_the_stone_stays_and_the_same_seat_starts():
    match = opened(go="second")
    holder = match.state.stone
    for fallen in ([0, 0], [1, 1]):
        match.finish(None)
        assert (defeated(match), match.state.stone, match.waiting_for()) == (fallen, holder, [1 - holder])


def test_ties_are_counted_anew_when_a_character_falls():
    match = opened()
    for winner in (None, 0, None):
        match.finish(winner)
    assert defeated(match) == [0, 1]


@pytest.mark.parametrize(
    ("battles", "winners", "scores"),
    [
        ([1, 1, 1], [1], [0, 3]),
        ([0, 0, None, None], [0], [3, 1]),
        ([None] * 6, [], [3, 3]),
        ([None, 0, None, 1, None, 0, None, 1, None, None], [], [3, 3]),
    ],
    ids=["three-battles", "double-defeat-with-one-left", "draw", "ten-battles"],
)
def test_the_match_ends_when_a_last_character_falls(battles, winners, scores):
    match = opened()
    for winner in battles:
        assert not match.ended
        match.finish(winner)
    assert match.ended
    assert (match.result().winners, match.result().scores) == (winners, scores)
    assert [match.view(PUBLIC)["stone"]] == (winners or [None])


def test_a_seat_whose_rival_resigns_wins_from_behind():
    match = opened()
    match.finish(0)
    assert GAME.score(match.state, [1]).winners == [1]
