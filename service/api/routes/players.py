from dataclasses import replace
from typing import Any

import orjson
from flask import Response

from eonlog.projections.match_index import place_at
from eonlog.projections.matches.views import timestamp
from eonlog.service.accounts.records import Account, Role
from eonlog.service.api.bodies import page, reply
from eonlog.service.api.replies import ACCOUNT, ACCOUNT_WITH_TOKEN, MATCH, TEXT, paged
from eonlog.service.api.requests import Naming, Nothing, PlacePaging
from eonlog.service.api.routing import Routes, authenticator, caller, event_stream, service
from eonlog.service.live import streams
from eonlog.service.matches import commands, queries, rendering
from eonlog.service.matches.access import Unauthenticated

routes = Routes("players", "Signing up, and one's own account")


@routes.route("POST", "/v1/players", body=Naming, replies=ACCOUNT_WITH_TOKEN, status=201)
def create_player(body: dict[str, Any]) -> Response:
    """Sign up. The token is shown this once"""
    account, token = service().accounts.create(Role.PLAYER, body["name"])
    return reply(_describe(account) | {"token": token}, 201)


@routes.route("GET", "/v1/me", roles=(), replies=ACCOUNT)
def get_me() -> Response:
    """Get my account"""
    return reply(_describe(service().accounts.get(caller().require().id)))


@routes.route("PATCH", "/v1/me", roles=(), body=Naming, replies=ACCOUNT)
def rename_me(body: dict[str, Any]) -> Response:
    """Change my name"""
    return reply(_describe(service().accounts.change(caller().require().id, lambda old: replace(old, **body))))


@routes.route("DELETE", "/v1/me", roles=(), replies=None, status=204)
def erase_me() -> Response:
    """Erase my account, after leaving or resigning my unfinished matches"""
    commands.erase_account(service(), caller())
    erased = Response(status=204)
    del erased.headers["Content-Type"]
    return erased


@routes.route("POST", "/v1/me/token", roles=(), body=Nothing, replies=ACCOUNT_WITH_TOKEN)
def replace_my_token(_: dict[str, Any]) -> Response:
    """Replace my token. Its first use retires the old one"""
    account_id = caller().require().id
    token = service().accounts.replace_token(account_id)
    return reply(_describe(service().accounts.get(account_id)) | {"token": token})


@routes.route("GET", "/v1/me/prompts", roles=(), query=PlacePaging, replies=paged("MatchPage", MATCH))
def list_my_prompts(query: dict[str, Any]) -> Response:
    """List the matches that wait for me"""
    who = caller()
    waiting = {f"{place_at(m.terms.created_at)}|{m.id}": m for m in queries.waiting_for(service(), who.require().id)}
    places = [place for place in waiting if place < query.get("cursor", "~")]
    shown = places[: query["limit"]]
    items = [orjson.Fragment(rendering.match_json(service(), who, waiting[place])) for place in shown]
    return page(items, shown[-1] if len(places) > len(shown) else None)


@routes.route("GET", "/v1/me/stream", roles=(), replies=TEXT, content_type="text/event-stream")
def stream_my_prompts() -> Response:
    """Follow the matches that wait for me: each `prompt` frame holds one match"""
    return event_stream(streams.prompt_frames(service(), authenticator()))


def _describe(account: Account | None) -> dict[str, Any]:
    if account is None:
        raise Unauthenticated("This account has been erased.")
    return {"id": account.id, "name": account.name, "role": account.role, "created_at": timestamp(account.created_at)}
