import pytest

from eonlog.games.kit import Answer, Clock
from eonlog.referee import commands, duties
from eonlog.referee.local import LocalMatch
from eonlog.referee.new_match import NewMatch
from eonlog.referee.refusals import Forbidden, MatchFull, MatchNotRunning, StalePrompt
from tests.support.tally import TALLY

DAY = 24 * 3600


class Table(LocalMatch):
    def __init__(self, clock=None, seats=("open", "open"), join=True, event_limit=1000, **options):
        super().__init__(NewMatch(TALLY, TALLY.standard_pack, "", seats, options, clock, event_limit=event_limit))
        self.start = self.now
        for seat, kind in enumerate(seats):
            if join and kind == "open":
                self.run(commands.join, f"p_{seat}")

    def at(self, seconds):
        self.now = self.start + round(seconds * 1000)
        return self

    def add(self, seat, number=1):
        self.act(seat, Answer("add", {"number": number}))

    def deadline(self, seat):
        return (self.match.deadline(seat) - self.start) / 1000

    def tick(self):
        return [(each.event["type"], each.event["seat"]) for each in self.run(duties.keep_time)]

    def sleep_through_a_turn(self, awake=()):
        turn = self.match.state.turn
        while not self.match.finished and self.match.state.turn == turn:
            if waiting := [seat for seat in self.match.waiting_for() if seat in awake]:
                self.add(waiting[0])
            elif not self.step():
                self.now = duties.clock_due(self.match)


def test_a_timeout_is_never_early_and_plays_the_default():
    table = Table(Clock(10, bank=5))
    assert table.deadline(0) == 15
    assert table.at(14.999).tick() == []
    assert table.at(15).tick() == [("timed_out", 0)]
    data = table.events[-1].event["data"]
    assert (data["action"], data["args"], data["deadline"]) == ("add", {"number": 0}, table.start + 15_000)


def test_the_bank_is_spent_after_the_allowance_and_never_refills():
    table = Table(Clock(10, bank=30))
    table.at(4).add(0)
    assert table.deadline(0) == 4 + 10 + 30
    table.at(22).add(1)
    assert table.deadline(1) == 22 + 10 + 18


def test_an_action_stored_before_the_timeout_counts_even_if_late():
    table = Table(Clock(10, bank=5))
    table.at(17).add(0, 7)
    assert table.match.state.totals[0] == 7
    assert table.deadline(0) == 27


def test_per_turn_all_of_a_turns_decisions_share_one_allowance():
    table = Table(Clock(10, per="turn"))
    table.at(4).add(0)
    assert table.deadline(0) == 10
    table.at(6).sleep_through_a_turn(awake=(0, 1))
    assert table.deadline(0) == 16


def test_a_decision_that_goes_on_gets_a_new_prompt_id_but_no_new_time():
    table = Table(Clock(10, bank=30), chat=True)
    ids = [seat.question.id for seat in table.match.seats]
    table.at(6).act(0, Answer("say"))
    assert table.deadline(0) == 10
    assert [seat.question.id == before for seat, before in zip(table.match.seats, ids, strict=True)] == [False, True]


@pytest.mark.parametrize("per", ["decision", "turn"])
def test_a_decision_that_lapses_spends_no_bank_and_is_no_strike(per):
    table = Table(Clock(10, bank=30, per=per), chat=True)
    assert table.at(10).tick() == [("timed_out", 0)]
    assert (table.match.seats[0].strikes, table.deadline(0)) == (0, 10 + 10 + 30)


def test_a_seat_with_an_optional_prompt_is_not_waited_for():
    table = Table(Clock(10), chat=True)
    table.act(0, Answer("ready"))
    table.add(0)
    table.add(0)
    assert table.match.prompt(0).optional
    assert (table.match.waiting_for(), table.match.deadline(0)) == ([1], None)


def test_three_strikes_at_one_a_turn_bring_a_stand_in_until_the_player_returns():
    table = Table(Clock(10), turns=9)
    for strikes, bot in [(1, None), (2, None), (3, "standard")]:
        table.sleep_through_a_turn(awake=[1])
        assert (table.match.seats[0].strikes, table.match.seats[0].bot) == (strikes, bot)
    assert table.match.deadline(0) is None
    with pytest.raises(StalePrompt, match="return"):
        table.add(0)

    table.at(1000).run(commands.take_seat_back, 0)
    assert (table.match.seats[0].bot, table.match.seats[0].strikes, table.deadline(0)) == (None, 0, 1010)


