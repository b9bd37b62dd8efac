"""Routes for the ledger's checkpoints, entries and proofs."""

from base64 import b64encode
from typing import Any

from marshmallow import Schema, fields, validate

from eonlog.events.ledger import merkle
from eonlog.events.ledger.entries import Entry, Ledger, ruling_name, stored_checkpoint
from eonlog.events.ledger.witnessing.cosignatures import Signer, VerifierKey
from eonlog.events.ledger.witnessing.proofs import InclusionProof
from eonlog.loop import on_loop
from eonlog.referee.refusals import InvalidRequest, NotFound
from eonlog.referee.tournaments.state import is_tournament
from eonlog.service.accounts.records import Role
from eonlog.service.api.messages import Reply, Request, page, reply
from eonlog.service.api.reply_schemas import TEXT, WHOLE, component, list_of, paged, record
from eonlog.service.api.routing import Routes
from eonlog.service.api.schemas import Paging

routes = Routes("ledger", "The signed list of all finished matches and tournaments, and proofs about it")

_ENTRY = {"index": WHOLE, "match": TEXT, "seq": WHOLE, "hash": TEXT}
_PROOF = list_of(TEXT) | {"description": "Hashes in base64, in the order of RFC 9162"}
ENTRY = component("LedgerEntry", record(_ENTRY))
INCLUSION = component("InclusionProof", record(_ENTRY | {"size": WHOLE, "proof": _PROOF, "checkpoint": TEXT}))
CONSISTENCY = component("ConsistencyProof", record({"from": WHOLE, "to": WHOLE, "proof": _PROOF, "checkpoint": TEXT}))

_A_SIZE = {"description": "The size of a checkpoint. Left out: the newest"}


class CheckpointQuery(Schema):
    witnessed = fields.Boolean(
        load_default=False, metadata={"description": "The newest that has cosignatures, with them all"}
    )
    covering = fields.Integer(
        load_default=None,
        validate=validate.Range(0),
        metadata={"description": "With `witnessed`: of those with at least this size, the one with most cosignatures"},
    )


class LeafQuery(Schema):
    seq = fields.Integer(
        load_default=None,
        validate=validate.Range(1),
        metadata={"description": "The event of a ruling after a tournament's end. Left out: the end"},
    )


class InclusionQuery(LeafQuery):
    size = fields.Integer(load_default=None, validate=validate.Range(1), metadata=_A_SIZE)


class ConsistencyQuery(Schema):
    old = fields.Integer(
        data_key="from", required=True, validate=validate.Range(0), metadata={"description": "An earlier size"}
    )
    to = fields.Integer(load_default=None, validate=validate.Range(0), metadata=_A_SIZE)


@routes.route("GET", "/v1/ledger/checkpoint", query=CheckpointQuery, replies=TEXT, content_type="text/plain")
def get_checkpoint(request: Request) -> Reply:
    """Get the ledger's signed head: a C2SP tlog-checkpoint"""
    if not request.query["witnessed"]:
        return _text(request.service.notary.newest_note())
    cosignatures, size = request.service.cosignatures, request.query["covering"]
    if note := cosignatures.newest() if size is None else cosignatures.best_from(size):
        return _text(note)
    raise NotFound("No witness has cosigned such a checkpoint.")


@routes.route("GET", "/v1/ledger/key", replies=TEXT, content_type="text/plain")
def get_ledger_key(request: Request) -> Reply:
    """Get the verifier key that a witness needs: the ledger's origin, with the key now in use"""
    origin = stored_checkpoint(request.service.notary.newest_note()).origin
    return _text(f"{VerifierKey(origin, Signer.LOG, request.service.keyring.signing_key.public_key).text}\n")


