"""Routes by which staff download a log as it is stored, and close a damaged one."""

from marshmallow import Schema, fields, validate

from eonlog.service.accounts.records import Role
from eonlog.service.api.downloads import BYTES, JSON_LINES, download
from eonlog.service.api.messages import Reply, Request, reply
from eonlog.service.api.reply_schemas import TEXT, component, record
from eonlog.service.api.routing import Routes

routes = Routes("damage", "Logs that are not as they were written")

_STAFF = (Role.OPERATOR, Role.AUDITOR)
_LOG = "/v1/logs/<stream>"
_MATCH = "/v1/matches/<match_id>"
_CLOSING = component("ClosedMatch", record({"account": TEXT, "match": TEXT, "cause": TEXT, "reason": TEXT}))


class Closing(Schema):
    reason = fields.String(
        load_default="",
        validate=validate.Length(max=500),
        metadata={"description": "Kept for good, and shown to players"},
    )


@routes.route("GET", f"{_LOG}/stored", roles=_STAFF, replies=TEXT, content_type=JSON_LINES, or_as=BYTES)
def download_log(request: Request, stream: str) -> Reply:
    """Download a log exactly as it is stored, damaged or not: a match's or a tournament's by its id, or `operators`"""
    data, is_gzip = request.service.damaged_logs.as_stored(request.caller, stream)
    return download(request, data, "application/gzip" if is_gzip else JSON_LINES, BYTES)


@routes.route("POST", f"{_LOG}/close", roles=(Role.OPERATOR,), body=Closing, replies=_CLOSING)
def close_log(request: Request, stream: str) -> Reply:
    """Close a damaged log, which is not touched. A match or a tournament ends for good; the operators' log goes on"""
    return reply(request.service.damaged_logs.close(request.caller, stream, request.body["reason"]))


@routes.route("GET", f"{_MATCH}/stored", roles=_STAFF, replies=TEXT, content_type=JSON_LINES, or_as=BYTES)
def get_stored_log(request: Request, match_id: str) -> Reply:
    """Download a match's log exactly as it is stored, damaged or not. An archived one comes as its gzip file"""
    return download_log(request, match_id)


@routes.route("POST", f"{_MATCH}/close", roles=(Role.OPERATOR,), body=Closing, replies=_CLOSING)
def close_match(request: Request, match_id: str) -> Reply:
    """Take a match whose log is damaged out of play and out of the lists, for good. Its log is not touched"""
    return close_log(request, match_id)
