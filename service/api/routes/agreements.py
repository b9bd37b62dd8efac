"""Routes for what players settle among themselves: reserved and free seats, proposals and rematches."""

from marshmallow import Schema, fields, validate

from eonlog.referee.match import ProposalKind
from eonlog.service.api.messages import Reply, Request, reply
from eonlog.service.api.reply_schemas import MATCH
from eonlog.service.api.routing import Routes
from eonlog.service.api.schemas import Flag, Nothing, Signable, Whole
from eonlog.service.matches.writer import Written

routes = Routes("agreements", "What players settle among themselves: seats, take-backs, pauses and rematches")

_MATCH = "/v1/matches/<match_id>"


class Filling(Schema):
    bot = fields.String(required=True, validate=validate.Length(1, 64), metadata={"description": "A level"})


class NewProposal(Signable):
    kind = fields.String(required=True, validate=validate.OneOf([kind.value for kind in ProposalKind]))
    after = Whole(
        load_default=None,
        validate=validate.Range(min=0),
        metadata={"description": "The match's newest `seq`. With it, a request that is sent twice counts once"},
    )


class Rematching(Schema):
    anew = Flag(load_default=False, metadata={"description": "If it was declined or cancelled, offer another"})


class ProposalReply(Signable):
    accept = Flag(required=True)


@routes.route("POST", f"{_MATCH}/decline", roles=(), body=Nothing, replies=MATCH)
def decline_match(request: Request, match_id: str) -> Reply:
    """Turn down the seat that is reserved for me, which cancels the match before it starts"""
    return _written(request, request.service.agreements.decline(request.caller, match_id))


@routes.route("POST", f"{_MATCH}/fill", roles=(), body=Filling, replies=MATCH)
def fill_match(request: Request, match_id: str) -> Reply:
    """Give the free seats of a match that I created to bots"""
    return _written(request, request.service.agreements.fill(request.caller, match_id, request.body["bot"]))


@routes.route("POST", f"{_MATCH}/rematch", roles=(), body=Rematching, replies=MATCH)
def rematch(request: Request, match_id: str) -> Reply:
    """Get the one rematch of a match that I played, creating it if I am the first. Join it afterwards"""
    match = request.service.agreements.rematch(request.caller, match_id, request.body["anew"])
    return reply(request.service.renderer.match(request.caller, match))


@routes.route("POST", f"{_MATCH}/proposals", roles=(), body=NewProposal, replies=MATCH)
def propose(request: Request, match_id: str) -> Reply:
    """Propose to take my last move back, to pause, or to call the match off"""
    return _written(request, request.service.agreements.propose(request.caller, match_id, **request.body))


@routes.route("POST", f"{_MATCH}/proposals/<proposal_id>", roles=(), body=ProposalReply, replies=MATCH)
def reply_to_proposal(request: Request, match_id: str, proposal_id: str) -> Reply:
    """Accept or refuse the open proposal, or withdraw my own"""
    return _written(request, request.service.agreements.reply(request.caller, match_id, proposal_id, **request.body))


def _written(request: Request, written: Written) -> Reply:
    receipt_of = written.records[0] if written.records else None
    return reply(request.service.renderer.match(request.caller, written.match, receipt_of=receipt_of))
