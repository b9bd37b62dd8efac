"""Finds the plug-ins, and keeps each one's read model up."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points

from eonlog.events.store.feed import Feed
from eonlog.projections.follower import Follower
from eonlog.projections.plug_ins.folding import Notes, PlugInProjection
from eonlog.projections.plug_ins.host import Host, Stopped
from eonlog.projections.plug_ins.logs import Logs, TakenBack
from eonlog.projections.plug_ins.stored import PUBLIC, STAFF, Health, Stored

_WANTED_SECONDS = 60
_WANT_AGAIN_MS = 15_000


def installed_read_models() -> dict[str, list[EntryPoint]]:
    """The plug-ins' entry points, by name. No plug-in is imported."""
    found: dict[str, list[EntryPoint]] = {}
    for entry in sorted(entry_points(group="eonlog.projections"), key=lambda each: (each.name, each.value)):
        found.setdefault(entry.name, []).append(entry)
    return found


@dataclass
class PlugIns:
    feed: Feed
    logs: Logs
    now: Callable[[], int]

    @cached_property
    def _entries(self) -> dict[str, list[EntryPoint]]:
        return installed_read_models()

    def stored(self, name: str) -> Stored | None:
        return Stored(self.feed.redis, name) if name in self._entries else None

    def health(self) -> dict[str, Health]:
        all_stored = (Stored(self.feed.redis, name) for name in self._entries)
        return {each.label: each.health(self.feed, self.now()) for each in all_stored}

    def runners(self) -> list["Runner"]:
        """A new runner for each plug-in. Each is for one thread, which must close it."""
        return [Runner(self, entries) for entries in self._entries.values()]


class Runner:
    """Runs one plug-in. After `Stopped`, the next call loads it anew, and goes on from where it stopped."""

    def __init__(self, plug_ins: PlugIns, entries: list[EntryPoint]) -> None:
        self._entries, self._now, self._redis = entries, plug_ins.now, plug_ins.feed.redis
        self._stored = stored = Stored(self._redis, entries[0].name)
        notes = Notes(plug_ins.feed, stored, self._now, self._origin)
        self._projection = PlugInProjection(stored, notes, plug_ins.logs, self._loaded)
        self._follower = Follower(self._redis, self._projection)
        self._host: Host | None = None
        self._wanted, self._wanted_at = "", 0
        self._gives_way = False
        self.name = stored.label

    def follow(self) -> bool:
        """Fold one batch. True if there may be more."""
        return self._reporting(self._follower.follow)

    def rebuild(self, advance: Callable[[], None]) -> None:
        while self._reporting(lambda: self._follower.rebuild(advance)):
            pass
        if self._gives_way:
            raise Stopped("Another version of it has started meanwhile.")

    def close(self) -> None:
        if self._host:
            self._host.close()

    def _reporting(self, work: Callable[[], bool | None]) -> bool:
        try:
            has_more = bool(work())
            self._raise_stop()
        except TakenBack:
            self._follower.give_up_place(lambda _: True)
            return True
        except Stopped as stop:
            self.close()
            self._redis.set(self._stored.error, str(stop))
            raise
        if not self._gives_way and self._redis.exists(self._stored.error):
            self._redis.delete(self._stored.error)
        return has_more

    def _raise_stop(self) -> None:
        stop, self._projection.stop = self._projection.stop, None
        if stop:
            raise stop

    def _loaded(self) -> Host:
        if len(self._entries) > 1:
            raise Stopped(f"{' and '.join(each.value for each in self._entries)} have the same name.")
        if self._host is None:
            self._host = Host(self._entries[0])
        return self._host

    def _origin(self) -> str | None:
        """The plug-in's version and readers, or None if another process has since loaded another version.

        Only the last one loaded runs: otherwise, during a deploy, each would rebuild over the other.
        """
        self._raise_stop()
        if self._host and not self._host.is_running:
            self.close()
            self._host = None
        terms, key, now = self._loaded().terms, self._stored.wanted, self._now()
        origin, wanted = f"{terms.version} {PUBLIC if terms.public else STAFF}", self._redis.get(key)
        self._gives_way = origin == self._wanted and wanted not in (None, origin.encode())
        if self._gives_way:
            return None
        if wanted != origin.encode() or not 0 <= now - self._wanted_at < _WANT_AGAIN_MS:
            self._redis.set(key, origin, ex=_WANTED_SECONDS)
            self._wanted_at = now
        self._wanted = origin
        return origin
