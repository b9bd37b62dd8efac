"""What a store of whole matches keeps in Redis for good, and how long its operator's commands take."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from random import Random

from benchmarks.clubs import Order, play_orders
from benchmarks.rig import Figures, Plan, Rounds, eonlog, run_timed, scratch
from benchmarks.scale import FEW, move_to_archive
from benchmarks.throughput import BASELINE
from eonlog.cli.store import open_service
from eonlog.events.exports.writing import Export
from eonlog.events.records import NO_EVENTS
from eonlog.events.redis.connection import Redis
from eonlog.events.store.streams import Append
from eonlog.loop import each_of, on_loop
from eonlog.parallel import in_batches, in_parallel, usable_cores
from eonlog.service.accounts.records import Role
from eonlog.service.admin.archive_queue import FINISHED
from eonlog.service.wiring import Service
from eonlog.settings import Settings
from eonlog.workers.tasks.tidying import tidy
from tests.support.processes import eventually

_AT_ONCE = 50
_MORE = 100
_MATCHES_AN_ACCOUNT = 10
_YEAR_MS = 365 * 24 * 3600 * 1000
_TO_THE_END = 100_000

_PARTS = {
    "rows of the lists": "eonlog:{lobby}:rows",
    "index of the lists": "eonlog:{lobby}:*",
    "heads": "eonlog:*:heads",
    "ledger's entries": "eonlog:{ledger}:entries",
    "ledger's tree and index": "eonlog:{ledger}:*",
    "ratings' history": "eonlog:{ratings}:live:history",
    "ratings": "eonlog:{ratings}:*",
    "streams of changes": "eonlog:*:changes",
    "accounts": "eonlog:{accounts}:*",
    "archive's records": "eonlog:{archiving}:*",
    "the rest": "*",
}
"""A key belongs to the first part whose pattern it fits."""


class _Store:
    """Rated matches among random players, spread over a year. They verify. After `events`, a player resigns."""

    def __init__(self, service: Service, matches: int, game: str, seats: int, events: int) -> None:
        self.service, self.data, self._random = service, service.settings.data_folder, Random(matches)
        self._game, self._seats, self._events, self._seeds = game, seats, events, count()
        self._began, self._gap = service.now() - 2 * _YEAR_MS, _YEAR_MS // (matches + _MORE)
        accounts = range(max(seats, matches // _MATCHES_AN_ACCOUNT))
        self._players = [service.accounts.create(Role.PLAYER, f"Player {number}")[0].id for number in accounts]

    def add(self, matches: int, archived: bool) -> None:
        play = partial(play_orders, self.service.settings.keyring_path)
        orders = in_batches((self._order() for _ in range(matches)), _AT_ONCE)
        for exports in in_parallel(play, orders, usable_cores()):
            self._store(exports)
            if archived:  # Otherwise the feed keeps them, as it does for a week, so that a backup finds what is new.
                tidy(self.service)
                move_to_archive(self.service, exports)
                self.service.redis.unlink(FINISHED)

    def _order(self) -> Order:
        seed, players = next(self._seeds), self._random.sample(self._players, self._seats)
        at = self._began + seed * self._gap + self._random.randrange(self._gap)
        return Order(seed, self._game, players, at, self._events)

    def _store(self, exports: list[Export]) -> None:
        appends = [Append(each.match, NO_EVENTS, each.records) for each in exports]
        assert set(on_loop(each_of(self.service.store.append, appends))) == {True}
        for follower in self.service.followers.values():
            follower.catch_up()


@contextmanager
def _archived(
    data: Path, matches: int, game: str = BASELINE, seats: int = 2, events: int = _TO_THE_END
) -> Iterator[_Store]:
    """Its Redis stays up, so that no command's time includes loading it."""
    with open_service(Settings(data=str(data), feed_days=0)) as service:
        service.redis.config_set("appendfsync", "no")
        store = _Store(service, matches, game, seats, events)
        store.add(matches, archived=True)
        service.redis.config_set("appendfsync", "always")
        yield store


