"""Each lane's RQ queue. `eonlog.service.lanes` names the lanes, since the status must know which to expect."""

from rq import Queue
from rq.serializers import JSONSerializer

from eonlog.events.redis.connection import Redis


def queue_for(lane: str, redis: Redis) -> Queue:
    return Queue(f"eonlog-{lane}", connection=redis, serializer=JSONSerializer)
