"""Has a worker audit a log, as an RQ job. If none will, the process that was asked does it, in slices."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

import orjson
from redis.exceptions import RedisError
from rq import Queue
from rq.exceptions import InvalidJobOperation, NoSuchJobError
from rq.job import Job, JobStatus

from eonlog.events.redis.connection import BadRedisUrl, Redis
from eonlog.events.signing.keyring import Keyring
from eonlog.events.signing.signatures import is_signed
from eonlog.events.store.heartbeats import Heartbeats
from eonlog.loop import in_thread
from eonlog.pacing import count_as_heavy
from eonlog.service.lanes import ARCHIVE_LANE, AUDITS, queue_for
from eonlog.service.matches.access import Caller
from eonlog.service.matches.audits import Audits

_JOB = "eonlog.workers.jobs.audit"
_JOB_SECONDS = 600
_KEPT_SECONDS = 60
START_WITHIN_SECONDS = 5.0
"""If the job has not started by then, the worker is taken to be busy with something long, such as a rebuild."""
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.01, 0.2
_QUEUE_ERRORS = (RedisError, BadRedisUrl, InvalidJobOperation, NoSuchJobError)


class AuditJobs:
    def __init__(
        self,
        audits: Audits,
        keyring: Keyring,
        heartbeats: Heartbeats,
        now: Callable[[], int],
        connect_queue: Callable[[], Redis],
    ) -> None:
        self._audits = audits
        self._keyring = keyring
        self._heartbeats = heartbeats
        self._now = now
        self._connect_queue = connect_queue

    async def audit(self, caller: Caller, match_id: str) -> dict[str, Any]:
        """A match's verdict. It waits for the worker on the event loop, and so holds no thread."""
        count_as_heavy()
        finished = await in_thread(self._audits.admit, caller, match_id)
        verdict = None
        with suppress(*_QUEUE_ERRORS):
            verdict = await self._from_worker(match_id, finished)
        # A job that failed gives no cause, so this is also where the caller gets the proper error.
        return verdict or (await in_thread(self._audits.judge, match_id, finished))

    def answer(self, match_id: str, finished: bool, nonce: str) -> dict[str, str]:
        """The job. Its result is signed, since it passes through a Redis whose contents are what is in doubt."""
        verdict, key = orjson.dumps(self._audits.judge(match_id, finished)).decode(), self._keyring.signing_key
        return {"verdict": verdict, "key": key.id, "sig": key.sign(_text(match_id, finished, nonce, verdict))}

    @cached_property
    def _queue(self) -> Queue:
        return queue_for(AUDITS, self._connect_queue())

    async def _from_worker(self, match_id: str, finished: bool) -> dict[str, Any] | None:
        nonce = secrets.token_hex(16)
        job = await in_thread(self._enqueue, match_id, finished, nonce)
        if job is None:
            return None
        queued_at, seconds = time.monotonic(), _FIRST_PAUSE_SECONDS
        while await in_thread(self._is_under_way, job, queued_at):
            await asyncio.sleep(seconds)
            seconds = min(seconds * 1.3, _LONGEST_PAUSE_SECONDS)
        result: Any = await in_thread(job.return_value)
        with suppress(LookupError, TypeError, ValueError):
            public_key, verdict = self._keyring.public_key(result["key"]), result["verdict"]
            if public_key and is_signed(public_key, _text(match_id, finished, nonce, verdict), result["sig"]):
                return dict(orjson.loads(verdict))
        return None

    def _enqueue(self, match_id: str, finished: bool, nonce: str) -> Job | None:
        if not self._workers():
            return None
        kept = {"ttl": _JOB_SECONDS, "result_ttl": _KEPT_SECONDS, "failure_ttl": 3600}
        options: dict[str, Any] = {"timeout": _JOB_SECONDS, "description": f"audit {match_id}", **kept}
        return self._queue.enqueue_call(_JOB, (match_id, finished, nonce), **options)

    def _is_under_way(self, job: Job, queued_at: float) -> bool:
        job.refresh()  # type: ignore[no-untyped-call]
        status, waited = job.get_status(refresh=False), time.monotonic() - queued_at
        if status == JobStatus.QUEUED:
            # If it is no longer in the queue, a worker has just taken it, and has a moment to say so.
            is_late = waited >= START_WITHIN_SECONDS
            if is_late and (self._queue.remove(job) or waited > START_WITHIN_SECONDS + 1):
                job.delete()
                return False
            return True
        # RQ would call the job of a killed worker started for minutes.
        is_alive = any((job.worker_name or "").startswith(f"{name}:") for name in self._workers())
        return status == JobStatus.STARTED and waited < _JOB_SECONDS and is_alive

    def _workers(self) -> list[str]:
        return [each["name"] for each in self._heartbeats.alive(self._now()) if each["lane"] == ARCHIVE_LANE]


def _text(match_id: str, finished: bool, nonce: str, verdict: str) -> bytes:
    return b"eonlog-audit/1\n" + orjson.dumps([match_id, finished, nonce, verdict])
