"""One lane's process: `python -m eonlog.workers.lane LANE`, with settings in the environment."""

import gc
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import structlog
from rq import Queue, SimpleWorker
from rq.exceptions import StopRequested
from rq.serializers import JSONSerializer
from rq.timeouts import JobTimeoutException
from rq.worker import WorkerStatus

from eonlog.events.redis.connection import Redis, connect_queue
from eonlog.logs import configure_logs, fault
from eonlog.service.wiring import Service
from eonlog.settings import Settings
from eonlog.workers import jobs
from eonlog.workers.dispatcher import Dispatcher

log = structlog.get_logger()

_PAUSE_SECONDS = 0.5
_BEAT_EVERY_SECONDS = 10.0


def queue_for(lane: str, redis: Redis) -> Queue:
    return Queue(f"eonlog-{lane}", connection=redis, serializer=JSONSerializer)


class LaneWorker(SimpleWorker):
    """Runs jobs in its own process, where the cache of matches outlives them.

    Recovery goes by the schedule, so it keeps none of RQ's records of a job, which cost far more than a resolution.
    """

    max_connection_wait_time = 1.0

    def __init__(self, queue: Queue, job_done: threading.Event) -> None:
        # A short life makes it ask often, so that a connection that died in silence is noticed soon.
        super().__init__([queue], connection=queue.connection, serializer=JSONSerializer, worker_ttl=20)
        self._job_done = job_done
        self._beat_at = float("-inf")
        self.was_told_to_stop = False

    def request_stop(self, signum: Any, frame: Any) -> None:
        self.was_told_to_stop = True
        super().request_stop(signum, frame)  # type: ignore[no-untyped-call]

    def execute_job(self, job: Any, queue: Queue) -> None:
        self.set_state(WorkerStatus.BUSY)
        try:
            with self.death_penalty_class(job.timeout, JobTimeoutException):
                job.perform()
        except Exception as error:
            log.error("job_failed", queue=queue.name, **fault(error))
        finally:
            self._job_done.set()
        forget = self.connection.pipeline(transaction=False)
        forget.delete(job.key)
        forget.lrem(queue.intermediate_queue_key, 1, job.id)
        forget.execute()

    def set_state(self, state: str, pipeline: Any = None) -> None:
        self._state = state

    def heartbeat(self, timeout: int | None = None, pipeline: Any = None) -> None:
        if time.monotonic() - self._beat_at >= _BEAT_EVERY_SECONDS:
            super().heartbeat(timeout, pipeline)
            self._beat_at = time.monotonic()

    def check_for_suspension(self, burst: bool) -> None:
        """`rq suspend` is not offered."""

    def subscribe(self) -> None:
        """RQ's remote commands are not used, and their thread would slow every stop."""


def run_lane(settings: Settings, lane: str) -> None:
    service = Service.open(settings)
    jobs.worker_service.set(service)
    queue = queue_for(lane, connect_queue(settings.redis or "", settings.queue_redis))
    dispatcher = Dispatcher(service, lane, queue)
    threading.Thread(target=_dispatch_or_die, args=(dispatcher,), name="dispatcher", daemon=True).start()
    gc.freeze()
    try:
        _work_until_told_to_stop(queue, dispatcher.job_done)
    finally:
        dispatcher.stopping.set()
        dispatcher.leave()


def _work_until_told_to_stop(queue: Queue, job_done: threading.Event) -> None:
    """RQ's worker quits when its Redis is full or slow. A new process would come back later, with a cold cache."""
    with suppress(StopRequested):
        while True:
            worker = None
            with suppress(*jobs.STORE_ERRORS):
                worker = LaneWorker(queue, job_done)
                worker.work(logging_level="CRITICAL")
            for each in (signal.SIGINT, signal.SIGTERM):
                signal.signal(each, _stop_now)
            if worker and worker.was_told_to_stop:
                return
            log.warning("queue_unavailable", queue=queue.name)
            time.sleep(_PAUSE_SECONDS)


def _stop_now(*_: object) -> None:
    sys.exit(0)


def _dispatch_or_die(dispatcher: Dispatcher) -> None:
    try:
        dispatcher.run()
    except Exception as error:  # A worker with no dispatcher would idle for ever; the supervisor starts another.
        log.error("dispatcher_failed", **fault(error))
        os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    configure_logs()
    with suppress(*jobs.STORE_ERRORS):
        run_lane(Settings.from_environment(), sys.argv[1])
