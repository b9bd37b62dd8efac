"""Routes that list, search and check the operators' log."""

from typing import Any

import orjson
from marshmallow import Schema, fields, validate

from eonlog.events.records import CorruptLog, Record
from eonlog.events.redis.redis_keys import OPERATORS_LOG
from eonlog.service.accounts.records import Role
from eonlog.service.api.messages import Reply, Request, page, reply
from eonlog.service.api.reply_schemas import (
    FLAG,
    OBJECT,
    TEXT,
    TIME,
    WHOLE,
    component,
    list_of,
    map_of,
    or_null,
    paged,
    record,
)
from eonlog.service.api.routing import Routes
from eonlog.service.api.schemas import MOST_PAGE_ITEMS, Paging

routes = Routes("operators", "What operators did")

RECORD = component("OperatorsLogRecord", record({"event": OBJECT, "hash": TEXT, "key": TEXT, "sig": TEXT}))
_FAULT = {"description": "Why the entry cannot be believed. Null if it is intact, signed, and follows the one before"}
ROW = component(
    "OperatorsLogRow",
    record(
        {"seq": WHOLE, "at": or_null(TIME), "type": TEXT, "data": OBJECT, "hash": TEXT, "fault": or_null(TEXT) | _FAULT}
        | {"names": map_of(or_null(TEXT)) | {"description": "Of the accounts in `data`. Null once revoked or erased"}},
        {"run": record({"count": WHOLE, "from_seq": WHOLE, "from_at": TIME, "as": list_of(TEXT)})},
    ),
)
CHECK = component(
    "OperatorsLogCheck",
    record(
        {"ok": FLAG, "events": WHOLE, "faults": list_of(record({"seq": WHOLE, "detail": TEXT})), "faulty": WHOLE}
        | {"types": list_of(TEXT), "accounts": map_of(or_null(TEXT))},
        {"closed": FLAG | {"description": "Only with faults: whether an operator has closed them all"}},
    ),
)


class RowSearch(Schema):
    limit = fields.Integer(load_default=50, validate=validate.Range(1, MOST_PAGE_ITEMS))
    cursor = fields.String(
        load_default=None,
        validate=validate.Regexp(r"^[0-9]{1,19}-[0-9]{1,19}\Z"),
        metadata={"description": "A reply's `next`"},
    )
    event_type = fields.String(data_key="type", load_default=None)
    account = fields.String(load_default=None, metadata={"description": "The id of a token"})
    text = fields.String(load_default="", metadata={"description": "Part of an id or a reason, in any case"})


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


@routes.route(
    "GET",
    "/v1/operators-log/rows",
    roles=(Role.OPERATOR, Role.AUDITOR),
    query=RowSearch,
    replies=paged("OperatorsLogRowPage", ROW),
)
def search_operators_log(request: Request) -> Reply:
    """Search the operators' log, newest first, with each entry checked. A run of looks at one match is one row"""
    return page(*request.service.log_review.rows(**request.query))


@routes.route("GET", "/v1/operators-log/check", roles=(Role.OPERATOR, Role.AUDITOR), replies=CHECK)
def check_operators_log(request: Request) -> Reply:
    """Check the chain and the signatures of the whole operators' log"""
    return reply(request.service.log_review.check())


def _describe(stored: Record) -> dict[str, Any]:
    try:
        return stored.describe()
    except orjson.JSONDecodeError:
        raise CorruptLog(OPERATORS_LOG, stored.seq, "it is not an event") from None
