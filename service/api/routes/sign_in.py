"""Routes for signing in by a provider or a trusted backend, and for linking identities."""

from typing import TYPE_CHECKING, Any

from marshmallow import Schema, ValidationError, fields, validate, validates_schema

from eonlog.loop import in_thread
from eonlog.projections.matches.views import timestamp
from eonlog.referee.refusals import Forbidden
from eonlog.service.accounts.identities import Identity
from eonlog.service.accounts.records import Role
from eonlog.service.api.messages import Reply, Request, no_content, page, reply
from eonlog.service.api.reply_schemas import (
    ACCOUNT_WITH_TOKEN,
    FLAG,
    TEXT,
    TIME,
    component,
    one_of,
    or_null,
    paged,
    record,
)
from eonlog.service.api.routes.players import SigningUp, describe_account
from eonlog.service.api.routing import Routes
from eonlog.service.api.schemas import Naming, check_name
from eonlog.service.limits import ID_TOKENS
from eonlog.settings import WAYS_TO_SIGN_UP

if TYPE_CHECKING:
    from eonlog.service.sign_in.id_tokens import IdTokens

routes = Routes("sign-in", "Signing in by an identity from elsewhere")

_PLAYERS = (Role.PLAYER,)
_NO_NAME = "Player"

WAYS_IN = component(
    "WaysIn",
    record(
        {
            "sign_up": one_of(*WAYS_TO_SIGN_UP),
            "provider": or_null(component("Provider", record({"name": TEXT, "issuer": TEXT, "client_id": TEXT}))),
        }
    ),
)
AUTHORIZATION = component("Authorization", record({"authorization_endpoint": TEXT}))
ID_TOKEN = component("IdToken", record({"id_token": TEXT}))
IDENTITY = component(
    "Identity",
    record(
        {
            "id": TEXT,
            "issuer": or_null(TEXT) | {"description": "Null for a trusted backend's"},
            "subject": TEXT,
            "linked_at": TIME,
            "confirmed": FLAG | {"description": "If not, it signs nobody in until it is linked again"},
        }
    ),
)


def _text(most: int, about: str, *, required: bool = False) -> fields.String:
    return fields.String(required=required, validate=validate.Length(1, most), metadata={"description": about})


class SigningIn(SigningUp):
    id_token = _text(16_384, "From the provider, for this server's client")
    external_id = _text(255, "For a trusted backend, in place of `id_token`: its own id of the person")
    link_to = _text(200, "With `external_id`: the token of a player to whom the id is first linked")
    name = fields.String(validate=[validate.Length(1, 64), check_name], metadata={"description": "For a new account"})

    @validates_schema
    def check_form(self, body: dict[str, Any], **_: Any) -> None:
        if ("id_token" in body) == ("external_id" in body):
            raise ValidationError("Send either `id_token` or `external_id`.")
        if "link_to" in body and "id_token" in body:
            raise ValidationError("It goes with `external_id`. POST /v1/me/identities links an id token.", "link_to")


class Exchanging(Schema):
    code = _text(4096, "As the provider sent it back", required=True)
    code_verifier = _text(128, "Of PKCE", required=True)
    redirect_uri = _text(2000, "As in the request to the provider", required=True)
    nonce = _text(255, "As in the request to the provider", required=True)


class Linking(Schema):
    id_token = _text(16_384, "From the provider, for this server's client", required=True)


@routes.route("GET", "/v1/sign-in", replies=WAYS_IN)
def get_ways_in(request: Request) -> Reply:
    """Get who may sign up, and the OpenID Connect provider, if there is one"""
    settings = request.service.settings
    provider = {"name": settings.provider_name, "issuer": settings.oidc_issuer, "client_id": settings.oidc_client}
    return reply({"sign_up": settings.sign_up, "provider": provider if settings.oidc_issuer else None})


@routes.route(
    "POST", "/v1/sign-in", body=SigningIn, replies=ACCOUNT_WITH_TOKEN, while_suspended=True, for_backends=True
)
async def sign_in(request: Request) -> Reply:
    """Get a new token for the account of an identity. The account is made on first use"""
    sign_ins, body, caller = request.service.sign_ins, request.body, request.caller
    if "external_id" in body:
        if caller.require().role is not Role.SIGN_IN:
            raise Forbidden("`external_id` needs a token from `eonlog token create --for sign-in`.")
        name = body.get("name", _NO_NAME)
        account, token = await in_thread(sign_ins.by_backend, body["external_id"], name, body.get("link_to"))
    else:
        proof = await (await _id_tokens(request)).check(body["id_token"])
        usable = (each for each in proof.names if not Naming().validate({"name": each}))
        name = body.get("name") or next(usable, _NO_NAME)
        account, token = await in_thread(sign_ins.by_id_token, proof, name, request.address, body.get("invitation"))
    return reply(describe_account(account) | {"token": token})


@routes.route("GET", "/v1/sign-in/authorization", replies=AUTHORIZATION)
async def get_authorization_endpoint(request: Request) -> Reply:
    """Get the provider's address to which a page sends a person who wants to sign in"""
    return reply({"authorization_endpoint": await (await _id_tokens(request)).provider.authorization_endpoint()})


@routes.route("POST", "/v1/sign-in/code", body=Exchanging, replies=ID_TOKEN, while_suspended=True)
async def exchange_code(request: Request) -> Reply:
    """Trade the code with which the provider sent a person back for an id token"""
    id_tokens, body = await _id_tokens(request), request.body
    id_token = await id_tokens.provider.exchange(body["code"], body["code_verifier"], body["redirect_uri"])
    await id_tokens.check(id_token, body["nonce"])
    return reply({"id_token": id_token})


@routes.route("GET", "/v1/me/identities", roles=_PLAYERS, replies=paged("IdentityPage", IDENTITY))
def list_my_identities(request: Request) -> Reply:
    """List the identities that are linked to my account"""
    account = request.service.accounts.get(request.caller.require().id)
    return page([*map(describe_identity, account.identities if account else ())])


@routes.route("POST", "/v1/me/identities", roles=_PLAYERS, body=Linking, replies=IDENTITY)
async def link_identity(request: Request) -> Reply:
    """Link an identity to my account, or confirm one again"""
    proof = await (await _id_tokens(request)).check(request.body["id_token"])
    linked = await in_thread(request.service.sign_ins.link, request.caller.require(), proof, request.address)
    return reply(describe_identity(linked))


@routes.route("DELETE", "/v1/me/identities/<identity_id>", roles=_PLAYERS, replies=None, status=204)
def unlink_identity(request: Request, identity_id: str) -> Reply:
    """Unlink an identity. The tokens that it gave keep working"""
    request.service.sign_ins.unlink(request.caller.require(), identity_id)
    return no_content()


def describe_identity(identity: Identity) -> dict[str, Any]:
    return vars(identity) | {"linked_at": timestamp(identity.linked_at)}


async def _id_tokens(request: Request) -> "IdTokens":
    """The checker of id tokens. Each call counts against a limit, since it may cost the provider a request."""
    service = request.service
    if service.id_tokens is None:
        raise Forbidden("This server has no sign-in provider. An operator can set one with `--oidc-issuer`.")
    await in_thread(service.allowances.take, "sign_ins", request.address, ID_TOKENS, "Your address signs in too often.")
    return service.id_tokens
