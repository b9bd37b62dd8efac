"""Packs as matches use them: by name for a new match, by hash ever after."""

from functools import lru_cache
from time import monotonic
from typing import Any

from eonlog.events.canonical import digest
from eonlog.events.store.packs import BUILT_IN, PackStore
from eonlog.games.kit import Game, Pack

_TRUSTED_FOR_SECONDS = 1.0
"""That a built-in pack is in the store. It is not for good, since a failover may lose it."""


class MissingPack(LookupError):
    pass


class Packs:
    def __init__(self, store: PackStore) -> None:
        self.store = store
        self.by_hash = lru_cache(maxsize=64)(self._load)
        self._trusted_until: dict[str, float] = {}

    def hashes(self, game: Game[Any]) -> dict[str, str]:
        """The hash of each pack that a new match may ask for, by name."""
        return {BUILT_IN: built_in_hash(game), **self.store.names(game.id)}

    def for_new_match(self, game: Game[Any], name: str) -> tuple[Pack[Any], str]:
        if name == BUILT_IN:
            # Stored like any other, since a later release may ship other figures.
            if monotonic() >= self._trusted_until.get(game.id, 0):
                if not self.store.has(built_in_hash(game)):
                    self.store.keep(game.standard_pack.document)
                self._trusted_until[game.id] = monotonic() + _TRUSTED_FOR_SECONDS
            return game.standard_pack, built_in_hash(game)
        hashes = self.hashes(game)
        if name not in hashes:
            raise MissingPack(f"{game.title} has these packs: {', '.join(hashes)}.")
        return self.by_hash(game, hashes[name]), hashes[name]

    def _load(self, game: Game[Any], pack_hash: str) -> Pack[Any]:
        if pack_hash == built_in_hash(game):
            return game.standard_pack
        document = self.store.document(pack_hash)
        if document is None:
            raise MissingPack(f"the pack {pack_hash} is missing from the store, or has been changed")
        return Pack(game.pack, document)


@lru_cache(maxsize=64)
def built_in_hash(game: Game[Any]) -> str:
    return digest(game.standard_pack.document)
