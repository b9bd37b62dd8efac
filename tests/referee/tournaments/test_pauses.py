"""Players who agree on a pause cannot hold up their round."""

import pytest

from eonlog.games.kit import Clock
from eonlog.referee import commands, duties, proposals
from eonlog.referee.match import ProposalKind, Status
from eonlog.referee.refusals import Forbidden
from eonlog.referee.verification import verify
from tests.support.forgery import failures
from tests.support.logs import GAMES, Play

MINUTE = 60_000


def paused(seconds=30, **terms):
    terms = {"tournament": "t_cup", "clock": Clock(seconds)} | terms
    return Play.new("age-of-eon", **terms).fill_seats().agree(0, ProposalKind.PAUSE)


def faults(play):
    return list(failures(verify(play.export(), GAMES, allow_unfinished=True).checks))


def test_agreed_pauses_share_ten_minutes_and_an_operators_uses_none():
    play = paused()
    play.now += 3 * MINUTE
    play.run(proposals.resume, 1)
    play.agree(1, ProposalKind.PAUSE).now += 2 * MINUTE
    play.run(commands.pause, "A dispute")
    assert duties.clock_due(play.match) == play.now + duties.ABANDONED_AFTER_MS
    play.now += 60 * MINUTE
    play.run(commands.resume, "")
    play.agree(0, ProposalKind.PAUSE).now += 5 * MINUTE - 1
    play.run(duties.keep_time)
    assert play.match.status is Status.PAUSED
    play.now += 1
    play.run(duties.keep_time)
    assert (play.match.status, duties.clock_due(play.match)) == (Status.RUNNING, play.now + 30_000)
    with pytest.raises(Forbidden, match="used up"):
        play.run(proposals.propose, 0, ProposalKind.PAUSE)
    assert faults(play) == []


@pytest.mark.parametrize(
    ("terms", "lasts"),
    [
        ({"seconds": 86_400}, 86_400_000),
        ({"referee": 2}, duties.ABANDONED_AFTER_MS),
        ({"tournament": None}, duties.ABANDONED_AFTER_MS),
    ],
)
def test_a_slow_clock_allows_more_and_other_matches_have_no_bound(terms, lasts):
    play = paused(**terms)
    assert duties.clock_due(play.match) == play.now + lasts


def test_a_pause_that_is_cut_short_fails_verification():
    play = paused()
    play.now += 10 * MINUTE - 1
    play.run(proposals.end_pause)
    assert faults(play) == ["clocks"]
