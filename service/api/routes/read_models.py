"""Routes that read the rows of plug-ins' read models."""

from collections.abc import Callable
from typing import Any

import orjson
from marshmallow import Schema, fields, validate

from eonlog.projections.plug_ins.model import MOST_KEY_LETTERS
from eonlog.projections.plug_ins.stored import PUBLIC, Page, Stored
from eonlog.referee.refusals import NotFound, Refusal
from eonlog.service.accounts.records import Role
from eonlog.service.api.messages import Reply, Request, page, reply
from eonlog.service.api.reply_schemas import TEXT, component, paged, record
from eonlog.service.api.routing import Routes
from eonlog.service.api.schemas import MOST_PAGE_ITEMS

routes = Routes("read-models", "The read models that plug-ins bring. Those that are not public are for the staff")

_ROW = component("ReadModelRow", record({"key": TEXT, "value": {"description": "Any JSON"}}))
_KEY = validate.Length(max=MOST_KEY_LETTERS)


class NotBuilt(Refusal):
    code = "unavailable"


class RowListing(Schema):
    prefix = fields.String(load_default="", validate=_KEY, metadata={"description": "Only keys that begin with it"})
    limit = fields.Integer(load_default=100, validate=validate.Range(1, MOST_PAGE_ITEMS))
    cursor = fields.String(load_default="", validate=_KEY, metadata={"description": "A reply's `next`"})


@routes.route("GET", "/v1/read-models/<name>", query=RowListing, replies=paged("ReadModelRowPage", _ROW))
def list_read_model_rows(request: Request, name: str) -> Reply:
    """List a read model's rows, in the order of their keys"""
    query = request.query
    found = _read(request, name, lambda stored: stored.page(query["prefix"], query["cursor"], query["limit"]))
    return page([_describe(*row) for row in found.rows], found.rows[-1][0] if found.has_more else None)


@routes.route("GET", "/v1/read-models/<name>/<path:key>", replies=_ROW)
def get_read_model_row(request: Request, name: str, key: str) -> Reply:
    """Read one row of a read model"""
    if not (rows := _read(request, name, lambda stored: stored.row(key)).rows):
        raise NotFound("The read model has no such key.")
    return reply(_describe(*rows[0]))


def _read(request: Request, name: str, read: Callable[[Stored], Page]) -> Page:
    if (stored := request.service.plug_ins.stored(name)) is None:
        raise NotFound("There is no such read model.")
    if not (found := read(stored)).readers:
        raise NotBuilt("This read model has yet to be built. GET /v1/status says how it is doing.")
    if found.readers != PUBLIC:
        request.caller.require(Role.OPERATOR, Role.AUDITOR)
    return found


def _describe(key: str, value: bytes) -> dict[str, Any]:
    return {"key": key, "value": orjson.Fragment(value)}
