"""Operators' acts. Each is one append to a log, and all its effects follow from that, so no act goes unlogged.

Most are an entry of the operators' log, whose `effects` say what to do. An act that is an event of a match or a
tournament carries its entry for the operators' log in the feed's note of that append.

The request applies the effects before it replies. After a crash, a worker does.
"""

import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from typing import Any, TypeAlias, TypeVar

import orjson
import structlog
from redis.exceptions import RedisError

from eonlog.events.records import Event, Record
from eonlog.events.redis.connection import Command, write_all, write_if
from eonlog.events.redis.redis_keys import ACCOUNTS, OPERATORS_LOG, Space
from eonlog.events.signing.keyring import KeyringError
from eonlog.events.signing.signatures import is_signed
from eonlog.events.store.feed import Feed, Note
from eonlog.events.store.operators_log import Act, OperatorsLog
from eonlog.events.store.writer import Contended
from eonlog.logs import fault
from eonlog.projections.follower import Follower
from eonlog.projections.projection import Copy, Source

log = structlog.get_logger()

Made = TypeVar("Made")
Handler: TypeAlias = Callable[[dict[str, Any], Event], object]
"""Applies an effect of an entry. It may be called again at any later time, and must not then undo a later entry."""

_LABEL = "act:"
_SIGNED_AS = b"eonlog-act/1\n"
_MOST_ATTEMPTS = 100
_RETRY_WITHIN_SECONDS = 600


def order_of(event: Event) -> tuple[int, int]:
    """A key that orders entries of the operators' log. A lost log begins at `seq` 1 again, but at a later time."""
    return event["at"], event["seq"]


class Acts:
    name = "acts"
    space = Space("acts")
    keys: Sequence[str] | None = None

    def __init__(self, operators_log: OperatorsLog, feed: Feed) -> None:
        self.follows: Source[Note] = feed
        self.log = operators_log
        self._redis = feed.redis
        self._keyring = operators_log.keyring
        self._handlers: dict[str, Handler] = {}
        self.follower = Follower(feed.redis, self)

    def on(self, effect_type: str, handler: Handler) -> None:
        self._handlers[effect_type] = handler

    def perform(self, decide: Callable[[], Sequence[Act]]) -> list[Record]:
        """Append the acts that `decide` gives, and apply them.

        `decide` sees the effects of every earlier act, so it can find that a repeated request has nothing to do.
        """

        def decide_afresh() -> Sequence[Act]:
            self.catch_up()
            return decide()

        records = self._append(decide_afresh)
        for record in records:
            self._apply(record.event)
        return records

    @contextmanager
    def in_another_log(self, is_an_act: bool = True) -> Iterator[Callable[[Act], str]]:
        """Wraps an append to a match or tournament that is itself an act.

        It gives a function that turns the act into a signed label for the append's note, from which the act enters the
        operators' log.
        """
        after = self.log.end().seq if is_an_act else 0

        def label(act: Act) -> str:
            entry, key = orjson.dumps([act.type, act.data, after]), self._keyring.signing_key
            signed = [entry.decode(), key.id, key.sign(_SIGNED_AS + entry)]
            return _LABEL + urlsafe_b64encode(orjson.dumps(signed)).decode()

        yield label
        if is_an_act:
            self.catch_up()

    def catch_up(self) -> None:
        self.follower.catch_up()

    def with_secret(self, request: Sequence[object], make: Callable[[bytes], Made]) -> Made:
        """Call `make` with a secret, for an act that gives a token or a code.

        A retry after a failure gets the same secret.
        """
        key = ACCOUNTS.key("attempt", sha256(orjson.dumps(request)).hexdigest())
        while True:
            write_all(
                self._redis, [("HSETNX", key, "salt", secrets.token_hex(32)), ("EXPIRE", key, _RETRY_WITHIN_SECONDS)]
            )
            if salt := self._redis.hget(key, "salt"):
                # Making the secret takes the signing key, so the salt in Redis gives no secret away.
                made = make(sha256(self._keyring.signing_key.sign(b"eonlog-attempt/1\n" + salt).encode()).digest())
                try:
                    # If this write fails, a concurrent request has given out this secret.
                    if write_if(self._redis, key, "salt", salt, [("DEL", key)]):
                        return made
                except RedisError:  # The act is done, and this is the only chance to show its secret.
                    with suppress(RedisError):
                        self._redis.delete(key)
                    return made

    def apply_all(self) -> None:
        """Apply every entry again, after a restore: the backup may have come between an entry and its effects."""
        self._apply_entries(after=0)

    def fold(self, items: list[Note], into: Copy) -> Iterable[Command]:
        if appends := [note.after for note in items if note.stream == OPERATORS_LOG]:
            self._apply_entries(min(appends))
        for note in items:
            for label in note.types or ():
                if label.startswith(_LABEL) and (entry := self._opened(label)):
                    self._enter(*entry)
        return ()

    def _append(self, decide: Callable[[], Sequence[Act]]) -> list[Record]:
        for _ in range(_MOST_ATTEMPTS):
            end = self.log.end()
            if not (acts := decide()) or (records := self.log.note_after(end, acts)):
                return records if acts else []
        raise Contended(OPERATORS_LOG)

    def _enter(self, act: Act, after: int) -> None:
        self._append(lambda: [] if self.log.has(act, after) else [act])

    def _opened(self, label: str) -> tuple[Act, int] | None:
        """The act in a label, and the `seq` that it follows.

        None unless we signed it: whoever can write to Redis can write a note.
        """
        with suppress(ValueError, TypeError, AttributeError):
            entry, key, sig = orjson.loads(urlsafe_b64decode(label.removeprefix(_LABEL)))
            if (public_key := self._keyring.public_key(key)) and is_signed(
                public_key, _SIGNED_AS + entry.encode(), sig
            ):
                event_type, data, after = orjson.loads(entry)
                return Act(event_type, data), after
        return None

    def _apply_entries(self, after: int) -> None:
        with_effects = (each for each in self.log.since(after) if b'"effects":[]' not in each.body)
        for record in reversed([*filter(self.log.check.is_ours, with_effects)]):
            try:
                self._apply(record.event)
            except (RedisError, KeyringError, Contended):
                raise
            except Exception as error:  # One act, as on a damaged account, must not hold up all later ones.
                log.error("act_failed", seq=record.seq, **fault(error))

    def _apply(self, event: Event) -> None:
        for effect in event["effects"]:
            self._handlers[effect["type"]](effect, event)
