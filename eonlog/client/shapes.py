"""The JSON that the API sends, as types. At run time these are plain dicts."""

from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

View: TypeAlias = dict[str, Any]
"""The game's own."""


class Field(TypedDict):
    name: str
    kind: Literal["one", "many", "integer", "counts"]
    options: NotRequired[list[str]]
    min: NotRequired[int]
    max: NotRequired[int]
    ordered: NotRequired[bool]
    limits: NotRequired[dict[str, int]]
    costs: NotRequired[dict[str, int]]
    budget: NotRequired[int]
    labels: NotRequired[dict[str, str]]


class Action(TypedDict):
    id: str
    label: str
    fields: list[Field]


class Answer(TypedDict):
    action: str
    args: NotRequired[dict[str, Any]]


class Prompt(TypedDict):
    id: str
    text: str
    deadline: str | None
    actions: list[Action]
    default: Answer | None
    optional: NotRequired[bool]
    turn: int
    decision: str
    lapses: NotRequired[bool]


class Receipt(TypedDict):
    match: str
    seq: int
    hash: str
    key: str
    sig: str


class Taken(TypedDict):
    """The short reply to an answer. `seq` and `hash` are of the match's newest event."""

    seq: int
    hash: str
    receipt: Receipt


class Player(TypedDict):
    id: str
    name: str | None
    tag: NotRequired[str]


class Grounds(TypedDict):
    reason: str
    at: str | None


class Account(TypedDict):
    id: str
    name: str
    role: str
    created_at: str
    suspended: NotRequired[bool]
    suspension: NotRequired[Grounds | None]
    has_recovery_code: NotRequired[bool]
    has_webhook: NotRequired[bool]
    token: NotRequired[str]


class Seat(TypedDict):
    seat: int
    player: Player | None
    bot: str | None
    reserved_for: NotRequired[str]
    reserved_name: NotRequired[str | None]
    resigned: NotRequired[bool]
    public_key: NotRequired[str]
    signed_only: NotRequired[bool]


class Clock(TypedDict):
    seconds: int
    bank: NotRequired[int]
    per: NotRequired[Literal["decision", "turn"]]


class Outcome(TypedDict):
    reason: str
    winners: list[int]
    scores: list[int]
    breakdown: list[dict[str, int]]


class Ruling(TypedDict):
    kind: Literal["void", "result"]
    reason: str
    at: str
    winners: NotRequired[list[int]]


class Waiting(TypedDict):
    seat: int
    deadline: str | None


ProposalKind: TypeAlias = Literal["take_back", "pause", "call_off"]


class Proposal(TypedDict):
    id: str
    kind: ProposalKind
    seat: int
    waiting_for: list[int]
    to: NotRequired[int]
    undoes: NotRequired[list[int]]
    cards_seen: NotRequired[bool]


class MatchSummary(TypedDict):
    id: str
    game: str
    rules: int
    commitment: str
    referee: int
    options: dict[str, Any]
    pack: str
    pack_hash: str
    clock: Clock | None
    visibility: Literal["public", "private"]
    created_at: str
    status: Literal["open", "running", "paused", "finished"]
    seats: list[Seat]
    you: int | None
    outcome: Outcome | None
    creator: str | None
    seq: int
    rated: bool
    takebacks: bool
    title: str | None
    title_removed: NotRequired[Grounds]
    tournament: NotRequired[str]
    strict: NotRequired[list[dict[str, Any]]]
    rematch_of: NotRequired[str]
    ended_at: NotRequired[str | None]
    parent: NotRequired[dict[str, Any]]
    imported: NotRequired[bool]
    held: NotRequired[bool]
    winners: NotRequired[list[int] | None]
    voided: NotRequired[bool]
    rulings: NotRequired[list[Ruling]]


class Match(MatchSummary):
    hash: str
    phase: str | None
    waiting_for: list[Waiting]
    view: View | None
    prompt: Prompt | None
    proposal: Proposal | None
    paused_by: NotRequired[Literal["players", "operator"]]
    paused_until: NotRequired[str]
    pauses_spent: NotRequired[bool]
    rewinds: NotRequired[list[dict[str, Any]]]
    rematch: NotRequired[str]
    looks: int
    cancel_reason: NotRequired[str]
    banks: NotRequired[list[int]]
    invite: NotRequired[str]
    receipt: NotRequired[Receipt]


class Effect(TypedDict):
    type: str
    text: str
    public: dict[str, Any]
    secret: NotRequired[dict[str, Any]]


class Timeout(TypedDict):
    deadline: str
    bank: float
    strike: bool
    strikes: int
    text: str


class Event(TypedDict):
    seq: int
    at: str
    type: str
    seat: int | None
    hash: str
    key: str
    sig: str
    effects: list[Effect]
    data: NotRequired[dict[str, Any]]
    timeout: NotRequired[Timeout]


class FeedItem(TypedDict):
    match: NotRequired[str]
    game: NotRequired[str | None]
    log: NotRequired[str]
    """With `logs="all"`, in place of those two: a tournament's id, or `operators`."""
    event: Event | None
    """None if the match cannot be read. `error` then has a `code` and a `detail`."""
    error: NotRequired[dict[str, str]]
    cursor: NotRequired[str]
    """From `follow_events`: the place just after this item."""


class FeedPage(TypedDict):
    items: list[FeedItem]
    cursor: str
    caught_up: bool


class Frame(TypedDict):
    event: Event
    match: NotRequired[Match]
    """Left out of all but the last of a burst of frames."""
