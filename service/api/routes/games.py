"""Routes that describe the installed games."""

from dataclasses import asdict
from typing import Any

from eonlog.games.kit import Game
from eonlog.games.registry import UnknownGame
from eonlog.referee.refusals import NotFound
from eonlog.service.api.messages import Reply, Request, page_of, reply, without_secrets
from eonlog.service.api.openapi import options_schema
from eonlog.service.api.reply_schemas import CLOCK, FLAG, OBJECT, TEXT, WHOLE, component, list_of, paged, record
from eonlog.service.api.routing import Routes
from eonlog.service.api.schemas import Paging

routes = Routes("games", "The games, their options and their cards")

CARD = component("CatalogueEntry", record({"id": TEXT, "name": TEXT, "kind": TEXT}, {"text": TEXT}))
PACK = component("PackName", record({"name": TEXT, "hash": TEXT, "private": FLAG}))
GAME = component(
    "Game",
    record(
        {
            "id": TEXT,
            "title": TEXT,
            "summary": TEXT,
            "rules": WHOLE,
            "seats": component("SeatRange", record({"min": WHOLE, "max": WHOLE})),
            "options": OBJECT | {"description": "A JSON Schema"},
            "clock": CLOCK,
            "bots": list_of(TEXT),
            "packs": list_of(PACK),
            "catalogue": list_of(CARD),
        }
    ),
)


@routes.route("GET", "/v1/games", query=Paging, replies=paged("GamePage", GAME))
def list_games(request: Request) -> Reply:
    """List the games"""
    games = [_describe(request, game) for game in request.service.games.values()]
    return without_secrets(page_of(games, **request.query))


@routes.route("GET", "/v1/games/<game>", replies=GAME)
def get_game(request: Request, game: str) -> Reply:
    """Get a game, with the catalogue of its standard pack"""
    try:
        return without_secrets(reply(_describe(request, request.service.games[game])))
    except UnknownGame as unknown:
        raise NotFound(str(unknown)) from None


def _describe(request: Request, game: Game[Any]) -> dict[str, Any]:
    offered = request.service.packs.offered(game, request.caller.may_use)
    packs = [{"name": name, "hash": pack_hash, "private": pack.private} for name, (pack, pack_hash) in offered.items()]
    return {
        "id": game.id,
        "title": game.title,
        "summary": game.summary,
        "rules": game.rules,
        "seats": {"min": game.seats[0], "max": game.seats[-1]},
        "options": options_schema(game),
        "clock": asdict(game.clock),
        "bots": list(game.bot_levels),
        "packs": packs,
        "catalogue": game.standard_pack.catalogue,
    }
