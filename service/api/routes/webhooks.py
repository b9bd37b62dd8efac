from dataclasses import asdict
from typing import Any

from flask import Response
from marshmallow import Schema, fields, validate

from eonlog.projections.matches.views import timestamp
from eonlog.referee.refusals import InvalidRequest, NotFound
from eonlog.service.accounts.records import Role
from eonlog.service.api.bodies import reply
from eonlog.service.api.replies import FLAG, TEXT, TIME, WHOLE, component, list_of, or_null, record
from eonlog.service.api.requests import Nothing
from eonlog.service.api.routing import Routes, caller, service
from eonlog.service.webhooks.addresses import RefusedAddress
from eonlog.service.webhooks.messages import EVENTS, trial_notice
from eonlog.service.webhooks.outbox import TURN_SPACE, Outbox
from eonlog.service.webhooks.subscriptions import Subscriptions, Webhook

routes = Routes("webhooks", "Being told of one's turns, and of matches' ends")

_PATH = "/v1/me/webhook"
_PLAYERS = (Role.PLAYER,)

_ATTEMPT = component(
    "WebhookAttempt", record({"id": TEXT, "at": TIME, "status": or_null(WHOLE), "error": or_null(TEXT)})
)
_FIELDS = {"url": TEXT, "events": list_of(TEXT), "active": FLAG, "waiting": WHOLE, "last_attempt": or_null(_ATTEMPT)}
_WEBHOOK = component("Webhook", record(_FIELDS))
_WITH_SECRET = component("WebhookWithSecret", record(_FIELDS | {"secret": TEXT}))
_QUEUED = component("WebhookQueued", record({"id": TEXT}))


class NewWebhook(Schema):
    url = fields.String(required=True, validate=validate.Length(1, 2000))
    events = fields.List(
        fields.String(validate=validate.OneOf(EVENTS)),
        load_default=lambda: list(EVENTS),
        validate=validate.Length(min=1),
        metadata={"description": "Left out: all of them"},
    )


@routes.route("PUT", _PATH, roles=_PLAYERS, body=NewWebhook, replies=_WITH_SECRET)
def set_my_webhook(body: dict[str, Any]) -> Response:
    """Set my webhook. Its new secret is shown this once"""
    player = caller().require().id
    try:
        webhook = service().part(Subscriptions).save(player, body["url"], body["events"])
    except RefusedAddress as refusal:
        raise InvalidRequest.about("url", str(refusal)) from None
    return reply(_describe(player, webhook) | {"secret": webhook.secret})


@routes.route("GET", _PATH, roles=_PLAYERS, replies=_WEBHOOK)
def get_my_webhook() -> Response:
    """Get my webhook, and how its last attempt went"""
    player = caller().require().id
    return reply(_describe(player, _webhook_of(player)))


@routes.route("DELETE", _PATH, roles=_PLAYERS, replies=None, status=204)
def remove_my_webhook() -> Response:
    """Remove my webhook, and what waits to be sent to it"""
    service().part(Subscriptions).remove(caller().require().id)
    removed = Response(status=204)
    del removed.headers["Content-Type"]
    return removed


@routes.route("POST", f"{_PATH}/test", roles=_PLAYERS, body=Nothing, replies=_QUEUED, status=202)
def test_my_webhook(_: dict[str, Any]) -> Response:
    """Have a `webhook.test` message sent to my webhook, in one attempt"""
    player, now = caller().require().id, service().now()
    if not _webhook_of(player).active:
        raise InvalidRequest("Your webhook is off, since its receiver answered 410. Set it again.")
    delivery = trial_notice(player, now)
    Outbox(service().redis, TURN_SPACE).add(delivery, now)
    return reply({"id": delivery.id}, 202)


def _webhook_of(player: str) -> Webhook:
    webhook = service().part(Subscriptions).get(player)
    if webhook is None:
        raise NotFound(f"You have no webhook. PUT {_PATH} sets one.")
    return webhook


def _describe(player: str, webhook: Webhook) -> dict[str, Any]:
    subscriptions = service().part(Subscriptions)
    attempt = subscriptions.last_attempt(player)
    return {
        "url": webhook.url,
        "events": webhook.events,
        "active": webhook.active,
        "waiting": subscriptions.waiting(player),
        "last_attempt": attempt and asdict(attempt) | {"at": timestamp(attempt.at)},
    }
