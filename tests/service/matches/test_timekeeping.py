"""Outages and jumps of the clock, with the pulse that an API process keeps."""

from datetime import datetime

import pytest

from eonlog.events.store.uptime import Uptime
from eonlog.games.kit import Clock
from eonlog.games.registry import Games
from eonlog.loop import on_loop
from eonlog.referee.new_match import NewMatch
from eonlog.referee.verification import verify
from eonlog.service.limits import Rate, RateLimited
from eonlog.service.limits.allowances import Allowances
from eonlog.service.webhooks.messages import trial_notice
from eonlog.service.webhooks.outbox import TURN_SPACE, Outbox
from tests.support.metrics import samples
from tests.support.tally import TALLY
from tests.support.world import World

HOUR, DAY = 3600, 24 * 3600
CLOCK = {"seconds": 8, "bank": 180}


class Served(World):
    def run_for(self, seconds, *, api=True, workers=True):
        """Time passes, in steps that are too short to be outages."""
        while True:
            if api:
                self.service.uptime.beat()
            if workers:
                self.run_tasks("clock-changes")
                self.work()
            if seconds <= 0:
                return
            self.clock.advance(min(seconds, 2))
            seconds -= 2

    def jump(self, seconds):
        self.clock.advance(seconds)
        self.run_for(0)

    def seconds_left(self, match_id):
        shown = self.spectator.match(match_id)["waiting_for"][0]["deadline"]
        return round(datetime.fromisoformat(shown).timestamp() - self.clock() / 1000, 3)

    def types(self, match_id):
        """Of the events after the start, in a log that passes every check."""
        matches = self.service.matches
        verdict = verify(matches.export(on_loop(matches.current(match_id))), self.service.games, allow_unfinished=True)
        assert verdict.ok, verdict.explain()
        return [event["type"] for event in self.events(match_id)[4:]]

    def start_under_referee_1(self, clock, referee=1):
        players, pack = [self.player(), self.player()], self.service.packs.for_new_match(TALLY, "standard")
        new = NewMatch(TALLY, *pack, ["open"] * 2, clock=clock and Clock(**clock), referee=referee)
        on_loop(self.service.writer.create(new, "m_old", bytes(32)))
        for player in players:
            player.ok("POST", "/v1/matches/m_old/join")
        return "m_old", players


@pytest.fixture
def world(real_redis, tmp_path):
    world = Served(real_redis, tmp_path, games=Games([TALLY]))
    world.service.uptime.beat()
    return world


def answer(player, match_id):
    response = player.act(match_id, player.match(match_id)["prompt"])
    assert response.status_code == 200, response.text
    return response.json


@pytest.mark.parametrize("first_back", ["api", "workers", "player"])
def test_an_outage_costs_neither_allowance_nor_bank(world, first_back):
    match_id, (ada, _) = world.start("tally", clock=CLOCK)
    world.run_for(3)
    world.clock.advance(70)
    if first_back != "player":
        world.run_for(0, api=first_back == "api", workers=first_back == "workers")
        world.run_for(0)
        assert world.seconds_left(match_id) == 5 + 180
    reply = answer(ada, match_id)
    assert reply["banks"] == [180, 180]
    assert world.types(match_id) == ["outage_credited", "action_taken"]
    assert reply["receipt"]["seq"] == reply["seq"]
    assert world.seconds_left(match_id) == 8 + 180


@pytest.mark.parametrize(("referee", "marks"), [(2, []), (3, ["secrets_read"])])
def test_a_look_leaves_an_outage_for_the_next_command_to_credit(world, referee, marks):
    match_id, (ada, _) = world.start_under_referee_1(CLOCK, referee)
    world.run_for(3)
    world.clock.advance(70)
    world.service.uptime.beat()
    world.staff("operator").match(match_id, "?as=all")
    assert world.types(match_id) == marks
    assert answer(ada, match_id)["banks"] == [180, 180]
    assert world.types(match_id) == [*marks, "outage_credited", "action_taken"]


def test_under_referee_2_ten_seconds_are_no_outage(world):
    match_id, (ada, _) = world.start_under_referee_1(CLOCK, referee=2)
    world.jump(10)
    assert (answer(ada, match_id)["banks"], world.types(match_id)) == ([178, 180], ["action_taken"])


