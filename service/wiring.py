"""The parts of one process, wired together."""

import os
from collections.abc import Callable
from typing import Any, Self, TypeVar, cast

from eonlog.events.redis import redis_keys
from eonlog.events.redis.clock import RedisClock
from eonlog.events.redis.connection import Redis, connect
from eonlog.events.redis.replicas import Replicas
from eonlog.events.signing.installation import open_keyring
from eonlog.events.store.archive import Archive
from eonlog.events.store.heartbeats import Heartbeats
from eonlog.events.store.operators_log import OperatorsLog
from eonlog.events.store.packs import PackStore
from eonlog.events.store.schedule import Schedule
from eonlog.events.store.streams import Store
from eonlog.games.registry import Games, installed_games
from eonlog.projections.match_index import Lobby
from eonlog.projections.matches.cache import Matches
from eonlog.projections.matches.packs import Packs
from eonlog.referee.drafting import Sources
from eonlog.service.accounts.records import Accounts
from eonlog.service.matches.writer import Writer
from eonlog.settings import Settings, SettingsError

Part = TypeVar("Part")


class Service:
    """Redis, the time and the sources of chance are passed in, so that tests need no server and never sleep."""

    def __init__(
        self,
        settings: Settings,
        redis: Redis,
        *,
        now: Callable[[], int] | None = None,
        games: Games | None = None,
        sources: Sources | None = None,
    ) -> None:
        self.settings = settings
        self.redis = redis
        self.now = now or RedisClock(redis)
        self.games = games or installed_games()
        self.keyring = open_keyring(redis, settings.keyring_path)
        self.replicas = Replicas(redis, settings.min_replicas)
        self.store = Store(redis)
        self.schedule = Schedule(redis)
        self.heartbeats = Heartbeats(redis)
        self.packs = Packs(PackStore(redis))
        self.operators_log = OperatorsLog(redis, self.keyring, self.now)
        self.accounts = Accounts(redis, self.operators_log, self.now)
        self.archive = Archive(settings.archive or str(settings.data_folder / "archive"))
        self.matches = Matches(self.store, self.keyring, self.games, self.packs, self.archive.records)
        self.lobby = Lobby(redis)
        sources = sources or Sources(salt=lambda: os.urandom(16).hex())
        self.writer = Writer(self.store, self.keyring, self.matches, self.now, sources)
        self._parts: dict[Any, Any] = {}

    @classmethod
    def open(cls, settings: Settings) -> Self:
        if not settings.redis:
            raise SettingsError("Set EONLOG_REDIS to a Redis URL, or run `eonlog serve`, which starts its own.")
        redis = connect(settings.redis, min_replicas=settings.min_replicas)
        if redis.exists(redis_keys.RESTORING):
            raise SettingsError("A restore into this store has not finished. Wait for it, or run it again.")
        return cls(settings, redis)

    def part(self, make: Callable[["Service"], Part]) -> Part:
        """This process's one instance of a part that is built on the service, made when it is first needed."""
        if make not in self._parts:
            self._parts.setdefault(make, make(self))
        return cast(Part, self._parts[make])
