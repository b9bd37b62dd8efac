"""A crash in a game's rules holds the match."""

import fakeredis
import pytest
from structlog.testing import capture_logs

from eonlog.events.exports.reading import read_export
from eonlog.events.redis import redis_keys
from eonlog.events.store.schedule import MATCH_LANES
from eonlog.loop import on_loop
from eonlog.referee.verification import verify
from tests.support.backups import back_up, restored_copy
from tests.support.cups import Cup
from tests.support.faulty import Faults
from tests.support.forgery import events_of, failures, first, resigned
from tests.support.logs import KEY
from tests.support.signing import key_of, signature
from tests.support.world import World

DAY = 24 * 3600


class Mishap(World):
    def __init__(self, folder):
        self.faults = Faults()
        super().__init__(fakeredis.FakeRedis(), folder, games=self.faults.games)
        self.operator = self.staff("operator")

    def begin(self, *broken, seats=("open", "open"), **request):
        self.faults.broken = set(broken)
        self.id, self.players = self.start("tally", seats, options={"turns": 1}, **request)
        return self.players

    def add(self, player, number):
        return player.act(self.id, player.match(self.id)["prompt"], {"action": "add", "args": {"number": number}})

    def send(self, user, command, body=None):
        return user.post(f"/v1/matches/{self.id}/{command}", body)

    def shown(self):
        return self.spectator.match(self.id)

    def stuck(self):
        return self.operator.ok("GET", "/v1/status")["stuck"]

    def export(self):
        return read_export(self.operator.get(f"/v1/matches/{self.id}/export").data)

    def verdict(self, export=None, **options):
        return verify(export or self.export(), self.faults.games, allow_unfinished=True, **options)

    def mend_and_resume(self):
        self.faults.broken = set()
        return self.send(self.operator, "resume").json


@pytest.fixture
def mishap(tmp_path):
    world = Mishap(tmp_path)
    yield world
    on_loop(world.service.listener.close())


def on_an_action(world):
    world.add(world.begin("decide")[0], 7)


def on_a_bots_move(world):
    world.faults.number = 9
    world.begin("decide", seats=("open", "bot:standard"))


def on_a_timeout(world):
    world.faults.number = 0
    world.begin("decide")
    world.clock.advance(60)


def on_a_timeouts_prompt(world):
    world.begin()
    world.service.matches.forget(world.id)
    world.faults.broken = {"prompt"}
    world.clock.advance(60)


def on_a_resolution(world):
    for player in world.begin("resolve") * 2:
        world.add(player, 1)


def on_the_deal(world):
    world.begin("set_up")


def on_the_deal_to_bots(world):
    world.begin("set_up", seats=("bot:random",) * 2)


def on_the_scoring(world):
    for player in world.begin("score") * 2:
        world.add(player, 1)


def on_a_resignations_scoring(world):
    assert world.send(world.begin("score")[0], "resign").json["seats"][0]["resigned"]


def on_a_take_back(world):
    ada, bo = world.begin(takebacks=True)
    world.add(ada, 1)
    proposal = world.send(ada, "proposals", {"kind": "take_back"}).json["proposal"]
    world.faults.broken = {"prompt"}
    world.send(bo, f"proposals/{proposal['id']}", {"accept": True})


CRASHES = {
    on_an_action: "action_taken",
    on_a_bots_move: "action_taken",
    on_a_timeout: "timed_out",
    on_a_timeouts_prompt: "timed_out",
    on_a_resolution: "phase_resolved",
    on_the_deal: "match_started",
    on_the_deal_to_bots: "match_started",
    on_the_scoring: "match_ended",
    on_a_resignations_scoring: "match_ended",
    on_a_take_back: "move_taken_back",
}


