"""Routes for reports and invitations, and for what operators do about players and titles."""

from functools import partial
from typing import Any

from marshmallow import Schema, ValidationError, fields, validate

from eonlog.projections.matches.names import describe_players
from eonlog.projections.matches.views import timestamp
from eonlog.service.accounts.invitations import Invitation
from eonlog.service.accounts.records import Role
from eonlog.service.api.messages import Reply, Request, no_content, page_of, reply
from eonlog.service.api.reply_schemas import (
    ACCOUNT,
    ACCOUNT_WITH_TOKEN,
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
from eonlog.service.api.routes.club import MESSAGE
from eonlog.service.api.routes.players import describe_account
from eonlog.service.api.routes.tournaments import TOURNAMENT
from eonlog.service.api.routing import Routes
from eonlog.service.api.schemas import Flag, Intervention, Naming, Paging, Whole
from eonlog.service.club import talk
from eonlog.service.club.moderation.reports import Report, status_of
from eonlog.service.wiring import Service

routes = Routes("moderation", "Reports, and what operators do about accounts")

_OPERATORS = (Role.OPERATOR,)
_STAFF = (Role.OPERATOR, Role.AUDITOR)
_PLAYER = "/v1/players/<player_id>"


def _check_not_blank(text: str) -> None:
    if text.isspace():
        raise ValidationError("It may not be blank.")


class WithReason(Schema):
    reason = fields.String(
        required=True,
        validate=[validate.Length(1, 500), _check_not_blank],
        metadata={"description": "Kept for good in the operators' log"},
    )


class PlayerChange(WithReason):
    name = fields.String(validate=Naming().fields["name"].validators)
    suspended = Flag()
    packs = fields.List(
        fields.String(validate=validate.Length(1, 200)),
        validate=validate.Length(max=100),
        metadata={"description": "All the private packs that they may use, each as GAME/NAME"},
    )


class PlayerSearch(Paging):
    name = fields.String(load_default="", metadata={"description": "Part of a name, in any case, or a whole id"})


class NewReport(Schema):
    player = fields.String(required=True, validate=validate.Length(1, 64))
    match = fields.String(load_default=None, validate=validate.Length(1, 64))
    text = fields.String(required=True, validate=[validate.Length(1, 2000), _check_not_blank])


class ReportSearch(Paging):
    status = fields.String(load_default=None, validate=validate.OneOf(["open", "closed"]))
    player = fields.String(load_default=None, metadata={"description": "The id of the one who was reported"})


class NewInvitation(Intervention):
    uses = Whole(load_default=1, validate=validate.Range(1, 10_000))
    days = Whole(load_default=14, validate=validate.Range(1, 365))


REPORT = component(
    "Report",
    record(
        {"id": TEXT, "created_at": TIME, "status": one_of("open", "closed"), "reporter": PLAYER, "player": PLAYER}
        | {"match": or_null(TEXT), "text": TEXT | {"description": "What the reporter typed"}},
        {"talk": or_null(list_of(MESSAGE)) | {"description": "For operators: the server's own copy, if it made one"}}
        | {"closed_at": or_null(TIME), "closed_by": or_null(PLAYER), "closed_reason": or_null(TEXT)},
    ),
)
_INVITATION = {"id": TEXT, "created_at": TIME, "expires_at": TIME, "uses_left": WHOLE}
INVITATION = component("Invitation", record(_INVITATION))
INVITATION_WITH_CODE = component("InvitationWithCode", record(_INVITATION | {"code": TEXT}))
CANCELLED = component("CancelledMatches", record({"cancelled": list_of(TEXT)}))


@routes.route("GET", "/v1/players", roles=_STAFF, query=PlayerSearch, replies=paged("AccountPage", ACCOUNT))
def find_players(request: Request) -> Reply:
    """Find players by name, newest first"""
    found = request.service.accounts.find_players(request.query.pop("name"))
    return page_of(found, **request.query, describe=describe_account)


@routes.route("PATCH", _PLAYER, roles=_OPERATORS, body=PlayerChange, replies=ACCOUNT)
def change_player(request: Request, player_id: str) -> Reply:
    """Rename, suspend or reinstate a player, or say which private packs they may use."""
    return reply(describe_account(request.service.moderator.change(request.caller, player_id, **request.body)))


@routes.route("DELETE", _PLAYER, roles=_OPERATORS, body=WithReason, replies=None, status=204)
def erase_player(request: Request, player_id: str) -> Reply:
    """Erase a player's account, as they could themselves. Their token is then refused with the reason"""
    request.service.erasure.order(request.caller, player_id, request.body["reason"])
    return no_content()


@routes.route("DELETE", "/v1/matches/<match_id>/title", roles=_OPERATORS, body=WithReason, replies=MATCH)
def remove_match_title(request: Request, match_id: str) -> Reply:
    """Remove a match's title for good, from its rematches too. Whoever sees the match sees the reason"""
    match = request.service.title_removals.of_match(request.caller, match_id, request.body["reason"])
    return reply(request.service.renderer.match(request.caller, match))


@routes.route("DELETE", "/v1/tournaments/<tournament_id>/title", roles=_OPERATORS, body=WithReason, replies=TOURNAMENT)
def remove_tournament_title(request: Request, tournament_id: str) -> Reply:
    """Remove a tournament's title for good. Everyone sees the reason"""
    tournament = request.service.title_removals.of_tournament(request.caller, tournament_id, request.body["reason"])
    return reply(request.service.tournament_queries.show(tournament))


@routes.route("POST", f"{_PLAYER}/token", roles=_OPERATORS, body=WithReason, replies=ACCOUNT_WITH_TOKEN)
def give_player_a_token(request: Request, player_id: str) -> Reply:
    """Make a new token for a player who lost theirs. The old one, any recovery code and any webhook stop working"""
    account, token = request.service.moderator.give_token(request.caller, player_id, request.body["reason"])
    return reply(describe_account(account) | {"token": token})


@routes.route("POST", f"{_PLAYER}/cancel-open-matches", roles=_OPERATORS, body=WithReason, replies=CANCELLED)
def cancel_players_open_matches(request: Request, player_id: str) -> Reply:
    """Cancel the matches that a player created and that have not started. Their logs show the reason to everyone"""
    cancelled = request.service.moderator.cancel_open_matches(request.caller, player_id, request.body["reason"])
    return reply({"cancelled": cancelled})


@routes.route(
    "POST",
    "/v1/reports",
    roles=(Role.PLAYER,),
    body=NewReport,
    replies=REPORT,
    status=201,
    headers=("Idempotency-Key", "Eonlog-Invite"),
)
def report_player(request: Request) -> Reply:
    """Report a player to the operators"""
    report = request.service.reports.send(request.caller, request.headers.get("idempotency-key"), **request.body)
    return reply(describe_report(request.service, report, is_operator=False), 201)


@routes.route("GET", "/v1/reports", roles=_OPERATORS, query=ReportSearch, replies=paged("ReportPage", REPORT))
def list_reports(request: Request) -> Reply:
    """List what players have reported, newest first"""
    query = request.query
    found = request.service.reports.search(status=query.pop("status"), player=query.pop("player"))
    return page_of(found, **query, describe=partial(describe_report, request.service, is_operator=True))


@routes.route("POST", "/v1/reports/<report_id>/close", roles=_OPERATORS, body=WithReason, replies=REPORT)
def close_report(request: Request, report_id: str) -> Reply:
    """Mark a report as dealt with"""
    report = request.service.reports.close(request.caller, report_id, request.body["reason"])
    return reply(describe_report(request.service, report, is_operator=True))


@routes.route("POST", "/v1/invitations", roles=_OPERATORS, body=NewInvitation, replies=INVITATION_WITH_CODE, status=201)
def create_invitation(request: Request) -> Reply:
    """Invite people to sign up. The code is shown this once"""
    invitation, code = request.service.invitations.create(request.caller.require(), **request.body)
    return reply(_describe_invitation(invitation) | {"code": code}, 201)


@routes.route("GET", "/v1/invitations", roles=_OPERATORS, query=Paging, replies=paged("InvitationPage", INVITATION))
def list_invitations(request: Request) -> Reply:
    """List the invitations that can still be used, newest first"""
    return page_of(request.service.invitations.usable(), **request.query, describe=_describe_invitation)


@routes.route("DELETE", "/v1/invitations/<invitation_id>", roles=_OPERATORS, replies=None, status=204)
def revoke_invitation(request: Request, invitation_id: str) -> Reply:
    """Revoke an invitation. Those who have used it stay"""
    request.service.invitations.revoke(request.caller.require(), invitation_id)
    return no_content()


def describe_report(service: Service, report: Report, *, is_operator: bool) -> dict[str, Any]:
    """A report as replies show it. Its author, who may send it again, is shown no more than they sent."""
    copy = service.reports.talk_of(report) if is_operator else None
    named = {report.reporter, report.player, *(each.player for each in copy or ())}
    players = describe_players(service.accounts.names(named))
    shown = {"id": report.id, "created_at": timestamp(report.created_at), "status": status_of(report)}
    sent = {"reporter": players[report.reporter], "player": players[report.player]}
    closer = report.closed_by
    for_operators = {
        "talk": None if copy is None else [talk.describe(each, players) for each in copy],
        "closed_at": timestamp(report.closed_at),
        "closed_by": closer and {"id": closer, "name": service.accounts.names([closer])[closer]},
        "closed_reason": report.closed_reason,
    }
    return shown | sent | {"match": report.match, "text": report.text} | (for_operators if is_operator else {})


def _describe_invitation(invitation: Invitation) -> dict[str, Any]:
    times = {"created_at": timestamp(invitation.created_at), "expires_at": timestamp(invitation.expires_at)}
    return {"id": invitation.id, "uses_left": invitation.uses_left} | times
