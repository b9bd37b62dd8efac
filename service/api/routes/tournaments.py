"""Routes that create, enter, run and read tournaments."""

from marshmallow import Schema, fields, validate

from eonlog.referee.strict import Entry
from eonlog.referee.tournaments.pairing import MOST_ROUNDS
from eonlog.referee.tournaments.state import Stage, System, Tournament
from eonlog.service.accounts.records import Role
from eonlog.service.api.downloads import JSON_LINES, PLAIN_TEXT, download
from eonlog.service.api.messages import Reply, Request, reply
from eonlog.service.api.reply_schemas import (
    CLOCK,
    FLAG,
    GROUNDS,
    OBJECT,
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
from eonlog.service.api.schemas import (
    MOST_CLOCK_SECONDS,
    MOST_TITLE_LETTERS,
    ClockSetting,
    Flag,
    Intervention,
    Nothing,
    PlacePaging,
    Whole,
    check_title,
)

routes = Routes("tournaments", "Swiss and round-robin tournaments")

_ALL = "/v1/tournaments"
_ONE = f"{_ALL}/<tournament_id>"


class NewTournament(Schema):
    title = fields.String(required=True, validate=[validate.Length(1, MOST_TITLE_LETTERS), check_title])
    game = fields.String(required=True, validate=validate.Length(1, 64))
    system = fields.String(required=True, validate=validate.OneOf([system.value for system in System]))
    rounds = Whole(load_default=None, validate=validate.Range(1, MOST_ROUNDS))
    table_size = Whole(load_default=None, validate=validate.Range(2, 64))
    clock = fields.Nested(
        ClockSetting,
        error_messages={"null": "A tournament needs a clock, or one player could hold up everyone."},
        metadata={"description": "Left out: the game's default"},
    )
    options = fields.Dict(keys=fields.String(), load_default=dict)
    check_in_seconds = Whole(
        load_default=None,
        validate=validate.Range(1, MOST_CLOCK_SECONDS),
        metadata={"description": "Left out: the clock's time for one decision, and at least 300"},
    )
    pack = fields.String(load_default="standard", validate=validate.Length(1, 200))
    strict = fields.Boolean(
        load_default=False, truthy={True}, falsy={False}, metadata={"description": "Entries and moves must be signed"}
    )


class SignedEntry(Schema):
    public_key = fields.String(required=True, validate=validate.Length(max=100))
    chain = fields.String(required=True, validate=validate.Length(max=100))
    sig = fields.String(required=True, validate=validate.Length(max=100))


class Entering(Schema):
    entry = fields.Nested(SignedEntry, load_default=None, metadata={"description": "For a strict tournament only"})


class _Ruled(Schema):
    reason = fields.String(
        required=True, validate=validate.Length(1, 500), metadata={"description": "Public, and kept"}
    )


class PlayerRemoval(_Ruled):
    disqualify = Flag(load_default=False, metadata={"description": "They lose their points and their rank too"})


class TableResult(_Ruled):
    winners = fields.List(
        fields.String(),
        required=True,
        validate=validate.Length(max=64),
        metadata={"description": "Ids of the players who share the table's point. With none, nobody scores"},
    )


class TournamentSearch(PlacePaging):
    status = fields.String(validate=validate.OneOf([stage.value for stage in Stage]))
    player = fields.String(
        validate=validate.Regexp(r"^[a-z]_[a-z0-9]+$"), metadata={"description": "Created or entered by this account"}
    )


_NUMBER = {"type": "number"}
_SUMMARY = {
    "id": TEXT,
    "title": or_null(TEXT),
    "game": TEXT,
    "system": one_of(*System),
    "status": one_of(*Stage),
    "cancelled": FLAG,
    "creator": TEXT,
    "table_size": WHOLE,
    "clock": CLOCK,
    "options": OBJECT,
    "check_in_seconds": WHOLE,
    "planned_rounds": or_null(WHOLE),
    "round": WHOLE | {"description": "How many have started"},
    "entrants": WHOLE,
    "created_at": TIME,
    "ended_at": or_null(TIME),
}
_IDS = list_of(TEXT)
_KIND = TEXT | {"description": "`result`, with `match` and `winners`; `removal` or `disqualification`, with `player`"}
_RULING = component(
    "TournamentRuling",
    record({"kind": _KIND, "by": TEXT, "reason": TEXT, "at": TIME}, {"match": TEXT, "winners": _IDS, "player": PLAYER}),
)
_RULINGS = {"rulings": list_of(_RULING) | {"description": "Oldest first. Only if there are any"}}
_RULED = {"ruling": _RULING, "given_up": FLAG | {"description": "Only if its match's log was closed or damaged"}}
_REPLACED = {
    "replaced": list_of(component("ReplacedTable", record({"match": TEXT, "players": _IDS, "absent": _IDS})))
    | {"description": "Only if it was dealt again after a no-show: what it was before, oldest first"}
}
_TABLE = component(
    "TournamentTable",
    record({"match": TEXT, "players": _IDS, "winners": or_null(_IDS), "absent": _IDS}, _REPLACED | _RULED),
)
_ROUND = component(
    "TournamentRound", record({"number": WHOLE, "check_in_until": TIME, "tables": list_of(_TABLE), "byes": _IDS})
)
_TIEBREAKS = component("Tiebreaks", record({"buchholz": _NUMBER, "sonneborn_berger": _NUMBER}))
STANDING = component(
    "Standing",
    record(
        {"rank": or_null(WHOLE), "player": PLAYER, "points": _NUMBER, "tiebreaks": _TIEBREAKS, "withdrawn": FLAG},
        {"disqualified": FLAG | {"description": "Only if so. Then `rank` is null"}},
    ),
)
_EXPIRED = {"expired": FLAG | {"description": "Only if it was cancelled because nobody started it in 30 days"}}
_LATER_TERMS = {
    "strict": FLAG,
    "version": WHOLE | {"description": "Of the rules that it is run by. Left out: 1"},
    "pack": TEXT,
    "pack_hash": or_null(TEXT),
    "private_pack": FLAG | {"description": "Then its tables are private, and entering takes the right to the pack"},
}
_REMOVED = {"title_removed": GROUNDS}
_DAMAGED = {"damaged": FLAG | {"description": "Only while its log is damaged. The rest is as it was last read"}}
SUMMARY = component("TournamentSummary", record(_SUMMARY, _LATER_TERMS | _EXPIRED | _REMOVED))
TOURNAMENT = component(
    "Tournament",
    record(
        _SUMMARY | {"seq": WHOLE, "rounds": list_of(_ROUND), "standings": list_of(STANDING)},
        _LATER_TERMS | _EXPIRED | _REMOVED | _DAMAGED | _RULINGS,
    ),
)


@routes.route(
    "POST",
    _ALL,
    roles=(Role.PLAYER, Role.OPERATOR),
    body=NewTournament,
    replies=TOURNAMENT,
    status=201,
    headers=("Idempotency-Key",),
)
def create_tournament(request: Request) -> Reply:
    """Create a tournament. To play in it, join it afterwards"""
    created = request.service.tournaments.create(request.caller, request.body, request.headers.get("idempotency-key"))
    return reply(request.service.tournament_queries.show(created), 201, {"Location": f"{_ALL}/{created.id}"})


@routes.route("GET", _ALL, query=TournamentSearch, replies=paged("TournamentSummaryPage", SUMMARY))
def list_tournaments(request: Request) -> Reply:
    """List tournaments, newest first"""
    return reply(request.service.tournament_queries.search(**request.query))


@routes.route("GET", _ONE, replies=TOURNAMENT)
def get_tournament(request: Request, tournament_id: str) -> Reply:
    """Get a tournament, with its rounds and standings"""
    return reply(request.service.tournament_queries.find(tournament_id).json)


@routes.route("GET", f"{_ONE}/export", replies=TEXT, content_type=JSON_LINES, or_as=PLAIN_TEXT)
def export_tournament(request: Request, tournament_id: str) -> Reply:
    """Download a tournament's signed log"""
    export = request.service.tournament_queries.export(tournament_id)
    return download(request, export.to_bytes(), JSON_LINES, PLAIN_TEXT, f"{export.match}.jsonl")


@routes.route("POST", f"{_ONE}/join", roles=(Role.PLAYER,), body=Entering, replies=TOURNAMENT)
def join_tournament(request: Request, tournament_id: str) -> Reply:
    """Enter a tournament that is open"""
    entry = Entry(**request.body["entry"]) if request.body["entry"] else None
    return _shown(request, request.service.tournaments.join(request.caller, tournament_id, entry))


@routes.route("POST", f"{_ONE}/withdraw", roles=(), body=Nothing, replies=TOURNAMENT, while_suspended=True)
def withdraw_from_tournament(request: Request, tournament_id: str) -> Reply:
    """Play no further round. My results so far stand"""
    return _shown(request, request.service.tournaments.withdraw(request.caller, tournament_id))


@routes.route("POST", f"{_ONE}/start", roles=(), body=Nothing, replies=TOURNAMENT)
def start_tournament(request: Request, tournament_id: str) -> Reply:
    """Start a tournament that I created. The workers then pair its first round"""
    return _shown(request, request.service.tournaments.start(request.caller, tournament_id))


@routes.route("POST", f"{_ONE}/cancel", roles=(), body=Intervention, replies=TOURNAMENT)
def cancel_tournament(request: Request, tournament_id: str) -> Reply:
    """End a tournament early. Its creator or an operator may"""
    return _shown(request, request.service.tournaments.cancel(request.caller, tournament_id, request.body["reason"]))


@routes.route("POST", f"{_ONE}/players/<player_id>/remove", roles=(), body=PlayerRemoval, replies=TOURNAMENT)
def remove_from_tournament(request: Request, tournament_id: str, player_id: str) -> Reply:
    """Remove or disqualify a player. The tournament's creator or an operator may"""
    rulings = request.service.tournament_rulings
    return _shown(request, rulings.remove(request.caller, tournament_id, player_id, **request.body))


@routes.route("POST", f"{_ONE}/tables/<match_id>/result", roles=(), body=TableResult, replies=TOURNAMENT)
def rule_on_table(request: Request, tournament_id: str, match_id: str) -> Reply:
    """Say who takes a table's point, and end its match if need be. The tournament's creator or an operator may"""
    rulings = request.service.tournament_rulings
    return _shown(request, rulings.rule(request.caller, tournament_id, match_id, **request.body))


def _shown(request: Request, tournament: Tournament) -> Reply:
    return reply(request.service.tournament_queries.show(tournament))
