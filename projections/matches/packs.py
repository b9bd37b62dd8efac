"""Packs as matches use them: by name for a new match, by hash ever after."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from time import monotonic
from typing import Any, TypeAlias

from eonlog.events.canonical import digest
from eonlog.events.store.packs import BUILT_IN, PackStore
from eonlog.games.kit import Game, Pack

_TRUSTED_FOR_SECONDS = 1.0
"""How long a process trusts that a built-in pack is in the store. It asks again, since a failover may lose the pack."""


MayUse: TypeAlias = Callable[[Pack[Any]], bool]


def _is_public(pack: Pack[Any]) -> bool:
    return not pack.private


class MissingPack(LookupError):
    pass


class Packs:
    def __init__(self, store: PackStore) -> None:
        self.store = store
        self.by_hash = lru_cache(maxsize=64)(self._load)
        self._trusted_until: dict[str, float] = {}

    def offered(self, game: Game[Any], may_use: MayUse) -> dict[str, tuple[Pack[Any], str]]:
        """Each pack that a new match may ask for, and its hash, by name."""
        packs = {}
        for name, pack_hash in {BUILT_IN: built_in_hash(game), **self.store.names(game.id)}.items():
            with suppress(MissingPack):
                if may_use(pack := self.by_hash(game, pack_hash)):
                    packs[name] = pack, pack_hash
        return packs

    def for_new_match(self, game: Game[Any], name: str, may_use: MayUse = _is_public) -> tuple[Pack[Any], str]:
        if name == BUILT_IN:
            # Stored like any other, since a later release may ship other figures.
            if monotonic() >= self._trusted_until.get(game.id, 0):
                if not self.store.has(built_in_hash(game)):
                    self.store.keep(game.standard_pack.document)
                self._trusted_until[game.id] = monotonic() + _TRUSTED_FOR_SECONDS
            return game.standard_pack, built_in_hash(game)
        packs = self.offered(game, may_use)
        if name not in packs:
            raise MissingPack(f"{game.title} has these packs for you: {', '.join(packs)}.")
        return packs[name]

    def pinned(self, game: Game[Any], pack_hash: str) -> tuple[Pack[Any], str]:
        """The pack with this hash, which was chosen earlier for a new match. A lost built-in one is stored again."""
        is_built_in = pack_hash == built_in_hash(game)
        return self.for_new_match(game, BUILT_IN) if is_built_in else (self.by_hash(game, pack_hash), pack_hash)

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
