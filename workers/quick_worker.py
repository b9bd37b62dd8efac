"""A lean RQ worker for the quick lanes. It overrides only public methods of RQ's."""

import threading
import time
from typing import Any

from rq import Queue, SimpleWorker
from rq.timeouts import JobTimeoutException
from rq.worker import WorkerStatus

from eonlog.workers.jobs import log_failure

_BEAT_EVERY_SECONDS = 10.0


class QuickWorker(SimpleWorker):
    """It runs jobs in its own process, where the cache of matches outlives them, and keeps no record of them."""

    def __init__(self, queue: Queue, job_done: threading.Event, **options: Any) -> None:
        super().__init__([queue], **options)
        self._job_done = job_done
        self._activity: str = WorkerStatus.IDLE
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
            log_failure(job, type(error), error)
        finally:
            self._job_done.set()
        forget = self.connection.pipeline(transaction=False)
        forget.delete(job.key)
        forget.lrem(queue.intermediate_queue_key, 1, job.id)
        forget.execute()

    def set_state(self, state: str, pipeline: Any = None) -> None:
        self._activity = state

    def get_state(self) -> str:
        return self._activity

    def heartbeat(self, timeout: int | None = None, pipeline: Any = None) -> None:
        if time.monotonic() - self._beat_at >= _BEAT_EVERY_SECONDS:
            super().heartbeat(timeout, pipeline)
            self._beat_at = time.monotonic()

    def check_for_suspension(self, burst: bool) -> None:
        """`rq suspend` must not stop the clocks."""

    def subscribe(self) -> None:
        """RQ's remote commands are not used, and their thread would slow every stop."""
