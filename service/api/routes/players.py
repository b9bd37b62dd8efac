from dataclasses import replace
from typing import Any

import orjson

from eonlog.projections.match_index import place_at
from eonlog.projections.matches.views import timestamp
from eonlog.service.accounts.records import Account
from eonlog.service.api.messages import Reply, Request, event_stream, no_content, page, reply
from eonlog.service.api.reply_schemas import ACCOUNT, ACCOUNT_WITH_TOKEN, MATCH, TEXT, paged
from eonlog.service.api.routing import EVENT_STREAM, Limit, Routes
from eonlog.service.api.schemas import Naming, Nothing, PlacePaging
from eonlog.service.matches.access import Unauthenticated

routes = Routes("players", "Signing up, and one's own account")


@routes.route("POST", "/v1/players", body=Naming, replies=ACCOUNT_WITH_TOKEN, status=201)
def create_player(request: Request) -> Reply:
    """Sign up. The token is shown this once"""
    account, token = request.service.accounts.sign_up(request.body["name"], request.address)
    return reply(_describe(account) | {"token": token}, 201)


@routes.route("GET", "/v1/me", roles=(), replies=ACCOUNT)
def get_me(request: Request) -> Reply:
    """Get my account"""
    return reply(_describe(request.service.accounts.get(request.caller.require().id)))


@routes.route("PATCH", "/v1/me", roles=(), body=Naming, replies=ACCOUNT)
def rename_me(request: Request) -> Reply:
    """Change my name"""
    return reply(
        _describe(
            request.service.accounts.change(request.caller.require().id, lambda old: replace(old, **request.body))
        )
    )


@routes.route("DELETE", "/v1/me", roles=(), replies=None, status=204)
def erase_me(request: Request) -> Reply:
    """Erase my account, after leaving or resigning my unfinished matches"""
    request.service.commands.erase_account(request.caller)
    return no_content()


@routes.route("POST", "/v1/me/token", roles=(), body=Nothing, replies=ACCOUNT_WITH_TOKEN)
def replace_my_token(request: Request) -> Reply:
    """Replace my token. Its first use retires the old one"""
    account_id = request.caller.require().id
    token = request.service.accounts.replace_token(account_id)
    return reply(_describe(request.service.accounts.get(account_id)) | {"token": token})


@routes.route("GET", "/v1/me/prompts", roles=(), query=PlacePaging, replies=paged("MatchPage", MATCH))
def list_my_prompts(request: Request) -> Reply:
    """List the matches that wait for me"""
    who = request.caller
    waiting = {
        f"{place_at(m.terms.created_at)}|{m.id}": m for m in request.service.queries.waiting_for(who.require().id)
    }
    places = [place for place in waiting if place < request.query.get("cursor", "~")]
    shown = places[: request.query["limit"]]
    items = [orjson.Fragment(request.service.renderer.match(who, waiting[place])) for place in shown]
    return page(items, shown[-1] if len(places) > len(shown) else None)


@routes.route("GET", "/v1/me/stream", roles=(), replies=TEXT, content_type=EVENT_STREAM, limit=Limit.SLOT)
def stream_my_prompts(request: Request) -> Reply:
    """Follow the matches that wait for me: each `prompt` frame holds one match"""
    return event_stream(request.service.streams.prompts(request.authenticate, request.caller.require().id))


def _describe(account: Account | None) -> dict[str, Any]:
    if account is None:
        raise Unauthenticated("This account has been erased.")
    return {"id": account.id, "name": account.name, "role": account.role, "created_at": timestamp(account.created_at)}
