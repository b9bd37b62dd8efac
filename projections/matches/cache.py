"""Match state: a bounded cache of histories, brought up to date from the store."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

import structlog
from redis.exceptions import RedisError

from eonlog.events.exports.imports import Imports
from eonlog.events.exports.writing import Ancestor, Export
from eonlog.events.records import NO_EVENTS, CorruptLog, Head, Record
from eonlog.events.redis.redis_keys import is_match
from eonlog.events.signing.endorsements import endorsements_up_to
from eonlog.events.signing.keyring import Keyring, KeyringError
from eonlog.events.store.damage import ClosedMatch, Damage
from eonlog.events.store.operators_check import OperatorsCheck
from eonlog.events.store.streams import Store, Tail
from eonlog.games.kit.game import UnknownEffect
from eonlog.games.registry import Games, UnknownGame
from eonlog.logs import fault
from eonlog.loop import each_of, in_thread, on_loop, try_on_loop
from eonlog.pacing import paced
from eonlog.projections.matches.exported import fork_point
from eonlog.projections.matches.history import History, check_chain
from eonlog.projections.matches.packs import MissingPack, Packs
from eonlog.referee.match import Match
from eonlog.referee.refusals import Refusal
from eonlog.referee.replay import Unreplayable, match_before, replay

log = structlog.get_logger()

UNREADABLE = (CorruptLog, UnknownGame, UnknownEffect, Unreplayable)

MOST_EVENTS_OF_UNFINISHED = 200_000
MOST_EVENTS_OF_FINISHED = 10_000
MOST_MATCHES = 4000
"""The limit for unfinished matches, and for finished ones. A match takes memory however short its log is."""
ROOM_FOR_MATCHES_IN_PLAY = 5
"""Matches in play may take this many times the limits. Without that, a busy server would load a log for every move."""
IN_PLAY_MS = 120_000
_MOST_EVENTS_ON_LOOP = 32
_READ_AT_ONCE = 32
_SHORT = 12
_PASSING = (RedisError, KeyringError, OSError, Refusal)
"""Errors that pass. After one of these, a projection's batch is tried again."""


class _Shelf:
    """The most recently used histories, up to a number of events and a number of matches."""

    def __init__(self, most_events: int, room_in_play: int = 1) -> None:
        self._most_events = most_events
        self._room_in_play = room_in_play
        self._events = self._newest_at = 0
        self._held: OrderedDict[str, tuple[History, int]] = OrderedDict()
        self._changing = threading.Lock()

    def get(self, match_id: str) -> History | None:
        held = self._held.get(match_id)
        return held[0] if held else None

    def put(self, history: History) -> None:
        match = history.match
        match_id = match.terms.id
        with self._changing:
            self._events += match.seq - self._held.pop(match_id, (None, 0))[1]
            self._held[match_id] = history, match.seq
            self._newest_at = max(self._newest_at, match.at)
            while self._exceeds(1):
                oldest_id, (oldest, _) = next(iter(self._held.items()))
                if self._newest_at - oldest.match.at < IN_PLAY_MS and not self._exceeds(self._room_in_play):
                    self._held.move_to_end(oldest_id)  # So that it does not shield the idle matches behind it.
                    break
                self._events -= self._held.pop(oldest_id)[1]

    def _exceeds(self, times: int) -> bool:
        return len(self._held) > (1 if self._events > times * self._most_events else times * MOST_MATCHES)

    def drop(self, match_id: str) -> None:
        with self._changing:
            self._events -= self._held.pop(match_id, (None, 0))[1]


