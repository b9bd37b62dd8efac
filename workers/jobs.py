"""What RQ runs. A job carries only names, and reads what to do from the store, so the queue may be lost whole."""

from contextvars import ContextVar
from dataclasses import asdict
from functools import partial
from typing import Any

import structlog
from redis.exceptions import RedisError

from eonlog.events.signing.keyring import KeyringError
from eonlog.events.store.archive import ArchiveUnavailable
from eonlog.events.store.damage import ClosedMatch
from eonlog.logs import fault
from eonlog.loop import each_of, on_loop
from eonlog.referee.refusals import NotFound
from eonlog.service.wiring import Service
from eonlog.workers.tasks import all_tasks
from eonlog.workers.webhooks.courier import Courier
from eonlog.workers.witnesses.submitter import Submitter

log = structlog.get_logger()

STORE_ERRORS = (RedisError, OSError, KeyringError)

_MOST_PIECES = 20
_MATCHES_AT_ONCE = 32


class Workplace:
    """What outlives the jobs of one process."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self.courier = Courier(service.redis, service.subscriptions, service.address_guard, service.now, service.games)
        self.submitter = Submitter(service.settings.witnesses_path, service.ledger, service.cosignatures, service.now)
        self.tasks = all_tasks(service, self.courier, self.submitter)


workplace: ContextVar[Workplace] = ContextVar("workplace")
"""RQ calls a job by its name, with nothing but JSON, so this is the one dependency that cannot be passed in."""


class RebuildIncomplete(Exception):
    pass


def tend_matches(lane: str, match_ids: list[str]) -> None:
    """They share their round trips. If the store is away, they come due again when their lease ends."""
    service = workplace.get().service
    for start in range(0, len(match_ids), _MATCHES_AT_ONCE):
        some = match_ids[start : start + _MATCHES_AT_ONCE]
        for match_id, error in zip(some, on_loop(each_of(partial(service.due_work.do, lane), some)), strict=True):
            if error:
                _set_aside(service, lane, match_id, error)


def _set_aside(service: Service, lane: str, match_id: str, error: Exception) -> None:
    if isinstance(error, ClosedMatch):
        service.matches.damage.close(match_id, error.reason)  # Again, which drops whatever is still due.
    elif isinstance(error, NotFound):
        service.schedule.forget(lane, match_id)
    elif isinstance(error, RedisError | KeyringError):
        raise error
    else:
        log.error("match_stuck", match=match_id, lane=lane, **fault(error))
        service.schedule.back_off(lane, match_id, service.now(), type(error).__name__)


def run_task(name: str) -> None:
    task = workplace.get().tasks[name]
    for _ in range(_MOST_PIECES):
        if not task.run():
            return


def audit(match_id: str, finished: bool, nonce: str) -> dict[str, str]:
    return workplace.get().service.audit_jobs.answer(match_id, finished, nonce)


def rebuild() -> dict[str, Any]:
    report = workplace.get().service.rebuilder.rebuild()
    if causes := report.unreadable | report.failed:
        raise RebuildIncomplete(" ".join(causes.values()))
    return asdict(report)


def log_failure(job: Any, _: object, error: BaseException, __: object = None) -> None:
    """In the form of RQ's exception handlers."""
    if isinstance(error, ArchiveUnavailable):
        log.error("archive_unavailable", cause=str(error))
    elif isinstance(error, STORE_ERRORS):
        log.warning("store_unavailable", job=job.description, error=type(error).__name__)
    else:
        log.error("job_failed", job=job.description, **fault(error))
