"""What replies hold, as JSON Schemas for the OpenAPI file. A module of routes adds its own with `component`."""

from typing import Any, TypeAlias

from eonlog.referee.match import ProposalKind, Status
from eonlog.service.accounts.records import Role
from eonlog.service.api.problems import STATUSES

JsonSchema: TypeAlias = dict[str, Any]

COMPONENTS: dict[str, JsonSchema] = {}

TEXT: JsonSchema = {"type": "string"}
WHOLE: JsonSchema = {"type": "integer"}
FLAG: JsonSchema = {"type": "boolean"}
TIME: JsonSchema = {"type": "string", "format": "date-time"}
OBJECT: JsonSchema = {"type": "object", "additionalProperties": True}


def component(name: str, schema: JsonSchema) -> JsonSchema:
    COMPONENTS[name] = schema
    return {"$ref": f"#/components/schemas/{name}"}


def record(always: dict[str, JsonSchema], sometimes: dict[str, JsonSchema] | None = None) -> JsonSchema:
    return {"type": "object", "required": list(always), "properties": always | (sometimes or {})}


def list_of(item: JsonSchema) -> JsonSchema:
    return {"type": "array", "items": item}


def map_of(value: JsonSchema) -> JsonSchema:
    return {"type": "object", "additionalProperties": value}


def one_of(*values: str) -> JsonSchema:
    return {"type": "string", "enum": [str(value) for value in values]}


def or_null(schema: JsonSchema) -> JsonSchema:
    return {"anyOf": [schema, {"type": "null"}]}


def exactly(value: str) -> JsonSchema:
    return {"type": "string", "const": value}


def tagged(name: str, tag: str, cases: dict[str, JsonSchema]) -> JsonSchema:
    """One of these components, by the value of the field `tag`."""
    mapping = {value: case["$ref"] for value, case in cases.items()}
    return component(name, {"oneOf": list(cases.values()), "discriminator": {"propertyName": tag, "mapping": mapping}})


def frames(name: str, data_by_event: dict[str, JsonSchema]) -> JsonSchema:
    """Server-Sent Events: a frame, with its `data` parsed as JSON, or the text for a client that cannot split it."""
    cases = {
        event: component(name + event.title(), record({"event": exactly(event), "data": data}, {"id": TEXT}))
        for event, data in data_by_event.items()
    }
    return {"anyOf": [tagged(name, "event", cases), TEXT]}


def paged(name: str, item: JsonSchema) -> JsonSchema:
    return component(name, record({"items": list_of(item), "next": or_null(TEXT)}))


PROBLEM = component(
    "Problem",
    record(
        {"type": TEXT, "title": TEXT, "status": WHOLE, "code": one_of(*STATUSES), "detail": TEXT},
        {"errors": map_of(list_of(TEXT)), "closed": FLAG | {"description": "An operator has closed this damaged log"}},
    ),
)

_ACCOUNT = {"id": TEXT, "name": TEXT, "role": one_of(Role.PLAYER, Role.OPERATOR, Role.AUDITOR), "created_at": TIME}
GROUNDS = component("Grounds", record({"reason": TEXT, "at": or_null(TIME)}))
_STANDING = {
    "suspended": FLAG,
    "suspension": or_null(GROUNDS),
    "has_recovery_code": FLAG,
    "has_webhook": FLAG,
    "packs": list_of(TEXT),
}
ACCOUNT = component("Account", record(_ACCOUNT, _STANDING))
ACCOUNT_WITH_TOKEN = component("AccountWithToken", record(_ACCOUNT | {"token": TEXT}, _STANDING))

CLOCK = component("Clock", record({"seconds": WHOLE, "bank": WHOLE, "per": one_of("decision", "turn")}))
RECEIPT = component("Receipt", record({"match": TEXT, "seq": WHOLE, "hash": TEXT, "key": TEXT, "sig": TEXT}))

_BOUNDS = {"min": WHOLE, "max": WHOLE}
_LABELS = {"labels": map_of(TEXT)}
_FIELDS = {
    "one": ({"options": list_of(TEXT)}, _LABELS),
    "many": ({"options": list_of(TEXT)} | _BOUNDS, {"ordered": FLAG} | _LABELS),
    "integer": (_BOUNDS, {}),
    "counts": ({"limits": map_of(WHOLE)} | _BOUNDS, {"costs": map_of(WHOLE), "budget": WHOLE} | _LABELS),
}
FIELD = tagged(
    "PromptField",
    "kind",
    {
        kind: component(f"{kind.title()}Field", record({"name": TEXT, "kind": exactly(kind)} | always, sometimes))
        for kind, (always, sometimes) in _FIELDS.items()
    },
)
ACTION = component("PromptAction", record({"id": TEXT, "label": TEXT, "fields": list_of(FIELD)}))
DEFAULT = component("PromptDefault", record({"action": TEXT, "args": OBJECT}))
PROMPT = component(
    "Prompt",
    record(
        {"id": TEXT, "text": TEXT, "deadline": or_null(TIME), "actions": list_of(ACTION), "default": or_null(DEFAULT)},
        {"optional": FLAG, "turn": WHOLE, "decision": TEXT, "lapses": FLAG},
    ),
)

