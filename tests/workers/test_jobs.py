import signal
from dataclasses import replace

import fakeredis
import orjson
import pytest
from rq import Callback, Queue
from rq.serializers import JSONSerializer
from rq.webhook import Webhook

from eonlog.events.redis import redis_keys
from eonlog.events.redis.redis_keys import partition_of
from eonlog.games.registry import Games
from eonlog.loop import on_loop
from eonlog.referee import duties
from eonlog.referee.new_match import NewMatch
from eonlog.service.lanes import queue_for
from eonlog.service.matches import due_work
from eonlog.workers import jobs
from eonlog.workers.dispatcher import LEASE_MS, Dispatcher
from eonlog.workers.process import stock_worker
from eonlog.workers.quick_worker import take_job
from tests.support.ledgers import resigned_match
from tests.support.tally import TALLY
from tests.support.world import World


def types(world, match_id):
    return [event["type"] for event in world.events(match_id)[4:]]


@pytest.fixture
def own_signals():
    """RQ's workers install handlers of their own."""
    handlers = {each: signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)}
    yield
    for each, handler in handlers.items():
        signal.signal(each, handler)


def dispatcher_for(world, lane, queue):
    service = world.service
    return Dispatcher(lane, queue, world.workplace.tasks.values(), service.schedule, service.now)


def run_job(world, match_id, lane="clock"):
    jobs.workplace.set(world.workplace)
    jobs.tend_matches(lane, [match_id])


def test_a_finished_phase_waits_for_a_worker(tally_world):
    match_id, players = tally_world.start("tally")
    tally_world.play(match_id, players, moves=4)
    waiting = players[0].match(match_id)
    assert (waiting["status"], waiting["waiting_for"], waiting["prompt"]) == ("running", [], None)
    tally_world.work()
    assert players[0].match(match_id)["view"]["turn"] == 2


def test_a_job_that_is_early_doubled_or_late_changes_nothing_more(tally_world):
    match_id, _ = tally_world.start("tally")
    twin = tally_world.another_process()
    tally_world.clock.advance(59.999)
    run_job(twin, match_id)
    assert types(twin, match_id) == []
    tally_world.clock.advance(0.001)
    for world in (tally_world, twin, tally_world):
        run_job(world, match_id)
        tally_world.clock.advance(1)
    run_job(twin, "m_never_made")
    assert types(twin, match_id) == ["timed_out"] * 2


@pytest.mark.parametrize("move_is_first", [True, False])
def test_of_a_move_and_its_timeout_one_wins(tally_world, move_is_first):
    match_id, (ada, _) = tally_world.start("tally", ["open", "bot:random"])
    worker, prompt = tally_world.another_process(), ada.match(match_id)["prompt"]
    worker.spectator.match(match_id)
    tally_world.clock.advance(60)
    if not move_is_first:
        run_job(worker, match_id)
    assert ada.act(match_id, prompt).status_code == (200 if move_is_first else 409)
    run_job(worker, match_id)
    assert [event["type"] for event in worker.events(match_id)[3:]] == [
        "action_taken" if move_is_first else "timed_out"
    ]


def test_a_timeout_still_comes_when_its_job_is_lost(tally_world):
    match_id, _ = tally_world.start("tally")
    queue = queue_for("clock", fakeredis.FakeRedis(server=fakeredis.FakeServer()))
    dispatcher = dispatcher_for(tally_world, "clock", queue)
    tally_world.clock.advance(59.8)
    assert (dispatcher.dispatch(), queue.count) == (0.2, 0)
    tally_world.clock.advance(0.2)
    dispatcher.dispatch()
    assert queue.empty() == 1

    tally_world.clock.advance(LEASE_MS / 1000)
    dispatcher.dispatch()
    jobs.workplace.set(tally_world.workplace)
    (job,) = queue.jobs
    job.func(*job.args)
    assert types(tally_world, match_id) == ["timed_out"] * 2


