"""Matches and events as JSON. A position is rendered once for each viewer, and shared by replies and streams.

The JSON is made in parts, by what may be compressed together (see `parts.py`). What every viewer may know has the
match's id as its context, and holds all the text that players choose. A seat's view and prompt hold no names, and have
a context of their own. An event's secrets are told with names, so they are not compressed.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeAlias

import orjson
from msgspec import inspect

from eonlog.events.canonical import trimmed
from eonlog.events.ledger.entries import Ledger
from eonlog.events.records import Record
from eonlog.games.kit import PUBLIC, Viewer
from eonlog.pacing import paced
from eonlog.projections.matches import views
from eonlog.projections.rulings import Rulings, describe_ruled
from eonlog.referee.event_types import MATCH_EVENTS
from eonlog.referee.match import Match, Terms
from eonlog.referee.winners import Ruling
from eonlog.service.accounts.records import Accounts
from eonlog.service.matches.access import Caller, invite_of
from eonlog.service.matches.parts import Part, Parted, parted
from eonlog.service.matches.titles import Titles, reason_key

Parts: TypeAlias = tuple[Part, ...]
_ByViewer: TypeAlias = dict[tuple[int | None, bool], Parts]

_LEAVING = b'"type":"player_left"'
_CUT = b"\0"
"""Marks where to split an event's JSON into parts. JSON never holds a zero byte."""
_CLOSED = (
    inspect.BoolType,
    inspect.IntType,
    inspect.FloatType,
    inspect.NoneType,
    inspect.LiteralType,
    inspect.EnumType,
)
_MOST_MADE_AHEAD = 2000
_JUST_ENDED_MS = 250
"""For this long after a match ends, the last move's reply and the streams do not ask Redis for rulings on it."""


class _Shown:
    """The JSON rendered so far for one position.

    The match holds this, so this does not hold the match: that would be a cycle.
    """

    def __init__(
        self, match: Match, names: views.Names, words: dict[str, Any], generation: int, rulings: Sequence[Ruling]
    ) -> None:
        self.generation = generation
        self.rulings = rulings
        self.roster = views.roster_of(match, names)
        self._for_everyone = orjson.dumps(views.describe_for_everyone(match, self.roster) | words)[:-1] + b","
        self._positions: _ByViewer = {}
        self._events: _ByViewer = {}
        self._telling: views.Telling | None = None

    def position(self, match: Match, viewer: Viewer) -> Parts:
        key = viewer.seat, viewer.sees_all
        if key not in self._positions:
            own = orjson.dumps(views.describe_for_viewer(match, viewer))
            self._positions[key] = (match.id, self._for_everyone), (_context_of(match, viewer), own[1:])
        return self._positions[key]

    def newest_event(self, accounts: Accounts, match: Match, record: Record, viewer: Viewer) -> Parts:
        key = viewer.seat, viewer.sees_all
        if key not in self._events:
            if self._telling is None:
                roster = _roster_for(accounts, match, [record]) if _LEAVING in record.body else self.roster
                self._telling = views.Telling(match, record, roster)
            self._events[key] = event_parts(match, self._telling.to(viewer))
        return self._events[key]