class Matches:
    def __init__(
        self,
        store: Store,
        keyring: Keyring,
        games: Games,
        packs: Packs,
        read_archived: Callable[[str, Head], list[Record]],
    ) -> None:
        self._store = store
        self._keyring = keyring
        self._games = games
        self._packs = packs
        self._read_archived = read_archived
        self.imports = Imports(store.redis, keyring)
        self.damage = Damage(store.redis)
        self.closed_as_of = OperatorsCheck(store, keyring).closed_as_of
        self._unfinished = _Shelf(MOST_EVENTS_OF_UNFINISHED, ROOM_FOR_MATCHES_IN_PLAY)
        self._finished = _Shelf(MOST_EVENTS_OF_FINISHED)

    def cached(self, match_id: str) -> History | None:
        """What this process last saw, which may be behind the store."""
        return self._unfinished.get(match_id) or self._finished.get(match_id)

    async def current(self, match_id: str, *, keep: bool = True) -> History | None:
        """A match's history, with all that any process acknowledged before this call.

        Without `keep`, a match that is not yet in the cache stays out of it.
        """
        history = known = self.cached(match_id)
        if history is None or not await self._catch_up(history):
            self.forget(match_id)
            history = await self._load_soon(match_id)
        if history and (keep or known):
            self.keep(history)
        return history

    async def learn(self, match_id: str, records: list[Record]) -> None:
        """Add records that came in a message to the cached match, if they follow from what is known."""
        history = self.cached(match_id)
        seq = history.match.seq if history else 0
        if records[0].seq <= seq + 1 <= records[-1].seq:
            tail = Tail(records[-1].head, records[seq + 1 - records[0].seq :])
            if history:
                await try_on_loop(self._extend, history, history.match, tail)
            self.keep(history or await try_on_loop(self._fold, match_id, tail))

    def readable(self, match_id: str, *, keep: bool = False) -> History | None:
        """As `current`, for projections: it caches a new match only if told to, and gives None for a damaged one."""
        return next(self.all_readable([match_id], keep=keep))[1]

    def all_readable(self, match_ids: Sequence[str], *, keep: bool = False) -> Iterator[tuple[str, History | None]]:
        """As `readable`, for many matches, several to a round trip."""
        for start in range(0, len(match_ids), _READ_AT_ONCE):
            some = match_ids[start : start + _READ_AT_ONCE]
            for match_id, found in zip(some, on_loop(each_of(partial(self.current, keep=keep), some)), strict=True):
                if isinstance(found, _PASSING):
                    raise found
                # One match must not stop a projection of them all. `eonlog rebuild` names it.
                if isinstance(found, Exception) and not isinstance(found, ClosedMatch):
                    log.error("match_unreadable", match=match_id, **fault(found))
                yield match_id, None if isinstance(found, Exception) else found

    def load(self, match_id: str) -> History | None:
        """Read a whole log, check its chain and its signatures, and fold it. It is not put into the cache."""
        with self._noting_damage(match_id):
            tail = self.stored(match_id)
            return self._fold(match_id, tail) if tail else None

    def inspect(self, stream: str) -> int:
        """Check the stored log of a match or tournament that is known to exist, with no replay. Gives its length."""
        with self._noting_damage(stream):
            if (tail := self.stored(stream) if is_match(stream) else self._store.read(stream)) is None:
                raise CorruptLog(stream, 1, "the store does not have it")
            self.check(stream, tail)
            return len(tail.records)

    def check(self, stream: str, tail: Tail) -> bool:
        """Check that a whole log is chained and signed up to its head. True if it is an import."""
        if tail.closed:
            raise ClosedMatch(stream)
        _check_links(stream, tail)
        has_ended = tail.records[-1].event.get("type") == "match_ended"
        imported = has_ended and self.imports.foreign_keys(stream, tail.head) is not None
        if not imported:
            # Archived records have no `mac`, so check only the last signature, which covers every event through the
            # chain.
            self._check_signatures(stream, tail.records[-1:] if tail.archived else tail.records)
        return imported

    @contextmanager
    def _noting_damage(self, match_id: str) -> Iterator[None]:
        try:
            with self.damage.noting(match_id):
                yield
        except CorruptLog:
            self.forget(match_id)
            raise

    def _fold(self, match_id: str, tail: Tail) -> History:
        imported = self.check(match_id, tail)
        created = tail.records[0].event
        game, forked_from = self._games[created["data"]["game"]], created["data"].get("parent")
        try:
            pack = self._packs.by_hash(game, created["data"]["pack_hash"])
        except MissingPack as missing:
            raise CorruptLog(match_id, 1, str(missing)) from None
        parent = None
        if forked_from and imported:
            parent = fork_point(match_id, forked_from, self.imports.ancestors(match_id, tail.head), game, pack)
        elif forked_from:
            parent = self._parent(match_id, forked_from).at(forked_from["seq"])
        blank = match_before(created, game, pack, parent)
        return History(as_imported(blank) if imported else blank, tail.records)

    def stored(self, match_id: str) -> Tail | None:
        """A whole log as Redis or the archive has it now, unchecked."""
        tail = self._store.read(match_id) if is_match(match_id) else None
        if tail and tail.archived:
            return Tail(tail.head, self._read_archived(match_id, tail.head), True, tail.closed)
        return tail

    def keep(self, history: History) -> None:
        if history.match.finished:
            self._unfinished.drop(history.match.id)
            self._finished.put(history)
        else:
            self._unfinished.put(history)

    def forget(self, match_id: str) -> None:
        self._unfinished.drop(match_id)
        self._finished.drop(match_id)

    def export(self, history: History) -> Export:
        match = history.match
        parents: list[Ancestor] = []
        child: Match = match
        while (forked_from := child.terms.parent) and not child.terms.imported:
            parent = self._parent(child.id, forked_from)
            parents.insert(0, Ancestor(parent.match.id, parent.records[: forked_from["seq"]]))
            child = parent.match
        foreign: dict[str, str] = {}
        if child.terms.imported:
            parents[:0] = self.imports.ancestors(child.id, child.head)
            foreign = self.imports.foreign_keys(child.id, child.head) or {}
        records = history.records[: match.seq]
        used = sorted({record.key for log in (records, *(each.records for each in parents)) for record in paced(log)})
        keys = {key: public_key for key in used if (public_key := foreign.get(key) or self._keyring.public_key(key))}
        endorsements = endorsements_up_to(self._keyring.entries, used)
        return Export(match.id, keys, match.terms.pack.document, records, parents, endorsements)

    async def _load_soon(self, match_id: str) -> History | None:
        """As `load`. A match that has only just begun needs no thread, and no round trip of its own."""
        if not is_match(match_id):
            return None
        with suppress(CorruptLog):  # `load` meets it again, and notes it.
            tail = await self._store.read_page(match_id, 0, _SHORT)
            if tail and 0 < len(tail.records) < _SHORT:
                return await try_on_loop(self._fold, match_id, tail)
        return await in_thread(self.load, match_id)

    async def _catch_up(self, history: History) -> bool:
        """Extend a history from the store.

        False if the stored log does not continue it, as after a failover that lost its end.
        """
        known = history.match
        tail = await self._store.read_after(known.id, known.seq)
        if tail is None or tail.closed:
            return False
        if tail.head == known.head:
            return True
        if not _continues(tail, known):
            return False
        run = in_thread if len(tail.records) > _MOST_EVENTS_ON_LOOP else try_on_loop
        await run(self._extend, history, known, tail)
        return True

    def _extend(self, history: History, known: Match, tail: Tail) -> None:
        _check_links(known.id, tail, known.head)
        self._check_signatures(known.id, tail.records)
        history.extend(tail.records, replay(known, paced(tail.records)))

    def _check_signatures(self, match_id: str, records: Sequence[Record]) -> None:
        for record in paced(records):
            if not self._keyring.has_signed(match_id, record):
                raise CorruptLog(match_id, record.seq, "it is not signed by a key in the keyring")

    def _parent(self, match_id: str, forked_from: dict[str, object]) -> History:
        parent = on_loop(self.current(str(forked_from["match"])))
        seq = int(str(forked_from["seq"]))
        if parent is None or len(parent.records) < seq or parent.records[seq - 1].hash != forked_from["hash"]:
            raise CorruptLog(match_id, 1, "the match that it was forked from is missing, or has been changed")
        return parent


def as_imported(match: Match) -> Match:
    return replace(match, terms=replace(match.terms, imported=True))


def _check_links(match_id: str, tail: Tail, after: Head = NO_EVENTS) -> None:
    check_chain(match_id, tail.records, after)
    if not tail.records or tail.records[-1].head != tail.head:
        at = min(tail.head.seq, tail.records[-1].seq + 1 if tail.records else 1)
        raise CorruptLog(match_id, at, "the log does not end where it was last appended to")


def _continues(tail: Tail, known: Match) -> bool:
    return bool(tail.records) and known.hash.encode() in tail.records[0].body