def _bytes_freed(redis: Redis, pattern: str) -> int:
    """By deleting these keys. `MEMORY USAGE` leaves out some of what the allocator rounds up."""

    def used() -> int:
        return int((info := redis.info("memory"))["used_memory"] - info["mem_clients_normal"])

    keys = [*redis.scan_iter(pattern, count=1000)]
    used()  # The first call allocates a little for Redis's statistics.
    before = used()
    return before - used() if keys and redis.delete(*keys) else 0


def memory_for_good(plan: Plan) -> None:
    """A hundredth of `--stored-matches` for two players, and a quarter as many for four, whose matches are long."""
    for game, seats, share, target in ((BASELINE, 2, 100, "; target: at most 2,048"), ("eschaton", 4, 400, "")):
        matches = plan.stored_matches // share
        with scratch() as data, _archived(data, matches, game, seats) as store:
            redis = store.service.redis
            redis.config_set("appendonly", "no")
            for key in redis.scan_iter(count=1000):
                if redis.ttl(key) >= 0:
                    redis.delete(key)
            sizes = {name: _bytes_freed(redis, pattern) / matches for name, pattern in _PARTS.items()}
        print("  " + ", ".join(f"{name} {size:,.0f}" for name, size in sizes.items()))
        print(f"= bytes a match, of {matches:,} with {seats} players: {sum(sizes.values()):,.0f}{target}", flush=True)


def _back_up(store: _Store) -> Figures:
    return run_timed("backup", store.data.parent / "backup", "--data", store.data)


def _restore(store: _Store, *options: str) -> Figures:
    with scratch() as data:
        keyring = store.service.settings.keyring_path
        return run_timed("restore", store.data.parent / "backup", *options, "--data", data, "--keyring", keyring)


def _start(store: _Store) -> Figures:
    began = time.perf_counter()
    with eonlog(store.data):
        return {"s": time.perf_counter() - began}


def _doctor(store: _Store) -> Figures:
    with eonlog(store.data) as server:
        eventually(lambda: server.run("doctor").returncode == 0)  # The workers must have started.
        return run_timed("doctor", "--data", store.data)


def _take(stores: dict[str, _Store], title: str, measure: Callable[[_Store], Figures], rounds: int = 1) -> None:
    print(f"  {title}")
    smaller, larger = stores
    Rounds(rounds, {name: partial(measure, each) for name, each in stores.items()}).compare("s", larger, smaller)


def backups(plan: Plan) -> None:
    """With `--stored-matches` short matches in the archive, against a thousand."""

    def back_up_more(store: _Store) -> Figures:
        store.add(_MORE, archived=False)
        return _back_up(store)

    sizes = {"few": FEW, "many": plan.stored_matches}
    with scratch() as folder, ExitStack() as stack:
        stores = {
            name: stack.enter_context(_archived(folder / name / "data", size, events=0)) for name, size in sizes.items()
        }
        _take(stores, "the first backup", _back_up)
        _take(stores, f"backup, after {_MORE} more matches", back_up_more, plan.rounds)
        _take(stores, "restore", _restore)


def commands(plan: Plan) -> None:
    """With a fiftieth of `--stored-matches` in the archive, against a tenth of that. Each command runs once."""
    sizes = {"usual": plan.stored_matches // 500, "tenfold": plan.stored_matches // 50}
    with scratch() as folder, ExitStack() as stack:
        stores = {name: stack.enter_context(_archived(folder / name / "data", size)) for name, size in sizes.items()}
        take = partial(_take, stores)
        take("rebuild", lambda store: run_timed("rebuild", "--data", store.data))
        take("the first backup", _back_up)
        take("restore --check", lambda store: _restore(store, "--check"))
        take("restore", _restore)
        for store in stores.values():
            store.add(_MORE, archived=False)
        take(f"backup, after {_MORE} more matches", _back_up)
        take("archive, of those", lambda store: run_timed("archive", "--data", store.data))
        stack.close()
        take("serve, with its Redis, until it is ready", _start)
        take("doctor", _doctor)
