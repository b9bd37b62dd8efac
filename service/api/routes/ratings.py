"""Routes for leaderboards, statistics and players' histories, and for operators' rulings on results."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import Any

from marshmallow import Schema, fields, validate

from eonlog.pacing import paced
from eonlog.projections.follower import position_in
from eonlog.projections.matches.names import describe_players
from eonlog.projections.matches.views import timestamp
from eonlog.projections.ratings.skill import Standing
from eonlog.projections.ratings.tables import Step
from eonlog.referee.match import BOT_PREFIX
from eonlog.referee.refusals import InvalidRequest, NotFound
from eonlog.service.accounts.records import Account, Role
from eonlog.service.api.messages import Reply, Request, page, reply
from eonlog.service.api.reply_schemas import (
    FLAG,
    MATCH,
    PLAYER,
    TEXT,
    TIME,
    WHOLE,
    component,
    list_of,
    one_of,
    or_null,
    paged,
    record,
)
from eonlog.service.api.routing import Routes
from eonlog.service.api.schemas import MOST_PAGE_ITEMS, Whole
from eonlog.service.wiring import Service

routes = Routes("ratings", "Ratings and statistics, from public matches with the standard pack")

NUMBER = {"type": "number"}
_SKILL = {"rating": NUMBER, "mu": NUMBER, "sigma": NUMBER}
_STANDING = _SKILL | {"matches": WHOLE, "wins": WHOLE, "provisional": FLAG}
ROW = component("LeaderboardRow", record({"rank": WHOLE, "player": or_null(PLAYER), "bot": or_null(TEXT)} | _STANDING))
BY_SEATS = component(
    "SeatStatistics",
    record(
        {
            "seats": WHOLE,
            "matches": WHOLE,
            "mean_events": NUMBER,
            "mean_seconds": NUMBER,
            "wins_by_seat": list_of(WHOLE),
        }
    ),
)
STATISTICS = component("GameStatistics", record({"game": TEXT, "matches": WHOLE, "by_seats": list_of(BY_SEATS)}))
RATING = component("Rating", record({"game": TEXT} | _STANDING))
PROFILE = component("PlayerProfile", record({"id": TEXT, "name": TEXT, "ratings": list_of(RATING)}, {"tag": TEXT}))
OPPONENT = component("Opponent", record({"player": or_null(PLAYER), "bot": or_null(TEXT)}))
STEP = component(
    "RatedMatch",
    record(
        {"match": TEXT, "game": TEXT, "ended_at": TIME, "seat": WHOLE, "seats": WHOLE}
        | {"result": one_of("win", "draw", "loss", "resigned"), "change": NUMBER}
        | {"reason": TEXT, "opponents": list_of(OPPONENT)}
        | _SKILL
    ),
)

_ROWS_AT_ONCE = 200
_MOST_PASSED_OVER = 5000
_PAGES_KEPT = 32
_CURSOR = {"description": "A reply's `next`"}


class _Limited(Schema):
    limit = fields.Integer(load_default=100, validate=validate.Range(1, MOST_PAGE_ITEMS))


class BoardQuery(_Limited):
    cursor = fields.String(load_default="1-0", validate=validate.Regexp(r"^[0-9]{1,9}-[0-9]{1,9}$"), metadata=_CURSOR)
    provisional = fields.Boolean(load_default=None, metadata={"description": "Rank only these, or only the others"})


class Voiding(Schema):
    reason = fields.String(
        required=True,
        validate=[validate.Length(1, 500), validate.Regexp(r"\s*\S", error="Give a reason that is not blank.")],
        metadata={"description": "Kept for good, and shown to all who may see the match"},
    )


class Correction(Voiding):
    winners = fields.List(Whole(), required=True, metadata={"description": "By seat. None at all is a draw"})


class HistoryQuery(_Limited):
    game = fields.String(load_default=None, metadata={"description": "Left out: every game"})
    cursor = fields.Integer(load_default=None, validate=validate.Range(0, 10**11), metadata=_CURSOR)


@routes.route("GET", "/v1/games/<game>/leaderboard", query=BoardQuery, replies=paged("LeaderboardPage", ROW))
def get_leaderboard(request: Request, game: str) -> Reply:
    """List a game's players and bots, best first"""
    _require_game(request.service, game)
    service, query = request.service, request.query
    # The cursor holds a rank and an offset, since erased and suspended players take up an offset but no rank.
    rank, offset = map(int, query["cursor"].split("-"))
    as_of = position_in(service.redis, service.ratings.space), service.accounts.generation()
    found, following = _ranked(service, game, offset, query["limit"], query["provisional"], as_of)
    # Compare names with the top of the whole board too, or a provisional newcomer could pass for its leader.
    leaders = service.ratings.board(game, 0, _ROWS_AT_ONCE)
    shown = _competitors(service, [*leaders, *(who for who, _ in found)])
    items = [{"rank": place} | shown[who] | _describe(standing) for place, (who, standing) in enumerate(found, rank)]
    return page(items, None if following is None else f"{rank + len(found)}-{following}")


@routes.route("GET", "/v1/games/<game>/statistics", replies=STATISTICS)
def get_statistics(request: Request, game: str) -> Reply:
    """Get a game's match length and wins by seat, for each number of seats"""
    _require_game(request.service, game)
    totals = request.service.ratings.totals(game)
    by_seats = [
        {
            "seats": seats,
            "matches": total.matches,
            "mean_events": round(total.events / total.matches, 3),
            "mean_seconds": round(total.milliseconds / total.matches / 1000, 3),
            "wins_by_seat": total.wins_by_seat,
        }
        for seats, total in totals.items()
    ]
    return reply({"game": game, "matches": sum(total.matches for total in totals.values()), "by_seats": by_seats})