@pytest.mark.parametrize(("gap", "left"), [(2, 1), (2.001, 3), (4.7, 3)])
def test_a_gap_of_over_two_seconds_is_credited(world, gap, left):
    match_id, _ = world.start("tally", clock={"seconds": 3})
    world.jump(gap)
    assert world.seconds_left(match_id) == left
    assert "timed_out" not in world.types(match_id)


@pytest.mark.parametrize("how", ["stopped", "killed"])
def test_the_shortest_restart_is_credited_although_the_workers_are_back_first(world, how):
    match_id, _ = world.start("tally", clock={"seconds": 3})
    world.run_for(2.7)
    if how == "stopped":
        world.service.uptime.stop_beating()
    world.clock.advance(0.6)
    if how == "killed":
        world.service.uptime.expect_beats()
    world.run_for(0, api=False)
    api = Uptime(world.redis, world.clock, lambda: None)
    api.keep_beating()
    api.stop_beating()
    world.run_for(0)
    assert (world.types(match_id), world.seconds_left(match_id)) == (["outage_credited"], 0.3)


def test_a_process_that_starts_beside_a_running_one_is_no_outage(world):
    match_id, _ = world.start("tally", clock={"seconds": 3})
    world.clock.advance(0.4)
    twin = Uptime(world.redis, world.clock, lambda: None)
    twin.keep_beating()
    twin.stop_beating()
    world.run_for(0)
    assert (world.types(match_id), world.seconds_left(match_id)) == ([], 2.6)


def test_nobody_times_out_while_only_the_workers_are_up(world):
    match_id, _ = world.start("tally", clock={"seconds": 8})
    world.run_for(3)
    world.run_for(60, api=False)
    assert world.types(match_id) == []
    world.run_for(0)
    assert world.seconds_left(match_id) == 5
    world.run_for(5)
    assert world.types(match_id) == ["outage_credited", "timed_out", "timed_out"]


def test_outages_that_no_worker_saw_are_all_credited(world):
    match_id, (ada, _) = world.start("tally", clock=CLOCK)
    for _ in range(3):
        world.clock.advance(40)
        world.run_for(4, workers=False)
    assert answer(ada, match_id)["banks"] == [180 - (3 * 4 - 8), 180]
    assert len(world.events(match_id)[4]["data"]["outages"]) == 3


def test_a_store_without_a_pulse_is_away_until_its_first(world):
    match_id, _ = world.start("tally", clock=CLOCK)
    world.redis.delete(*world.redis.keys("*uptime"))
    world.service.uptime.expect_beats()
    world.clock.advance(40 * DAY)
    world.run_for(0, api=False)
    world.run_for(0)
    assert (world.types(match_id), world.seconds_left(match_id)) == (["outage_credited"], 188)


def test_a_paused_match_gets_no_credit(world):
    match_id, _ = world.start("tally", clock=CLOCK)
    operator = world.staff("operator")
    operator.ok("POST", f"/v1/matches/{match_id}/pause")
    world.jump(70)
    operator.ok("POST", f"/v1/matches/{match_id}/resume")
    world.run_for(0)
    assert (world.types(match_id), world.seconds_left(match_id)) == (["match_paused", "match_resumed"], 188)


def test_a_match_of_referee_1_keeps_its_clocks(world):
    match_id, (ada, _) = world.start_under_referee_1(CLOCK)
    world.jump(70)
    assert (answer(ada, match_id)["banks"], world.types(match_id)) == ([118, 180], ["action_taken"])


@pytest.mark.parametrize("referee", [1, 3])
@pytest.mark.parametrize("clock", [None, CLOCK])
def test_a_resolution_does_not_wait_for_a_clock_that_went_forward_and_back(world, referee, clock):
    match_id, players = world.start("tally", clock=clock) if referee == 3 else world.start_under_referee_1(clock)
    world.jump(HOUR)
    for player in players * 2:
        answer(player, match_id)
    world.clock.advance(-HOUR)
    assert samples(world.spectator.get("/metrics").text)["queue_backlog clock"] == 1
    world.work()
    assert world.types(match_id)[-1] == "phase_resolved"


