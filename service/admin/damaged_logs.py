"""What operators can do about a damaged log of any kind: download it as it is, and close it."""

from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import orjson

from eonlog.events.canonical import canonical
from eonlog.events.exports.writing import Export
from eonlog.events.ledger.entries import Ledger
from eonlog.events.records import CorruptLog, Event, Head, Record
from eonlog.events.redis.redis_keys import OPERATORS_LOG, is_match
from eonlog.events.signing.endorsements import endorsements_up_to
from eonlog.events.store.archive import Archive
from eonlog.events.store.damage import MATCH_CLOSED, TOURNAMENT_CLOSED, ClosedMatch
from eonlog.events.store.operators_check import DAMAGE_CLOSED
from eonlog.events.store.operators_log import Act, OperatorsLog
from eonlog.events.store.streams import ARCHIVED, record_of
from eonlog.games.registry import Games
from eonlog.pacing import paced
from eonlog.projections.matches.cache import Matches
from eonlog.projections.matches.packs import MissingPack, Packs
from eonlog.projections.tournaments.standings import Standings
from eonlog.referee.event_types import LogKind
from eonlog.referee.match import Status
from eonlog.referee.refusals import Forbidden, NotFound
from eonlog.referee.tournaments.state import is_tournament
from eonlog.service.accounts.records import Role
from eonlog.service.acts import Acts
from eonlog.service.matches.access import Caller
from eonlog.service.matches.queries import Queries
from eonlog.service.matches.quotas import MatchQuota
from eonlog.service.matches.titles import Titles

