"""Routes for signing up, and for one's own account, tokens and prompts."""

from dataclasses import replace
from typing import Any

from marshmallow import Schema, fields, validate

from eonlog.pacing import paced
from eonlog.projections.matches.views import timestamp
from eonlog.service.accounts.records import Account, Accounts, Role, id_of_token
from eonlog.service.accounts.token_uses import hash_of
from eonlog.service.api.messages import Reply, Request, event_stream, no_content, page, parted_page, reply
from eonlog.service.api.reply_schemas import (
    ACCOUNT,
    ACCOUNT_WITH_TOKEN,
    FLAG,
    MATCH,
    TEXT,
    TIME,
    component,
    frames,
    or_null,
    paged,
    record,
)
from eonlog.service.api.routing import EVENT_STREAM, Limit, Routes
from eonlog.service.api.schemas import Naming, Nothing, PlacePaging
from eonlog.service.matches.access import Unauthenticated

routes = Routes("players", "Signing up, and one's own account")

_FRAMES = frames("MyFrame", {"prompt": MATCH})
RECOVERY_CODE = component("RecoveryCode", record({"code": TEXT}))
TOKEN = component(
    "Token", record({"id": TEXT, "device": or_null(TEXT), "last_used_at": or_null(TIME), "current": FLAG})
)
NEW_TOKEN = component("NewToken", record({"id": TEXT, "token": TEXT}))


class SigningUp(Naming):
    invitation = fields.String(
        load_default=None, validate=validate.Length(max=200), metadata={"description": "Its code, in a closed club"}
    )


class Recovering(Schema):
    code = fields.String(required=True, validate=validate.Length(max=200))


@routes.route(
    "POST", "/v1/players", body=SigningUp, replies=ACCOUNT_WITH_TOKEN, status=201, headers=("Idempotency-Key",)
)
def create_player(request: Request) -> Reply:
    """Sign up. The token is shown this once"""
    name, code = request.body["name"], request.body["invitation"]
    key = request.headers.get("idempotency-key")
    account, token = request.service.sign_ups.sign_up(name, request.address, code, request.caller.account, key)
    return reply(describe_account(account) | {"token": token}, 201)


@routes.route("GET", "/v1/me", roles=(), replies=ACCOUNT)
def get_me(request: Request) -> Reply:
    """Get my account"""
    return reply(describe_account(request.service.accounts.get(request.caller.require().id)))


@routes.route("PATCH", "/v1/me", roles=(), body=Naming, replies=ACCOUNT)
def rename_me(request: Request) -> Reply:
    """Change my name"""
    account = request.service.accounts.change_own(request.caller.require(), lambda old: replace(old, **request.body))
    return reply(describe_account(account))


@routes.route("DELETE", "/v1/me", roles=(), replies=None, status=204, while_suspended=True)
def erase_me(request: Request) -> Reply:
    """Erase my account, and leave or resign my unfinished matches"""
    request.service.erasure.begin(request.caller.require().id)
    return no_content()


@routes.route("POST", "/v1/me/token", roles=(), body=Nothing, replies=ACCOUNT_WITH_TOKEN)
def replace_my_token(request: Request) -> Reply:
    """Replace my token, and end my other tokens, recovery code and webhook. The old one works until the new is used"""
    account, token = request.service.accounts.replace_token(request.caller.require())
    return reply(describe_account(account) | {"token": token})


@routes.route("GET", "/v1/me/tokens", roles=(), replies=paged("TokenPage", TOKEN))
def list_my_tokens(request: Request) -> Reply:
    """List my devices' tokens, the most recently used first"""
    return page(describe_tokens(request.service.accounts, request.caller.require()))


@routes.route("POST", "/v1/me/tokens", roles=(Role.PLAYER,), body=Nothing, replies=NEW_TOKEN, status=201)
def add_my_token(request: Request) -> Reply:
    """Make a token for another device. It is shown this once. Beyond 20, the least recently used one ends"""
    token = request.service.accounts.add_own_token(request.caller.require())
    return reply({"id": id_of_token(hash_of(token)), "token": token}, 201)


@routes.route(
    "DELETE", "/v1/me/tokens/<token_id>", roles=(Role.PLAYER,), replies=None, status=204, while_suspended=True
)
def end_my_token(request: Request, token_id: str) -> Reply:
    """End one of my tokens, by its id. It may be the one that asks"""
    request.service.accounts.end_token(request.caller.require(), token_id)
    return no_content()


@routes.route("POST", "/v1/me/recovery-code", roles=(Role.PLAYER,), body=Nothing, replies=RECOVERY_CODE)
def make_recovery_code(request: Request) -> Reply:
    """Make a code with which I can get a new token. It is shown this once, and replaces any earlier one"""
    return reply({"code": request.service.recovery.issue(request.caller.require())})


@routes.route("POST", "/v1/recover", body=Recovering, replies=ACCOUNT_WITH_TOKEN)
def recover_account(request: Request) -> Reply:
    """Trade a recovery code for a new token, whose first use spends the code and retires all other tokens"""
    account, token = request.service.recovery.recover(request.body["code"])
    return reply(describe_account(account) | {"token": token})


@routes.route("GET", "/v1/me/prompts", roles=(), query=PlacePaging, replies=paged("MatchPage", MATCH))
def list_my_prompts(request: Request) -> Reply:
    """List the matches that wait for me"""
    who = request.caller
    matches, cursor = request.service.queries.waiting_for(who.require().id, **request.query)
    return parted_page((request.service.renderer.match(who, match) for match in paced(matches)), cursor)


@routes.route("GET", "/v1/me/stream", roles=(), replies=_FRAMES, content_type=EVENT_STREAM, limit=Limit.SLOT)
async def stream_my_prompts(request: Request) -> Reply:
    """Follow the matches that wait for me: each `prompt` frame holds one match"""
    return event_stream(request.service.streams.prompts(request.authenticate, request.caller.require().id))


def describe_account(account: Account | None) -> dict[str, Any]:
    if account is None:
        raise Unauthenticated("This account has been erased.")
    shown = {"id": account.id, "name": account.name, "role": account.role, "created_at": timestamp(account.created_at)}
    has = {"has_recovery_code": account.recovery_hash is not None, "has_webhook": account.webhook is not None}
    return shown | has | {"suspended": account.suspended, "suspension": _suspension(account), "packs": account.packs}


def describe_tokens(accounts: Accounts, account: Account) -> list[dict[str, Any]]:
    return [
        {
            "id": id_of_token(token_hash),
            "device": use.device,
            "last_used_at": timestamp(use.at) if use.at else None,
            "current": token_hash == account.caller_hash,
        }
        for token_hash, use in accounts.tokens_of(account.id).items()
    ]


def _suspension(account: Account) -> dict[str, Any] | None:
    kept = account.suspension or {"reason": "", "at": None}
    return kept | {"at": timestamp(kept["at"])} if account.suspended else None
