"""Ways to damage a stored log of any kind that has three events or more."""

from dataclasses import replace

from eonlog.events.redis import redis_keys
from tests.support.planting import rewrite


def edit(world, stream):
    """Changes event 3, and gives the records as they were."""
    records = world.service.store.read(stream).records
    edited = replace(records[2], body=records[2].body.replace(b'"at":1', b'"at":2', 1))
    rewrite(world, stream, [*records[:2], edited, *records[3:]])
    return records


def lose_the_last_event(world, stream):
    world.redis.xdel(redis_keys.log(stream), f"{world.service.store.head(stream).seq}-0")


def lose_the_stream(world, stream):
    world.redis.delete(redis_keys.log(stream))


def lose_the_head(world, stream):
    world.redis.hdel(redis_keys.heads(redis_keys.partition_of(stream)), stream)


def garble_the_head(world, stream):
    world.redis.hset(redis_keys.heads(redis_keys.partition_of(stream)), stream, "?")


def add_rubbish(world, stream):
    world.redis.xadd(redis_keys.log(stream), {b"\xff": b"{\n"}, id="99-7")


HARMS = [edit, lose_the_last_event, lose_the_stream, lose_the_head, garble_the_head, add_rubbish]
