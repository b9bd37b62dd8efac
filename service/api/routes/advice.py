"""The route that asks what the strongest bot would play."""

from eonlog.service.api.messages import Reply, Request, reply
from eonlog.service.api.reply_schemas import OBJECT, TEXT, component, or_null, record
from eonlog.service.api.routing import Routes
from eonlog.service.api.schemas import AdviceQuery

routes = Routes("advice", "What the strongest bot would play")

_ACTION = or_null(TEXT) | {"description": "Null if it would leave an optional prompt unanswered"}
ADVICE = component("Advice", record({"action": _ACTION, "args": OBJECT}))


@routes.route("GET", "/v1/matches/<match_id>/advice", query=AdviceQuery, replies=ADVICE, headers=("Eonlog-Invite",))
async def get_advice(request: Request, match_id: str) -> Reply:
    """Get what `expert` would play from one seat's view: after the end, or in my unrated match against bots"""
    at, eyes = request.query.get("at"), request.query["eyes"]
    return reply(await request.service.advice.ask(request.caller, request.address, match_id, at, eyes))