def test_a_match_whose_job_raises_is_backed_off_and_shown_and_holds_up_no_other(tally_world, monkeypatch):
    stuck, _ = tally_world.start("tally", ["open", "bot:random"])
    choose = duties.choose_bot_move
    monkeypatch.setattr(
        duties, "choose_bot_move", lambda match, ask: {}[0] if match.id == stuck else choose(match, ask)
    )
    healthy, _ = tally_world.start("tally", ["bot:random"] * 2)
    for seconds in (0, 1, 1, 1):
        tally_world.clock.advance(seconds)
        tally_world.work()

    operator = tally_world.staff("operator")
    assert operator.match(healthy)["status"] == "finished"
    (shown,) = operator.ok("GET", "/v1/status")["stuck"]
    assert (shown["match"], shown["error"], shown["failures"]) == (stuck, "KeyError", 3)
    operator.ok("POST", f"/v1/matches/{stuck}/cancel")
    assert operator.ok("GET", "/v1/status")["stuck"] == []


def test_a_player_whose_seat_a_bot_holds_has_no_prompt_until_they_return(tally_world):
    match_id, (ada, bo) = tally_world.start("tally", options={"turns": 9})
    while not ada.match(match_id)["seats"][0]["bot"]:
        if prompt := bo.match(match_id)["prompt"]:
            bo.act(match_id, prompt)
        else:
            tally_world.clock.advance(60)
            tally_world.work(["clock"])
    assert (ada.match(match_id)["prompt"], ada.ok("GET", "/v1/me/prompts")["items"]) == (None, [])
    assert ada.ok("POST", f"/v1/matches/{match_id}/return")["prompt"]["text"] == "Add"


def test_a_faulty_bot_plays_the_default(tmp_path):
    world = World(fakeredis.FakeRedis(), tmp_path, games=Games([replace(TALLY, bots={"standard": lambda *_: 1 / 0})]))
    match_id, _ = world.start("tally", ["bot:standard"] * 2)
    world.work()
    assert world.spectator.match(match_id)["outcome"]["scores"] == [0, 0]


def test_the_service_is_ready_only_while_a_worker_is_alive(tally_world):
    def readiness():
        return tally_world.spectator.get("/readyz").status_code

    assert (tally_world.spectator.get("/healthz").status_code, readiness()) == (200, 503)
    tally_world.service.heartbeats.beat(["clock"], "host:1", tally_world.clock())
    assert readiness() == 200
    tally_world.clock.advance(6)
    assert readiness() == 503


def test_work_is_found_at_once_when_its_partition_is_woken_and_else_at_the_next_sweep(tally_world):
    queue = queue_for("bots", tally_world.redis)
    dispatcher = dispatcher_for(tally_world, "bots", queue)
    dispatcher.dispatch()
    announced, _ = tally_world.start("tally", ["bot:random"] * 2)
    dispatcher.dispatch([partition_of(announced)])
    assert ([job.args[1] for job in queue.jobs], queue.empty()) == ([[announced]], 1)

    dispatcher.dispatch([])
    unannounced, _ = tally_world.start("tally", ["bot:random"] * 2)
    tally_world.clock.advance(dispatcher.dispatch([]))
    dispatcher.dispatch([])
    assert [job.args[1] for job in queue.jobs] == [[unannounced]]


def test_a_persons_match_goes_first_and_accounts_take_turns_with_the_rest(real_world):
    world, queue = real_world, queue_for("bots", real_world.redis)
    dispatcher, owners = dispatcher_for(world, "bots", queue), {}
    dispatcher.job_done.wait = lambda _: True
    jobs.workplace.set(world.workplace)

    def next_job():
        dispatcher.dispatch()
        (job,) = queue.jobs
        queue.empty()
        return [owners[match_id] for match_id in job.args[1]]

    for account, count in (("p_many", 12), ("p_some", 3)):
        pack = world.service.packs.for_new_match(game := world.service.games["epoch"], "standard")
        for number in range(count):
            owners[match_id := f"m_{account}{number}"] = account
            on_loop(
                world.service.writer.create(
                    NewMatch(game, *pack, ["bot:random"] * 2, creator=account), match_id, bytes(32)
                )
            )
    assert sorted(next_job() + next_job()) == ["p_many", "p_some"]
    world.clock.advance(1)
    owners[world.start("epoch", ["open", "bot:random"])[0]] = "person"
    assert next_job() == ["person"]
    turns = [owner for _ in range(7) for owner in next_job()]
    assert (turns[:4].count("p_some"), turns[4:]) == (2, ["p_many"] * 3)


def test_tasks_go_on_when_the_clock_is_set_back(tally_world):
    queue = queue_for("read-models", tally_world.redis)
    dispatcher = dispatcher_for(tally_world, "read-models", queue)
    for seconds in (3600, -3600):
        tally_world.clock.advance(seconds)
        dispatcher.dispatch()
        assert "tidying" in [job.description for job in queue.jobs]
        queue.empty()


