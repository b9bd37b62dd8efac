"""Take-backs, pauses and calling off, in the referee alone."""

from copy import deepcopy

import pytest

from eonlog.events.exports.reading import read_export
from eonlog.games.kit import ALL, PUBLIC, Answer, Clock
from eonlog.projections.matches.exported import history_of
from eonlog.projections.matches.views import describe_match
from eonlog.referee import commands, duties, proposals
from eonlog.referee.match import ProposalKind, Status
from eonlog.referee.new_match import NewMatch
from eonlog.referee.refusals import Forbidden, MatchNotRunning, StalePrompt
from eonlog.referee.verification import verify
from tests.support.forgery import events_of, failures, first, resigned
from tests.support.logs import GAME_IDS, GAMES, Play, agreed_logs
from tests.support.tally import TALLY

TAKE_BACK, PAUSE, CALL_OFF = ProposalKind
DAY = 24 * 3600 * 1000


def tally(seats=("open", "open"), **terms):
    return Play(NewMatch(TALLY, TALLY.standard_pack, "", seats, **terms)).fill_seats()


def add(play, seat, number):
    return play.act(seat, Answer("add", {"number": number}))


def answer(play, seat, accept=True):
    return play.run(proposals.reply, seat, play.match.proposal.id, accept)


def types(events):
    return [each.event["type"] for each in events]


@pytest.mark.parametrize("game", GAME_IDS)
def test_moves_taken_back_at_random_replay_verify_and_fork(game):
    seats = ("open", "open", "bot:random")[: GAMES[game].seats[-1]]
    play, live = Play.new(game, seats, takebacks=True, event_limit=180).fill_seats(), {}
    while not play.play(play.random.randrange(1, 14)).match.finished:
        seat, uses = play.random.randrange(2), play.match.chance_uses
        if play.match.trail.last_move_of(seat) and play.match.seats[seat].proposals < 20:
            play.agree(seat, TAKE_BACK)
            live[play.match.seq] = play.match
            assert play.match.chance_uses == uses
    export = read_export(play.export().to_bytes())
    history = history_of(export, GAMES)
    assert len(live) > 8
    for seq, match in live.items():
        replayed, target = history.at(seq), history.at(history.records[seq - 1].event["data"]["to"])
        assert (replayed.state, replayed.seats) == (match.state, match.seats)
        assert match.state == target.state
        assert [match.prompt(seat) for seat in range(2)] == [target.prompt(seat) for seat in range(2)]
        assert {seat.question.since for seat in match.seats if seat.question} <= {seq}
    assert verify(export, GAMES).ok
    fork = Play.fork(export, max(live), seats, takebacks=True, event_limit=60)
    assert fork.match.state == live[max(live)].state
    with pytest.raises(Forbidden, match="no move"):  # The parent's moves are not the fork's to take back.
        fork.fill_seats().run(proposals.propose, 0, TAKE_BACK)
    fork.play(until=lambda: fork.match.trail.last_move_of(0)).agree(0, TAKE_BACK)
    assert verify(fork.play().export(), GAMES).ok


def test_each_take_back_goes_one_of_the_proposers_actions_further():
    play = tally(takebacks=True)
    for seat, number in ((0, 1), (1, 2), (0, 3), (1, 4)):
        add(play, seat, number)
    play.step()
    assert (play.match.state.turn, play.match.state.totals) == (2, [4, 6])
    assert play.agree(0, TAKE_BACK).match.state.totals == [1, 2]
    assert play.events[-1].event["effects"] == [{"type": "referee.move_taken_back", "public": {"seat": 0, "to": 6}}]
    assert play.agree(0, TAKE_BACK).match.state.totals == [0, 0]
    for seat in (0, 1):
        with pytest.raises(Forbidden, match="no move"):
            play.run(proposals.propose, seat, TAKE_BACK)


def test_clocks_restart_while_banks_strikes_and_resignations_stay():
    play = tally(("open",) * 3, clock=Clock(10, 100, "turn"), takebacks=True)
    play.now += 15_000
    add(play, 0, 5)
    play.now = play.match.deadline(1)
    play.run(commands.time_out, 1)
    play.run(commands.resign, 2)
    kept = [(seat.timer.bank, seat.strikes, seat.resigned, seat.bot) for seat in play.match.seats]
    assert kept[:2] == [(95_000, 0, False, None), (0, 1, False, None)]
    play.agree(0, TAKE_BACK)
    assert [(seat.timer.bank, seat.strikes, seat.resigned, seat.bot) for seat in play.match.seats] == kept
    assert [play.match.deadline(seat) - play.now for seat in (0, 1)] == [105_000, 10_000]


