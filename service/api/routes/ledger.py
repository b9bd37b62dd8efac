from base64 import b64encode
from typing import Any

from flask import Response
from marshmallow import Schema, fields, validate

from eonlog.events.ledger import merkle
from eonlog.events.ledger.entries import Entry, stored_checkpoint
from eonlog.referee.refusals import InvalidRequest, NotFound
from eonlog.service.accounts.records import Role
from eonlog.service.api.bodies import page, reply
from eonlog.service.api.replies import TEXT, WHOLE, component, list_of, paged, record
from eonlog.service.api.requests import Paging
from eonlog.service.api.routing import Routes, caller, service
from eonlog.service.ledger import Bookkeeper
from eonlog.service.matches import queries

routes = Routes("ledger", "The signed list of all finished matches, and proofs about it")

_ENTRY = {"index": WHOLE, "match": TEXT, "seq": WHOLE, "hash": TEXT}
_PROOF = list_of(TEXT) | {"description": "Hashes in base64, in the order of RFC 9162"}
ENTRY = component("LedgerEntry", record(_ENTRY))
INCLUSION = component("InclusionProof", record(_ENTRY | {"size": WHOLE, "proof": _PROOF, "checkpoint": TEXT}))
CONSISTENCY = component("ConsistencyProof", record({"from": WHOLE, "to": WHOLE, "proof": _PROOF, "checkpoint": TEXT}))

_A_SIZE = {"description": "The size of a checkpoint. Left out: the newest"}


class InclusionQuery(Schema):
    size = fields.Integer(load_default=None, validate=validate.Range(1), metadata=_A_SIZE)


class ConsistencyQuery(Schema):
    old = fields.Integer(
        data_key="from", required=True, validate=validate.Range(0), metadata={"description": "An earlier size"}
    )
    to = fields.Integer(load_default=None, validate=validate.Range(0), metadata=_A_SIZE)


@routes.route("GET", "/v1/ledger/checkpoint", replies=TEXT, content_type="text/plain")
def get_checkpoint() -> Response:
    """Get the ledger's signed head: a C2SP tlog-checkpoint"""
    return Response(_books().note(), content_type="text/plain; charset=utf-8", headers={"Cache-Control": "no-cache"})


@routes.route(
    "GET",
    "/v1/ledger/entries",
    roles=(Role.OPERATOR, Role.AUDITOR),
    query=Paging,
    replies=paged("LedgerEntryPage", ENTRY),
)
def list_ledger_entries(query: dict[str, Any]) -> Response:
    """List the ledger's entries up to its newest checkpoint, oldest first. The cursor is an index"""
    size = stored_checkpoint(_books().note()).size
    span = range(query["cursor"], min(size, query["cursor"] + query["limit"]))
    items = [_describe(index, entry) for index, entry in zip(span, _books().ledger.entries(span), strict=True)]
    return page(items, str(span.stop) if span.stop < size else None)


@routes.route("GET", "/v1/ledger/inclusion/<match_id>", query=InclusionQuery, replies=INCLUSION)
def prove_inclusion(query: dict[str, Any], match_id: str) -> Response:
    """Prove that a finished match is in the ledger"""
    queries.find(service(), caller(), match_id)
    ledger, note = _books().ledger, _books().note()
    [index] = ledger.indexes([match_id])
    if index is None or index >= stored_checkpoint(note).size:
        raise NotFound("This match is not in the ledger. A match played here enters it a moment after it ends.")
    size = _signed_size(note, "size", query["size"])
    if index >= size:
        raise InvalidRequest.about("size", f"This match is in the ledger from size {index + 1} on.")
    [entry] = ledger.entries(range(index, index + 1))
    proof = _proof(merkle.inclusion_path(index, size))
    return reply(_describe(index, entry) | {"size": size, "proof": proof, "checkpoint": note})


@routes.route("GET", "/v1/ledger/consistency", query=ConsistencyQuery, replies=CONSISTENCY)
def prove_consistency(query: dict[str, Any]) -> Response:
    """Prove that a checkpoint extends an earlier one"""
    note = _books().note()
    old, new = query["old"], _signed_size(note, "to", query["to"])
    if old > new:
        raise InvalidRequest.about("from", f"Give a size of at most {new}.")
    proof = _proof(merkle.consistency_path(old, new)) if old else []
    return reply({"from": old, "to": new, "proof": proof, "checkpoint": note})


def _books() -> Bookkeeper:
    return service().part(Bookkeeper)


def _signed_size(note: str, field: str, asked: int | None) -> int:
    newest = stored_checkpoint(note).size
    if asked is not None and asked > newest:
        raise InvalidRequest.about(field, f"The newest checkpoint has the size {newest}.")
    return newest if asked is None else asked


def _proof(path: list[range]) -> list[str]:
    return [b64encode(each).decode() for each in _books().ledger.hashes(path)]


def _describe(index: int, entry: Entry) -> dict[str, Any]:
    return {"index": index, "match": entry.match, "seq": entry.seq, "hash": entry.hash}
