"""Gives the referee each recorded command again, with its recorded time and salts, and compares what it writes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import msgspec

from eonlog.events.canonical import canonical, is_spelled
from eonlog.events.records import Event, Record, Sealed
from eonlog.games.kit import Clock, Game, Pack
from eonlog.games.registry import Games, UnknownGame
from eonlog.referee import commands, holds, lifecycle, signed_moves
from eonlog.referee.drafting import Attempt, Draft, Sources
from eonlog.referee.event_types import MATCH_EVENTS
from eonlog.referee.match import PLAYER_PREFIX, REFEREE, Match
from eonlog.referee.new_match import NewMatch
from eonlog.referee.refusals import Refusal
from eonlog.referee.replay import match_before, replay
from eonlog.referee.strict import StrictSeat
from eonlog.referee.verification import recorded_commands
from eonlog.referee.verification.seals import member
from eonlog.referee.verification.verdict import CheckName, Fault, NeedsUpgrade

_LAST_TIME = 250_000_000_000_000
"""A little before the year 10000, past which a time cannot be written."""
_SALT = re.compile("[0-9a-f]{32}")
_COMMANDS: dict[str, Callable[[Draft, Event], None]] = {
    name: getattr(recorded_commands, kind.repeated_by) for name, kind in MATCH_EVENTS.items() if kind.repeated_by
}


class _Company(msgspec.Struct):
    """Terms that are taken as they are recorded."""

    rated: bool = True
    takebacks: bool = False
    tournament: str | None = None
    rematch_of: str | None = None
    title_of: str | None = None
    strict: tuple[StrictSeat, ...] = ()


class _RecordedCrash(Exception):
    """That the rules raised is the server's word: they may have been mended since."""

    def __init__(self, attempt: Attempt, error: str) -> None:
        self.attempt, self.error = attempt, error


class _Recording:
    """Hands the referee what was recorded, event by event, in place of what it would take from outside."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.records = records
        self.sources = Sources(self._salt, stand_in_level=self._level, crash=self._crash_again, seal=self._seal)
        self._move_to(0)

    def _move_to(self, index: int) -> None:
        self.record = self.records[index] if index < len(self.records) else None
        self.event = self.record.event if self.record else {}
        """The one that the referee should write next. It is empty past the end of the log."""

    def _salt(self) -> str:
        salt = self.event.get("salt")
        return salt if isinstance(salt, str) and _SALT.fullmatch(salt) else "0" * 32

    def _level(self, match: Match) -> str:
        """Which bot stood in depends on what was installed at the time, so it is the server's word."""
        levels = (member(self.event, "effects", index, "public", "level") for index in range(2))
        return next((level for level in levels if isinstance(level, str) and level), "random")

    def _crash_again(self, match: Match, attempt: Attempt) -> None:
        """If the next event stands in place of this attempt."""
        event = self.event
        if attempt.ending in lifecycle.WITHOUT_WINNERS and member(event, "data", "unscored") is True:
            raise _RecordedCrash(attempt, "")
        if event.get("type") != "match_paused" or member(event, "data", "held") is not True:
            return
        held = member(event, "effects", 0)
        if member(held, "public", "during") == attempt.event_type:
            answer = member(held, "secret", "answer") if MATCH_EVENTS[attempt.event_type].answers else None
            attempt = attempt._replace(answer=answer if isinstance(answer, dict) else None)
            raise _RecordedCrash(attempt, str(member(held, "secret", "error")))

    def _seal(self, event: Event) -> Sealed:
        """Bytes that are the record's need not be checked and hashed again."""
        record = self.record
        self._move_to(event["seq"])
        if record and is_spelled(event, record.body):
            return Sealed(event, record.body, record.hash)
        return Sealed.of(event)


