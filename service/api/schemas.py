"""What requests may hold."""

from collections.abc import Callable
from datetime import UTC
from typing import Any

import regex
from marshmallow import Schema, ValidationError, fields, validate

from eonlog.referee.match import Status

MOST_CLOCK_SECONDS = 14 * 24 * 3600
MOST_PAGE_ITEMS = 1000
MOST_WAIT_SECONDS = 60
MOST_TITLE_LETTERS = 100
_MOST_SEQ = 10**9


class Whole(fields.Integer):
    """A JSON number with no fraction: 6 and 6.0, but not "6", 6.5 or true."""

    def _validated(self, value: Any) -> int:
        if type(value) is not int and not (type(value) is float and value.is_integer()):
            raise self.make_error("invalid", input=value)
        return int(value)


def _about(description: str) -> dict[str, str]:
    return {"description": description}


_SOMETHING_VISIBLE = regex.compile(r"[^\p{Default_Ignorable_Code_Point}\p{Z}\p{C}\p{M}\N{BRAILLE PATTERN BLANK}]")
_DIRECTION_OVERRIDE = regex.compile(
    "["
    + "".join(rf"\p{{Bidi_Class={kind}}}" for kind in ("LRO", "RLO", "LRE", "RLE", "PDF", "LRI", "RLI", "FSI", "PDI"))
    + "]"
)
_CONTROL = regex.compile(r"[\p{Cc}\p{Zl}\p{Zp}]")


def shown_to_others(noun: str) -> Callable[[str], None]:
    """A check for one line of a player's text. Joiners and direction marks pass, since some scripts need them."""

    def check(text: str) -> None:
        if _CONTROL.search(text):
            raise ValidationError(f"{noun} may not hold control characters or line breaks.")
        if _DIRECTION_OVERRIDE.search(text):
            raise ValidationError(f"{noun} may not hold characters that override the direction of text.")
        if not _SOMETHING_VISIBLE.search(text):
            raise ValidationError(f"{noun} may not be blank.")

    return check


check_name = shown_to_others("A name")


class Naming(Schema):
    name = fields.String(required=True, validate=[validate.Length(1, 64), check_name])


class ClockSetting(Schema):
    seconds = Whole(required=True, validate=validate.Range(1, MOST_CLOCK_SECONDS))
    bank = Whole(load_default=0, validate=validate.Range(0, MOST_CLOCK_SECONDS), metadata=_about("In seconds"))
    per = fields.String(load_default="decision", validate=validate.OneOf(["decision", "turn"]))


class Flag(fields.Boolean):
    """JSON's true or false, and nothing that only resembles one."""

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> bool:
        if not isinstance(value, bool):
            raise self.make_error("invalid", input=value)
        return value


def check_title(title: str) -> None:
    if title:  # An empty title is no title.
        shown_to_others("A title")(title)


class _Seating(Schema):
    seats = fields.List(
        fields.String(),
        required=True,
        validate=validate.Length(1, 64),
        metadata=_about("`open`, `bot:LEVEL`, or `player:ID` to reserve it"),
    )
    takebacks = Flag(load_default=False, metadata=_about("Moves may be taken back by consent. It is then unrated"))
    title = fields.String(load_default=None, validate=[validate.Length(max=MOST_TITLE_LETTERS), check_title])
    clock = fields.Nested(ClockSetting, allow_none=True, metadata=_about("Left out: the game's default. Null: none"))


class NewMatch(_Seating):
    game = fields.String(required=True, validate=validate.Length(1, 64))
    options = fields.Dict(keys=fields.String(), load_default=dict)
    pack = fields.String(load_default="standard", validate=validate.Length(1, 200))
    visibility = fields.String(load_default="public", validate=validate.OneOf(["public", "private"]))
    rated = Flag(load_default=True, metadata=_about("Only a public match with the standard pack can be"))


class NewFork(_Seating):
    at = Whole(required=True, metadata=_about("The last event that the fork shares with its parent"))


class Signature(Schema):
    seq = Whole(required=True, validate=validate.Range(0, _MOST_SEQ), metadata=_about("The newest event seen"))
    hash = fields.String(required=True, validate=validate.Length(max=100), metadata=_about("That event's"))
    sig = fields.String(required=True, validate=validate.Length(max=100), metadata=_about("Ed25519, in base64"))


