"""What a running backup costs players, and whether its work grows with the store."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import count, islice
from pathlib import Path

from benchmarks.rig import Figures, Plan, Rounds, eonlog, run_timed, scratch
from benchmarks.scale import FEW, move_to_archive
from benchmarks.throughput import BASELINE, play
from eonlog.cli.store import open_service, reach_redis
from eonlog.events.exports.writing import Export
from eonlog.events.records import NO_EVENTS
from eonlog.events.redis.connection import connect
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.streams import Append
from eonlog.loop import each_of, on_loop
from eonlog.parallel import in_parallel, usable_cores
from eonlog.referee import commands
from eonlog.service.accounts.records import Role
from eonlog.service.wiring import Service
from eonlog.settings import Settings
from eonlog.workers.jobs import Workplace
from tests.support.logs import Play

_AT_ONCE = 100
_MATCHES_AN_ACCOUNT = 10
_SECONDS_FOR_FOUR_CUTS = 12


def while_playing(plan: Plan) -> None:
    longer = replace(plan, seconds=max(plan.seconds, _SECONDS_FOR_FOUR_CUTS))

    def without() -> Figures:
        with eonlog() as server:
            return play(server, longer)

    def with_a_backup() -> Figures:
        """A backup that falls behind would seem cheap, so its age is given too."""
        with scratch() as folder, eonlog(options=["--backup-to", folder / "backup"]) as server:
            operator = server.http(server.token("operator"))
            figures = play(server, longer)
            return figures | {"s behind at the end": operator.get("/v1/status").json()["backup"]["age_seconds"]}

    rounds = Rounds(plan.rounds, {"backup": with_a_backup, "none": without})
    for figure, target in (("actions/s", "above 0.95"), ("CPU ms", ""), ("p99 ms", "")):
        rounds.compare(figure, "backup", "none", target)


def _short_matches(keyring: Path, batch: int) -> list[Export]:
    """Each is dealt anew, and ends with a resignation before the first move. They verify."""
    key, exports = Keyring(keyring).signing_key, []
    for seed in range(batch * _AT_ONCE, (batch + 1) * _AT_ONCE):
        played = Play.new(BASELINE, seed=seed, key=key).fill_seats()
        played.run(commands.resign, 1)
        exports.append(played.export())
    return exports


class _Store:
    """Its Redis stays up, so that no command's time includes loading it."""

    def __init__(self, service: Service, folder: Path, matches: int) -> None:
        self._service, self._folder, self._tasks = service, folder, Workplace(service).tasks
        self._play = partial(_short_matches, service.settings.keyring_path)
        self._batches: Iterator[int] = count()
        began = time.perf_counter()
        service.redis.config_set("appendfsync", "no")
        for exports in in_parallel(self._play, islice(self._batches, matches // _AT_ONCE), usable_cores()):
            self._add(exports)
            move_to_archive(service, exports)
        stored, first = time.perf_counter() - began, self._back_up()
        size = sum(path.stat().st_size for path in (folder / "backup").rglob("*") if path.is_file())
        print(
            f"  {matches:,} matches of {len(exports[0].records)} events, stored in {stored:.0f} s. The first backup: "
            f"{first['s']:.1f} s, {first['MiB']:.0f} MiB of memory, {size / 2**20:.1f} MiB of files",
            flush=True,
        )

    def update(self) -> Figures:
        self._add(self._play(next(self._batches)))
        return self._back_up()

    def restore(self) -> Figures:
        with scratch() as data, reach_redis(Settings(data=str(data))) as (reachable, _):
            keyring = self._service.settings.keyring_path
            figures = run_timed("restore", self._folder / "backup", "--data", data, "--keyring", keyring)
            return figures | {"MiB in Redis": connect(reachable.redis or "").info()["used_memory"] / 2**20}

    def _back_up(self) -> Figures:
        return run_timed("backup", self._folder / "backup", "--data", self._folder / "data")

    def _add(self, exports: Iterable[Export]) -> None:
        """Of all that follows the feed, only the ledger is in a backup."""
        appends = [Append(each.match, NO_EVENTS, each.records) for each in exports]
        assert set(on_loop(each_of(self._service.store.append, appends))) == {True}
        for _ in range(len(appends) // _MATCHES_AN_ACCOUNT):
            self._service.accounts.create(Role.PLAYER, "Ada")
        while self._tasks["ledger"].run():
            pass


def by_size_of_store(plan: Plan) -> None:
    with scratch() as folder, ExitStack() as stack:
        stores = {}
        for name, matches in (("few", FEW), ("many", plan.stored_matches)):
            service = stack.enter_context(open_service(Settings(data=str(folder / name / "data"))))
            stores[name] = _Store(service, folder / name, matches)
        print(f"  Bringing it up to date, after {_AT_ONCE} more matches")
        Rounds(plan.rounds, {name: each.update for name, each in stores.items()}).compare("s", "many", "few", "about 1")
        print("  Restoring it")
        restores = Rounds(1, {name: each.restore for name, each in stores.items()})
        restores.compare("s", "many", "few")
        restores.compare("MiB", "many", "few")