@routes.route("GET", "/v1/players/<player_id>", replies=PROFILE)
def get_player(request: Request, player_id: str) -> Reply:
    """Get a player's name, and their rating in each game that they have played"""
    player = player_of(request.service, player_id)
    return reply(
        describe_players({player.id: player.name})[player.id] | {"ratings": ratings_of(request.service, player.id)}
    )


@routes.route("GET", "/v1/players/<player_id>/history", query=HistoryQuery, replies=paged("RatedMatchPage", STEP))
def list_player_history(request: Request, player_id: str) -> Reply:
    """List a player's rated matches, newest first, each with the rating after it"""
    player, games, limit = player_of(request.service, player_id), list(request.service.games), request.query["limit"]
    if request.query["game"] is not None:
        if request.query["game"] not in games:
            raise InvalidRequest.about("game", f"The games are: {', '.join(games)}.")
        games = [request.query["game"]]
    return page(*rated_matches_of(request.service, player.id, games, request.query["cursor"], limit))


@routes.route("POST", "/v1/matches/<match_id>/void", roles=(Role.OPERATOR,), body=Voiding, replies=MATCH)
def void_match(request: Request, match_id: str) -> Reply:
    """Void a finished match: nobody wins it, and it leaves the ratings. Its log and its `outcome` stay"""
    match = request.service.results.void(request.caller, match_id, request.body["reason"])
    return reply(request.service.renderer.match(request.caller, match))


@routes.route("POST", "/v1/matches/<match_id>/result", roles=(Role.OPERATOR,), body=Correction, replies=MATCH)
def correct_result(request: Request, match_id: str) -> Reply:
    """Set who won a finished match. Its log and its `outcome` stay, and the last ruling counts"""
    match = request.service.results.correct(request.caller, match_id, **request.body)
    return reply(request.service.renderer.match(request.caller, match))


def ratings_of(service: Service, player: str) -> list[dict[str, Any]]:
    games = list(service.games)
    standings = zip(games, service.ratings.standings([(game, player) for game in games]), strict=True)
    return [{"game": game} | _describe(standing) for game, standing in standings if standing]


def rated_matches_of(
    service: Service, player: str, games: list[str], before: int | None, limit: int
) -> tuple[list[dict[str, Any]], str | None]:
    """A page of a player's rated matches, and the next page's cursor."""
    found = service.ratings.history(player, games, before, limit + 1)
    cursor = str(found[limit - 1].index) if len(found) > limit else None
    shown = _competitors(service, [player, *(who for step in found[:limit] for who in step.opponents)])
    return [_describe_step(step, shown) for step in paced(found[:limit])], cursor


def _require_game(service: Service, game: str) -> None:
    if game not in list(service.games):
        raise NotFound("There is no such game. GET /v1/games lists them.")


def player_of(service: Service, player_id: str) -> Account:
    account = service.accounts.get(player_id)
    if account is None or account.role is not Role.PLAYER:
        raise NotFound("There is no such player.")
    return account


@lru_cache(_PAGES_KEPT)
def _ranked(
    service: Service, game: str, offset: int, limit: int, provisional: bool | None, _as_of: object
) -> tuple[Sequence[tuple[str, Standing]], int | None]:
    """A page of the board, and the next one's offset.

    A filter may pass over thousands of rows, so the page is kept until the ratings or an account change.
    """
    found: list[tuple[str, Standing]] = []
    for at, who, standing in paced(_rows(service, game, offset, max(limit + 1, _ROWS_AT_ONCE))):
        fits = standing is not None and provisional in (None, standing.provisional)
        if (fits and len(found) == limit) or at == offset + limit + _MOST_PASSED_OVER:
            return found, at
        if standing and fits:
            found.append((who, standing))
    return found, None


def _rows(service: Service, game: str, start: int, batch: int) -> Iterator[tuple[int, str, Standing | None]]:
    """Each competitor with its offset. One who is erased or suspended has no standing."""
    for offset in count(start, batch):
        board = service.ratings.board(game, offset, batch)
        accounts = service.accounts.remembered(who for who in board if not who.startswith(BOT_PREFIX))
        hidden = {who for who, account in accounts.items() if account is None or account.suspended}
        standings = service.ratings.standings([(game, who) for who in board])
        for at, (who, standing) in enumerate(zip(board, standings, strict=True), offset):
            yield at, who, None if who in hidden else standing
        if len(board) < batch:
            return


def _competitors(service: Service, competitors: list[str]) -> dict[str, dict[str, Any]]:
    players = describe_players(service.accounts.names({who for who in competitors if not who.startswith(BOT_PREFIX)}))
    return {
        who: {"player": players.get(who), "bot": None if who in players else who.removeprefix(BOT_PREFIX)}
        for who in competitors
    }


def _describe_skill(standing: Standing) -> dict[str, Any]:
    return {"rating": round(standing.rating, 3), "mu": round(standing.mu, 3), "sigma": round(standing.sigma, 3)}


def _describe(standing: Standing) -> dict[str, Any]:
    return _describe_skill(standing) | {
        "matches": standing.matches,
        "wins": standing.wins,
        "provisional": standing.provisional,
    }


def _describe_step(step: Step, competitors: dict[str, dict[str, Any]]) -> dict[str, Any]:
    return {
        "match": step.match,
        "game": step.game,
        "ended_at": timestamp(step.ended_at),
        "seat": step.seat,
        "seats": step.seats,
        "result": step.result,
        "reason": step.reason,
        "opponents": [competitors[who] for who in step.opponents],
        "change": round(step.change, 3),
    } | _describe_skill(step.after)
