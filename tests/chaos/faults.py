"""What goes wrong. Each fault also mends what an operator or an init system would, and no more."""

import time
from dataclasses import dataclass
from random import Random

from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import TIMEOUT_SECONDS, connect
from eonlog.projections.match_index import MatchIndex
from tests.chaos.clients import Crowd
from tests.support.topologies import Single, patiently

_PAST_EVERY_TIMEOUT = TIMEOUT_SECONDS + 1
_BALLAST = 4 << 20


@dataclass
class Stage:
    servers: Single
    apis: list
    workers: list
    crowd: Crowd
    random: Random

    def busy_key(self):
        """The log of a match that is being played."""
        playing = {game: match_id for match_id, game in list(self.crowd.evidence.matches.items())}
        return redis_keys.log(playing[self.random.choice(sorted(playing))])

    def busy_primary(self):
        return self.servers.primary_of(self.busy_key())


def _kill(part):
    part.kill()
    part.start()


def _restart(part):
    part.stop()
    part.start()


def _freeze(part, seconds=_PAST_EVERY_TIMEOUT):
    part.freeze()
    time.sleep(seconds)
    part.thaw()


def kill_an_api(stage):
    _kill(stage.random.choice(stage.apis))


def kill_an_apis_children(stage):
    stage.random.choice(stage.apis).kill_children()


def freeze_an_api(stage):
    _freeze(stage.random.choice(stage.apis))


def restart_an_api(stage):
    _restart(stage.random.choice(stage.apis))


def kill_a_worker(stage):
    _kill(stage.random.choice(stage.workers))


def kill_every_lane(stage):
    for worker in stage.workers:
        worker.kill_children()


def freeze_a_worker(stage):
    _freeze(stage.random.choice(stage.workers))


def restart_a_worker(stage):
    _restart(stage.random.choice(stage.workers))


def kill_redis(stage):
    _kill(stage.busy_primary())


def freeze_redis(stage):
    """Writes time out, and then land. A primary with a replica is replaced meanwhile, and wakes believing in itself."""
    _freeze(stage.busy_primary(), _PAST_EVERY_TIMEOUT + 2 * stage.servers.min_replicas)


def drop_replies(stage):
    """The API's to its clients, and Redis's to the service, by cutting connections that are in use."""
    crowd, primaries = stage.crowd, stage.servers.primaries()
    usual, crowd.share_of_replies_dropped = crowd.share_of_replies_dropped, 0.5
    for _ in range(10):
        for node in primaries:
            node.client.client_pause(80, all=False)  # So that writes pile up, and run together just before the cut.
        time.sleep(0.08)
        for node in primaries:
            node.client.pipeline(transaction=False).client_unpause().execute()
            for kind in ("normal", "pubsub"):
                node.client.client_kill_filter(_type=kind, skipme=True)
        time.sleep(0.1)
    crowd.share_of_replies_dropped = usual


def empty_the_queue(stage):
    with connect(stage.servers.queue_url or stage.servers.url) as queue:
        for _ in range(50):
            if keys := queue.keys("rq:*"):
                queue.delete(*keys)
            time.sleep(0.02)


def fill_the_memory(stage):
    key = stage.busy_key()
    client, ballast = stage.servers.primary_of(key).client, f"{key}:ballast"
    room = client.info("memory")["used_memory"]
    client.setrange(ballast, _BALLAST, "x")
    client.config_set("maxmemory", room)
    time.sleep(2)
    match_id = key.rpartition(":")[2]
    stage.crowd.call(stage.random, "GET", f"/v1/matches/{match_id}")
    client.config_set("maxmemory", 0)
    client.delete(ballast)


def kill_a_replica(stage):
    _kill(stage.servers.replica_of(stage.busy_primary()))


def fail_over(stage):
    """The replica is cut off first, so that the primary dies with events that only it has."""
    primary = stage.busy_primary()
    replica = stage.servers.replica_of(primary)
    replica.client.config_set("masterauth", "cut off")
    replica.client.client_kill_filter(_type="master")
    time.sleep(1)
    primary.kill()
    replica.client.config_set("masterauth", "")
    patiently(replica.is_primary)
    primary.start()


def kill_a_sentinel(stage):
    _kill(stage.random.choice(stage.servers.others))


def kill_the_queues_redis(stage):
    _kill(stage.servers.others[0])


def reshard(stage):
    """A partition in play, and the read models, the ledger and the accounts."""
    spaces = (MatchIndex.space, redis_keys.LEDGER, redis_keys.ACCOUNTS)
    for key in (stage.busy_key(), *(space.key() for space in spaces)):
        stage.servers.move_slot(key, lambda: time.sleep(0.05))
        stage.servers.settle()


_OF_PROCESSES = [kill_an_api, kill_an_apis_children, freeze_an_api, restart_an_api]
_OF_PROCESSES += [kill_a_worker, kill_every_lane, freeze_a_worker, restart_a_worker]
_EVERYWHERE = [*_OF_PROCESSES, kill_redis, freeze_redis, drop_replies, empty_the_queue, fill_the_memory]

FAULTS = {
    "single": _EVERYWHERE,
    "sentinel": [*_EVERYWHERE, kill_a_replica, fail_over, kill_a_sentinel],
    "cluster": [*_EVERYWHERE, kill_a_replica, fail_over, kill_the_queues_redis, reshard],
}
SHORT_FAULTS = {
    "single": [kill_an_api, freeze_a_worker, kill_redis, drop_replies, empty_the_queue, fill_the_memory],
    "sentinel": [fail_over, restart_an_api, drop_replies],
    "cluster": [fail_over, reshard, kill_a_worker, fill_the_memory],
}