def test_a_take_back_leaves_earlier_positions_as_they_were():
    play = Play.new("epoch", takebacks=True).fill_seats().play(40)
    before = play.match
    copy = deepcopy(before.state)
    play.agree(0, TAKE_BACK).play(10)
    assert before.state == copy == before.trail.table(before.terms.game)


def test_a_match_without_takebacks_keeps_no_trail():
    assert Play.new("epoch").fill_seats().play(10).match.trail is None


def test_a_proposal_says_what_would_be_undone_and_whether_cards_were_seen():
    play = Play.new("epoch", takebacks=True).fill_seats()
    said = []
    while not any("meld_chosen" in effects for effects, _ in said):
        seat = play.play(until=play.asked_players).asked_players()[0]
        event = play.answer(seat)[0].event
        before = play.match
        play.run(proposals.propose, seat, TAKE_BACK)
        shown = describe_match(play.match, PUBLIC, {})["proposal"]
        assert shown == describe_match(play.match, ALL, {})["proposal"]
        assert (shown["to"], shown["undoes"]) == (event["seq"] - 1, [event["seq"]])
        said.append(({effect["type"] for effect in event["effects"]}, shown["cards_seen"]))
        play.match = before  # As if nothing had been proposed, since a seat may do so only 20 times.
    assert ({"meld_chosen"}, False) in said
    assert {seen for effects, seen in said if "cards_drawn" in effects} == {True}


@pytest.mark.parametrize("kind", ProposalKind)
def test_it_takes_every_other_person_and_no_bot(kind):
    play = tally(("open", "open", "open", "bot:random"), takebacks=True)
    add(play, 1, 1)
    play.run(proposals.propose, 1, kind)
    assert play.match.proposal.waiting_for == (0, 2)
    assert types(answer(play, 2)) == ["proposal_answered"]
    with pytest.raises(Forbidden):
        answer(play, 1)
    outcome = {TAKE_BACK: ["move_taken_back"], PAUSE: ["match_paused"], CALL_OFF: ["match_cancelled", "match_ended"]}
    assert types(answer(play, 0)) == ["proposal_answered", *outcome[kind]]
    assert play.match.proposal is None


def test_a_proposal_stops_neither_play_nor_clocks_and_ends_with_its_proposers_next_action():
    play = tally(clock=Clock(60))
    deadline = play.match.deadline(1)
    play.now += 5000
    play.run(proposals.propose, 0, PAUSE)
    proposal = play.match.proposal
    assert play.match.deadline(1) == deadline
    with pytest.raises(Forbidden, match="Another proposal"):
        play.run(proposals.propose, 1, CALL_OFF)
    add(play, 1, 1)
    assert play.match.proposal == proposal
    add(play, 0, 1)
    with pytest.raises(StalePrompt):
        play.run(proposals.reply, 1, proposal.id, True)


def test_a_seat_may_make_twenty_which_a_refusal_or_a_withdrawal_ends():
    play = tally()
    for number in range(20):
        play.run(proposals.propose, 0, PAUSE)
        answer(play, number % 2, False)
    assert play.match.status is Status.RUNNING
    with pytest.raises(Forbidden, match="20 proposals"):
        play.run(proposals.propose, 0, PAUSE)
    assert play.run(proposals.propose, 1, PAUSE)


@pytest.mark.parametrize(
    ("terms", "kind"),
    [
        ({}, TAKE_BACK),
        ({"tournament": "t_1"}, TAKE_BACK),
        ({"tournament": "t_1"}, CALL_OFF),
        ({"referee": 1}, PAUSE),
        ({"seats": ("open", "bot:random")}, CALL_OFF),
    ],
)
def test_what_the_terms_do_not_allow(terms, kind):
    play = tally(**terms)
    add(play, 0, 1)
    with pytest.raises(Forbidden):
        play.run(proposals.propose, 0, kind)


def test_an_unrated_match_against_bots_is_called_off_at_once():
    outcome = tally(("open", "bot:random"), rated=False).agree(0, CALL_OFF).match.outcome
    assert (outcome["reason"], outcome["winners"]) == ("cancelled", [])


