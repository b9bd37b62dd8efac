"""Audits as jobs, the limit on heavy requests, and reading long logs."""

import signal
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from rq.job import JobStatus

from eonlog import pacing
from eonlog.events.store import streams
from eonlog.loop import in_thread, on_loop
from eonlog.service.lanes import queue_for
from eonlog.service.limits import HEAVY_BY_ACCOUNT
from eonlog.service.matches import audit_jobs
from eonlog.workers import jobs
from eonlog.workers.process import stock_worker
from tests.support.ledgers import resigned_match
from tests.support.world import World


@pytest.fixture
def world(real_redis, real_redis_url, tmp_path):
    world = World(real_redis, tmp_path, settings={"queue_redis": real_redis_url, "rate_limits": "1"})
    handlers = {each: signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)}
    yield world
    for each, handler in handlers.items():
        signal.signal(each, handler)


@pytest.fixture
def audit(world, monkeypatch):
    """Asks for an audit, does something while it waits, and says who judged."""
    match_id, worker, judges = resigned_match(world)[0], world.another_process(), []
    for name, audits in (("api", world.service.audits), ("worker", worker.service.audits)):
        monkeypatch.setattr(audits, "judge", lambda *a, name=name, judge=audits.judge: judges.append(name) or judge(*a))
    jobs.workplace.set(worker.workplace)

    def ask(meanwhile=None):
        if meanwhile:
            world.service.heartbeats.beat(["archive"], "host:1", world.clock())
        monkeypatch.setattr(audit_jobs, "asyncio", SimpleNamespace(sleep=lambda _: in_thread(meanwhile)))
        # Flask alone, under which `meanwhile` runs in this thread, where RQ's worker can take signals.
        verdict = world.app.test_client().get(f"/v1/matches/{match_id}/audit").json
        assert verdict["ok"] and len(verdict["checks"]) >= 8
        return judges

    return ask


def work(world):
    stock_worker(queue_for("archive", world.redis), "host:1").work(burst=True, logging_level="CRITICAL")


def test_an_audit_is_an_ordinary_job_of_a_stock_worker(world, audit):
    assert audit(lambda: work(world)) == ["worker"]
    assert queue_for("audits", world.redis).finished_job_registry.count == 1


def test_with_no_worker_the_api_judges_and_queues_nothing(world, audit):
    assert audit() == ["api"]
    assert world.redis.keys("rq:*") == []


def test_a_job_that_no_worker_starts_is_taken_back(world, audit, monkeypatch):
    assert audit(lambda: monkeypatch.setattr(audit_jobs, "START_WITHIN_SECONDS", 0)) == ["api"]
    assert world.redis.keys("rq:job:*") == []


def test_an_audit_outlives_its_worker(world, audit):
    def start_and_die():
        if (queue := queue_for("audits", world.redis)).count:
            job_id = queue.pop_job_id()
            world.redis.hset(f"rq:job:{job_id}", mapping={"status": JobStatus.STARTED.value, "worker_name": "host:1:a"})
        else:
            world.clock.advance(6)
            world.service.heartbeats.beat(["archive"], "host:12", world.clock())

    assert audit(start_and_die) == ["api"]


def test_a_verdict_that_was_changed_in_redis_is_not_believed(world, audit, monkeypatch):
    answer = jobs.workplace.get().service.audit_jobs.answer
    monkeypatch.setattr(jobs, "audit", lambda *args: answer(*args) | {"verdict": '{"ok": true, "checks": []}'})
    assert audit(lambda: work(world)) == ["worker", "api"]


@pytest.mark.parametrize("path", ["/audit", "", "?at=9", "/export", "/events", "/stream", "/forks"])
def test_a_caller_has_only_so_many_heavy_requests_under_way(world, monkeypatch, path):
    match_id, _ = world.start(seats=["bot:random"] * 2)
    world.work()
    world.run_tasks("lobby")
    ada, bo = world.player(), world.player()
    monkeypatch.setattr(pacing.pacer, "is_on", True)
    monkeypatch.setattr(pacing, "SLICES_UNTIL_HEAVY", 0)

    def ask(user):
        world.service.matches.forget(match_id)
        method, body = ("POST", {"at": 9, "seats": ["open"] * 2}) if path == "/forks" else ("GET", None)
        with user.request(method, f"/v1/matches/{match_id}{path}", json=body) as response:
            return response.status_code

    with ExitStack() as others:
        for _ in range(HEAVY_BY_ACCOUNT.local - 1):
            others.enter_context(world.app.gate.heavy.holding("elsewhere", ada.id))
        assert max(ask(ada), ask(ada)) < 300
        others.enter_context(world.app.gate.heavy.holding("elsewhere", ada.id))
        matches = world.service.store.count()
        assert (ask(ada), world.service.store.count()) == (429, matches)
        assert ask(bo) < 300


@pytest.mark.parametrize("page", [1, 2, 3, 5, 6])
def test_a_log_is_the_same_however_its_pages_fall(world, monkeypatch, page):
    match_id, store = resigned_match(world)[0], world.service.store
    whole = store.read(match_id)
    assert len(whole.records) == 6
    monkeypatch.setattr(streams, "_PAGE", page)
    monkeypatch.setattr(streams, "_SCRIPTS_PAGE", page)
    assert store.read(match_id) == whole
    for after in range(7):
        assert on_loop(store.read_after(match_id, after)) == streams.Tail(whole.head, whole.records[after:])
