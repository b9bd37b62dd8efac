"""One worker process. Each of its lanes has a dispatcher, a queue and a thread that takes its jobs."""

import os
import secrets
import signal
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import copy_context
from typing import Any

import structlog
from redis.exceptions import OutOfMemoryError
from rq import Queue, SimpleWorker
from rq.worker import DequeueStrategy

from eonlog.events.redis.connection import connect_queue
from eonlog.events.store.heartbeats import BEAT_EVERY_SECONDS
from eonlog.events.store.schedule import CLOCK_LANE
from eonlog.garbage import collect_steadily
from eonlog.logs import fault
from eonlog.loop import in_background, use_uvloop
from eonlog.service.lanes import ARCHIVE_LANE, AUDITS, queue_for
from eonlog.service.wiring import Service
from eonlog.settings import Settings
from eonlog.workers import jobs, quick_worker
from eonlog.workers.backups import BackupKeeper
from eonlog.workers.dispatcher import Dispatcher
from eonlog.workers.resolver import resolve_when_woken

log = structlog.get_logger()

SLOW_WORK_NICENESS = 5
_LONGEST_WAIT_TO_RECONNECT_SECONDS = 1.0
_WORKER_TTL_SECONDS = 20
"""A short life makes a worker ask often, so that a connection that died in silence is noticed soon."""


def run_lanes(settings: Settings, lanes: Sequence[str]) -> None:
    if ARCHIVE_LANE in lanes:  # Before any thread starts, since Linux keeps a priority for each.
        os.nice(SLOW_WORK_NICENESS)
    use_uvloop()
    service, name = Service.open(settings), f"{socket.gethostname()}:{os.getpid()}"
    with suppress(OutOfMemoryError):
        service.uptime.expect_beats()
    if ARCHIVE_LANE in lanes:  # One speaks for all of this worker's processes.
        service.archivist.sharing.keep_reporting("worker", str(settings.data_folder))
        if settings.backup_to:  # In threads of their own, so that no long job can hold up a cut.
            keeper = BackupKeeper(service, settings.backup_to)
            _start_thread(keeper.keep_cutting)
            _start_thread(keeper.keep_pruning)
    jobs.workplace.set(workplace := jobs.Workplace(service))
    queue_redis = connect_queue(settings.redis or "", settings.queue_redis, 3 * quick_worker.WAIT_SECONDS)
    for lane in lanes:
        queue = queue_for(lane, queue_redis)
        dispatcher = Dispatcher(lane, queue, workplace.tasks.values(), service.schedule, service.now)
        _start_thread(dispatcher.run)
        if lane != ARCHIVE_LANE:
            _start_thread(quick_worker.take_jobs, queue, dispatcher.job_done)
    if CLOCK_LANE in lanes:
        _start_thread(in_background(resolve_when_woken(service.redis, service.due_work)).result)
    stopping = threading.Event()
    beating = _start_thread(_keep_beating, service, lanes, name, stopping)
    collect_steadily()
    try:
        if ARCHIVE_LANE in lanes:  # If it quits because its Redis is full or slow, the supervisor starts another.
            queue = queue_for(ARCHIVE_LANE, connect_queue(settings.redis or "", settings.queue_redis))
            # RQ would log an error's message, which may name a hidden card.
            stock_worker(queue, name).work(logging_level="CRITICAL", dequeue_strategy=DequeueStrategy.ROUND_ROBIN)
        else:
            stopping.wait()  # Until a signal's handler exits.
    finally:
        stopping.set()
        beating.join()
        service.metrics.try_to_flush()


class _Worker(SimpleWorker):
    def subscribe(self) -> None:
        """Nothing sends RQ's commands, and the thread that would wait for them dies if a connection times out."""


def stock_worker(queue: Queue, heartbeat: str = "") -> SimpleWorker:
    """Its name begins with its heartbeat's, by which whoever waits for an audit can tell that it has died."""
    worker = _Worker(
        [queue_for(AUDITS, queue.connection), queue],
        f"{heartbeat}:{secrets.token_hex(4)}",
        connection=queue.connection,
        serializer=queue.serializer,
        job_class=queue.job_class,
        worker_ttl=_WORKER_TTL_SECONDS,
        exception_handlers=[jobs.log_failure],
    )
    worker.max_connection_wait_time = _LONGEST_WAIT_TO_RECONNECT_SECONDS
    return worker


def _keep_beating(service: Service, lanes: Sequence[str], name: str, stopping: threading.Event) -> None:
    while not stopping.is_set():
        pause: float = BEAT_EVERY_SECONDS
        try:
            service.heartbeats.beat(lanes, name, service.now())
        except jobs.STORE_ERRORS:
            pause /= 4
        stopping.wait(pause)
    with suppress(*jobs.STORE_ERRORS):
        service.heartbeats.leave(lanes, name)


def _start_thread(function: Callable[..., None], *args: Any) -> threading.Thread:
    def run_or_die() -> None:
        try:
            function(*args)
        except BaseException as error:  # Its lane would idle for ever. The supervisor starts another process.
            log.error("worker_failed", **fault(error))
            os.kill(os.getpid(), signal.SIGTERM)

    thread = threading.Thread(target=copy_context().run, args=(run_or_die,), daemon=True)
    thread.start()
    return thread
