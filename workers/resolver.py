"""Resolves a phase as soon as its last answer is stored, from the events that come with the wake-up.

It claims nothing: if a twin was first, the append's check of the head refuses this one. Whatever it misses or fails at
is still in the schedule, where the sweep finds it and makes it a job.
"""

import asyncio
from contextlib import suppress

from eonlog.events.redis.connection import Redis
from eonlog.events.redis.redis_keys import RESOLUTIONS_CHANNEL
from eonlog.events.redis.subscribing import listen
from eonlog.events.store.streams import unpack_records
from eonlog.service.matches.due_work import DueWork


async def resolve_when_woken(redis: Redis, due_work: DueWork) -> None:
    async def resolve(message: bytes) -> None:
        with suppress(Exception):  # The job meets the same error, and reports it.
            await due_work.resolve(*unpack_records(message))

    async with asyncio.TaskGroup() as tasks:
        await listen(redis, [RESOLUTIONS_CHANNEL], lambda _, message: tasks.create_task(resolve(message)))
