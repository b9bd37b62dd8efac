"""What RQ runs. A job carries only names, and reads what to do from the store, so the queue may be lost whole."""

from contextvars import ContextVar

import structlog
from redis.exceptions import RedisClusterException, RedisError

from eonlog.logs import fault
from eonlog.referee.refusals import NotFound
from eonlog.service.matches.due_work import do_what_is_due
from eonlog.service.wiring import Service
from eonlog.workers.tasks import all_chores

log = structlog.get_logger()

STORE_ERRORS = (RedisError, RedisClusterException, OSError)
worker_service: ContextVar[Service] = ContextVar("worker_service")

_MOST_PIECES = 20


def tend_matches(lane: str, match_ids: list[str]) -> None:
    service = worker_service.get()
    try:
        for match_id in match_ids:
            _tend(service, lane, match_id)
    except STORE_ERRORS as error:  # No fault of these matches, which come due again when their lease ends.
        log.warning("store_unavailable", lane=lane, error=type(error).__name__)


def _tend(service: Service, lane: str, match_id: str) -> None:
    try:
        do_what_is_due(service, lane, match_id)
    except NotFound:
        service.schedule.forget(lane, match_id)
    except (RedisError, RedisClusterException):
        raise
    except Exception as error:
        log.error("match_stuck", match=match_id, lane=lane, **fault(error))
        service.schedule.back_off(lane, match_id, service.now(), type(error).__name__)


def run_chore(name: str) -> None:
    try:
        for _ in range(_MOST_PIECES):
            if not all_chores()[name].run(worker_service.get()):
                return
    except STORE_ERRORS as error:
        log.warning("store_unavailable", chore=name, error=type(error).__name__)
    except Exception as error:
        log.error("chore_failed", chore=name, **fault(error))