_CLOSED = {LogKind.MATCH: MATCH_CLOSED, LogKind.TOURNAMENT: TOURNAMENT_CLOSED}
_SOUND = {
    LogKind.MATCH: "This match's log is sound. To end the match, cancel it.",
    LogKind.TOURNAMENT: "This tournament's log is sound. To end the tournament, cancel it.",
    LogKind.OPERATORS: "The operators' log is sound.",
}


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
    standings: Standings
    titles: Titles
    acts: Acts

    def __post_init__(self) -> None:
        self.acts.on("log_closed", self._close)

    def as_stored(self, caller: Caller, stream: str) -> tuple[bytes, bool]:
        """A log's bytes, unchecked and from no cache, and whether they are the archive's own gzip file."""
        account, store = caller.require(Role.OPERATOR, Role.AUDITOR), self.operators_log.store
        head, entries = store.entries(_known_name(stream))
        if not (head or entries):
            raise _no_such_log()
        if is_match(stream) and head.endswith(f":{ARCHIVED}".encode()):
            return self.archive.file_of(stream, store.head(stream)), True
        if self._holds_secrets(stream):
            if not caller.is_operator:
                raise Forbidden("Until a match is finished or closed, only an operator may have its log's secrets.")
            self.queries.looks.at_stored_log(account.id, stream, len(entries))
            _, entries = store.entries(stream)  # Again, now with the event that marks this look.
        records = [_as_record(stream, *entry) for entry in paced(entries)]
        header, *lines = self._export(stream, [*filter(None, records)]).lines(paced)
        sound = iter(lines)
        in_order = (next(sound) if each else _odd_line(*entry) for each, entry in zip(records, entries, strict=True))
        return b"".join((header, *in_order)), False

    def close(self, caller: Caller, stream: str, reason: str) -> dict[str, Any]:
        """Close a damaged log, and give what the operators' log says of the closing."""
        account, kind = caller.require(Role.OPERATOR), LogKind.of(_known_name(stream))

        def decide() -> list[Act]:
            cause, is_closed = self._damage_of(stream), stream in self._closings()
            if not (cause or is_closed):
                raise Forbidden(_SOUND[kind])
            closing = {"account": account.id, "match": stream, "cause": cause, "reason": reason}
            if kind is not LogKind.OPERATORS:
                return [] if is_closed else [Act(_CLOSED[kind], closing, [{"type": "log_closed"}])]
            if cause:  # The operators' log is still written to, so it can be damaged and closed again.
                self.operators_log.close_damage(closing)
            self.matches.damage.clear(stream)
            return []

        summary = self.queries.summary(stream)
        self.acts.perform(decide)
        if summary and summary["creator"]:
            self.quota.give_back(summary["creator"], stream)
        return self._closings()[stream]

    def _close(self, _: dict[str, Any], event: Event) -> None:
        self._shut(event["data"]["match"], event["data"]["reason"])

    def close_again(self) -> None:
        for stream, closing in self._closings().items():
            if stream != OPERATORS_LOG:
                self._shut(stream, closing["reason"])

    def _shut(self, stream: str, reason: str) -> None:
        if is_tournament(stream):  # Once its row has gone, erasing its creator could not find the title.
            self.titles.erase([stream])
        self.matches.damage.close(stream, reason)

    def _closings(self) -> dict[str, dict[str, Any]]:
        """The newest closing of each log. Only events that bear our signature are believed."""
        check, found = self.operators_log.check, dict[str, dict[str, Any]]()
        for _, record in paced(check.stored()):
            for event_type in (*_CLOSED.values(), DAMAGE_CLOSED):
                if data := check.data_of(record, event_type):
                    found.setdefault(data["match"], {name: data[name] for name in data.keys() - {"fingerprint"}})
        return found

    def _holds_secrets(self, stream: str) -> bool:
        if not is_match(stream) or self.matches.damage.is_closed(stream):
            return False
        summary = self.queries.summary(stream)
        return not (summary and summary["status"] == Status.FINISHED)

    def _damage_of(self, stream: str) -> str | None:
        known = self.matches.damage.cause_in(stream)
        try:
            if stream == OPERATORS_LOG:
                self.operators_log.check.inspect()
            elif not (is_match(stream) and self.matches.load(stream)):
                if not (known or self._has_existed(stream)):
                    raise _no_such_log()
                self.matches.inspect(stream)
        except ClosedMatch as error:
            return known or str(error)
        except CorruptLog as error:
            return str(error)
        return None

    def _has_existed(self, stream: str) -> bool:
        if self.operators_log.store.length(stream) or self.matches.damage.is_closed(stream):
            return True
        if is_tournament(stream):
            return bool(self.standings.details(stream) or self.operators_log.store.head(stream).seq)
        return self.queries.summary(stream) is not None or self.ledger.indexes([stream]) != [None]

    def _export(self, stream: str, records: list[Record]) -> Export:
        """An export with as much of a header as the damage allows, so `eonlog verify` can say where the damage is."""
        pack: dict[str, Any] = {}
        with suppress(LookupError, TypeError, MissingPack):
            terms = records[0].event["data"]
            if is_match(stream):  # A tournament names a pack too, but its export holds none.
                pack = self.packs.by_hash(self.games[terms["game"]], terms["pack_hash"]).document
        foreign: dict[str, str] = {}
        with suppress(CorruptLog):
            foreign = self.matches.imports.foreign_keys(stream, records[-1].head if records else Head(0, "")) or {}
        used = sorted({record.key for record in records})
        keys = {
            key: public_key
            for key in used
            if (public_key := foreign.get(key) or self.operators_log.keyring.public_key(key))
        }
        return Export(
            stream, keys, pack, records, endorsements=endorsements_up_to(self.operators_log.keyring.entries, used)
        )


def _no_such_log() -> NotFound:
    return NotFound("There is no such log. Give the id of a match or a tournament, or `operators`.")


def _known_name(stream: str) -> str:
    if not (is_match(stream) or is_tournament(stream) or stream == OPERATORS_LOG):
        raise _no_such_log()
    return stream


def _as_record(stream: str, entry_id: bytes, words: list[bytes]) -> Record | None:
    """An entry as a record. None unless a line of an export can hold it, and be read back as the same bytes."""
    with suppress(ValueError, LookupError, TypeError, CorruptLog):
        record = record_of(stream, entry_id, words[1], words[3])
        is_usual = words[::2] == [b"event", b"seal"] and entry_id == f"{record.event['seq']}-0".encode()
        if is_usual and canonical(record.event) == record.body:
            return record
    return None


def _odd_line(entry_id: bytes, words: list[bytes]) -> bytes:
    line = {"entry": entry_id.decode(), "base64": [b64encode(word).decode() for word in words]}
    return orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE)
