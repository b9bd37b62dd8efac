from marshmallow import Schema, fields, validate

from eonlog.service.accounts.records import Role
from eonlog.service.api.messages import Reply, Request, reply
from eonlog.service.api.reply_schemas import TEXT, component, record
from eonlog.service.api.routing import Routes

routes = Routes("damage", "Logs that are not as they were written")

_MATCH = "/v1/matches/<match_id>"
_CLOSING = component("ClosedMatch", record({"account": TEXT, "match": TEXT, "cause": TEXT, "reason": TEXT}))


class Closing(Schema):
    reason = fields.String(
        load_default="", validate=validate.Length(max=500), metadata={"description": "For the operators' log"}
    )


@routes.route(
    "GET", f"{_MATCH}/stored", roles=(Role.OPERATOR, Role.AUDITOR), replies=TEXT, content_type="application/x-ndjson"
)
def get_stored_log(request: Request, match_id: str) -> Reply:
    """Download a match's log exactly as it is stored, damaged or not. An archived one comes as its gzip file"""
    data, is_gzip = request.service.damaged_logs.as_stored(request.caller, match_id)
    return reply(data, content_type="application/gzip" if is_gzip else "application/x-ndjson")


@routes.route("POST", f"{_MATCH}/close", roles=(Role.OPERATOR,), body=Closing, replies=_CLOSING)
def close_match(request: Request, match_id: str) -> Reply:
    """Take a match whose log is damaged out of play and out of the lists, for good. Its log is not touched"""
    return reply(request.service.damaged_logs.close(request.caller, match_id, request.body["reason"]))
