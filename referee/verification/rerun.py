"""Gives the referee each recorded command again, with its recorded time and salts, and compares what it writes."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec

from eonlog.events.canonical import canonical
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


def rerun(records: Sequence[Record], games: Games, pack: dict[str, Any], parent: Match | None) -> Match:
    """The match after these chained records, or the `Fault` of the first that the referee would not have written."""
    match: Match | None = None
    while match is None or match.seq < len(records):
        done = match.seq if match else 0
        try:
            match = _step(match, records, games, pack, parent)
        except Fault:
            raise
        except Exception as error:  # The file chooses what the rules are given, so they may raise anything.
            cause = f"The rules cannot be run on this event ({type(error).__name__})."
            raise Fault(CheckName.RULES, done + 1, cause) from error
    return match


def _step(
    match: Match | None, records: Sequence[Record], games: Games, pack: dict[str, Any], parent: Match | None
) -> Match:
    done = match.seq if match else 0
    event = records[done].event
    _check_time(event, match.at if match else 0)
    salts = (_salt_of(records[index].event) if index < len(records) else "" for index in range(done, 2**53))
    sources = Sources(
        salt=salts.__next__, stand_in_level=partial(_recorded_level, event), crash=partial(_crash_again, records)
    )
    if match is None:
        draft = _create(event, games, pack, parent, sources)
        with _holding(draft):
            lifecycle.start_if_full(draft)
    else:
        draft = Draft(match, event["at"], sources, share_state=True)
        _repeat_command(draft, event)
    recorded = records[done : done + len(draft.events)]
    for written, record in zip(draft.events, recorded, strict=False):
        if written.hash != record.hash:
            raise _difference(written, record.event)
    if len(recorded) == len(draft.events):
        return draft.match
    # A fork's ancestor may stop between the events of one command.
    terms = draft.match.terms
    return replay(match_before(records[0].event, terms.game, terms.pack, parent), records)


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
        with _holding(draft):
            _COMMANDS[kind](draft, event)
    except Refusal:
        draft.events.clear()
    if not draft.events:
        raise Fault(CheckName.ACTIONS, seq, f"`{kind}` was not possible at this point, with the match {status}.")


def _crash_again(records: Sequence[Record], match: Match, attempt: Attempt) -> None:
    """If the next event stands in place of this attempt."""
    body = records[match.seq].body if match.seq < len(records) else b""
    if b'"held":true' not in body and b'"unscored":true' not in body:  # Which spares parsing every event again.
        return
    event = records[match.seq].event
    held = member(event, "effects", 0)
    if attempt.ending in lifecycle.WITHOUT_WINNERS and member(event, "data", "unscored"):
        raise _RecordedCrash(attempt, "")
    if event.get("type") == "match_paused" and member(held, "public", "during") == attempt.event_type:
        answer = member(held, "secret", "answer") if MATCH_EVENTS[attempt.event_type].answers else None
        attempt = attempt._replace(answer=answer if isinstance(answer, dict) else None)
        raise _RecordedCrash(attempt, str(member(held, "secret", "error")))


@contextmanager
def _holding(draft: Draft) -> Iterator[None]:
    try:
        yield
    except _RecordedCrash as crash:
        holds.hold(draft, crash.attempt, crash.error)


def _check_time(event: Event, earliest: int) -> None:
    at = event.get("at")
    if type(at) is not int or not 0 <= at < _LAST_TIME:
        raise Fault(CheckName.CLOCKS, event["seq"], "The event's `at` is not a time.")
    if at < earliest:
        raise Fault(CheckName.CLOCKS, event["seq"], f"The event is dated {earliest - at} ms before the one before it.")


def _salt_of(event: Event) -> str:
    salt = event.get("salt")
    return salt if isinstance(salt, str) and _SALT.fullmatch(salt) else "0" * 32


def _recorded_level(event: Event, match: Match) -> str:
    """Which bot stood in depends on what was installed at the time, so it is the server's word."""
    levels = (member(event, "effects", index, "public", "level") for index in range(2))
    return next((level for level in levels if isinstance(level, str) and level), "random")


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
    if canonical(document) == canonical(game.standard_pack.document):
        return game.standard_pack
    pack = Pack(game.pack, document)
    try:
        cause = next((fault.cause for fault in game.pack.check(pack.contents)), None)
    except msgspec.ValidationError as error:
        cause = f"{error}."
    if cause:
        raise Fault(CheckName.PACK, 1, f"{game.title} cannot be played with this pack: {cause}")
    return pack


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
