"""One lane's process: `python -m eonlog.workers.lane LANE`, with settings in the environment."""

import os
import secrets
import signal
import sys
import threading
import time
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

import structlog
from redis.exceptions import OutOfMemoryError
from rq import Queue, SimpleWorker
from rq.exceptions import StopRequested
from rq.worker import DequeueStrategy

from eonlog.events.redis.connection import connect_queue
from eonlog.events.store.schedule import BOTS_LANE, EXPERTS_LANE
from eonlog.games.registry import installed_games
from eonlog.garbage import collect_steadily
from eonlog.logs import configure_logs, fault
from eonlog.service.lanes import QUICK_LANES
from eonlog.service.matches.audit_jobs import audits_queue
from eonlog.service.wiring import Service
from eonlog.settings import Settings
from eonlog.workers import jobs
from eonlog.workers.companion import Companion
from eonlog.workers.dispatcher import Dispatcher
from eonlog.workers.lanes import queue_for
from eonlog.workers.quick_worker import QuickWorker

log = structlog.get_logger()

_PAUSE_SECONDS = 0.5
_SLOW_WORK_NICENESS = 5
_LONGEST_WAIT_TO_RECONNECT_SECONDS = 1.0
_WORKER_TTL_SECONDS = 20
"""A short life makes a worker ask often, so that a connection that died in silence is noticed soon."""


def run_lane(settings: Settings, lane: str) -> None:
    if lane == EXPERTS_LANE:  # Before its threads start, since Linux keeps a priority for each.
        os.nice(_SLOW_WORK_NICENESS)
    service = Service.open(settings)
    with suppress(OutOfMemoryError):
        service.uptime.expect_beats()
    jobs.workplace.set(workplace := jobs.Workplace(service))
    queue = queue_for(lane, connect_queue(settings.redis or "", settings.queue_redis))
    dispatcher = Dispatcher(lane, queue, workplace.tasks.values(), service.schedule, service.heartbeats, service.now)
    threading.Thread(target=_dispatch_or_die, args=(dispatcher,), name="dispatcher", daemon=True).start()
    collect_steadily()
    try:
        if lane in QUICK_LANES:
            _work_until_told_to_stop(queue, dispatcher.job_done)
        else:  # If it quits because its Redis is full or slow, the supervisor starts another.
            os.nice(_SLOW_WORK_NICENESS)
            _work(stock_worker(queue, dispatcher.name))
    finally:
        dispatcher.stopping.set()
        with suppress(*jobs.STORE_ERRORS):  # It must not hide why the lane stops.
            dispatcher.leave()


def stock_worker(queue: Queue, heartbeat: str = "") -> SimpleWorker:
    """Its name begins with its heartbeat's, by which whoever waits for an audit can tell that it has died."""
    name, queues = f"{heartbeat}:{secrets.token_hex(4)}", [audits_queue(queue.connection), queue]
    return SimpleWorker(queues, name, exception_handlers=[jobs.log_failure], **worker_options(queue))


def worker_options(queue: Queue) -> dict[str, Any]:
    return {"connection": queue.connection, "serializer": queue.serializer, "worker_ttl": _WORKER_TTL_SECONDS}


def _work(worker: SimpleWorker) -> None:
    worker.max_connection_wait_time = _LONGEST_WAIT_TO_RECONNECT_SECONDS
    # RQ would log an error's message, which may name a hidden card.
    worker.work(logging_level="CRITICAL", dequeue_strategy=DequeueStrategy.ROUND_ROBIN)


def _work_until_told_to_stop(queue: Queue, job_done: threading.Event) -> None:
    """RQ's worker quits when its Redis is full or slow. A new process would come back later, with a cold cache."""
    with suppress(StopRequested):
        while True:
            worker = None
            cause = "its worker quit"
            try:
                worker = QuickWorker(queue, job_done, **worker_options(queue))
                _work(worker)
            except jobs.STORE_ERRORS as error:
                cause = str(error)
            for each in (signal.SIGINT, signal.SIGTERM):
                signal.signal(each, _stop_now)
            if worker and worker.was_told_to_stop:
                return
            log.warning("queue_unavailable", queue=queue.name, cause=cause)
            time.sleep(_PAUSE_SECONDS)


def _stop_now(*_: object) -> None:
    sys.exit(0)


def _dispatch_or_die(dispatcher: Dispatcher) -> None:
    try:
        dispatcher.run()
    except Exception as error:  # A worker with no dispatcher would idle for ever; the supervisor starts another.
        log.error("dispatcher_failed", **fault(error))
        os.kill(os.getpid(), signal.SIGTERM)


def _main(lane: str) -> None:
    configure_logs()
    settings = Settings.from_environment()
    installed_games()  # Once, for both.
    with Companion(EXPERTS_LANE, partial(run_lane, settings, EXPERTS_LANE)) if lane == BOTS_LANE else nullcontext():
        run_lane(settings, lane)


if __name__ == "__main__":
    _main(sys.argv[1])
