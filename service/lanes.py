"""The workers' lanes. Each has its own RQ queue and its own thread, so that none waits behind another's jobs."""

from collections.abc import Callable
from typing import Any

from rq import Queue
from rq.job import Job
from rq.serializers import JSONSerializer

from eonlog.events.redis.connection import Redis
from eonlog.events.store.schedule import BOTS_LANE, CLOCK_LANE, EXPERTS_LANE, MATCH_LANES

READ_MODELS_LANE = "read-models"
WEBHOOKS_LANE = "webhooks"
ARCHIVE_LANE = "archive"
LANES = (*MATCH_LANES, READ_MODELS_LANE, WEBHOOKS_LANE, ARCHIVE_LANE)

PROCESSES = {
    "clock": (CLOCK_LANE,),
    "quick": (READ_MODELS_LANE, WEBHOOKS_LANE, BOTS_LANE),
    "slow": (EXPERTS_LANE, ARCHIVE_LANE),
}
"""The lanes of each worker process. The clock has its own, so that no other work can delay a timeout."""

AUDITS = "audits"
"""A queue that is no lane. The archive's worker takes its jobs too, since they are rare."""

_OWN_JOBS = frozenset(f"eonlog.workers.jobs.{name}" for name in ("tend_matches", "run_task", "audit", "rebuild"))
_FIELDS_READ = frozenset(
    b"data origin description status worker_name timeout ttl result_ttl failure_ttl "
    b"created_at enqueued_at started_at ended_at last_heartbeat".split()
)
"""The job's fields that are read. The others would have RQ call back, send webhooks, or enqueue further jobs."""


class ForeignJob(Exception):
    pass


class OwnJob(Job):
    """A job that may name only our own functions.

    RQ would run any, and so give the keyring to whoever can write to the queue.
    """

    def restore(self, raw_data: dict[bytes, bytes]) -> None:
        super().restore({name: value for name, value in raw_data.items() if name in _FIELDS_READ})

    @property
    def func(self) -> Callable[..., Any]:
        if self.instance is not None or self.func_name not in _OWN_JOBS:
            raise ForeignJob("The job names a function that is none of Eonlog's jobs.")
        function: Callable[..., Any] = super().func
        return function


def queue_for(name: str, redis: Redis) -> Queue:
    return Queue(f"eonlog-{name}", connection=redis, serializer=JSONSerializer, job_class=OwnJob)
