"""The check `players`: who signed what. It needs no rules, and takes events of any shape."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from eonlog.events.records import Event, Record
from eonlog.referee import signed_moves
from eonlog.referee.effects import PlayerResigned, PlayerReturned, StandInSeated
from eonlog.referee.match import REFEREE, PlayerKey
from eonlog.referee.verification.seals import member
from eonlog.referee.verification.verdict import CheckName, Fault

_GIVES_SEAT_TO_BOT = {StandInSeated.stored_as: True, PlayerResigned.stored_as: True, PlayerReturned.stored_as: False}
_FOR_THE_ERASED = "It is in the service's name, as for an erased account."


@dataclass
class _Holder:
    player: str
    key: PlayerKey | None
    is_named: bool
    """The verifier was given this player's key, so nothing stands in their name without it."""
    has_bot: bool = False

    @property
    def must_sign(self) -> bool:
        return self.is_named or bool(self.key and self.key.signed_only)


def check_players(records: Sequence[Record], expected_keys: Mapping[str, str], *, whole: bool) -> bool:
    """Whether there was anything to check. `expected_keys` are public keys by player."""
    referee = member(records[0].event, "data", "referee")
    if type(referee) is int and referee > REFEREE:
        return False
    can_sign = type(referee) is int and referee >= signed_moves.FIRST_SIGNING_REFEREE
    holders: dict[int, _Holder] = {}
    signed_at: dict[str, int] = {}
    joined = set()
    for record in records:
        event = record.event
        try:
            if event.get("type") == "player_joined" and signed_moves.command_in(event):
                holder = holders[event["seat"]] = _joiner(event, can_sign, expected_keys)
                joined.add(holder.player)
            if can_sign and type(event.get("seat")) is int and event["seat"] in holders:
                _check_event(event, holders[event["seat"]], records, signed_at)
        except signed_moves.Flaw as flaw:
            raise Fault(CheckName.PLAYERS, record.seq, f"Seat {event['seat']}: {flaw}") from None
    if whole and (absent := sorted(expected_keys.keys() - joined)):
        raise Fault(CheckName.PLAYERS, len(records), f"The log has no join by {absent[0]!r:.40}, whose key was given.")
    return bool(signed_at)


def players_in(records: Sequence[Record]) -> set[str]:
    """Whoever joins in a log that has yet to be checked."""
    players = set()
    for record in records:
        with suppress(ValueError):
            if member(record.event, "type") == "player_joined":
                players.add(str(member(record.event, "data", "player")))
    return players


def _joiner(event: Event, can_sign: bool, expected_keys: Mapping[str, str]) -> _Holder:
    player, key = str(event["data"].get("player")), signed_moves.key_in(event) if can_sign else None
    if player in expected_keys and (key and key.public_key) != expected_keys[player]:
        raise signed_moves.Flaw(f"{player} joins with {'another' if key else 'no'} key, not the one that was given.")
    return _Holder(player, key, player in expected_keys)


def _check_event(event: Event, holder: _Holder, records: Sequence[Record], signed_at: dict[str, int]) -> None:
    if signed_moves.command_in(event):
        signed_moves.judge(event, holder.player, holder.key, records, signed_at.get(holder.player, 0))
        if "signed" in event["data"]:
            signed_at[holder.player] = event["seq"]
        elif holder.is_named:
            cause = f"The command lacks the signature of {holder.player}, whose key was given."
            raise signed_moves.Flaw(f"{cause} {_FOR_THE_ERASED}" if event["data"].get("by") == "service" else cause)
    elif event.get("type") == "action_taken" and holder.must_sign and not holder.has_bot:
        raise signed_moves.Flaw("The seat's moves must be signed, and a bot acts in it although none stands in.")
    for index in range(2):  # The referee's effects come first.
        holder.has_bot = _GIVES_SEAT_TO_BOT.get(str(member(event, "effects", index, "type")), holder.has_bot)
    holder.has_bot |= event.get("type") == "player_left"  # The seat is free, and may be filled with a bot.


@dataclass
class Authors:
    """Who gave the commands of a log that has passed its checks, and what was done in players' seats without them."""

    signed: Counter[str] = field(default_factory=Counter)
    unsigned: Counter[str] = field(default_factory=Counter)
    unsigned_moves: list[dict[str, Any]] = field(default_factory=list)
    timeouts: list[dict[str, Any]] = field(default_factory=list)
    stand_ins: list[dict[str, Any]] = field(default_factory=list)
    service_acts: list[dict[str, Any]] = field(default_factory=list)


def authors_of(records: Sequence[Record]) -> Authors:
    authors, players = Authors(), {}
    for event in (record.event for record in records):
        data, place = event["data"], {"seq": event["seq"], "seat": event["seat"]}
        if event["type"] == "player_joined":
            players[event["seat"]] = data["player"]
        if data.get("by") == "service":
            authors.service_acts.append(place | {"type": event["type"]})
        elif signed_moves.command_in(event) and event["seat"] in players:
            (authors.signed if "signed" in data else authors.unsigned)[players[event["seat"]]] += 1
            authors.unsigned_moves += [] if "signed" in data else [place]
        elif event["type"] == "timed_out":
            authors.timeouts.append(place)
            if any(effect["type"] == StandInSeated.stored_as for effect in event["effects"]):
                authors.stand_ins.append(place)
    return authors
