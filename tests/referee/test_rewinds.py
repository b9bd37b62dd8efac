import pytest

from eonlog.analysis.rows import rows_of
from eonlog.events.exports.reading import read_export
from eonlog.projections.matches.exported import history_of
from eonlog.referee import commands, proposals
from eonlog.referee.match import ProposalKind, Status
from eonlog.referee.refusals import Forbidden, InvalidRequest, MatchNotRunning, StalePrompt
from eonlog.referee.rewinds import MOST_REWINDS, rewind
from eonlog.referee.verification import verify
from tests.support.logs import GAME_IDS, GAMES, Play
from tests.support.signing import SignedPlay


def rewind_at_random(play, times):
    """Gives the match after each rewind. Some go into play that was undone."""
    live, start = [], play.match.seq
    for number in range(times):
        play.play(play.random.randrange(1, 12))
        if play.match.terms.takebacks and play.match.trail.last_move_of(0):
            play.agree(0, ProposalKind.TAKE_BACK).play(3)
        uses = play.match.chance_uses
        play.run(rewind, f"Reason {number}", play.random.randint(start, play.match.seq))
        assert play.match.chance_uses == uses
        live.append(play.match)
    return live


def assert_replays_and_verifies(play, live):
    play.play(4).run(commands.cancel, "")
    export = read_export(play.export().to_bytes())
    history = history_of(export, GAMES)
    for match in live:
        replayed, target = history.at(match.seq), history.at(match.rewinds[-1].to)
        assert (replayed.state, replayed.seats, match.state) == (match.state, match.seats, target.state)
        assert [match.prompt(seat) for seat in range(2)] == [target.prompt(seat) for seat in range(2)]
        assert {seat.question.since for seat in match.seats if seat.question} <= {match.seq}
    assert verify(export, GAMES).final.rewinds == live[-1].rewinds
    return export


@pytest.mark.parametrize("terms", [{}, {"takebacks": True}, {"referee": 1}])
@pytest.mark.parametrize("game", GAME_IDS)
def test_rewinds_at_random_replay_verify_and_fork(game, terms):
    play = Play.new(game, **terms).fill_seats()
    live = rewind_at_random(play, 6)
    fork = Play.fork(assert_replays_and_verifies(play, live), live[-1].seq).fill_seats()
    assert (fork.match.state, fork.match.rewinds) == (live[-1].state, ())
    assert_replays_and_verifies(fork, rewind_at_random(fork, 2))


def test_what_the_referee_did_stands_and_each_seat_is_asked_afresh():
    play = Play.new("epoch", ("open",) * 3).fill_seats()
    start = play.match.seq
    play.idle(0, until=lambda: play.match.seats[0].bot).run(commands.resign, 1)
    play.run(proposals.propose, 2, ProposalKind.PAUSE)
    play.run(commands.pause, "")
    before = play.match
    play.run(rewind, "A bug", start)
    assert [(seat.bot, seat.resigned, seat.strikes, seat.timer.bank) for seat in play.match.seats] == [
        (seat.bot, seat.resigned, seat.strikes, seat.timer.bank) for seat in before.seats
    ]
    assert (play.match.status, play.match.proposal, before.rated, play.match.rated) == (
        Status.PAUSED,
        None,
        True,
        False,
    )
    play.now += 1_000_000
    play.run(commands.resume, "")
    assert play.match.deadline(2) == play.now + 30_000  # Trading may lapse, so the bank is no part of it.


def test_an_undone_move_cannot_be_played_again_and_signed_play_goes_on():
    play = SignedPlay.new("epoch").fill_seats()
    start, prompt_id = play.match.seq, play.match.seats[0].question.id
    play.play(5).run(rewind, "A bug", start)
    with pytest.raises(StalePrompt):
        play.run(commands.act, 0, prompt_id, play.match.prompt(0).default)
    assert verify(play.play(5).export(), GAMES, allow_unfinished=True).ok


def test_what_cannot_be_rewound():
    play = Play.new("epoch")
    with pytest.raises(MatchNotRunning):
        play.run(rewind, "A bug", 1)
    play.fill_seats().play(3)
    for to, reason in ((3, "A bug"), (8, "A bug"), (4, " ")):
        with pytest.raises(InvalidRequest, match=r"from 4, which began play, to 7|Say why"):
            play.run(rewind, reason, to)
    for number in range(MOST_REWINDS):
        play.run(rewind, str(number), 4)
    with pytest.raises(Forbidden):
        play.run(rewind, "Once more", 4)
    play.run(commands.cancel, "")
    assert play.run(rewind, "0", 4) == []
    with pytest.raises(MatchNotRunning):
        play.run(rewind, "Too late", 4)


def test_the_tables_mark_what_stays_undone():
    play = Play.new("epoch").fill_seats().play(3)
    play.run(rewind, "Too far", 4)
    play.play(1).run(rewind, "Not so far", 6)
    assert [row.seq for row in rows_of(play.export().to_bytes()).events if row.taken_back] == [7, 9]
