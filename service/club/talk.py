"""Talk among a match's players. It is in no log, so that it can expire, and be erased with its author."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import msgspec

from eonlog.events.redis.connection import Command, Redis, Script, note_of_change, write_all
from eonlog.events.redis.redis_keys import APPENDS_CHANNEL, TALK
from eonlog.events.store.operators_log import OperatorsLog
from eonlog.loop import on_loop
from eonlog.projections.matches.names import describe_players
from eonlog.projections.matches.views import timestamp
from eonlog.referee.match import Match
from eonlog.referee.refusals import Forbidden, InvalidRequest
from eonlog.service.accounts.records import Account, Accounts, Role
from eonlog.service.club.notices.inboxes import Inboxes, Kind, Notice
from eonlog.service.ids import id_from
from eonlog.service.limits import MESSAGES_SENT
from eonlog.service.limits.allowances import Allowances
from eonlog.service.matches.access import Caller
from eonlog.service.matches.queries import Queries

MESSAGES = TALK.key("messages", "")
"""Followed by a match's id, the key of its list of messages.

A note of a change says how many at its start are unchanged.
"""

MOST_MESSAGES = 5000
MOST_MUTED = 200
_KEPT_SECONDS = 30 * 24 * 3600
_PAGE = 200
_REPEATS_SOUGHT_IN = 100
_SAY = Script(__file__, "say")


@dataclass(frozen=True)
class _Message:
    player: str
    seat: int
    at: int
    text: str
    key: str | None
    """Stands for its request's Idempotency-Key."""


class Said(NamedTuple):
    seq: int
    player: str
    seat: int
    at: int
    text: str


def topic_of(match_id: str) -> str:
    return f"talk:{match_id}"


@dataclass(frozen=True)
class Talk:
    redis: Redis
    queries: Queries
    accounts: Accounts
    inboxes: Inboxes
    allowances: Allowances
    operators_log: OperatorsLog
    now: Callable[[], int]

    def say(self, caller: Caller, match_id: str, text: str, idempotency_key: str | None) -> dict[str, Any]:
        match, player = on_loop(self.queries.find(caller, match_id)).match, caller.require().id
        key = id_from("k", f"{player}\n{idempotency_key}") if idempotency_key else None
        message = _Message(player, caller.require_seat(match), self.now(), text, key)
        while True:
            said = self.redis.llen(_messages(match_id))
            if first := key and self._said_with(match_id, key, said):
                if first[1].text != text:
                    raise InvalidRequest.about("Idempotency-Key", "This key was used for a different message.")
                return self._shown(match, [first])[0]
            if said >= MOST_MESSAGES:
                raise Forbidden(f"A match holds {MOST_MESSAGES} messages at most.")
            self.allowances.take("messages", player, MESSAGES_SENT, "You are talking too fast.")
            if self._add(match_id, message, number := said + 1):
                break
        about, cause = {"match": match_id, "game": match.terms.game.id}, f"{match_id} {number} {message.at}"
        listeners = (
            each for each in map(self.accounts.get, match.players) if each and player not in (each.id, *each.muted)
        )
        self.inboxes.send([Notice(each.id, Kind.MESSAGE, about, cause, {"by": player}) for each in listeners])
        return self._shown(match, [(number, message)])[0]

    def read(self, caller: Caller, match_id: str, after: int) -> dict[str, Any]:
        """A page of a match's talk. An operator may read it to judge a report, which goes into the operators' log."""
        match, reader = on_loop(self.queries.find(caller, match_id)).match, self.accounts.get(caller.require().id)
        if not caller.is_operator:
            caller.require_seat(match)
        muted, heard = reader.muted if reader else [], list[tuple[int, _Message]]()
        if after > self.redis.llen(_messages(match_id)):  # What the reader had has expired, and numbers began again.
            after = 0
        while not heard and (stored := _stored(self.redis, match_id, after, _PAGE)):
            heard = [(number, each) for number, each in stored if each and each.player not in muted]
            after = stored[-1][0]
        if heard and caller.is_operator:
            self.operators_log.note("talk_read", {"account": caller.id, "match": match_id})
        return {"items": self._shown(match, heard), "after": after}

    def mute(self, caller: Caller, player: str, is_muted: bool) -> list[str]:
        """Mute or unmute a player. Gives all whom the caller has then muted."""
        me, other = caller.require(Role.PLAYER).id, self.accounts.get(player)
        if is_muted and (other is None or other.role is not Role.PLAYER or player == me):
            raise InvalidRequest.about("player", "Give the id of another player.")

        def edit(account: Account) -> Account:
            muted = [each for each in account.muted if each != player] + [player] * is_muted
            if len(muted) > MOST_MUTED:
                raise InvalidRequest.about("player", f"You can mute {MOST_MUTED} players at most. Unmute one first.")
            return replace(account, muted=muted)

        changed = self.accounts.change(me, edit)
        return changed.muted if changed else []

    def matches_of(self, player: str) -> list[str]:
        """The ids of the matches in which the player has said something, sorted."""
        return sorted(map(bytes.decode, self.redis.smembers(_spoken_in(player))))

    def forget(self, player: str) -> None:
        """Erase a player's messages. Each leaves a gap, since a message's number is its position in the list."""
        for match_id in self.matches_of(player):
            key, stored = _messages(match_id), _stored(self.redis, match_id, 0, 2 * MOST_MESSAGES)
            gaps = [("LSET", key, number - 1, "null") for number, each in stored if each and each.player == player]
            write_all(self.redis, [("SREM", _speakers(match_id), player), *gaps, note_of_change(key, [0])])
        self.redis.delete(_spoken_in(player))

    def _said_with(self, match_id: str, key: str, said: int) -> tuple[int, _Message] | None:
        recent = _stored(self.redis, match_id, max(0, said - _REPEATS_SOUGHT_IN), _PAGE)
        return next(((number, each) for number, each in recent if each and each.key == key), None)

    def _add(self, match_id: str, message: _Message, number: int) -> bool:
        """Store a message. False if another has taken that number meanwhile."""
        speakers = [message.player, *map(bytes.decode, self.redis.smembers(_speakers(match_id)))]
        _, changes, *note = note_of_change(_messages(match_id), [number - 1])
        keys = [str(changes), _messages(match_id), _speakers(match_id), *map(_spoken_in, speakers)]
        words = number, msgspec.json.encode(message), message.player, match_id, _KEPT_SECONDS
        return bool(_SAY(self.redis, keys, (*words, APPENDS_CHANNEL, f"{topic_of(match_id)} {number}", *note)))

    def _shown(self, match: Match, messages: list[tuple[int, _Message]]) -> list[dict[str, Any]]:
        players = describe_players(self.accounts.names({*match.players, *(each.player for _, each in messages)}))
        return [describe(_said(*each), players) for each in messages]