@routes.route(
    "GET",
    "/v1/ledger/entries",
    roles=(Role.OPERATOR, Role.AUDITOR),
    query=Paging,
    replies=paged("LedgerEntryPage", ENTRY),
)
def list_ledger_entries(request: Request) -> Reply:
    """List the ledger's entries up to its newest checkpoint, oldest first. The cursor is an index"""
    size = stored_checkpoint(request.service.notary.newest_note()).size
    span = range(request.query["cursor"], min(size, request.query["cursor"] + request.query["limit"]))
    items = [_describe(index, entry) for index, entry in zip(span, request.service.ledger.entries(span), strict=True)]
    return page(items, str(span.stop) if span.stop < size else None)


@routes.route("GET", "/v1/ledger/inclusion/<match_id>", query=InclusionQuery, replies=INCLUSION)
def prove_inclusion(request: Request, match_id: str) -> Reply:
    """Prove that a finished match or tournament is in the ledger"""
    ledger, (index, note) = request.service.ledger, _place(request, match_id)
    size = _signed_size(note, "size", request.query["size"])
    if index >= size:
        raise InvalidRequest.about("size", f"This match is in the ledger from size {index + 1} on.")
    [entry] = ledger.entries(range(index, index + 1))
    proof = _proof(request.service.ledger, merkle.inclusion_path(index, size))
    return reply(_describe(index, entry) | {"size": size, "proof": proof, "checkpoint": note})


@routes.route("GET", "/v1/ledger/proof/<match_id>", query=LeafQuery, replies=TEXT, content_type="text/plain")
def get_proof(request: Request, match_id: str) -> Reply:
    """Get a C2SP tlog-proof of a finished match or tournament, against a cosigned checkpoint once one holds it"""
    index, newest = _place(request, match_id)
    note = request.service.cosignatures.best_from(index + 1) or newest
    hashes = request.service.ledger.hashes(merkle.inclusion_path(index, stored_checkpoint(note).size))
    return _text(InclusionProof(index, hashes, note).text)


@routes.route("GET", "/v1/ledger/consistency", query=ConsistencyQuery, replies=CONSISTENCY)
def prove_consistency(request: Request) -> Reply:
    """Prove that a checkpoint extends an earlier one"""
    note = request.service.notary.newest_note()
    old, new = request.query["old"], _signed_size(note, "to", request.query["to"])
    if old > new:
        raise InvalidRequest.about("from", f"Give a size of at most {new}.")
    proof = _proof(request.service.ledger, merkle.consistency_path(old, new)) if old else []
    return reply({"from": old, "to": new, "proof": proof, "checkpoint": note})


def _text(text: str) -> Reply:
    return reply(text.encode(), content_type="text/plain; charset=utf-8", headers={"Cache-Control": "no-cache"})


def _place(request: Request, match_id: str) -> tuple[int, str]:
    """The leaf's index, and the newest checkpoint, which holds it."""
    if is_tournament(match_id):  # Tournaments are all public.
        lacking = "This tournament, or this ruling on it, is not in the ledger. Each enters it a moment after the end."
    else:
        on_loop(request.service.queries.find(request.caller, match_id))
        lacking = "This match is not in the ledger. A match played here enters it a moment after it ends."
    ledger, seq, note = request.service.ledger, request.query["seq"], request.service.notary.newest_note()
    [index] = ledger.indexes([match_id])
    if seq and index is not None and ledger.entries(range(index, index + 1))[0].seq != seq:
        [index] = ledger.indexes([ruling_name(match_id, seq)])
    if index is None or index >= stored_checkpoint(note).size:
        raise NotFound(lacking)
    return index, note


def _signed_size(note: str, field: str, asked: int | None) -> int:
    newest = stored_checkpoint(note).size
    if asked is not None and asked > newest:
        raise InvalidRequest.about(field, f"The newest checkpoint has the size {newest}.")
    return newest if asked is None else asked


def _proof(ledger: Ledger, path: list[range]) -> list[str]:
    return [b64encode(each).decode() for each in ledger.hashes(path)]


def _describe(index: int, entry: Entry) -> dict[str, Any]:
    return {"index": index, "match": entry.match, "seq": entry.seq, "hash": entry.hash}
