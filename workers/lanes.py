"""The lanes. Each has its own process and RQ queue, so that none can delay another."""

from rq import Queue
from rq.serializers import JSONSerializer

from eonlog.events.redis.connection import Redis
from eonlog.events.store.schedule import MATCH_LANES
from eonlog.service.matches.audit_jobs import AUDITING_LANE

READ_MODELS_LANE = "read-models"
WEBHOOKS_LANE = "webhooks"
ARCHIVE_LANE = AUDITING_LANE

QUICK_LANES = (*MATCH_LANES, READ_MODELS_LANE, WEBHOOKS_LANE)
"""Their jobs are many and short, so RQ's records of a job would cost more than the job."""
LANES = (*QUICK_LANES, ARCHIVE_LANE)


def queue_for(lane: str, redis: Redis) -> Queue:
    return Queue(f"eonlog-{lane}", connection=redis, serializer=JSONSerializer)
