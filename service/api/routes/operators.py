from typing import Any

import orjson
from flask import Response

from eonlog.events.records import CorruptLog, Record
from eonlog.events.store.operators_log import LOG_NAME
from eonlog.service.accounts.records import Role
from eonlog.service.api.bodies import page
from eonlog.service.api.replies import OBJECT, TEXT, component, paged, record
from eonlog.service.api.requests import Paging
from eonlog.service.api.routing import Routes, service

routes = Routes("operators", "What operators did")

RECORD = component("OperatorsLogRecord", record({"event": OBJECT, "hash": TEXT, "key": TEXT, "sig": TEXT}))


@routes.route(
    "GET",
    "/v1/operators-log",
    roles=(Role.OPERATOR, Role.AUDITOR),
    query=Paging,
    replies=paged("OperatorsLogPage", RECORD),
)
def list_operators_log(query: dict[str, Any]) -> Response:
    """List the operators' log as signed records, oldest first. The cursor is the last `seq` that you have"""
    found = service().operators_log.read(query["cursor"], query["limit"] + 1)
    shown = found[: query["limit"]]
    return page([_describe(each) for each in shown], str(shown[-1].seq) if len(found) > len(shown) else None)


def _describe(stored: Record) -> dict[str, Any]:
    try:
        return stored.describe()
    except orjson.JSONDecodeError:
        raise CorruptLog(LOG_NAME, stored.seq, "it is not an event") from None