def said_in(redis: Redis, match_id: str) -> list[Said]:
    """All of a match's talk, whoever has muted whom."""
    return [_said(number, each) for number, each in _stored(redis, match_id, 0, MOST_MESSAGES) if each]


def describe(said: Said, players: Mapping[str, Any]) -> dict[str, Any]:
    return said._asdict() | {"player": players[said.player], "at": timestamp(said.at)}


def commands_to_restore(match_id: str, messages: Sequence[bytes], until: int, after: int) -> Iterator[Command]:
    """Commands that add these messages after the first `after`, and make the match's talk expire at `until`."""
    keys = [_messages(match_id), _speakers(match_id)]
    if not after:
        yield "DEL", keys[0]
    for message in messages:
        yield "RPUSH", keys[0], message
    for player in {each.player for row in messages if (each := msgspec.json.decode(row, type=_Message | None))}:
        yield "SADD", keys[1], player
        yield "SADD", _spoken_in(player), match_id
        yield "EXPIRE", _spoken_in(player), _KEPT_SECONDS
    for key in keys:
        yield "PEXPIREAT", key, until


def _stored(redis: Redis, match_id: str, after: int, most: int) -> list[tuple[int, _Message | None]]:
    rows = redis.lrange(_messages(match_id), after, after + most - 1)
    return [*enumerate((msgspec.json.decode(row, type=_Message | None) for row in rows), after + 1)]


def _said(number: int, message: _Message) -> Said:
    return Said(number, message.player, message.seat, message.at, message.text)


def _messages(match_id: str) -> str:
    return MESSAGES + match_id


def _speakers(match_id: str) -> str:
    return TALK.key("speakers", match_id)


def _spoken_in(player: str) -> str:
    return TALK.key("spoken-in", player)