def rerun(records: Sequence[Record], games: Games, pack: dict[str, Any], parent: Match | None) -> Match:
    """The match after these chained records, or the `Fault` of the first that the referee would not have written."""
    match: Match | None = None
    recording = _Recording(records)
    while match is None or recording.record:
        done = match.seq if match else 0
        try:
            match = _step(match, recording, games, pack, parent)
        except Fault:
            raise
        except Exception as error:  # The file chooses what the rules are given, so they may raise anything.
            cause = f"The rules cannot be run on this event ({type(error).__name__})."
            raise Fault(CheckName.RULES, done + 1, cause) from error
    return match


def _step(
    match: Match | None, recording: _Recording, games: Games, pack: dict[str, Any], parent: Match | None
) -> Match:
    records, event = recording.records, recording.event
    _check_time(event, match.at if match else 0)
    if match is None:
        draft = _create(event, games, pack, parent, recording.sources)
        try:
            lifecycle.start_if_full(draft)
        except _RecordedCrash as crash:
            holds.hold(draft, crash.attempt, crash.error)
    else:
        draft = Draft(match, event["at"], recording.sources, in_place=True)
        _repeat_command(draft, event)
    for written in draft.events:
        seq = written.event["seq"]
        if seq > len(records):  # A fork's ancestor may stop between the events of one command.
            terms = draft.match.terms
            return replay(match_before(records[0].event, terms.game, terms.pack, parent), records)
        if written.hash != (record := records[seq - 1]).hash:
            raise _difference(written, record.event)
    return draft.match


def _repeat_command(draft: Draft, event: Event) -> None:
    """Write to the draft what the referee makes of the command that this event records."""
    kind, seq, status = event.get("type"), event["seq"], draft.match.status
    if draft.match.finished:
        raise Fault(CheckName.ENDING, seq, "The log goes on after `match_ended`.")
    if not isinstance(kind, str) or kind not in _COMMANDS:
        raise Fault(CheckName.RULES, seq, f"The rules give no event of the type {kind!r:.40} here.")
    if draft.match.terms.referee >= signed_moves.FIRST_SIGNING_REFEREE:
        draft.authorship = signed_moves.recorded_authorship(event)
    try:
        try:
            _COMMANDS[kind](draft, event)
        except _RecordedCrash as crash:
            holds.hold(draft, crash.attempt, crash.error)
    except Refusal:
        draft.events.clear()
    if not draft.events:
        raise Fault(CheckName.ACTIONS, seq, f"`{kind}` was not possible at this point, with the match {status}.")


def _check_time(event: Event, earliest: int) -> None:
    at = event.get("at")
    if type(at) is not int or not 0 <= at < _LAST_TIME:
        raise Fault(CheckName.CLOCKS, event["seq"], "The event's `at` is not a time.")
    if at < earliest:
        raise Fault(CheckName.CLOCKS, event["seq"], f"The event is dated {earliest - at} ms before the one before it.")


def _create(event: Event, games: Games, pack: dict[str, Any], parent: Match | None, sources: Sources) -> Draft:
    if event.get("type") != "match_created":
        raise Fault(CheckName.RULES, 1, "The log does not start with `match_created`.")
    try:
        new_match = _new_match(event["data"], games, pack, parent)
        seed = bytes.fromhex(event["effects"][0]["secret"]["seed"])
        return commands.announce(new_match, event["match"], seed, event["at"], sources)
    except UnknownGame as unknown:
        raise Fault(CheckName.RULES, 1, f"The rules cannot be run here. {unknown}") from None
    except (Refusal, msgspec.ValidationError) as refusal:
        raise Fault(CheckName.RULES, 1, f"No match can be created on these terms: {refusal}") from None


