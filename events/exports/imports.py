"""Records of the matches that were imported from another installation. They are signed, since Redis is not trusted."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import orjson

from eonlog.events.canonical import canonical
from eonlog.events.exports.writing import Ancestor, Export
from eonlog.events.records import CorruptLog, Head, Record
from eonlog.events.redis.connection import Redis, write_all
from eonlog.events.redis.redis_keys import TABLES
from eonlog.events.signing.keyring import Keyring
from eonlog.events.signing.signatures import is_signed
from eonlog.pacing import paced

RECORDS = TABLES["imports"]
"""Hash: `MATCH:HASH` of an imported match's last event, to the signed record of its import."""
ANCESTORS = TABLES["import-ancestors"]
"""Hash: the same, to an imported fork's ancestors. They stop in mid-play, so they are no matches of this store."""


@dataclass(frozen=True)
class Imports:
    redis: Redis
    keyring: Keyring

    def note(self, export: Export, keys: Mapping[str, str], at: int) -> None:
        """Store a signed record of a verified log and the foreign keys that signed it.

        It counts once the log is stored.
        """
        head = export.records[-1].head
        field = _field(export.match, head)
        if export.parents:
            logs = [
                {"match": parent.match, "records": [[r.body.decode(), r.hash, r.key, r.sig] for r in parent.records]}
                for parent in export.parents
            ]
            write_all(self.redis, [("HSET", ANCESTORS, field, orjson.dumps(logs))])
        noted = {"match": export.match, "seq": head.seq, "hash": head.hash, "keys": dict(keys), "at": at}
        key = self.keyring.signing_key
        record = orjson.dumps({"import": noted, "key": key.id, "sig": key.sign(_text(noted))})
        write_all(self.redis, [("HSET", RECORDS, field, record)])

    def foreign_keys(self, match: str, head: Head) -> dict[str, str] | None:
        """The other installation's keys that signed the log with this head. None unless that log was imported."""
        stored = self.redis.hget(RECORDS, _field(match, head))
        if stored is None:
            return None
        try:
            record = orjson.loads(stored)
            noted, public_key = record["import"], self.keyring.public_key(record["key"])
            is_ours = public_key is not None and is_signed(public_key, _text(noted), record["sig"])
            if is_ours and (noted["match"], noted["seq"], noted["hash"]) == (match, *head):
                return dict(noted["keys"])
        except (ValueError, LookupError, TypeError):
            pass
        raise CorruptLog(match, head.seq, "the record of its import is not signed by a key in the keyring")

    def ancestors(self, match: str, head: Head) -> list[Ancestor]:
        return imported_ancestors(self.redis, match, head)


def imported_ancestors(redis: Redis, match: str, head: Head) -> list[Ancestor]:
    """An imported fork's ancestors, oldest first.

    They are unchecked here: the fork's first event names their last hash.
    """
    try:
        return [
            Ancestor(
                str(log["match"]),
                [
                    Record(seq, body.encode(), *map(str, seal))
                    for seq, (body, *seal) in enumerate(paced(log["records"]), 1)
                ],
            )
            for log in orjson.loads(redis.hget(ANCESTORS, _field(match, head)) or b"[]")
        ]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise CorruptLog(match, 1, "the ancestors that were imported with it cannot be read") from None


def _field(match: str, head: Head) -> str:
    return f"{match}:{head.hash}"


def _text(noted: dict[str, Any]) -> bytes:
    return b"eonlog-import/1\n" + canonical(noted)
