"""What operators can do about a log that is damaged: have it found, take it away as it is, and close its match."""

from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import orjson

from eonlog.events.canonical import canonical
from eonlog.events.exports.writing import Export
from eonlog.events.ledger.entries import Ledger
from eonlog.events.records import CorruptLog, Head, Record
from eonlog.events.redis.redis_keys import is_match
from eonlog.events.signing.endorsements import endorsements_up_to
from eonlog.events.store.archive import Archive
from eonlog.events.store.damage import MATCH_CLOSED, ClosedMatch
from eonlog.events.store.operators_log import OperatorsLog
from eonlog.events.store.streams import ARCHIVED, record_of
from eonlog.games.registry import Games
from eonlog.pacing import paced
from eonlog.projections.matches.cache import Matches
from eonlog.projections.matches.packs import MissingPack, Packs
from eonlog.referee.match import Status
from eonlog.referee.refusals import Forbidden
from eonlog.service.accounts.records import Role
from eonlog.service.matches.access import Caller
from eonlog.service.matches.queries import Queries
from eonlog.service.matches.quotas import MatchQuota
from eonlog.service.matches.writer import no_such_match

_PAGE = 500


@dataclass
class DamagedLogs:
    matches: Matches
    archive: Archive
    queries: Queries
    quota: MatchQuota
    ledger: Ledger
    games: Games
    packs: Packs
    operators_log: OperatorsLog

    def as_stored(self, caller: Caller, match_id: str) -> tuple[bytes, bool]:
        """Unchecked, and from no cache. With True, it is the archive's own file."""
        account = caller.require(Role.OPERATOR, Role.AUDITOR)
        head, entries = self.operators_log.store.entries(match_id) if is_match(match_id) else (b"", [])
        if not (head or entries):
            raise no_such_match()
        if head.endswith(f":{ARCHIVED}".encode()):
            return self.archive.file_of(match_id, self.operators_log.store.head(match_id)), True
        summary = self.queries.summary(match_id)
        if not (self.matches.damage.is_closed(match_id) or (summary and summary["status"] == Status.FINISHED)):
            if not caller.is_operator:
                raise Forbidden("Until a match is finished or closed, only an operator may have its log's secrets.")
            read = {"account": account.id, "match": match_id, "seq": len(entries), "as": "all", "read": "stored"}
            self.operators_log.note("secrets_read", read)
        records = [_as_record(match_id, *entry) for entry in paced(entries)]
        header, *lines = self._export(match_id, [*filter(None, records)]).lines(paced)
        sound = iter(lines)
        in_order = (next(sound) if each else _odd_line(*entry) for each, entry in zip(records, entries, strict=True))
        return b"".join((header, *in_order)), False

    def close(self, caller: Caller, match_id: str, reason: str) -> dict[str, Any]:
        """What the operators' log says of it. Asking again finishes a closing that was cut short."""
        account = caller.require(Role.OPERATOR)
        cause = self._damage_of(match_id)
        noted = self.closings().get(match_id)
        if cause is None and noted is None:
            raise Forbidden("This match's log is sound. To end the match, cancel it.")
        summary = self.queries.summary(match_id)
        self.matches.damage.close(match_id)
        if summary and summary["creator"]:
            self.quota.give_back(summary["creator"], match_id)
        if noted is None:
            noted = {"account": account.id, "match": match_id, "cause": cause, "reason": reason}
            self.operators_log.note(MATCH_CLOSED, noted)
        return noted

    def closings(self) -> dict[str, dict[str, Any]]:
        """By match. Only events that bear our signature are believed."""
        found: dict[str, dict[str, Any]] = {}
        after = 0
        while records := self.operators_log.read(after, _PAGE):
            after = records[-1].seq
            for record in records:
                if MATCH_CLOSED.encode() in record.body and self._is_ours(record):
                    event = record.event
                    found |= {event["data"]["match"]: event["data"]} if event["type"] == MATCH_CLOSED else {}
        return found

    def close_again(self) -> None:
        for match_id in self.closings():
            self.matches.damage.close(match_id)

    def _is_ours(self, record: Record) -> bool:
        is_intact = sha256(record.body).hexdigest() == record.hash
        return is_intact and self.operators_log.keyring.has_signed(self.operators_log.name, record)

    def _damage_of(self, match_id: str) -> str | None:
        known = self.matches.damage.found().get(match_id)
        try:
            if self.matches.load(match_id):
                return None
        except ClosedMatch as error:
            return str(known["cause"] if known else error)
        except CorruptLog as error:
            return str(error)
        if self.queries.summary(match_id) is None and self.ledger.indexes([match_id]) == [None]:
            raise no_such_match()
        return f"The stored log of {match_id} is gone."

    def _export(self, match_id: str, records: list[Record]) -> Export:
        """With as much of an export's header as the damage allows, so that `eonlog verify` can say where it is."""
        pack: dict[str, Any] = {}
        with suppress(LookupError, TypeError, MissingPack):
            terms = records[0].event["data"]
            pack = self.packs.by_hash(self.games[terms["game"]], terms["pack_hash"]).document
        foreign: dict[str, str] = {}
        with suppress(CorruptLog):
            foreign = self.matches.imports.foreign_keys(match_id, records[-1].head if records else Head(0, "")) or {}
        used = sorted({record.key for record in records})
        keys = {
            key: public_key
            for key in used
            if (public_key := foreign.get(key) or self.operators_log.keyring.public_key(key))
        }
        return Export(
            match_id, keys, pack, records, endorsements=endorsements_up_to(self.operators_log.keyring.entries, used)
        )


def _as_record(match_id: str, entry_id: bytes, words: list[bytes]) -> Record | None:
    """None unless a line of an export can hold the entry, and be read back as the same bytes."""
    with suppress(ValueError, LookupError, TypeError, CorruptLog):
        record = record_of(match_id, entry_id, words[1], words[3])
        is_usual = words[::2] == [b"event", b"seal"] and entry_id == f"{record.event['seq']}-0".encode()
        if is_usual and canonical(record.event) == record.body:
            return record
    return None


def _odd_line(entry_id: bytes, words: list[bytes]) -> bytes:
    line = {"entry": entry_id.decode(), "base64": [b64encode(word).decode() for word in words]}
    return orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE)
