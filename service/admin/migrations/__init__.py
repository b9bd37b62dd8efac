"""The store's version, and the migrations that raise it. They run once, as a process starts. No log is migrated."""

import secrets
import time
from collections.abc import Callable, Iterator
from importlib.metadata import version

import orjson

from eonlog.events.redis import redis_keys
from eonlog.events.redis.clock import RedisClock
from eonlog.events.redis.connection import Command, Redis, write_if
from eonlog.events.store.heartbeats import BEAT_EVERY_SECONDS, SILENT_AFTER_MS, Heartbeats
from eonlog.events.store.uptime import last_pulse
from eonlog.projections.match_index import ROWS
from eonlog.projections.tournaments.standings import watch_open_tournaments
from eonlog.service.admin.migrations import from_release_1
from eonlog.service.admin.migrations.compacting import compact
from eonlog.service.admin.migrations.voids import turn_voids_into_rulings
from eonlog.service.admin.progress import Progress, no_progress
from eonlog.service.metrics.counting import METRICS

_LOCK = redis_keys.Space("installation").key("migrating")
"""Hash: the `holder` of the lock on migrating. It expires, so a process that is killed does not keep it."""
_LOCK_MS = 10_000
_PAUSE_SECONDS = 0.1


def _from_release_1_1(redis: Redis) -> Iterator[None]:
    redis.delete(METRICS.key("roster"))
    yield
    yield from watch_open_tournaments(redis)
    yield from turn_voids_into_rulings(redis)
    yield from compact(redis)


MIGRATIONS: dict[int, Callable[[Redis], Iterator[None]]] = {2: from_release_1.migrate, 3: _from_release_1_1}
"""Migrations, by the version that each gives. Each is safe to run again, and yields after each short piece of work."""
STORE_VERSION = max(MIGRATIONS)


class WrongStoreVersion(Exception):
    pass


def stored_version(redis: Redis) -> int:
    """The store's version.

    Releases 1.0 and 1.1 recorded none: theirs count as 1, and the first migration does what is left.
    """
    found = int(redis.hget(redis_keys.VERSION, "version") or 1)
    if found > STORE_VERSION:
        raise WrongStoreVersion(
            f"This store has version {found}, and Eonlog {version('eonlog')} knows only up to {STORE_VERSION}. "
            "Upgrade Eonlog on this host."
        )
    return found


def migrate(redis: Redis, progress: Progress = no_progress) -> None:
    """Bring the store to this release's version, or wait while another process does."""
    holder = secrets.token_hex(8)
    hold: list[Command] = [("HSET", _LOCK, "holder", holder), ("PEXPIRE", _LOCK, _LOCK_MS)]
    while stored_version(redis) < STORE_VERSION:
        if not write_if(redis, _LOCK, "holder", "", hold):
            time.sleep(_PAUSE_SECONDS)
            continue
        try:
            # A new store is migrated too, but has no steps worth showing.
            with progress("Migrating the store", None if redis.exists(ROWS) else 0) as advance:
                _migrate_while_holding(
                    redis, lambda *commands: write_if(redis, _LOCK, "holder", holder, [*commands, *hold]), advance
                )
        finally:
            write_if(redis, _LOCK, "holder", holder, [("DEL", _LOCK)])


def _migrate_while_holding(redis: Redis, write_if_held: Callable[..., bool], advance: Callable[[], None]) -> None:
    """Run the pending migrations. Stop if the lock has run out, as it may have for a process that was frozen."""
    if numbers := range(stored_version(redis) + 1, STORE_VERSION + 1):
        _refuse_if_in_use(redis)
    for number in numbers:
        for _ in MIGRATIONS[number](redis):
            if not write_if_held():
                return
            advance()
        record = orjson.dumps({"at": RedisClock(redis)(), "by": version("eonlog")})
        if not write_if_held(("HSET", redis_keys.VERSION, "version", number, f"migration:{number}", record)):
            return


def _refuse_if_in_use(redis: Redis) -> None:
    """Raise if an older release is running.

    This release beats only after migrating, so any new heartbeat is an older one's.
    """
    now = RedisClock(redis)

    def last_sign_of_life() -> int:
        return max([last_pulse(redis), *(worker["seen_at"] for worker in Heartbeats(redis).alive(0))])

    seen_at, watch_until = last_sign_of_life(), time.monotonic() + BEAT_EVERY_SECONDS + 1
    while now() - seen_at < SILENT_AFTER_MS and time.monotonic() < watch_until:
        time.sleep(_PAUSE_SECONDS)
        if last_sign_of_life() > seen_at:
            raise WrongStoreVersion(
                f"An older Eonlog is running on this store, which {version('eonlog')} must migrate first. "
                "Stop every host, and then start them again."
            )
