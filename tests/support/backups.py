"""Backups and restores of a `World`."""

import gzip

import fakeredis

from eonlog.events.redis import redis_keys
from eonlog.service.admin.backups import ledger
from eonlog.service.admin.backups.files import Backup
from eonlog.service.admin.backups.reading import choose
from eonlog.service.club.talk import MESSAGES
from tests.support.world import World


def backup_of(world, folder):
    return Backup(str(folder), world.service.keyring)


def back_up(world, folder, *, final=False, **options):
    if final:
        world.service.backup_maker.retire_for(backup_of(world, folder))
    return world.service.backup_maker.update(backup_of(world, folder), **options)


def restore_into(target, folder, *, until=None, **options):
    options = {"rebuild": target.service.rebuilder.rebuild, "may_keep_origin": until is None} | options
    return target.service.backup_restorer.restore(choose(backup_of(target, folder), until), **options)


def empty_beside(world, data, redis=None, **settings):
    """Another installation, with only this one's keyring, clock and games."""
    settings |= {"keyring": str(world.service.keyring.path)}
    return World(redis or fakeredis.FakeRedis(), data, world.clock, settings=settings, games=world.service.games)


def restored_copy(world, folder, *, until=None, name="restored", **settings):
    target = empty_beside(world, folder.with_name(name), **settings)
    restore_into(target, folder, until=until)
    return target


def stored(world):
    """All that a backup must bring back, as Redis has it."""
    redis, store = world.redis, world.service.store
    found = {name: redis.hgetall(key) for name, key in (redis_keys.TABLES | ledger.KEYS).items()}
    found["talk"] = {
        key.decode().removeprefix(MESSAGES): redis.lrange(key, 0, -1) for key in redis.keys(f"{MESSAGES}*")
    }
    for kind, partitions in (("matches", redis_keys.PARTITIONS), ("other logs", [redis_keys.OTHER_LOGS])):
        heads = store.heads(partitions)
        found[kind] = {name: (head, [each.describe() for each in store.read(name).records]) for name, head in heads}
    return found


def all_text(folder):
    return b"".join(gzip.decompress(file.read_bytes()) for file in folder.rglob("*.gz")).decode()
