"""Routes that export all that the service holds on a player."""

from dataclasses import replace

from marshmallow import Schema, fields, validate

from eonlog.pacing import count_as_heavy
from eonlog.service.accounts.records import Role
from eonlog.service.api.messages import Reply, Request, reply
from eonlog.service.api.player_export import CURSOR, PlayerExport
from eonlog.service.api.reply_schemas import ACCOUNT, SUMMARY, TEXT, TIME, WHOLE, component, list_of, or_null, record
from eonlog.service.api.routes import tournaments
from eonlog.service.api.routes.club import NOTICE, SEEK
from eonlog.service.api.routes.moderation import REPORT
from eonlog.service.api.routes.players import TOKEN
from eonlog.service.api.routes.ratings import RATING, STEP, player_of
from eonlog.service.api.routes.sign_in import IDENTITY
from eonlog.service.api.routes.webhooks import WEBHOOK
from eonlog.service.api.routing import Routes
from eonlog.service.matches.access import Unauthenticated

routes = Routes("exports", "All that the service holds on a player")

_SAID = component("OwnMessage", record({"match": TEXT, "seq": WHOLE, "seat": WHOLE, "at": TIME, "text": TEXT}))
_ACT = component("OperatorsAct", record({"type": TEXT, "at": TIME, "reason": or_null(TEXT)}))
_ENTRY = component(
    "OwnTournament", record({"tournament": tournaments.SUMMARY, "standing": or_null(tournaments.STANDING)})
)
_EXPORT = component(
    "PlayerExport",
    record(
        {
            "exported_at": TIME,
            "account": ACCOUNT,
            "webhook": or_null(WEBHOOK),
            "seek": or_null(SEEK),
            "tokens": list_of(TOKEN),
            "identities": list_of(IDENTITY),
            "muted": list_of(TEXT),
            "ratings": list_of(RATING),
            "notices": list_of(NOTICE),
            "reports": list_of(REPORT),
            "operators_acts": list_of(_ACT),
            "tournaments": list_of(_ENTRY),
            "talk": list_of(_SAID),
            "rated_matches": list_of(STEP),
            "matches": list_of(SUMMARY),
            "next": or_null(TEXT) | {"description": "Send it as `cursor`, and append each list of that reply"},
        }
    ),
)


class ExportQuery(Schema):
    cursor = fields.String(
        load_default=None,
        validate=validate.Regexp(CURSOR, error="Send a reply's `next` whole, as it was given."),
        metadata={"description": "A reply's `next`"},
    )


@routes.route("GET", "/v1/me/export", roles=(), query=ExportQuery, replies=_EXPORT)
def export_me(request: Request) -> Reply:
    """Get all that the service holds on me"""
    count_as_heavy()
    me = request.caller.require()
    if (account := request.service.accounts.get(me.id)) is None:
        raise Unauthenticated("This account has been erased.")
    export = PlayerExport(request.service, replace(account, caller_hash=me.caller_hash))
    return reply(export.page(request.query["cursor"]))


@routes.route("GET", "/v1/players/<player_id>/export", roles=(Role.OPERATOR,), query=ExportQuery, replies=_EXPORT)
def export_player(request: Request, player_id: str) -> Reply:
    """Get all that the service holds on a player, as they would. It goes into the operators' log, and their export"""
    count_as_heavy()
    account = player_of(request.service, player_id)
    request.service.operators_log.note("player_exported", {"account": request.caller.id, "player": player_id})
    return reply(PlayerExport(request.service, account, is_for_operator=True).page(request.query["cursor"]))
