"""One export as rows. It runs no rules, so it takes games, events and effects that it does not know."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias, TypeVar

import msgspec

from eonlog.analysis.schema import EffectRow, EventRow, MatchRow, SeatRow
from eonlog.events.exports.reading import UnreadableExport, read_export
from eonlog.events.records import CorruptLog, chained
from eonlog.referee.match import BOT_PREFIX
from eonlog.referee.tournaments.state import is_tournament

Shape = TypeVar("Shape")

# A value that fitted no column would spoil the files that are converted with it.
_Count: TypeAlias = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
_Time: TypeAlias = Annotated[int, msgspec.Meta(ge=0, lt=2**47)]


class _Effect(msgspec.Struct):
    type: str
    public: dict[str, Any]
    secret: dict[str, Any] = {}
    seen_by: list[_Count] | None = None


class _Event(msgspec.Struct):
    seq: int
    at: _Time
    type: str
    seat: _Count | None
    data: dict[str, Any]
    effects: list[_Effect]


class _Clock(msgspec.Struct):
    seconds: _Count
    bank: _Count


class _Parent(msgspec.Struct):
    match: str


class _Terms(msgspec.Struct):
    game: str
    rules: _Count
    pack: str
    seats: list[str]
    visibility: str
    creator: str | None
    clock: _Clock | None
    options: dict[str, Any]
    referee: _Count = 1
    parent: _Parent | None = None


class _Outcome(msgspec.Struct):
    reason: str
    winners: list[_Count]
    scores: list[int]
    breakdown: list[dict[str, int]]


@dataclass(frozen=True)
class Rows:
    matches: Sequence[MatchRow]
    seats: Sequence[SeatRow]
    events: Sequence[EventRow]
    effects: Sequence[EffectRow]


_GOING_BACK = ("referee.move_taken_back", "referee.table_rewound")


def rows_of(data: bytes) -> Rows:
    """It checks the chain, so a damaged file raises `UnreadableExport`. Signatures and rules are the verifier's."""
    export = read_export(data)
    if is_tournament(export.match):  # Its log is kept beside those of its matches, and has no rows.
        return Rows([], [], [], [])
    try:
        events = [_shaped(event, _Event, record.seq) for record, event in chained(export.match, export.records)]
    except CorruptLog as error:
        raise UnreadableExport(f"is damaged at event {error.seq}: `eonlog verify` says how") from None
    if events[0].type != "match_created":
        raise UnreadableExport("is not the log of a match")
    match, terms = export.match, _shaped(events[0].data, _Terms, 1)
    seats = [
        SeatRow(match=match, game=terms.game, seat=number, bot=_level(kind)) for number, kind in enumerate(terms.seats)
    ]
    event_rows, effect_rows = [], []
    for event, record in zip(events, export.records, strict=True):
        if event.seat is not None and event.seat >= len(seats):
            raise UnreadableExport(f"names a seat at event {event.seq} that the match does not have")
        event_rows.append(_event_row(match, terms.game, event, record.hash, _follow(event, seats)))
        effect_rows += [_effect_row(match, terms.game, event, number) for number in range(len(event.effects))]
    _mark_taken_back(event_rows, effect_rows)
    outcome = _settle(events[-1], seats)
    row = MatchRow(
        match=match,
        game=terms.game,
        rules=terms.rules,
        referee=terms.referee,
        pack=terms.pack,
        seats=len(seats),
        visibility=terms.visibility,
        creator=terms.creator,
        parent=terms.parent.match if terms.parent else None,
        clock_seconds=terms.clock.seconds if terms.clock else None,
        clock_bank=terms.clock.bank if terms.clock else None,
        created_at=events[0].at,
        started_at=next((event.at for event in events if event.type == "match_started"), None),
        ended_at=events[-1].at if outcome else None,
        reason=outcome.reason if outcome else None,
        winners=outcome.winners if outcome else None,
        events=len(events),
        hash=export.records[-1].hash,
        options=terms.options,
        terms=events[0].data,
    )
    return Rows([row], seats, event_rows, effect_rows)


def _follow(event: _Event, seats: Sequence[SeatRow]) -> str | None:
    """Brings the seats past an event, and gives the player whose event it is."""
    for effect in event.effects:
        if effect.type == "referee.bot_seated":
            for seat in (each for each in seats if each.seat == effect.public.get("seat")):
                seat.bot = _text(effect.public.get("level"))
    if event.seat is None:
        return None
    seat = seats[event.seat]
    player = seat.player
    match event.type:
        case "player_joined":
            player = seat.player = _text(event.data.get("player"))
        case "player_left":
            seat.player = None
        case "action_taken":
            seat.actions += seat.bot is not None or event.data.get("by") == "player"
        case "timed_out":
            seat.timeouts += 1
            seat.stand_in = any(effect.type == "referee.stand_in_seated" for effect in event.effects)
        case "player_returned":
            seat.stand_in = False
        case "player_resigned":
            seat.resigned = True
    return player


def _mark_taken_back(events: Sequence[EventRow], effects: Sequence[EffectRow]) -> None:
    """From the end, since a take-back or a rewind undoes all play since the event that it names, and no more."""
    stands_until = len(events)
    for effect in reversed(effects):
        if effect.type in _GOING_BACK and effect.seq <= stands_until and type(effect.fields.get("to")) is int:
            stands_until = effect.fields["to"]
        elif effect.seq > stands_until and not effect.type.startswith("referee."):
            effect.taken_back = events[effect.seq - 1].taken_back = True


def _settle(last: _Event, seats: Sequence[SeatRow]) -> _Outcome | None:
    if last.type != "match_ended":
        return None
    outcome = _shaped(last.data.get("outcome"), _Outcome, last.seq)
    for seat, score, breakdown in zip(seats, outcome.scores, outcome.breakdown, strict=False):
        seat.won, seat.score, seat.breakdown = seat.seat in outcome.winners, score, breakdown
    return outcome


def _event_row(match: str, game: str, event: _Event, event_hash: str, player: str | None) -> EventRow:
    return EventRow(
        match=match,
        game=game,
        seq=event.seq,
        time=event.at,
        type=event.type,
        seat=event.seat,
        player=player,
        action=_text(event.data.get("action")),
        sent_by=_text(event.data.get("by")),
        data=event.data,
        hash=event_hash,
    )


def _effect_row(match: str, game: str, event: _Event, number: int) -> EffectRow:
    effect = event.effects[number]
    fields = effect.public | effect.secret
    seat = fields.get("seat")
    return EffectRow(
        match=match,
        game=game,
        seq=event.seq,
        number=number,
        time=event.at,
        type=effect.type,
        seat=seat if type(seat) is int and 0 <= seat < 2**31 else None,
        fields=fields,
        secret_fields=list(effect.secret),
        seen_by=effect.seen_by,
    )


def _level(kind: str) -> str | None:
    return kind.removeprefix(BOT_PREFIX) if kind.startswith(BOT_PREFIX) else None


def _text(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def _shaped(value: Any, shape: type[Shape], seq: int) -> Shape:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise UnreadableExport(f"is not in the log's format at event {seq}: {error}") from None
