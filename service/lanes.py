"""The workers' lanes. Each has its own RQ queue and its own thread, so that none waits behind another's jobs."""

from rq import Queue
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


def queue_for(name: str, redis: Redis) -> Queue:
    return Queue(f"eonlog-{name}", connection=redis, serializer=JSONSerializer)
