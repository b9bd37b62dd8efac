"""A player's own key, with which they sign their moves. The service never sees its private half."""

import json
import secrets
from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from typing import Any, TypeAlias

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from eonlog.client.errors import BadSetting
from eonlog.client.shapes import Answer, Event, Match, Prompt

SigningKey: TypeAlias = str | bytes | Ed25519PrivateKey
"""An Ed25519 private key: its 32 bytes, those in base64, or `cryptography`'s object."""

SIGNED_AS = {
    "player_joined": ("join", ("entropy", "public_key", "signed_only")),
    "player_left": ("leave", ()),
    "action_taken": ("act", ("prompt", "action", "args")),
    "player_resigned": ("resign", ()),
    "player_returned": ("return", ()),
    "proposal_made": ("propose", ("kind",)),
    "proposal_answered": ("reply", ("proposal", "accept")),
    "match_resumed": ("resume", ()),
}
"""For each type of event that records a player's command: the command, and the fields of `data` that are signed."""

LINKS = 1024
"""Of a chain, not counting its end."""

_LEFT_OUT = {"entropy": "", "signed_only": False}
_GIVES_SEAT_TO_BOT = {
    "referee.stand_in_seated": True,
    "referee.player_resigned": True,
    "referee.player_returned": False,
}


def new_signing_key() -> str:
    """For `Client(signing_key=...)`. Keep it as you keep the token."""
    return b64encode(secrets.token_bytes(32)).decode()


class Signer:
    def __init__(self, key: SigningKey) -> None:
        try:
            secret = b64decode(key.strip(), validate=True) if isinstance(key, str) else key
            self._key = (
                secret if isinstance(secret, Ed25519PrivateKey) else Ed25519PrivateKey.from_private_bytes(secret)
            )
        except (ValueError, TypeError):
            raise BadSetting("A signing key is 32 bytes, or those in base64, as new_signing_key() gives it.") from None
        self.public_key = b64encode(self._key.public_key().public_bytes_raw()).decode()

    def sign(self, match: Match, player: str, command: str, fields: Mapping[str, Any]) -> dict[str, Any]:
        """The `signed` of a command that is given on seeing this match."""
        seen = {"seq": match["seq"], "hash": match["hash"]}
        return seen | {"sig": b64encode(self._key.sign(_text(match["id"], player, seen, command, fields))).decode()}

    def link(self, tournament: str, player: str, number: int) -> str:
        """Of this player's chain in a strict tournament. Each is the hash of the next, and link 0 is the end."""
        link = sha256(f"eonlog-chain/1\n{tournament}\n{player}\n".encode() + self._key.private_bytes_raw()).hexdigest()
        for _ in range(LINKS - number):
            link = sha256(link.encode()).hexdigest()
        return link

    def entry(self, tournament: str, player: str) -> dict[str, str]:
        """For a strict tournament."""
        entry = {"public_key": self.public_key, "chain": self.link(tournament, player, 0)}
        text = _signed_text("eonlog-entry/1", entry | {"tournament": tournament, "player": player})
        return entry | {"sig": b64encode(self._key.sign(text)).decode()}

    def has_signed(self, match_id: str, player: str, event: Event) -> bool:
        command, names = SIGNED_AS[event["type"]]
        with suppress(InvalidSignature, LookupError, TypeError, ValueError):
            data = _LEFT_OUT | event["data"]
            signed: Any = data["signed"]
            text = _text(match_id, player, signed, command, {name: data[name] for name in names})
            self._key.public_key().verify(b64decode(signed["sig"]), text)
            return True
        return False


class SeatWatch:
    """Finds commands in a player's name that they did not sign, from their first join with this key on."""

    def __init__(self, signer: Signer, match_id: str, player: str) -> None:
        self._signer, self._match_id, self._player = signer, match_id, player
        self._hashes: dict[int, str] = {}
        self._seat: int | None = None
        self._has_bot = False
        self._last_signed = 0

    def is_foreign(self, event: Event) -> bool:
        """Give it every event of the match, in order, as the player sees it."""
        self._hashes[event["seq"]], data = event["hash"], event.get("data", {})
        if event["type"] == "player_joined" and data.get("player") == self._player:
            if self._last_signed or data.get("public_key") == self._signer.public_key:
                self._seat = event["seat"]
        elif event["type"] == "player_joined" and event["seat"] == self._seat:
            self._seat = None
        if self._seat is None or event["seat"] != self._seat:
            return False
        by_stand_in = self._has_bot and event["type"] == "action_taken" and data.get("by") == "bot"
        for effect in event["effects"]:
            self._has_bot = _GIVES_SEAT_TO_BOT.get(effect["type"], self._has_bot)
        if by_stand_in or event["type"] not in SIGNED_AS:
            return False
        if not self._signer.has_signed(self._match_id, self._player, event):
            return True
        seq = data["signed"]["seq"]
        is_in_place = seq >= self._last_signed and self._hashes.get(seq) == data["signed"]["hash"]
        self._last_signed = event["seq"]
        return not is_in_place


def as_stored(prompt: Prompt, answer: Answer) -> dict[str, Any]:
    """The answer's `args` as the log will have them. What does not fit is left for the service to refuse."""
    fields = {
        each["name"]: each
        for action in prompt["actions"]
        if action["id"] == answer["action"]
        for each in action["fields"]
    }
    args: dict[str, Any] = {}
    for name, value in answer.get("args", {}).items():
        if isinstance(value, dict):
            args[name] = {option: _whole(count) for option, count in value.items() if count != 0}
        elif isinstance(value, list | tuple) and name in fields and not fields[name].get("ordered"):
            args[name] = sorted(value, key=str)
        else:
            args[name] = _whole(value)
    return args


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _text(match_id: str, player: str, seen: Mapping[str, Any], command: str, fields: Mapping[str, Any]) -> bytes:
    move = {"match": match_id, "player": player, "seq": seen["seq"], "hash": seen["hash"], "command": command, **fields}
    return _signed_text("eonlog-move/1", move)


def _signed_text(kind: str, members: Mapping[str, Any]) -> bytes:
    return f"{kind}\n{json.dumps(members, sort_keys=True, separators=(',', ':'), ensure_ascii=False)}".encode()