@pytest.mark.parametrize(
    ("kind", "leaver", "status"),
    [(PAUSE, 1, Status.PAUSED), (PAUSE, 0, Status.RUNNING), (CALL_OFF, 1, Status.RUNNING)],
    ids=["is asked no longer", "is the proposer", "was the only consent to be had"],
)
def test_a_seat_that_resigns(kind, leaver, status):
    play = tally(("open", "open", "bot:random"))
    play.run(proposals.propose, 0, kind)
    play.run(commands.resign, leaver)
    assert (play.match.status, play.match.proposal) == (status, None)


def test_players_resume_their_own_pause_and_never_an_operators():
    play = tally(clock=Clock(60))
    deadline = play.match.deadline(0)
    play.agree(0, PAUSE).now += DAY
    play.run(proposals.resume, 1)
    assert play.match.deadline(0) == deadline + DAY
    assert not play.run(proposals.resume, 0)
    play.agree(0, PAUSE).now += DAY
    play.run(commands.pause, "Under review")
    with pytest.raises(Forbidden):
        play.run(proposals.resume, 0)
    play.now += DAY
    play.run(commands.resume, "")
    assert play.match.deadline(0) == deadline + 3 * DAY


def test_an_operators_pause_is_not_agreed_away():
    play = tally()
    play.run(proposals.propose, 0, PAUSE)
    play.run(commands.pause, "")
    with pytest.raises(MatchNotRunning):
        answer(play, 1)


@pytest.mark.parametrize("proposed_after", [0, 2 * DAY, 4 * DAY])
def test_the_one_who_waits_for_a_vanished_rival_can_leave_without_a_result(proposed_after):
    play = tally()
    began = play.now
    add(play, 0, 1), add(play, 0, 1)
    play.now += proposed_after
    play.run(proposals.propose, 0, CALL_OFF)
    if proposed_after < 3 * DAY:
        play.now = began + 3 * DAY - 1
        assert not play.step()
        play.now += 1
        play.step()
    assert types(play.events[-3:]) == ["consent_presumed", "match_cancelled", "match_ended"]
    assert (play.match.terms.rated, play.match.outcome["winners"]) == (True, [])


@pytest.mark.parametrize(("clock", "proposer"), [(None, 1), (Clock(14 * 24 * 3600), 0)], ids=["stalling", "clock"])
def test_silence_is_no_consent_for_one_who_stalls_or_where_there_is_a_clock(clock, proposer):
    play = tally(clock=clock)
    add(play, 0, 1), add(play, 0, 1)
    play.run(proposals.propose, proposer, CALL_OFF)
    assert duties.clock_due(play.match) >= play.now + 14 * DAY


def without(events, event_type):
    events.remove(first(events, event_type))


FORGERIES = {
    "nobody consented": (lambda events: without(events, "proposal_answered"), "rules"),
    "it was refused": (lambda events: first(events, "proposal_answered")["data"].update(accept=False), "rules"),
    "another target": (lambda events: first(events, "proposal_made")["data"].update(to=4), "rules"),
    "further than agreed": (lambda events: first(events, "move_taken_back")["data"].update(to=4), "rules"),
    "the proposer consented": (lambda events: first(events, "proposal_answered").update(seat=0), "actions"),
    "the terms allow none": (lambda events: events[0]["data"].update(takebacks=False), "actions"),
    "it is rated too": (lambda events: events[0]["data"].update(rated=True), "rules"),
    "a stranger took the seat": (lambda events: events[0]["data"].update(reserved=["p_9", "p_1", None]), "actions"),
}


@pytest.mark.parametrize("name", FORGERIES)
def test_a_server_that_signs_what_was_not_agreed_is_caught(name):
    (forge, check), honest = FORGERIES[name], agreed_logs()[0]
    events = events_of(honest)
    forge(events)
    assert list(failures(verify(resigned(honest, events), GAMES).checks)) == [check]


def test_a_consent_that_is_presumed_too_soon_is_caught():
    honest = agreed_logs()[0]
    events = events_of(honest)
    presumed = first(events, "consent_presumed")
    presumed["at"] -= 1
    forged = resigned(honest, events)
    assert failures(verify(forged, GAMES).checks) == {"clocks": presumed["seq"]}