@pytest.mark.parametrize("crash", CRASHES)
def test_any_write_in_which_the_rules_raise_holds_the_match_until_it_is_resumed(mishap, crash):
    with capture_logs() as lines:
        crash(mishap)
        mishap.work()
        held = mishap.shown()
        mishap.clock.advance(90 * DAY)
        for lane in MATCH_LANES:  # As a doubled job would.
            on_loop(mishap.service.due_work.do(lane, mishap.id))
    assert (held["status"], held["held"], mishap.shown()) == ("paused", True, held)
    assert [line["event"] for line in lines if line["event"].startswith("match_")] == ["match_held"]
    assert "hidden card" not in f"{lines}{mishap.events(mishap.id)}"
    assert not any(event["type"] == "timed_out" for event in mishap.events(mishap.id))
    assert [(each["match"], each["error"], each["during"]) for each in mishap.stuck()] == [
        (mishap.id, "KeyError", CRASHES[crash])
    ]
    assert "eonlog_held_matches 1.0" in mishap.spectator.get("/metrics").text
    if "prompt" not in mishap.faults.broken:  # That one fails on the events before the hold too.
        assert mishap.verdict().ok, mishap.verdict().explain()

    assert "held" not in mishap.mend_and_resume()
    mishap.work()
    mishap.play(mishap.id, mishap.players)
    verdict = mishap.verdict()
    assert (verdict.ok, verdict.final.finished, mishap.stuck()) == (True, True, [])
    assert [(hold.seq, hold.during) for hold in verdict.final.holds] == [(held["seq"], CRASHES[crash])]


@pytest.mark.parametrize("crash", [on_a_bots_move, on_a_timeout, on_a_resolution, on_the_deal, on_the_scoring])
def test_a_match_that_is_resumed_unmended_is_held_again_and_can_be_cancelled(mishap, crash):
    crash(mishap)
    mishap.work()
    assert mishap.send(mishap.operator, "resume").status_code == 200
    mishap.work()
    assert [each["failures"] for each in mishap.stuck()] == [2]
    assert mishap.send(mishap.operator, "cancel").json["outcome"]["reason"] == "cancelled"
    assert (mishap.stuck(), mishap.verdict().ok) == ([], True)
    mishap.faults.broken = set()
    assert mishap.verdict().ok


def test_the_player_is_told_and_only_operators_see_the_move(mishap):
    ada, bo = mishap.begin("decide")
    before = ada.match(mishap.id)
    refusal = mishap.add(ada, 7).json
    assert (refusal["code"], refusal["detail"][:25]) == ("match_not_running", "Your move was not played.")
    assert "held" in mishap.add(bo, 1).json["detail"]
    events = f"/v1/matches/{mishap.id}/events"
    assert "secret" not in bo.ok("GET", events)["items"][-1]["effects"][0]
    hold = first(mishap.operator.ok("GET", f"{events}?as=all")["items"], "match_paused")
    assert hold["effects"][0]["secret"] == {"error": "KeyError", "answer": {"action": "add", "args": {"number": 7}}}
    mishap.mend_and_resume()
    assert (ada.match(mishap.id)["view"], ada.match(mishap.id)["prompt"]) == (before["view"], before["prompt"])


def test_a_player_gains_no_time_and_cannot_outrun_the_timeout(mishap):
    ada, bo = mishap.begin("decide")
    for number in (1, 1):
        mishap.add(bo, number)
    for seconds in (30, 29):
        mishap.clock.advance(seconds)
        assert mishap.add(ada, 7).json["code"] == "match_not_running"
        mishap.clock.advance(DAY)
        mishap.send(mishap.operator, "resume")
    mishap.clock.advance(1)
    assert mishap.add(ada, 7).json["code"] == "stale_prompt"
    mishap.work()
    assert [event["seat"] for event in mishap.events(mishap.id) if event["type"] == "timed_out"] == [0]


@pytest.mark.parametrize("crash", [on_an_action, on_the_deal])
@pytest.mark.parametrize("way_out", ["resign", "erase"])
def test_a_player_leaves_a_held_match_only_by_losing_it(mishap, crash, way_out):
    crash(mishap)
    ada, _ = mishap.players
    for command, body in (("resume", None), ("cancel", None), ("proposals", {"kind": "call_off"})):
        assert mishap.send(ada, command, body).status_code in (403, 409)
    assert ada.ok("POST", f"/v1/matches/{mishap.id}/resign") if way_out == "resign" else ada.request("DELETE", "/v1/me")
    assert (mishap.shown()["outcome"]["winners"], mishap.shown()["rated"], mishap.verdict().ok) == ([1], True, True)


