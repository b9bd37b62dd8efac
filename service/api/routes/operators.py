from typing import Any

import orjson

from eonlog.events.records import CorruptLog, Record
from eonlog.events.redis.redis_keys import OPERATORS_LOG
from eonlog.service.accounts.records import Role
from eonlog.service.api.messages import Reply, Request, page
from eonlog.service.api.reply_schemas import OBJECT, TEXT, component, paged, record
from eonlog.service.api.routing import Routes
from eonlog.service.api.schemas import Paging

routes = Routes("operators", "What operators did")

RECORD = component("OperatorsLogRecord", record({"event": OBJECT, "hash": TEXT, "key": TEXT, "sig": TEXT}))


@routes.route(
    "GET",
    "/v1/operators-log",
    roles=(Role.OPERATOR, Role.AUDITOR),
    query=Paging,
    replies=paged("OperatorsLogPage", RECORD),
)
def list_operators_log(request: Request) -> Reply:
    """List the operators' log as signed records, oldest first. The cursor is the last `seq` that you have"""
    found = request.service.operators_log.read(request.query["cursor"], request.query["limit"] + 1)
    shown = found[: request.query["limit"]]
    return page([_describe(each) for each in shown], str(shown[-1].seq) if len(found) > len(shown) else None)


def _describe(stored: Record) -> dict[str, Any]:
    try:
        return stored.describe()
    except orjson.JSONDecodeError:
        raise CorruptLog(OPERATORS_LOG, stored.seq, "it is not an event") from None
