"""Stored packs. A document is kept for good under its hash; a name points at the newest one added under it."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import orjson

from eonlog.events.canonical import canonical
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis, write_all

BUILT_IN = "standard"

DOCUMENTS = redis_keys.TABLES["packs"]
"""Hash: each pack's document, by its hash."""
NAMES = redis_keys.TABLES["pack-names"]
"""Hash: `GAME/NAME` to a pack's hash."""


class PackError(ValueError):
    pass


@dataclass(frozen=True)
class PackStore:
    redis: Redis

    def keep(self, document: dict[str, Any]) -> str:
        """Store a document without naming it, and give its hash."""
        body = canonical(document)
        pack_hash = sha256(body).hexdigest()
        write_all(self.redis, [("HSET", DOCUMENTS, pack_hash, body)])
        return pack_hash

    def add(self, document: dict[str, Any]) -> str:
        """Store a document, and give new matches this one when they ask for its name."""
        if document["name"].casefold() == BUILT_IN:
            raise PackError(f'The name "{BUILT_IN}" is taken by the built-in pack. Give yours another in pack.toml.')
        pack_hash = self.keep(document)
        write_all(self.redis, [("HSET", NAMES, f"{document['game']}/{document['name']}", pack_hash)])
        return pack_hash

    def has(self, pack_hash: str) -> bool:
        return bool(self.redis.hexists(DOCUMENTS, pack_hash))

    def document(self, pack_hash: str) -> dict[str, Any] | None:
        body = self.redis.hget(DOCUMENTS, pack_hash)
        if body is None or sha256(body).hexdigest() != pack_hash:
            return None
        document: dict[str, Any] = orjson.loads(body)
        return document

    def names(self, game: str) -> dict[str, str]:
        """The hash of each pack added for a game, by name."""
        named = {name.decode(): value.decode() for name, value in self.redis.hgetall(NAMES).items()}
        return {name.partition("/")[2]: named[name] for name in sorted(named) if name.partition("/")[0] == game}