class Renderer:
    def __init__(
        self, accounts: Accounts, titles: Titles, rulings: Rulings, ledger: Ledger, now: Callable[[], int]
    ) -> None:
        self._accounts = accounts
        self._titles = titles
        self._rulings = rulings
        self._ledger = ledger
        self._now = now
        self._made_ahead: dict[tuple[str, int], bytes] = {}
        """Events rendered ahead for the feed, by their hash and `Accounts.generation`.

        Rendering one is cheap when a match's stream has just narrated it.
        """
        self._to_make_ahead = 0
        """How many more events to render ahead.

        Each read of the feed refills it, so the work stops once the feed has no reader.
        """

    def match(
        self,
        caller: Caller,
        match: Match,
        viewer: Viewer | None = None,
        receipt_of: Record | None = None,
        rematch: str | None = None,
    ) -> Parted:
        """A match as the caller sees it, plus any receipt, creator's invite and rematch's id."""
        shown = self._shown(match, is_news=receipt_of is not None).position(match, viewer or caller.own_viewer(match))
        personal: dict[str, Any] = {"receipt": receipt_of.receipt(match.terms.id)} if receipt_of else {}
        if rematch:
            personal["rematch"] = rematch
        if match.terms.private and caller.created(match):
            personal["invite"] = invite_of(match)
        if not personal:
            return parted(*shown)
        for_everyone, (context, own) = shown
        return parted(for_everyone, (context, own[:-1]), (None, b"," + orjson.dumps(personal)[1:]))

    def newest(self, match: Match, record: Record, viewer: Viewer) -> tuple[Parts, Parts]:
        """The event that led to this position, and the position."""
        shown = self._shown(match, is_news=True)
        if self._to_make_ahead > 0 and (key := (record.hash, shown.generation)) not in self._made_ahead:
            self._to_make_ahead -= 1
            self._made_ahead[key] = b"".join(
                [data for _, data in shown.newest_event(self._accounts, match, record, PUBLIC)]
            )
        return shown.newest_event(self._accounts, match, record, viewer), shown.position(match, viewer)

    def events(self, match: Match, records: Sequence[Record], viewer: Viewer) -> list[dict[str, Any]]:
        roster = _roster_for(self._accounts, match, records)
        return [views.Telling(match, record, roster).to(viewer) for record in paced(records)]

    def for_the_feed(self, match: Match) -> Callable[[Record], bytes]:
        """Renders this match's events as a spectator sees them. It keeps the present names, so use it at once."""
        if len(self._made_ahead) > _MOST_MADE_AHEAD:
            self._made_ahead = {}
        self._to_make_ahead, generation = _MOST_MADE_AHEAD, self._accounts.generation()
        usual = _roster_for(self._accounts, match, ())

        def render(record: Record) -> bytes:
            if made := self._made_ahead.pop((record.hash, generation), None):
                return made
            roster = _roster_for(self._accounts, match, [record]) if _LEAVING in record.body else usual
            return orjson.dumps(views.Telling(match, record, roster).to(PUBLIC))

        return render

    def _shown(self, match: Match, *, is_news: bool) -> _Shown:
        generation = self._accounts.generation()
        rulings: Sequence[Ruling] = ()
        if match.outcome and not (is_news and 0 <= self._now() - match.at < _JUST_ENDED_MS):
            rulings = self._rulings.of([match.id])[0] or ()
        shown: _Shown | None = match.memo.get(_Shown)
        if shown is None or shown.generation != generation or shown.rulings != rulings:
            names = self._accounts.names([*match.players, *match.terms.reserved.values()])
            words = dict(self._title(match.terms, generation))
            if (is_unrated := self._ledger.is_unrated(match.id)) or rulings:
                words |= describe_ruled(match.outcome, rulings, is_unrated)
            was_never_started = match.outcome and match.state is None
            if was_never_started and (reason := self._titles.of([key := reason_key(match.id)]).get(key)):
                words["cancel_reason"] = reason
            shown = match.memo[_Shown] = _Shown(match, names, words, generation, rulings)
        return shown

    def _title(self, terms: Terms, generation: int) -> dict[str, Any]:
        """A match's title fields.

        They are read again whenever names are, since a title is erased with its author's account.
        """
        if terms.title_of is None:
            return {"title": None}
        known: tuple[int, dict[str, Any]] | None = terms.memo.get(Titles)
        if known is None or known[0] != generation:
            known = terms.memo[Titles] = generation, self._titles.shown([terms.title_of])[terms.title_of]
        return known[1]


def event_parts(match: Match, event: dict[str, Any]) -> Parts:
    """An event that was told to a viewer, as JSON in parts. Whatever a spectator is not shown is a part of its own."""
    effects = [_cut_around_secret(effect) if "secret" in effect else effect for effect in event["effects"]]
    event = event | {"effects": effects}
    if "data" in event and MATCH_EVENTS[event["type"]].secret_data:
        event["data"] = orjson.Fragment(_CUT + orjson.dumps(event["data"]) + _CUT)
    pieces = trimmed(orjson.dumps(event)).split(_CUT)
    return tuple([(None if number % 2 else match.id, piece) for number, piece in enumerate(pieces)])


def _cut_around_secret(effect: dict[str, Any]) -> dict[str, Any]:
    """An effect with marks around its `text` and `secret`, which must be its last two fields, in that order."""
    text, secret = _CUT + orjson.dumps(effect["text"]), orjson.dumps(effect["secret"]) + _CUT
    return effect | {"text": orjson.Fragment(text), "secret": orjson.Fragment(secret)}


def _context_of(match: Match, viewer: Viewer) -> str | None:
    if viewer.seat is None and not viewer.sees_all:
        return match.id
    options: Any = match.terms.game.options
    if _takes_text(options):  # The match's creator chose that text, and the game may put it in a view.
        return None
    return f"{match.id} {viewer.seat} {viewer.sees_all}"


@cache
def _takes_text(options: Any) -> bool:
    """Whether a game's options can hold free text: whether any is not a flag, a number or one of a fixed set."""

    def is_closed(kind: inspect.Type) -> bool:
        if isinstance(kind, inspect.Metadata):
            return is_closed(kind.type)
        if isinstance(kind, inspect.UnionType):
            return all(map(is_closed, kind.types))
        return is_closed(kind.item_type) if isinstance(kind, inspect.CollectionType) else isinstance(kind, _CLOSED)

    described = inspect.type_info(options)
    return not (isinstance(described, inspect.DataclassType) and all(is_closed(each.type) for each in described.fields))


def _roster_for(accounts: Accounts, match: Match, records: Sequence[Record]) -> views.Roster:
    """The match's roster, with the names of those who left in these events."""
    leavers = [record.event["data"]["player"] for record in records if _LEAVING in record.body]
    named = [*match.players, *match.terms.reserved.values(), *leavers]
    return views.roster_of(match, accounts.names([] if match.terms.imported else named))