_TAG = TEXT | {"description": "Show it after the name, which looks like another's, a bot's or the staff's"}
PLAYER = component("Player", record({"id": TEXT, "name": or_null(TEXT)}, {"tag": _TAG}))
SEAT = component(
    "Seat",
    record(
        {"seat": WHOLE, "player": or_null(PLAYER), "bot": or_null(TEXT)},
        {
            "reserved_for": TEXT,
            "reserved_name": or_null(TEXT),
            "resigned": FLAG,
            "public_key": TEXT,
            "signed_only": FLAG,
        },
    ),
)
OUTCOME = component(
    "Outcome",
    record(
        {
            "reason": one_of("rules", "turn_limit", "resignation", "abandoned", "cancelled"),
            "winners": list_of(WHOLE),
            "scores": list_of(WHOLE),
            "breakdown": list_of(map_of(WHOLE)),
        }
    ),
)
PARENT = component("Parent", record({"match": TEXT, "seq": WHOLE, "hash": TEXT}))
WAITING = component("Waiting", record({"seat": WHOLE, "deadline": or_null(TIME)}))

PROPOSAL = component(
    "Proposal",
    record(
        {"id": TEXT, "kind": one_of(*ProposalKind), "seat": WHOLE, "waiting_for": list_of(WHOLE)},
        {"to": WHOLE, "undoes": list_of(WHOLE), "cards_seen": FLAG},
    ),
)

_SUMMARY = {
    "id": TEXT,
    "game": TEXT,
    "rules": WHOLE,
    "commitment": TEXT,
    "options": OBJECT,
    "pack": TEXT,
    "pack_hash": TEXT,
    "clock": or_null(CLOCK),
    "visibility": one_of("public", "private"),
    "created_at": TIME,
    "status": one_of(*Status),
    "seats": list_of(SEAT),
    "you": or_null(WHOLE),
    "outcome": or_null(OUTCOME),
}
_HELD = FLAG | {"description": "Present while it is paused because its game's rules raised"}
_STRICT_SEAT = component("StrictSeat", record({"public_key": TEXT, "chain": TEXT, "link": WHOLE}))
_ORIGIN = {
    "parent": PARENT,
    "title_removed": GROUNDS,
    "imported": FLAG,
    "tournament": TEXT,
    "rematch_of": TEXT,
    "strict": list_of(_STRICT_SEAT) | {"description": "In a strict tournament: what each seat's join is held to"},
}
_COMPANY = {"rated": FLAG, "takebacks": FLAG, "title": or_null(TEXT)}
RULING = component(
    "Ruling", record({"kind": one_of("void", "result"), "reason": TEXT, "at": TIME}, {"winners": list_of(WHOLE)})
)
_RULED = {
    "winners": or_null(list_of(WHOLE)) | {"description": "By the last ruling, or else by `outcome`"},
    "voided": FLAG,
    "rulings": list_of(RULING),
}
SUMMARY = component(
    "MatchSummary",
    record(
        _SUMMARY | {"ended_at": or_null(TIME)},
        _ORIGIN
        | _COMPANY
        | {"held": _HELD, "cancel_reason": TEXT | {"description": "Only in its creator's export"}}
        | {"referee": WHOLE, "creator": or_null(TEXT), "seq": WHOLE}
        | _RULED,
    ),
)
MATCH = component(
    "Match",
    record(
        _SUMMARY
        | {
            "seq": WHOLE,
            "hash": TEXT | {"description": "Of the event at `seq`"},
            "creator": or_null(TEXT),
            "referee": WHOLE,
            **_COMPANY,
            **_RULED,
            "phase": or_null(TEXT),
            "waiting_for": list_of(WAITING),
            "proposal": or_null(PROPOSAL),
            "view": or_null(OBJECT),  # `describe_api` puts the installed games' views here.
            "prompt": or_null(PROMPT),
        },
        _ORIGIN
        | {
            "banks": list_of(WHOLE),
            "invite": TEXT,
            "receipt": RECEIPT,
            "rematch": TEXT,
            "looks": WHOLE | {"description": "Its `secrets_read` events: looks by operators at its secrets"},
            "cancel_reason": TEXT | {"description": "Its creator's, until their account is erased"},
            "paused_by": one_of("players", "operator"),
            "paused_until": TIME | {"description": "At a tournament's table: when an agreed pause ends by itself"},
            "pauses_spent": FLAG | {"description": "At a tournament's table: the players can agree no more pauses"},
            "held": _HELD,
            "rewinds": list_of(record({"seq": WHOLE, "at": TIME, "to": WHOLE, "reason": TEXT})),
            "unchanged": TEXT | {"description": "In the reply to a pause, resume or cancel that had nothing to do"},
        },
    ),
)
component("MinimalReply", record({"seq": WHOLE, "hash": TEXT, "receipt": RECEIPT}))

EFFECT = component("Effect", record({"type": TEXT, "text": TEXT, "public": OBJECT}, {"secret": OBJECT}))
_SEAL = {"hash": TEXT, "key": TEXT, "sig": TEXT}
TIMEOUT = component(
    "Timeout",
    record(
        {
            "deadline": TIME,
            "bank": {"type": "number", "description": "The seconds of bank that went before the deadline"},
            "strike": FLAG,
            "strikes": WHOLE,
            "text": TEXT,
        }
    ),
)
EVENT = component(
    "Event",
    record(
        {"seq": WHOLE, "at": TIME, "type": TEXT, "seat": or_null(WHOLE), **_SEAL, "effects": list_of(EFFECT)},
        {"data": OBJECT, "timeout": TIMEOUT},
    ),
)