def test_an_action_between_strikes_clears_them():
    table = Table(Clock(10), turns=9)
    for awake in ([1], [1], [0, 1], [1], [1]):
        table.sleep_through_a_turn(awake)
    assert (table.match.seats[0].strikes, table.match.seats[0].bot) == (2, None)


def test_with_every_player_gone_the_match_is_abandoned():
    table = Table(Clock(10), seats=("open", "bot:standard"))
    for _ in range(3):
        table.sleep_through_a_turn()
    assert (table.match.outcome["reason"], table.match.outcome["winners"]) == ("abandoned", [])


@pytest.mark.parametrize("join", [False, True])
def test_thirty_days_without_an_event_abandon_a_match(join):
    table = Table(join=join)
    assert table.at(30 * DAY - 1).tick() == []
    assert table.at(30 * DAY).tick() == [("match_ended", None)]
    assert table.match.outcome["reason"] == "abandoned"


def test_a_deadline_missed_by_an_outage_is_given_afresh_once():
    table = Table(Clock(10, bank=5), seats=("open", "bot:random"))
    prompt_id = table.match.seats[0].question.id
    assert table.at(25.001).tick() == [("deadline_extended", 0)]
    assert (table.deadline(0), table.match.seats[0].question.id) == (40.001, prompt_id)
    assert table.at(500).tick() == [("timed_out", 0)]


def test_ten_seconds_late_is_not_yet_an_outage():
    assert Table(Clock(10)).at(20).tick() == [("timed_out", 0)]


def test_a_pause_stops_the_clocks():
    table = Table(Clock(10, bank=5))
    table.at(12).run(commands.pause, "a dispute")
    assert table.at(1000).tick() == []
    with pytest.raises(MatchNotRunning):
        table.add(0)
    table.run(commands.resume, "")
    assert table.deadline(0) == 1003
    table.at(1001).add(0)
    assert table.deadline(0) == 1001 + 10 + 2


def test_a_resigned_seat_is_played_by_a_bot_and_cannot_win():
    table = Table(seats=("open",) * 3, turns=1)
    table.run(commands.resign, 0)
    with pytest.raises(Forbidden):
        table.run(commands.take_seat_back, 0)
    table.add(2, 5)
    table.sleep_through_a_turn(awake=(1, 2))
    outcome = table.match.outcome
    assert (outcome["reason"], outcome["scores"], outcome["winners"]) == ("rules", [18, 2, 6], [2])


@pytest.mark.parametrize(
    ("seats", "winners"), [(("open", "open"), [1]), (("open", "bot:random", "bot:random"), [1, 2])]
)
def test_a_resignation_that_leaves_one_seat_or_no_player_ends_the_match(seats, winners):
    table = Table(seats=seats)
    table.add(0, 9)
    table.run(commands.resign, 0)
    assert (table.match.outcome["reason"], table.match.outcome["winners"]) == ("resignation", winners)


def test_at_the_limit_of_events_the_match_is_scored():
    table = Table(chat=True, event_limit=12)
    table.act(1, Answer("ready"))
    table.add(1, 3)
    while not table.match.finished:
        table.act(0, Answer("say"))
    assert (table.match.seq, table.match.outcome["reason"], table.match.outcome["winners"]) == (12, "turn_limit", [1])


def test_seats_are_chosen_left_and_taken_again():
    table = Table(seats=("open", "open", "bot:random"), join=False)
    table.run(commands.join, "p_a", "mine", 1)
    assert table.run(commands.join, "p_a") == []
    for taken in (1, 2):
        with pytest.raises(MatchFull):
            table.run(commands.join, "p_b", None, taken)
    table.run(commands.leave, 1)
    table.run(commands.join, "p_b")
    assert [each.event["type"] for each in table.run(commands.join, "p_c")] == ["player_joined", "match_started"]
    assert [(seat.player, seat.entropy) for seat in table.match.seats] == [("p_b", ""), ("p_c", ""), (None, "")]
    assert "entropy" not in table.events[-2].event["data"]


def test_time_never_goes_backwards_in_a_log():
    table = Table()
    table.at(5).add(0)
    table.at(2).add(0)
    assert table.events[-1].event["at"] == table.start + 5000


def test_coming_and_going_cannot_grow_a_log_without_end():
    table = Table(join=False)
    with pytest.raises(Forbidden):
        for _ in range(1000):
            table.run(commands.join, "p_a")
            table.run(commands.leave, 0)
    assert table.match.seq == 200