def test_calling_off_cannot_be_agreed_or_presumed_during_a_hold(mishap):
    ada, bo = mishap.begin("decide", clock=None)
    proposal = mishap.send(ada, "proposals", {"kind": "call_off"}).json["proposal"]
    mishap.add(ada, 7)
    assert mishap.send(bo, f"proposals/{proposal['id']}", {"accept": True}).status_code == 409
    mishap.clock.advance(10 * DAY)
    mishap.mend_and_resume()
    mishap.work()
    assert mishap.shown()["status"] == "running"


def test_the_move_that_ended_play_stands_while_the_scoring_fails(mishap):
    ada, bo = mishap.begin("score")
    for player, number in ((ada, 1), (bo, 2)) * 2:
        mishap.add(player, number)
    mishap.work()
    assert mishap.send(bo, "resign").status_code == 409
    assert mishap.mend_and_resume()["outcome"]["winners"] == [1]


def test_a_held_match_can_be_rewound_and_stays_held(mishap):
    on_the_scoring(mishap)
    mishap.work()
    over = mishap.shown()["seq"]
    assert "over" in mishap.send(mishap.operator, "rewind", {"to": over, "reason": "A bug"}).json["detail"]
    assert mishap.send(mishap.operator, "rewind", {"to": 5, "reason": "A bug"}).json["held"]
    assert len(mishap.stuck()) == 1
    resumed = mishap.mend_and_resume()
    assert (resumed["status"], resumed["view"]["totals"], mishap.verdict().ok) == ("running", [1, 0], True)


def test_a_view_that_raises_holds_nothing(mishap):
    ada, _ = mishap.begin()
    prompt = ada.match(mishap.id)["prompt"]
    mishap.faults.broken = {"view"}
    assert ada.act(mishap.id, prompt).status_code == 500
    assert (mishap.events(mishap.id)[-1]["type"], mishap.stuck()) == ("action_taken", [])


def test_a_rebuild_lists_a_held_match_again(mishap):
    on_an_action(mishap)
    listed = mishap.stuck()
    mishap.redis.delete(redis_keys.stuck(redis_keys.partition_of(mishap.id)))
    mishap.service.rebuilder.rebuild()
    assert mishap.stuck() == listed != []


def test_a_restore_keeps_a_hold(mishap, tmp_path):
    on_an_action(mishap)
    back_up(mishap, tmp_path / "backup")
    restored = restored_copy(mishap, tmp_path / "backup")
    assert restored.staff("operator").ok("GET", "/v1/status")["stuck"] == mishap.stuck() != []


def test_a_round_waits_for_its_held_table(mishap):
    mishap.faults.broken = {"set_up"}
    cup = Cup(mishap, 2)
    (table,) = cup.tables()
    cup.sit(table)
    mishap.id = table["match"]
    mishap.clock.advance(60 * DAY)
    mishap.work()
    assert (cup.tables()[0]["match"], mishap.shown()["held"]) == (mishap.id, True)
    mishap.mend_and_resume()
    mishap.send(cup.players[table["players"][0]], "resign")
    assert cup.shown()["rounds"][0]["tables"][0]["winners"] == table["players"][1:]


def test_a_move_that_lacks_its_signature_holds_nothing(mishap):
    ada, mishap.faults.broken = mishap.player(), {"decide"}
    match = ada.ok("POST", "/v1/matches", {"game": "tally", "seats": ["open", "bot:random"]})
    mishap.id, key = match["id"], key_of(ada.id)
    join = {"entropy": "e", "public_key": key.public_key, "signed_only": True}
    signed = signature(key, mishap.id, ada.id, match["seq"], match["hash"], "join", **join)
    assert mishap.send(ada, "join", join | {"signed": signed}).status_code == 200
    assert (mishap.add(ada, 7).json["code"], mishap.shown()["status"]) == ("invalid_request", "running")


@pytest.mark.parametrize("forged", [{"during": "timed_out"}, {"during": "phase_resolved"}, {"during": "match_ended"}])
def test_a_hold_where_the_rules_had_nothing_to_do_is_caught(mishap, forged):
    on_an_action(mishap)
    events = events_of(export := mishap.export())
    hold = first(events, "match_paused")
    hold["effects"][0]["public"] |= forged
    assert failures(mishap.verdict(resigned(export, events), keys=[KEY.public_key]).checks) == {"actions": hold["seq"]}
