"""A look counts toward no timer or limit."""

import pytest

from eonlog.referee import commands, duties, looks, outages, proposals
from eonlog.referee.match import ProposalKind
from eonlog.referee.verification import verify
from tests.support.logs import GAMES, Play

MINUTE = 60_000


def look(play):
    play.run(looks.mark, f"o_{play.match.seq}")


def played(play):
    events = (sealed.event for sealed in play.events)
    return [(event["type"], event["effects"]) for event in events if event["type"] != "secrets_read"]


@pytest.mark.parametrize("game", GAMES)
def test_a_match_goes_the_same_way_to_the_same_limit_however_often_it_is_looked_at(game):
    plain, watched = (Play.new(game, ("open", "bot:random"), event_limit=30).fill_seats() for _ in range(2))
    while not plain.match.finished:
        look(watched)
        assert duties.clock_due(watched.match) in (duties.clock_due(plain.match), watched.match.at)
        plain.play(1)
        watched.play(1)
    assert (played(watched), watched.match.outcome["reason"]) == (played(plain), "turn_limit")
    assert verify(watched.export(), GAMES).ok


def test_looks_do_not_keep_a_player_from_leaving():
    play = Play.new("epoch")
    play.run(commands.join, "p_0")
    for _ in range(commands.MOST_EVENTS_BEFORE_LEAVING_STOPS):
        look(play)
    play.run(commands.leave, 0)
    assert play.match.players == []


def test_an_outage_before_a_look_is_still_credited():
    play = Play.new("epoch", clock=None).fill_seats()
    began = play.now
    play.now += 50 * MINUTE
    look(play)
    play.now += 50 * MINUTE
    play.run(outages.credit, [(began, began + 40 * MINUTE), (began + 55 * MINUTE, began + 95 * MINUTE)])
    assert play.match.time_paused == 80 * MINUTE
    assert verify(play.export(), GAMES, allow_unfinished=True).ok


def test_a_proposal_outlasts_a_look_and_a_take_back_undoes_no_look():
    play = Play.new("epoch", clock=None, takebacks=True).fill_seats().play(12)
    play.run(proposals.propose, 0, ProposalKind.TAKE_BACK)
    proposal = play.match.proposal
    look(play)
    assert play.match.proposal == proposal
    play.run(proposals.reply, 1, proposal.id, True)
    assert (play.has("move_taken_back"), len(play.match.looks)) == (True, 1)
    assert verify(play.export(), GAMES, allow_unfinished=True).ok


def test_a_match_of_an_earlier_referee_gets_no_event_that_its_release_could_not_read():
    play = Play.new("epoch", referee=2).fill_seats()
    look(play)
    assert not play.has("secrets_read")
