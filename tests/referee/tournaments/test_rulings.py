import pytest

from eonlog.referee.tournaments.state import OutOfOrder
from tests.support.cups import PaperCup

WHY = {"by": "p_0", "reason": "Because"}


def ended():
    cup = PaperCup(["ada", "bob"])
    cup.start_round(([["ada", "bob"]], []))
    cup.decide(lambda _: ["ada"])
    cup.write("tournament_ended")
    return cup


def test_a_ruling_after_the_end_goes_over_the_result_and_leaves_the_ending():
    cup = ended()
    ending, [table] = cup.state.head, cup.state.rounds[0].tables
    cup.write("table_ruled", match=table.match, winners=["bob"], **WHY)
    cup.write("player_removed", player="ada", disqualified=True, **WHY)
    assert (table.result.winners, table.outcome.winners) == (["ada"], ["bob"])
    assert (cup.state.ending, cup.state.disqualified) == (ending, ["ada"])


@pytest.mark.parametrize(
    ("event_type", "data", "cause"),
    [
        ("table_ruled", {"match": "m_1_0", "winners": ["bob"], "by": "bob"}, "their own table"),
        ("table_ruled", {"match": "m_1_0", "winners": ["eve"]}, "not players of that table"),
        ("table_ruled", {"match": "m_1_0", "winners": ["bob", "bob"]}, "not players of that table"),
        ("table_ruled", {"match": "m_other", "winners": []}, "no table"),
        ("player_removed", {"player": "eve", "disqualified": True}, "never entered"),
        ("player_removed", {"player": "ada", "disqualified": False}, "no round left"),
        ("table_given_up", {"match": "m_1_0"}, "has ended"),
        ("player_withdrew", {"player": "ada"}, "has ended"),
    ],
)
def test_what_cannot_follow_the_end(event_type, data, cause):
    with pytest.raises(OutOfOrder, match=cause):
        ended().write(event_type, **WHY | data)
