"""Players' signatures on their own commands. The service and the verifier both judge one by the event that records it.

To make a command signed, give its entry of `MATCH_EVENTS` a `SignedAs`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from eonlog.events.canonical import canonical
from eonlog.events.records import Event, Record, Sealed
from eonlog.events.signing.signatures import is_signed, is_strong_key
from eonlog.referee.event_types import MATCH_EVENTS, SignedAs
from eonlog.referee.match import Match, PlayerKey
from eonlog.referee.refusals import InvalidRequest, StalePrompt

FIRST_SIGNING_REFEREE = 2
BY_SERVICE: Mapping[str, Any] = {"by": "service"}
"""The authorship of what the service does for a seat, as when its account is erased."""

_PREFIX = b"eonlog-move/1\n"
_LEFT_OUT = {"entropy": "", "signed_only": False}
_SHAPE = {"seq": int, "hash": str, "sig": str}


class Flaw(Exception):
    """A command does not have the signature that it needs. The message fits a reply and a verdict alike."""


class WeakKey(Flaw):
    pass


class Stale(Flaw):
    """The signature holds, but not at this place in this log."""


def authorship(
    signed: Mapping[str, Any] | None, public_key: str | None = None, signed_only: bool = False
) -> dict[str, Any]:
    """What a request adds to the `data` of its event."""
    added: dict[str, Any] = {} if signed is None else {"signed": dict(signed)}
    if public_key is not None or signed_only:
        added |= {"public_key": public_key, "signed_only": signed_only}
    return added


def recorded_authorship(event: Event) -> dict[str, Any]:
    """The part of an event's `data` that the referee takes as given, and that `judge` answers for."""
    if (signed_as := command_in(event)) is None:
        return {}
    data = event["data"]
    added = {name: data[name] for name in ("signed", "public_key", "signed_only") if name in data}
    if signed_as.command != "join":
        added = authorship(added.get("signed"))
    return {**added, **BY_SERVICE} if data.get("by") == "service" else added


def command_in(event: Event) -> SignedAs | None:
    """The command, if the event records one that is a player's to give. The event may be of any shape."""
    name, data = event.get("type"), event.get("data")
    kind = MATCH_EVENTS.get(name) if isinstance(name, str) else None
    if kind is None or type(event.get("seat")) is not int or not isinstance(data, dict):
        return None
    return None if kind.answers and data.get("by") == "bot" else kind.signed_as


def move_text(event: Event, player: str, seq: int, event_hash: str) -> bytes:
    """What the player signs for the command in this event, having seen the log up to `seq`."""
    signed_as, data = MATCH_EVENTS[event["type"]].signed_as, event["data"]
    assert signed_as is not None
    move = {"match": event["match"], "player": player, "seq": seq, "hash": event_hash, "command": signed_as.command}
    return _PREFIX + canonical(move | {name: data.get(name, _LEFT_OUT.get(name)) for name in signed_as.fields})


def key_in(join: Event) -> PlayerKey | None:
    data = join["data"]
    if "public_key" not in data and "signed_only" not in data:
        return None
    public_key, signed_only = data.get("public_key"), data.get("signed_only", False)
    if not isinstance(public_key, str) or not isinstance(signed_only, bool):
        raise Flaw("`signed_only` needs a `public_key`.")
    if not is_strong_key(public_key):
        raise WeakKey("The public key must be 32 bytes in padded base64, and not a point of small order.")
    if "signed" not in data:
        raise Flaw("A join with a public key must be signed.")
    return PlayerKey(public_key, signed_only)


def judge(event: Event, player: str, key: PlayerKey | None, log: Sequence[Record | Sealed], last_signed: int) -> None:
    """Raise a `Flaw` unless the command may stand. `last_signed` is the `seq` of the player's last signed event."""
    data, signed_as = event["data"], MATCH_EVENTS[event["type"]].signed_as
    assert signed_as is not None
    if data.get("by") == "service":
        if not signed_as.service_may or "signed" in data:
            raise Flaw("The service may only leave or resign for a player, and signs neither as the player.")
        return
    if "signed" not in data:
        if key and key.signed_only:
            raise Flaw("The seat is `signed_only`, and the command has no signature.")
        return
    signed = data["signed"]
    if key is None:
        raise Flaw("The command is signed, and the seat has no public key.")
    if not isinstance(signed, dict) or {name: type(value) for name, value in signed.items()} != _SHAPE:
        raise Flaw("`signed` must hold `seq`, `hash` and `sig`.")
    seq, sig = signed["seq"], signed["sig"]
    if not is_signed(key.public_key, move_text(event, player, seq, signed["hash"]), sig):
        raise Flaw("The signature is not one that the seat's key gives this command.")
    if not 0 < seq < event["seq"] or seq > len(log) or log[seq - 1].hash != signed["hash"]:
        raise Stale(f"The player signed after an event {seq} that is not in this log.")
    if seq < last_signed:
        raise Stale(f"The signature names event {seq}, which is before the player's last signed event, {last_signed}.")
    if signed_as.command == "act" and seq < _opened_at(data.get("prompt")):
        raise Stale(f"The signature names event {seq}, which is before the one that opened the prompt.")


def admit(match: Match, event: Event, log: Sequence[Record | Sealed]) -> None:
    """`judge` for the service: raise a `Refusal` unless this event may follow `match`."""
    data = event["data"]
    if match.terms.referee < FIRST_SIGNING_REFEREE and ("signed" in data or "public_key" in data):
        raise InvalidRequest.about("signed", "This match began before moves could be signed. Send no key or signature.")
    try:
        if event["type"] == "player_joined":
            player, key = data["player"], key_in(event)
        else:
            seat = match.seats[event["seat"]]
            player, key = seat.player, seat.key
        judge(event, player, key, log, match.signed_at.get(player, 0))
    except Stale as stale:
        cause = f"{stale} Fetch the match, and sign again."
        raise StalePrompt(cause, {"signed": [cause]}) from None
    except WeakKey as weak:
        raise InvalidRequest(str(weak), {"public_key": [str(weak)], "signed": [str(weak)]}) from None
    except Flaw as flaw:
        raise InvalidRequest.about("signed", str(flaw)) from None


def _opened_at(prompt_id: Any) -> int:
    """That the id is the seat's true one is for the referee to say."""
    number = prompt_id.partition("-")[0] if isinstance(prompt_id, str) else ""
    return int(number) if number.isascii() and number.isdigit() and len(number) < 16 else 0