class _SignatureField(fields.Nested):
    """Whatever is wrong with a signature is reported under the one name."""

    def _deserialize(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super()._deserialize(*args, **kwargs)
        except ValidationError:
            raise ValidationError("Send an object of `seq`, `hash` and `sig`.") from None


class Signable(Schema):
    """A command of a seat, which its player may sign."""

    signed = _SignatureField(Signature, load_default=None)


class Joining(Signable):
    entropy = fields.String(
        load_default=None, validate=validate.Length(max=256), metadata=_about("Fresh random text, mixed into the deal")
    )
    seat = Whole(load_default=None)
    public_key = fields.String(
        load_default=None, validate=validate.Length(max=100), metadata=_about("Ed25519, in base64. It needs `signed`")
    )
    signed_only = fields.Boolean(
        load_default=False, truthy={True}, falsy={False}, metadata=_about("Refuse this seat's unsigned commands")
    )


class PromptAnswer(Signable):
    prompt = fields.String(required=True)
    action = fields.String(required=True)
    args = fields.Dict(load_default=dict)


class Intervention(Schema):
    reason = fields.String(load_default="", validate=validate.Length(max=500), metadata=_about("Public, and kept"))


class Rewinding(Schema):
    to = fields.Integer(required=True, strict=True, metadata=_about("The event after which the table is to be again"))
    reason = fields.String(required=True, validate=validate.Length(1, 500), metadata=_about("Public, and kept"))


class Resumption(Intervention, Signable):
    """A player may sign it, and only an operator's `reason` is kept."""


class Nothing(Schema):
    pass


class Paging(Schema):
    limit = fields.Integer(load_default=100, validate=validate.Range(1, MOST_PAGE_ITEMS))
    cursor = fields.Integer(load_default=0, validate=validate.Range(0, _MOST_SEQ), metadata=_about("A reply's `next`"))


class PlacePaging(Schema):
    limit = fields.Integer(load_default=50, validate=validate.Range(1, MOST_PAGE_ITEMS))
    cursor = fields.String(validate=validate.Regexp(r"^[0-9]{15}\|[a-z0-9_]+$"), metadata=_about("A reply's `next`"))


class MatchSearch(PlacePaging):
    game = fields.String()
    status = fields.String(validate=validate.OneOf([status.value for status in Status]))
    player = fields.String(validate=validate.Regexp(r"^[a-z]_[a-z0-9]+$"), metadata=_about("A player's id"))
    reserved_for = fields.String(
        validate=validate.Regexp(r"^[a-z]_[a-z0-9]+$"), metadata=_about("A player whose reserved seat is still empty")
    )
    creator = fields.String(validate=validate.Regexp(r"^[a-z]_[a-z0-9]+$"), metadata=_about("An account's id"))
    since = fields.AwareDateTime(default_timezone=UTC, metadata=_about("Created at this time or later"))
    until = fields.AwareDateTime(default_timezone=UTC, metadata=_about("Created before this time"))
    ended_since = fields.AwareDateTime(
        default_timezone=UTC, metadata=_about("Ended at this time or later. The last to end is then listed first")
    )
    ended_until = fields.AwareDateTime(
        default_timezone=UTC, metadata=_about("Ended before this time. The last to end is then listed first")
    )


class _Watching(Schema):
    eyes = fields.String(data_key="as", load_default=None, metadata=_about("A seat's number, `public` or `all`"))
    after = fields.Integer(validate=validate.Range(0, _MOST_SEQ), metadata=_about("The last `seq` that you have"))


class MatchQuery(_Watching):
    at = fields.Integer(metadata=_about("Show the match as it was after this event"))
    wait = fields.Float(
        load_default=0, validate=validate.Range(0, MOST_WAIT_SECONDS), metadata=_about("Seconds to wait for `after`")
    )


class AdviceQuery(Schema):
    at = fields.Integer(metadata=_about("The position after this event. Default: the newest"))
    eyes = fields.String(data_key="as", load_default=None, metadata=_about("A seat's number. Default: my own"))


class EventsQuery(_Watching, Paging):
    limit = fields.Integer(load_default=MOST_PAGE_ITEMS, validate=validate.Range(1, MOST_PAGE_ITEMS))


class StreamQuery(_Watching):
    pass
