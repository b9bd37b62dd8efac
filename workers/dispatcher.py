"""Turns what is due into RQ jobs. It wakes on a publish, and sweeps as a safety net."""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

import structlog
from rq import Queue

from eonlog.events.records import CorruptLog
from eonlog.events.redis import redis_keys
from eonlog.events.redis.subscribing import listen
from eonlog.events.store.schedule import CLOCK_LANE, EXPERTS_LANE, MATCH_LANES, Schedule
from eonlog.loop import in_background
from eonlog.service.matches.writer import SWEEP_MS
from eonlog.workers import jobs
from eonlog.workers.tasks.task import Task

log = structlog.get_logger()

LEASE_MS = 3000
"""A claimed match comes due again after this long. It is well short of the lateness that counts as an outage."""

_MATCHES_A_PARTITION = 16
_JOB_SECONDS = 600


class Dispatcher:
    def __init__(
        self, lane: str, queue: Queue, tasks: Iterable[Task], schedule: Schedule, now: Callable[[], int]
    ) -> None:
        self._schedule = schedule
        self._now = now
        self._lane = lane
        self._queue = queue
        self._tasks = [task for task in tasks if task.lane == lane]
        self._look_at = dict.fromkeys((task.name for task in self._tasks), 0.0)
        self._swept_at = 0
        self._last_turn = 0
        self._due_times: dict[int, int | None] = {}
        self.job_done = threading.Event()

    def dispatch(self, woken: Iterable[int] = redis_keys.PARTITIONS) -> float:
        """Enqueue what is due, and give the seconds until more will be. `woken` are the partitions that have news."""
        now = self._now()
        for partition in woken:
            self._due_times.pop(partition, None)
        wait = self._dispatch_tasks(now / 1000) if self._tasks else SWEEP_MS / 1000
        return min(wait, self._dispatch_matches(now)) if self._lane in MATCH_LANES else wait

    def run(self) -> None:
        wake_ups: SimpleQueue[bytes] = SimpleQueue()
        channels = [redis_keys.wake_channel(self._lane)]
        listening = in_background(listen(self._schedule.redis, channels, lambda _, data: wake_ups.put(data)))
        woken: set[int] = set()
        while not listening.done():
            try:
                wait, woken = self.dispatch(woken), set()
            except jobs.STORE_ERRORS as error:
                log.warning("store_unavailable", lane=self._lane, error=type(error).__name__)
                time.sleep(SWEEP_MS / 1000)
                wait = 0
            with suppress(Empty):
                for data in (wake_ups.get(timeout=max(0, wait)), *(wake_ups.get() for _ in range(wake_ups.qsize()))):
                    if data.isdigit():
                        woken.add(int(data))
                    elif (task := data.decode(errors="replace")) in self._look_at:
                        self._look_at[task] = 0
        listening.result()  # It ends only by a fault. Sweeps alone would hide that, and be slow.

    def _dispatch_matches(self, now: int) -> float:
        schedule, due_times = self._schedule, self._due_times
        if is_sweep := not 0 <= now - self._swept_at < SWEEP_MS:
            self._swept_at = now
            due_times.clear()
        if unknown := [partition for partition in redis_keys.PARTITIONS if partition not in due_times]:
            # Between sweeps, the clock's work that is due at once is left to the resolver.
            deadlines_only = self._lane == CLOCK_LANE and not is_sweep
            due_times.update(zip(unknown, schedule.next_due(self._lane, unknown, deadlines_only), strict=True))
        due_now = sorted((due, partition) for partition, due in due_times.items() if due is not None and due <= now)
        if not due_now:
            return (min([self._swept_at + SWEEP_MS, *filter(None, due_times.values())]) - now) / 1000
        for _, partition in due_now:
            del due_times[partition]
        if self._has_room():
            match_ids = self._claim([partition for _, partition in due_now], now)
            if not match_ids:  # One at a time, so that a person's match never waits behind more than one.
                self._last_turn, match_ids = schedule.claim_turn(self._lane, self._last_turn, now + LEASE_MS)
            if match_ids:
                self._enqueue(self._lane, jobs.tend_matches, self._lane, match_ids)
                # Whatever comes due meanwhile goes into one job, so that RQ's cost a job is shared under load.
                self.job_done.wait(SWEEP_MS / 1000)
        return 0

    def _claim(self, partitions: list[int], now: int) -> list[str]:
        if self._lane != EXPERTS_LANE:
            return self._schedule.claim(self._lane, partitions, now, now + LEASE_MS, _MATCHES_A_PARTITION)
        # The first in line alone, since a batch of long thoughts would outlast its lease.
        claims = (self._schedule.claim(self._lane, [each], now, now + LEASE_MS, 1) for each in partitions)
        return next(filter(None, claims), [])

    def _dispatch_tasks(self, now: float) -> float:
        # A look that is further off than a whole interval was planned before the clock was set back.
        due = [task for task in self._tasks if not now < self._look_at[task.name] <= now + task.every + 1]
        if due and self._has_room():
            for task in due:
                self._look_at[task.name] = now + task.every
                if _is_pending(task):
                    self._enqueue(task.name, jobs.run_task, task.name)
        return max(0.0, min(SWEEP_MS / 1000, min(self._look_at.values()) - now))

    def _has_room(self) -> bool:
        """While a job waits in the queue, another would only repeat it."""
        self.job_done.clear()
        if self._queue.is_empty():
            return True
        self.job_done.wait(0.05)
        return False

    def _enqueue(self, description: str, job: Callable[..., None], *args: Any) -> None:
        pipeline = self._queue.connection.pipeline()
        self._queue.enqueue_call(
            job, args, timeout=_JOB_SECONDS, failure_ttl=3600, description=description, pipeline=pipeline
        )
        pipeline.execute()


def _is_pending(task: Task) -> bool:
    try:
        return bool(task.is_pending())
    except CorruptLog:  # The job will say so. Raised here, it would stop the lane's other tasks.
        return True
