"""Whether the keys, the archive and the workers are as they should be."""

import os
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from redis.exceptions import RedisError

from eonlog.cli.checkup import Finding, Level
from eonlog.cli.checkup.backups import examine_backup
from eonlog.cli.checkup.folders import nearest_existing
from eonlog.cli.checkup.read_models import examine_read_models
from eonlog.cli.checkup.rehearsals import examine_rehearsals
from eonlog.cli.checkup.servers import judge_permissions
from eonlog.cli.checkup.witnesses import examine_witnesses
from eonlog.events.records import CorruptLog
from eonlog.events.redis.connection import BadRedisUrl, connect, connect_queue
from eonlog.events.redis.permissions import refused_in_queue
from eonlog.events.store.archive import Archive, ArchiveUnavailable
from eonlog.events.store.archive_sharing import refusal
from eonlog.loop import on_loop
from eonlog.service.admin.migrations import STORE_VERSION, WrongStoreVersion, stored_version
from eonlog.service.metrics.lag import MOST_PROJECTION_LAG_SECONDS, MOST_QUEUE_LAG_SECONDS
from eonlog.service.wiring import Service
from eonlog.settings import Settings

_MATCHES_NAMED = 5
_MATCHES_SAMPLED = 200
_PAST_EVERY_EVENT = 10**9


def examine_queue(settings: Settings) -> Finding:
    try:
        connect_queue(settings.redis or "", settings.queue_redis)
        with connect(settings.queue_redis or settings.redis or "") as queue:  # Unlike RQ's client, it gives up.
            queue.ping()
            if refused := refused_in_queue(queue):
                return judge_permissions("queue", refused)
    except BadRedisUrl as error:
        return Finding("queue", Level.FAILED, str(error))
    except RedisError as error:
        return Finding("queue", Level.FAILED, f"The queue's Redis cannot be used: {error}")
    return Finding("queue", Level.OK, "Its Redis answers.")


def examine_archive_setting(settings: Settings) -> Finding:
    """Without the network, and without making anything."""
    place = settings.archive_place
    protocol, separator, path = place.partition("://")
    if separator and protocol != "file":
        try:
            Archive(place).check()
        except ArchiveUnavailable as error:
            return Finding("archive", Level.FAILED, f"--archive: {error}")
        return Finding("archive", Level.OK, f"Its {protocol}:// URL is of a kind that can be read.")
    folder = Path(os.path.expanduser(path or place)).absolute()  # noqa: PTH111 (it leaves an unknown ~user alone)
    nearest = nearest_existing(folder)
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        return Finding("archive", Level.FAILED, f"--archive: {nearest} is not a folder that this user may write to.")
    return Finding("archive", Level.OK, f"{folder} can be written to.")


def examine_service(service: Service) -> Iterator[Finding]:
    yield _keys(service)
    yield _writes(service)
    yield _archived_matches(service)
    yield _archive_shared(service)
    yield _games(service)
    yield examine_rehearsals(service.rehearsals, service.games)
    yield _workers(service)
    yield _release(service)
    yield _lag("queue_lag", service.lag.of_queues(), MOST_QUEUE_LAG_SECONDS)
    yield _lag("projection_lag", service.lag.of_projections(), MOST_PROJECTION_LAG_SECONDS)
    yield from examine_read_models(service.plug_ins.health())
    yield _stuck(service)
    yield from examine_witnesses(service.cosignatures, service.now())
    yield _damaged(service)
    yield from examine_backup(service.backup_status.report(), service.settings)


def _keys(service: Service) -> Finding:
    path = service.keyring.path
    if path.stat().st_mode & 0o077:
        return Finding("keys", Level.FAILED, f"Other users may read or change {path}. Run chmod 600 on it.")
    return Finding("keys", Level.OK, f"{path} belongs to this store, and signs with {service.keyring.signing_key.id}.")


def _writes(service: Service) -> Finding:
    try:
        service.writer.rehearse()
    except RedisError as error:
        return Finding("writes", Level.FAILED, f"An action could not be stored now: {error}")
    return Finding("writes", Level.OK, "An action could be stored.")


def _archived_matches(service: Service) -> Finding:
    """Finds a host that was given another archive than the workers', or none that it can reach."""
    try:
        for match_id in islice(service.store.match_ids(), _MATCHES_SAMPLED):
            if (tail := on_loop(service.store.read_after(match_id, _PAST_EVERY_EVENT))) and tail.archived:
                service.archive.read(match_id, tail.head)
                return Finding("archived", Level.OK, f"{match_id} was read from the archive.")
        service.archive.get("doctor")
    except (ArchiveUnavailable, CorruptLog) as error:
        return Finding("archived", Level.FAILED, str(error))
    return Finding("archived", Level.OK, f"The archive answers. None of up to {_MATCHES_SAMPLED} matches is in it.")


def _archive_shared(service: Service) -> Finding:
    sharing = service.archivist.sharing
    try:
        if strangers := sharing.strangers():
            return Finding("archive_shared", Level.FAILED, refusal(strangers))
    except ArchiveUnavailable as error:
        return Finding("archive_shared", Level.FAILED, str(error))
    return Finding("archive_shared", Level.OK, f"None of the {len(sharing.readers())} known processes has another.")


def _games(service: Service) -> Finding:
    if broken := service.games.broken:
        return Finding("games", Level.FAILED, " ".join(f"{name} failed to load: {why}" for name, why in broken.items()))
    return Finding("games", Level.OK, f"{', '.join(sorted(service.games))}.")


def _workers(service: Service) -> Finding:
    workers = service.lag.workers_by_lane()
    if idle := [lane for lane, count in workers.items() if not count]:
        return Finding("workers", Level.FAILED, f"None is alive for {', '.join(idle)}. Run `eonlog worker`.")
    return Finding("workers", Level.OK, f"{', '.join(f'{lane} {count}' for lane, count in workers.items())}.")


def _release(service: Service) -> Finding:
    ours = f"Eonlog {version('eonlog')}"
    try:
        found = stored_version(service.redis)
    except WrongStoreVersion as error:
        return Finding("release", Level.FAILED, str(error))
    if found < STORE_VERSION:
        detail = f"This is {ours}, and the store is an older release's. Stop every host: the next start migrates it."
        return Finding("release", Level.WARNING, detail)
    return Finding("release", Level.OK, f"{ours}, on a store of version {found}.")


def _lag(name: str, lags: Mapping[str, float], most: float) -> Finding:
    if late := [f"{each} is {seconds:.0f} s behind" for each, seconds in lags.items() if seconds > most]:
        return Finding(name, Level.FAILED, f"{', '.join(late)}. Look at the workers' log, or add workers.")
    return Finding(name, Level.OK, f"At most {max(lags.values()):.1f} s.")


def _stuck(service: Service) -> Finding:
    if stuck := service.schedule.stuck():
        named = ", ".join(sorted(stuck)[:_MATCHES_NAMED])
        found = f"{len(stuck)}, such as {named}. GET /v1/status lists them."
        if held := sum("held" in entry for entry in stuck.values()):
            found += f" A crash in the rules holds {held}: mend them, and run `eonlog moderate resume-held`."
        return Finding("stuck_matches", Level.FAILED, found)
    return Finding("stuck_matches", Level.OK, "None.")


def _damaged(service: Service) -> Finding:
    if damaged := sorted(service.matches.damage.found()):
        named = ", ".join(damaged[:_MATCHES_NAMED])
        return Finding("damaged_matches", Level.FAILED, f"{len(damaged)}, such as {named}. See `eonlog damaged`.")
    return Finding("damaged_matches", Level.OK, "None has been found.")
