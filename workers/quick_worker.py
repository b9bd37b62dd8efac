"""Takes a quick lane's RQ jobs in a thread, where RQ's own workers cannot run: they need the process's signals.

It keeps no record of a job, since the schedule, and not RQ, brings back work that was lost.
"""

import threading
import time
from contextlib import suppress

import structlog
from rq import Queue
from rq.exceptions import DequeueTimeout
from rq.timeouts import TimerDeathPenalty

from eonlog.workers.jobs import STORE_ERRORS, log_failure

log = structlog.get_logger()

WAIT_SECONDS = 5
"""For a job. It asks often, so that a connection that died in silence is noticed soon."""
_PAUSE_SECONDS = 0.5


def take_jobs(queue: Queue, job_done: threading.Event) -> None:
    while True:
        try:
            with suppress(DequeueTimeout):
                take_job(queue)
                job_done.set()
        except STORE_ERRORS as error:
            log.warning("queue_unavailable", queue=queue.name, cause=str(error))
            time.sleep(_PAUSE_SECONDS)


def take_job(queue: Queue) -> None:
    if taken := Queue.dequeue_any([queue], WAIT_SECONDS, queue.connection, queue.job_class, queue.serializer):
        job, _ = taken
        queue.connection.delete(job.key, queue.intermediate_queue_key)
        try:
            with TimerDeathPenalty(job.timeout or -1):  # type: ignore[no-untyped-call]
                job.perform()
        except Exception as error:
            log_failure(job, type(error), error)
