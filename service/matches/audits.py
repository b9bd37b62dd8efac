"""Verifies a match as the store has it now. Nothing is taken from a cache, and damage is a finding, not an error."""

from collections import OrderedDict
from contextlib import suppress
from hashlib import sha256
from typing import Any

from eonlog.events.canonical import digest
from eonlog.events.exports.writing import Ancestor, Export
from eonlog.events.records import CorruptLog, Record
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.packs import PackStore
from eonlog.events.store.streams import Tail
from eonlog.games.registry import Games, UnknownGame
from eonlog.pacing import PacedSequence
from eonlog.projections.match_index import Summary, accounts_in
from eonlog.projections.matches.cache import Matches
from eonlog.referee.match import Match, Status
from eonlog.referee.refusals import Forbidden
from eonlog.referee.verification import CheckName, Fault, Verdict, verify
from eonlog.referee.verification.seals import member
from eonlog.service.matches.access import Caller
from eonlog.service.matches.queries import Queries
from eonlog.service.matches.writer import no_such_match

_MOST_VERDICTS = 1000
_MISFITS = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, AssertionError)
"""What effects raise when they do not fit the table, as those of a forger who holds the key may not."""


class Audits:
    """Verdicts are cached by a hash of all that they judged, so that asking again costs a read and no replay."""

    def __init__(self, matches: Matches, queries: Queries, keyring: Keyring, games: Games, packs: PackStore) -> None:
        self._matches = matches
        self._queries = queries
        self._keyring = keyring
        self._games = games
        self._packs = packs
        self._verdicts: OrderedDict[bytes, dict[str, Any]] = OrderedDict()

    def admit(self, caller: Caller, match_id: str) -> bool:
        """Raise unless the caller may have the match audited. Gives whether it has finished."""
        # Read the summary before the log, so that the log is at least as new.
        summary = self._queries.summary(match_id)
        if summary and summary["status"] == Status.FINISHED and caller.may_list(summary):
            return True
        match, damage = self._load(match_id)
        if match is None and damage is None and summary is None:
            raise no_such_match()
        tail = None if match else self._stored(match_id)
        return self._admit(caller, match_id, match, summary, tail.records if tail else [])

    def judge(self, match_id: str, finished: bool) -> dict[str, Any]:
        match, damage = self._load(match_id)
        if match is None and damage is None:
            damage = CorruptLog(match_id, 1, "the match index lists it, and the store does not have it")
        return self._judge(match_id, self._stored(match_id), damage, finished)

    def _load(self, match_id: str) -> tuple[Match | None, CorruptLog | None]:
        try:
            history = self._matches.load(match_id)
        except CorruptLog as error:
            return None, error
        except UnknownGame:
            raise
        except _MISFITS:
            return None, CorruptLog(match_id, 1, "it is signed, and yet cannot be replayed")
        return history.match if history else None, None

    def _stored(self, match_id: str) -> Tail | None:
        with suppress(CorruptLog):  # `_load` has met the same damage.
            return self._matches.stored(match_id)
        return None

    def _admit(
        self, caller: Caller, match_id: str, match: Match | None, summary: Summary | None, records: list[Record]
    ) -> bool:
        """As `admit`, once the log is read. Of a damaged log, only events that bear our signature are believed."""
        finished = summary is not None and summary["status"] == Status.FINISHED
        if match:
            caller.require_sight(match)
            finished = finished or match.finished
        else:
            first = self._signed_event(match_id, records[0]) if records and records[0].seq == 1 else None
            last = self._signed_event(match_id, records[-1]) if records else None
            visibility = member(first, "data", "visibility") or (summary and summary["visibility"])
            if not (visibility == "public" or caller.is_staff or (summary and caller.id in accounts_in(summary))):
                raise no_such_match()
            finished = finished or member(last, "type") == "match_ended"
        # An auditor must hear of damage at once. A verdict names places in the log, and never what they hold.
        if not (finished or caller.is_operator or (match is None and caller.is_staff)):
            raise Forbidden("A match can be audited once it is finished.")
        return finished

    def _signed_event(self, match_id: str, record: Record) -> Any:
        is_intact = sha256(record.body).hexdigest() == record.hash
        return record.event if is_intact and self._keyring.has_signed(match_id, record) else None

    def _judge(self, match_id: str, tail: Tail | None, damage: CorruptLog | None, finished: bool) -> dict[str, Any]:
        if tail is None:
            return _with_damage(Verdict(match_id, 0), damage).describe()
        export = self._as_stored(match_id, tail)
        judged = _fingerprint(export, damage, finished)
        if (described := self._verdicts.get(judged)) is None:
            verdict = verify(export, self._games, allow_unfinished=not finished)
            described = self._verdicts[judged] = _with_damage(verdict, damage).describe()
            if len(self._verdicts) > _MOST_VERDICTS:
                self._verdicts.popitem(last=False)
        return described

    def _as_stored(self, match_id: str, tail: Tail) -> Export:
        """An export of the log as it is stored.

        Its keys are the keyring's, and those that it has vouched for in an import.
        """
        matches = self._matches
        keys = {entry["id"]: entry["public_key"] for entry in self._keyring.entries}
        parents: list[Ancestor] = []
        child_id, child, seen = match_id, tail, {match_id}
        with suppress(CorruptLog):  # The verifier reports whatever is then missing.
            while (foreign := matches.imports.foreign_keys(child_id, child.head)) is None:
                named = member(_first_event(child), "data", "parent")
                child_id, seq = member(named, "match"), member(named, "seq")
                if not (isinstance(child_id, str) and isinstance(seq, int)) or child_id in seen:
                    break
                if (parent := matches.stored(child_id)) is None:
                    break
                seen.add(child_id)
                child = parent
                parents.insert(0, Ancestor(child_id, PacedSequence(parent.records[:seq])))
            else:
                keys |= foreign
                imported = matches.imports.ancestors(child_id, child.head)
                parents[:0] = (Ancestor(each.match, PacedSequence(each.records)) for each in imported)
        pack = self._pack(member(_first_event(tail), "data"))
        return Export(match_id, keys, pack, PacedSequence(tail.records), parents)

    def _pack(self, terms: Any) -> dict[str, Any]:
        game, pack_hash = member(terms, "game"), member(terms, "pack_hash")
        if not (isinstance(game, str) and isinstance(pack_hash, str)):
            return {}
        packs, games = self._packs, self._games
        if packs.has(pack_hash):
            return packs.document(pack_hash) or {}
        return games[game].standard_pack.document if game in games else {}


def _first_event(tail: Tail) -> Any:
    with suppress(ValueError, IndexError):
        return tail.records[0].event
    return None


def _with_damage(verdict: Verdict, damage: CorruptLog | None) -> Verdict:
    """Fail a verdict for damage that an export cannot show, such as a log that is shorter than its stored head."""
    if damage and verdict.ok:
        verdict.fail(Fault(CheckName.CHAIN, damage.seq, str(damage)))
    return verdict


def _fingerprint(export: Export, damage: CorruptLog | None, finished: bool) -> bytes:
    logs = [(export.match, export.records), *((parent.match, parent.records) for parent in export.parents)]
    judged = sha256(repr((export.keys, digest(export.pack), str(damage), finished)).encode())
    for match, records in logs:
        for r in records:
            judged.update(repr((match, r.seq, sha256(r.body).digest(), r.hash, r.key, r.sig)).encode())
    return judged.digest()
