"""Routes by which a player sets, reads, tests and removes their webhook."""

from dataclasses import asdict
from typing import Any

from marshmallow import Schema, fields, validate

from eonlog.projections.matches.views import timestamp
from eonlog.referee.refusals import InvalidRequest
from eonlog.service.accounts.records import Role
from eonlog.service.api.messages import Reply, Request, no_content, reply
from eonlog.service.api.reply_schemas import FLAG, TEXT, TIME, WHOLE, component, list_of, or_null, record
from eonlog.service.api.routing import Routes
from eonlog.service.api.schemas import Nothing
from eonlog.service.webhooks.addresses import RefusedAddress
from eonlog.service.webhooks.forms import Form
from eonlog.service.webhooks.messages import DEFAULT_EVENTS, EVENTS
from eonlog.service.webhooks.subscriptions import Subscriptions, Webhook

routes = Routes("webhooks", "Being told of one's turns and notices")

_PATH = "/v1/me/webhook"
_PLAYERS = (Role.PLAYER,)
_SITE = r"https?://([A-Za-z0-9.-]{1,253}|\[[0-9a-f:]{2,39}\])(:[0-9]{1,5})?\Z"

_ATTEMPT = component(
    "WebhookAttempt", record({"id": TEXT, "at": TIME, "status": or_null(WHOLE), "error": or_null(TEXT)})
)
_FIELDS = {"url": TEXT, "events": list_of(TEXT), "active": FLAG, "waiting": WHOLE, "last_attempt": or_null(_ATTEMPT)}
_FIELDS |= {"format": TEXT, "site": or_null(TEXT)}
_TROUBLE = {
    "why_off": TEXT | {"description": "Only while it is not `active`"},
    "held_until": TIME | {"description": "Only while its receiver has asked to be sent nothing"},
}
WEBHOOK = component("Webhook", record(_FIELDS, _TROUBLE))
_WITH_SECRET = component("WebhookWithSecret", record(_FIELDS | {"secret": TEXT}, _TROUBLE))
_QUEUED = component("WebhookQueued", record({"id": TEXT}))


class NewWebhook(Schema):
    url = fields.String(required=True, validate=validate.Length(1, 2000))
    events = fields.List(
        fields.String(validate=validate.OneOf(EVENTS)),
        load_default=lambda: list(DEFAULT_EVENTS),
        validate=validate.Length(min=1),
        metadata={"description": "Left out: turns and endings"},
    )
    format = fields.String(load_default=Form.STANDARD.value, validate=validate.OneOf([form.value for form in Form]))
    site = fields.String(
        load_default=None,
        validate=validate.Regexp(_SITE, error="Give an origin such as https://example.org."),
        metadata={"description": "Where I open the web table. A chat message links to its match there"},
    )


@routes.route("PUT", _PATH, roles=_PLAYERS, body=NewWebhook, replies=_WITH_SECRET)
def set_my_webhook(request: Request) -> Reply:
    """Set my webhook. Its new secret is shown this once"""
    player, body = request.caller.require(), request.body
    try:
        webhook = request.service.subscriptions.save(
            player, body["url"], body["events"], Form(body["format"]), body["site"]
        )
    except RefusedAddress as refusal:
        raise InvalidRequest.about("url", str(refusal)) from None
    return reply(describe_webhook(request.service.subscriptions, player.id, webhook) | {"secret": webhook.secret})


@routes.route("GET", _PATH, roles=_PLAYERS, replies=WEBHOOK)
def get_my_webhook(request: Request) -> Reply:
    """Get my webhook, and how its last attempt went"""
    player = request.caller.require().id
    return reply(describe_webhook(request.service.subscriptions, player, request.service.subscriptions.require(player)))


@routes.route("DELETE", _PATH, roles=_PLAYERS, replies=None, status=204)
def remove_my_webhook(request: Request) -> Reply:
    """Remove my webhook, and what waits to be sent to it"""
    request.service.subscriptions.remove(request.caller.require().id)
    return no_content()


@routes.route("POST", f"{_PATH}/test", roles=_PLAYERS, body=Nothing, replies=_QUEUED, status=202)
def test_my_webhook(request: Request) -> Reply:
    """Have a `webhook.test` message sent to my webhook, and not sent again if it fails"""
    return reply({"id": request.service.subscriptions.send_trial(request.caller.require().id).id}, 202)


def describe_webhook(subscriptions: Subscriptions, player: str, webhook: Webhook) -> dict[str, Any]:
    attempt = subscriptions.last_attempt(player)
    trouble = {"why_off": webhook.why_off, "held_until": timestamp(subscriptions.held_until(webhook))}
    return {
        "url": webhook.url,
        "events": webhook.events,
        "format": webhook.format,
        "site": webhook.site,
        "active": webhook.active,
        "waiting": subscriptions.waiting(player),
        "last_attempt": attempt and asdict(attempt) | {"at": timestamp(attempt.at)},
        **{name: value for name, value in trouble.items() if value},
    }