def test_a_bot_does_not_wait_for_it_either(world):
    world.jump(HOUR)
    match_id, _ = world.start("tally", ["bot:random"] * 2)
    world.clock.advance(-HOUR)
    world.work()
    assert world.spectator.match(match_id)["status"] == "finished"


def test_work_that_was_leased_before_the_clock_went_back_comes_again(world):
    world.jump(HOUR)
    match_id, _ = world.start("tally", ["bot:random"] * 2)
    assert world.service.schedule.claim_turn("bots", 0, world.clock() + 3000)[1] == [match_id]
    world.jump(-HOUR)
    world.run_for(2)
    assert world.spectator.match(match_id)["status"] == "finished"


@pytest.mark.parametrize("jumps", [(HOUR, -HOUR), (31 * DAY, -31 * DAY), (-31 * DAY, 31 * DAY), (-HOUR,)])
def test_after_jumps_a_deadline_is_shown_rightly_and_still_comes(world, jumps):
    match_id, _ = world.start("tally", clock={"seconds": 30})
    for seconds in jumps:
        world.jump(seconds)
        world.run_for(2)
    left = world.seconds_left(match_id)
    assert 26 <= left <= 30
    world.run_for(left - 0.001)
    assert "timed_out" not in world.types(match_id)
    world.run_for(0.001)
    assert world.types(match_id)[-2:] == ["timed_out"] * 2
    assert samples(world.spectator.get("/metrics").text)["clock_corrections_total clock_set_back"] == 1


@pytest.mark.parametrize("api_sees_it_first", [True, False])
def test_a_jump_ends_no_match(world, api_sees_it_first):
    paused, _ = world.start("tally", clock=CLOCK)
    world.staff("operator").ok("POST", f"/v1/matches/{paused}/pause")
    still_open = world.player().ok("POST", "/v1/matches", {"game": "tally", "seats": ["open"] * 2})["id"]
    others = [world.start("tally", clock=clock)[0] for clock in (None, CLOCK)]
    match_ids = [paused, still_open, *others, world.start_under_referee_1(None)[0]]
    world.clock.advance(31 * DAY)
    world.run_for(0, api=api_sees_it_first)
    world.run_for(5)
    assert [world.spectator.match(each)["status"] for each in match_ids] == ["paused", "open", *["running"] * 3]


@pytest.mark.parametrize("proposed_first", [True, False])
def test_a_jump_is_no_silence_that_consents_to_calling_a_match_off(world, proposed_first):
    match_id, (ada, _) = world.start("tally", clock=None)
    for _ in range(2):
        answer(ada, match_id)
    if not proposed_first:
        world.jump(31 * DAY)
    ada.ok("POST", f"/v1/matches/{match_id}/proposals", {"kind": "call_off"})
    if proposed_first:
        world.jump(31 * DAY)
    world.run_for(5)
    assert sorted(world.types(match_id)[2:]) == ["outage_credited", "proposal_made"]


def test_thirty_days_of_service_still_abandon_a_match(world):
    match_id, _ = world.start_under_referee_1(None)
    world.jump(2 * DAY)
    (pulse,) = world.redis.keys("*uptime")
    for seconds, types in ((30 * DAY - 1, []), (1, ["match_ended"])):
        world.clock.advance(seconds)
        world.redis.hset(pulse, "seen_at", world.clock())  # As after beats all along.
        world.run_for(0)
        assert world.types(match_id) == types


def test_limits_webhooks_and_heartbeats_do_not_wait_for_the_clock_to_catch_up(world):
    service, outbox = world.service, Outbox(world.redis, TURN_SPACE)
    allowances = Allowances(world.redis, world.clock, 1)
    world.jump(HOUR)
    allowances.take("calls", "ada", Rate(1, 0.01), "")
    outbox.add(trial_notice("p_ada", world.clock()), world.clock())
    service.heartbeats.beat(["clock"], "dead", world.clock())
    world.jump(-HOUR)
    world.run_for(2)
    allowances.take("calls", "ada", Rate(1, 0.01), "")
    with pytest.raises(RateLimited):
        allowances.take("calls", "ada", Rate(1, 0.01), "")
    assert outbox.players_due(world.clock(), 9) == ["p_ada"]
    assert outbox.take("p_ada", world.clock())
    assert service.heartbeats.alive(world.clock()) == []
