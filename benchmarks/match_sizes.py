"""What a finished match takes in Redis and in the archive: `python -m benchmarks.match_sizes`."""

import tempfile
from pathlib import Path
from statistics import mean

from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis, connect
from eonlog.runtime.private_redis import PrivateRedis
from tests.support.world import World

MATCHES_A_GAME = 10


def bytes_of(redis: Redis, *keys: str | bytes) -> int:
    return sum(redis.memory_usage(key, samples=0) for key in keys)


def archive_all(world: World) -> None:
    world.run_tasks()
    world.clock.advance(world.service.settings.archive_after)
    world.run_tasks("archiving", "tidying")


def measure_games(world: World) -> None:
    print("| Game | Seats | Events | KiB in Redis | KiB in the archive |\n|---|--:|--:|--:|--:|")
    for game in world.service.games:
        seats = min(4, world.service.games[game].seats[-1])
        match_ids = [world.start(game, ["bot:standard"] * seats)[0] for _ in range(MATCHES_A_GAME)]
        world.work()
        events = mean(world.redis.xlen(redis_keys.log(match_id)) for match_id in match_ids)
        in_redis = mean(bytes_of(world.redis, redis_keys.log(match_id)) for match_id in match_ids)
        archive_all(world)
        on_disk = mean(next(world.folder.glob(f"archive/*/{match_id}.*")).stat().st_size for match_id in match_ids)
        print(f"| `{game}` | {seats} | {events:,.0f} | {in_redis / 1024:,.0f} | {on_disk / 1024:,.0f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, PrivateRedis(Path(folder)) as private:
        world = World(connect(private.url), Path(folder))
        world.redis.config_set("appendonly", "no")
        measure_games(world)