def _new_match(data: dict[str, Any], games: Games, pack: dict[str, Any], parent: Match | None) -> NewMatch:
    game, rules = games[data["game"]], msgspec.convert(data["rules"], int)
    if not 1 <= rules <= game.rules:
        cause = f"The match needs version {rules} of the rules of {game.title}. This Eonlog has 1 to {game.rules}."
        raise (NeedsUpgrade if rules > 0 else Fault)(CheckName.RULES, 1, cause)
    referee = msgspec.convert(data.get("referee", 1), int)
    if not 1 <= referee <= REFEREE:
        cause = f"The match needs version {referee} of the referee. This Eonlog has 1 to {REFEREE}."
        raise (NeedsUpgrade if referee > 0 else Fault)(CheckName.RULES, 1, cause)
    if pack.get("game") != game.id:
        raise Fault(CheckName.PACK, 1, f"The pack is not one for {game.title}.")
    clock = None if data["clock"] is None else msgspec.convert(data["clock"], Clock)
    if clock and not (0 < clock.seconds < 10**8 and 0 <= clock.bank < 10**8):
        raise Fault(CheckName.CLOCKS, 1, "No match can have this clock.")
    seats = msgspec.convert(data["seats"], list[str])
    reserved = dict(enumerate(msgspec.convert(data.get("reserved", []), list[str | None])))
    seats = [f"{PLAYER_PREFIX}{reserved[seat]}" if reserved.get(seat) else kind for seat, kind in enumerate(seats)]
    creator = None if data["creator"] is None else msgspec.convert(data["creator"], str)
    if parent:
        new_match = NewMatch.fork_of(parent, seats, clock, creator)
    else:
        visibility = "private" if data["visibility"] == "private" else "public"
        cards = _playable(game, pack)
        new_match = NewMatch(
            game, cards, data["pack_hash"], seats, data["options"], clock, visibility, creator, referee=referee
        )
    new_match = replace(new_match, **msgspec.structs.asdict(msgspec.convert(data, _Company)))
    return replace(new_match, rules=new_match.rules or rules, event_limit=msgspec.convert(data["event_limit"], int))


def _playable(game: Game[Any], document: dict[str, Any]) -> Pack[Any]:
    """The game's own checks are what keeps a pack from hanging its rules."""
    if is_spelled(document, _bytes_of(game.standard_pack)):
        return game.standard_pack
    pack = Pack(game.pack, document)
    try:
        cause = next((fault.cause for fault in game.pack.check(pack.contents)), None)
    except msgspec.ValidationError as error:
        cause = f"{error}."
    if cause:
        raise Fault(CheckName.PACK, 1, f"{game.title} cannot be played with this pack: {cause}")
    return pack


@lru_cache(64)
def _bytes_of(pack: Pack[Any]) -> bytes:
    return canonical(pack.document)


def _difference(written: Sealed, recorded: Event) -> Fault:
    """It names the place and never the value, which may be a secret."""
    expected = msgspec.json.decode(written.body)
    seq = expected["seq"]
    if recorded.get("type") != expected["type"]:
        return Fault(CheckName.RULES, seq, f"By the rules, this event is `{expected['type']}`.")
    if recorded.get("at") != expected["at"]:
        return Fault(CheckName.CLOCKS, seq, "The event follows at once from the one before, but has another time.")
    kind = MATCH_EVENTS[expected["type"]]
    if kind.wrong_data and recorded.get("data") != expected["data"]:
        place = _first_change(expected["data"], recorded.get("data"), "data")
        return Fault(CheckName.ACTIONS if kind.answers else CheckName.RULES, seq, kind.wrong_data.format(place=place))
    for index, effect in enumerate(expected["effects"]):
        if (found := member(recorded, "effects", index)) != effect:
            place = _first_change(effect, found, f"effects[{index}]")
            cause = f"The rules, run again with the committed seed, give another `{effect['type']}`: `{place}` differs."
            return Fault(CheckName.RULES, seq, cause)
    place = _first_change(expected, recorded, "event")
    return Fault(CheckName.RULES, seq, f"The event is not the one that the rules give: `{place}` differs.")


def _first_change(expected: Any, found: Any, path: str, depth: int = 2) -> str:
    if depth and isinstance(expected, dict) and isinstance(found, dict):
        for name in expected | found:
            if name not in expected or name not in found or expected[name] != found[name]:
                return _first_change(expected.get(name), found.get(name), f"{path}.{name:.40}", depth - 1)
    return path