def test_a_job_leaves_nothing_behind_and_one_that_raises_stops_no_other(real_world):
    match_id, _ = real_world.start("age-of-eon", ["bot:random"] * 2)
    before, queue = real_world.spectator.match(match_id)["seq"], queue_for("bots", real_world.redis)
    dispatcher_for(real_world, "bots", queue).dispatch()
    queue.enqueue_call("eonlog.workers.jobs.of_a_later_release", at_front=True)
    jobs.workplace.set(real_world.workplace)
    while queue.count:
        take_job(queue)
    assert real_world.spectator.match(match_id)["seq"] > before
    assert real_world.redis.keys("rq:job:*") + real_world.redis.keys("rq:queue:*") == []


@pytest.mark.parametrize("lane", ["bots", "archive"])
def test_a_worker_runs_our_own_jobs_alone_and_no_callback(real_world, own_signals, tmp_path, monkeypatch, lane):
    called = []
    monkeypatch.setattr(jobs, "spy", lambda *args, **_: called.append(args), raising=False)
    monkeypatch.setattr(Webhook, "send", jobs.spy)
    queue, spy = Queue(f"eonlog-{lane}", real_world.redis, serializer=JSONSerializer), "eonlog.workers.jobs.spy"
    queue.enqueue_call("os.mkdir", (str(tmp_path / "made"),))
    queue.enqueue_call(spy)
    for task in ("tidying", "no such task"):
        job = queue.enqueue_call(jobs.run_task, (task,), on_success=Callback(spy), on_failure=Callback(spy))
        hooks = [Webhook("http://127.0.0.1:1/", status).to_dict() for status in ("finished", "failed")]
        real_world.redis.hset(job.key, "webhooks", orjson.dumps(hooks))
    jobs.workplace.set(real_world.workplace)
    if lane == "archive":
        stock_worker(queue_for(lane, real_world.redis)).work(burst=True, logging_level="CRITICAL")
        assert (queue.finished_job_registry.count, queue.failed_job_registry.count) == (1, 3)
    while queue.count:
        take_job(queue_for(lane, real_world.redis))
    assert (called, (tmp_path / "made").exists()) == ([], False)


def test_slow_work_runs_on_a_stock_worker_whose_registries_tell_the_truth(real_world, own_signals):
    world, queue = real_world, queue_for("archive", real_world.redis)
    sound, damaged = (resigned_match(world)[0] for _ in range(2))
    world.run_tasks()
    jobs.workplace.set(world.workplace)
    rebuild = queue.enqueue_call(jobs.rebuild)
    stock_worker(queue).work(burst=True, logging_level="CRITICAL")
    assert queue.finished_job_registry.get_job_ids() == [rebuild.id]
    assert rebuild.return_value()["rebuilt"] == ["schedule", "archive", "ledger", "lobby", "ratings", "standings"]

    world.redis.xdel(redis_keys.log(damaged), "2-0")
    world.clock.advance(world.service.settings.archive_after)
    dispatcher_for(world, "archive", queue).dispatch()
    queue.enqueue_call(jobs.rebuild, description="rebuild")
    stock_worker(queue).work(burst=True, logging_level="CRITICAL")
    failed = [queue.fetch_job(each) for each in queue.failed_job_registry.get_job_ids()]
    assert sorted(job.description for job in failed) == ["archiving", "rebuild"]
    assert all(damaged in job.latest_result().exc_string for job in failed)
    assert world.service.store.read(sound).archived


def test_a_bot_that_loses_a_race_does_not_think_again(tally_world, monkeypatch):
    match_id, (ada, _) = tally_world.start("tally", ["open", "bot:random"])
    worker, thought_at, ask = tally_world.another_process(), [], duties.ask_bot

    def think_while_ada_moves(match, seat, random):
        thought_at.append(match.seq)
        if len(thought_at) == 1:
            ada.act(match_id, ada.match(match_id)["prompt"])
        return ask(match, seat, random)

    monkeypatch.setattr(duties, "ask_bot", think_while_ada_moves)
    monkeypatch.setattr(due_work, "_TURN_SECONDS", 60)  # Or a busy machine would end its turn early.
    run_job(worker, match_id, "bots")
    assert [event["seat"] for event in worker.events(match_id)[3:]] == [0, 1, 1]
    assert thought_at == [3, 5]
