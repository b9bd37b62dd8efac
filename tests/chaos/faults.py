"""What goes wrong. Each fault also mends what an operator or an init system would, and no more."""

import os
import signal
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from random import Random

from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import TIMEOUT_SECONDS, connect
from eonlog.events.store.archive import file_name
from eonlog.projections.match_index import MatchIndex
from eonlog.projections.ratings.tables import RATINGS
from eonlog.service.admin.archive_queue import ARCHIVING
from eonlog.service.wiring import Service
from tests.chaos.clients import PATIENCE_SECONDS, Crowd
from tests.chaos.parts import Part
from tests.support.processes import eventually
from tests.support.topologies import Single, patiently

_PAST_EVERY_TIMEOUT = TIMEOUT_SECONDS + 1
_BALLAST = 4 << 20
_HOUR = 3600
_TRIES = 10
_LONGER_THAN_BETWEEN_CUTS = 5


@dataclass
class Stage:
    servers: Single
    apis: list
    workers: list
    crowd: Crowd
    random: Random
    service: Service
    store_arguments: list
    backup: Path

    def busy_key(self):
        """The log of a match that is being played."""
        matches = list(self.crowd.evidence.matches.items())
        playing = {game: match_id for match_id, game in matches if match_id in self.crowd.players}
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


def kill_every_process(stage):
    """As a power cut does, Redis and its replicas too."""
    processes = [*stage.servers.nodes, *stage.servers.others, *stage.apis, *stage.workers]
    for each in processes:
        each.kill()
    for each in (*stage.servers.nodes, *stage.servers.others):
        each.start()
    stage.servers.settle()
    for each in (*stage.apis, *stage.workers):
        each.start()


def freeze_redis(stage):
    """Writes time out, and then land. A primary with a replica is replaced meanwhile, and wakes believing in itself."""
    _freeze(stage.busy_primary(), _PAST_EVERY_TIMEOUT + 2 * stage.servers.replicas)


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
            if keys := list(queue.scan_iter("rq:*", count=10_000)):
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


def fill_the_disk(stage):
    """Redis stops rather than acknowledge what it could not save, in the middle of a write."""
    primary = stage.busy_primary()
    with primary.disk.full():
        eventually(lambda: primary.process.poll() is not None)
    primary.start()


def switch_over(stage):
    stage.servers.switch_over()


def switch_over_and_cut_off(stage):
    """The old primary goes on answering reads from data that no longer changes."""
    old = stage.busy_primary()
    stage.servers.switch_over(old_follows=False)
    new = stage.busy_primary()
    patiently(lambda: len(new.client.pubsub_channels("eonlog:wake:*")) >= 2)
    old.client.config_set("masterauth", "")
    old.client.config_rewrite()


def jump_the_clock(stage, seconds):
    clock, primary = stage.servers.setup.clock, stage.busy_primary()
    clock.jump(seconds)
    patiently(lambda: abs(primary.client.time()[0] - time.time() - clock.ahead) < 60)


def jump_an_hour_and_back(stage):
    jump_the_clock(stage, _HOUR)
    wait_for_a_cut(stage.backup)
    jump_the_clock(stage, -_HOUR)
    for _ in range(2):  # The first may have begun before the jump.
        wait_for_a_cut(stage.backup)


def jump_a_month(stage):
    jump_the_clock(stage, 31 * 24 * _HOUR)


def _kill_midway(stage, has_begun, *arguments):
    """False if the command ended first."""
    command = Part(stage.servers.folder / "command", *arguments, *stage.store_arguments)
    command.start()
    try:
        give_up_at = time.monotonic() + 120
        while command.process.poll() is None and not has_begun():
            assert time.monotonic() < give_up_at, f"{arguments[0]} never began"
            time.sleep(0.005)
    finally:
        command.process.kill()
    return command.process.wait() == -signal.SIGKILL


def kill_archive_midway(stage):
    """Once a file is written, and while matches are left to move. The workers then move the rest."""
    archive, store = stage.servers.folder / "archive", stage.service.store
    with ExitStack() as stack:
        for worker in stage.workers:
            stack.enter_context(worker.without_lane("archive"))
        for _ in range(_TRIES):
            ended = stage.crowd.end_some_at_once(stage.random, 10)
            files = [archive / file_name(match_id, store.head(match_id)) for match_id in ended]
            arguments = "archive", "--archive-after", 0
            was_killed = _kill_midway(stage, lambda files=files: any(map(Path.exists, files)), *arguments)
            if was_killed and any(map(store.length, ended)):
                return
    raise AssertionError("archive was never caught midway")


def kill_rebuild_midway(stage):
    """While it has the draft of a read model, which it has not swapped in."""
    spaces = [ARCHIVING, redis_keys.LEDGER, MatchIndex.space, RATINGS][stage.random.randrange(3) :]

    def drafts():
        pipeline = stage.service.redis.pipeline(transaction=False)
        for space in spaces:
            pipeline.hget(f"{space.position}:draft", "at")
        return set(pipeline.execute()) - {None}

    for _ in range(_TRIES):
        before = drafts()
        if _kill_midway(stage, lambda before=before: drafts() - before, "rebuild") and drafts() - before:
            return
    raise AssertionError("rebuild was never caught midway")


def _files_in(folder):
    return {Path(parent, name) for parent, _, names in os.walk(folder) for name in names}


def wait_for_a_cut(backup):
    before = _cuts_in(backup)
    eventually(lambda: _cuts_in(backup) - before, PATIENCE_SECONDS)


def _cuts_in(backup):
    """Without drafts, which a kill or a lost folder can keep from ever becoming cuts."""
    return set((backup / "cuts").glob("*.jsonl.gz"))


def kill_midway_through_a_cut(backup, parts):
    """As soon as it begins a file. Whichever twin has the turn, its supervisor starts it again."""
    eventually(lambda: _cuts_in(backup), PATIENCE_SECONDS)
    pids = [pid for part in parts for pid in eventually(lambda part=part: part.processes_of("archive"))]
    before, give_up_at = _files_in(backup), time.monotonic() + PATIENCE_SECONDS
    while _files_in(backup) <= before:
        assert time.monotonic() < give_up_at, "the backup stood still"
        time.sleep(0.001)
    for pid in pids:
        os.kill(pid, signal.SIGKILL)


def take_away(backup):
    """As a disk that is not mounted for a while."""
    elsewhere = backup.rename(backup.with_name("elsewhere"))
    time.sleep(_LONGER_THAN_BETWEEN_CUTS)
    assert not backup.exists(), f"a backup was begun afresh, with {_files_in(backup)}"
    elsewhere.rename(backup)


def kill_the_backup_midway(stage):
    kill_midway_through_a_cut(stage.backup, stage.workers)
    wait_for_a_cut(stage.backup)


def take_the_backup_away(stage):
    eventually(lambda: _cuts_in(stage.backup), PATIENCE_SECONDS)
    take_away(stage.backup)
    wait_for_a_cut(stage.backup)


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


def _hosts(*groups):
    return {each.host for group in groups for each in group}


def _cut_off_from_the_store(stage, part):
    """At times only the replies are lost, so that its writes land."""
    store = _hosts(stage.servers.nodes, stage.servers.others)
    with stage.servers.setup.network.cut([part.host], store, one_way=stage.random.random() < 0.5):
        time.sleep(_PAST_EVERY_TIMEOUT)


def partition_an_api(stage):
    _cut_off_from_the_store(stage, stage.random.choice(stage.apis))


def partition_a_worker(stage):
    _cut_off_from_the_store(stage, stage.random.choice(stage.workers))


def partition_the_primary(stage):
    """From the whole service. Its replica and the sentinels still see it, so nothing takes its place."""
    with stage.servers.setup.network.cut([stage.busy_primary().host], _hosts(stage.apis, stage.workers)):
        time.sleep(_PAST_EVERY_TIMEOUT)


def partition_a_replica(stage):
    """From its primary alone, which goes on counting it as online."""
    primary = stage.busy_primary()
    with stage.servers.setup.network.cut([primary.host], [stage.servers.replica_of(primary).host]):
        time.sleep(_PAST_EVERY_TIMEOUT)


def split_the_brain(stage):
    """The primary keeps an API process and a worker, and takes their writes while the others elect its replica."""
    servers, primary = stage.servers, stage.busy_primary()
    replica = servers.replica_of(primary)
    few = _hosts([primary, stage.random.choice(stage.apis), stage.random.choice(stage.workers)])
    with servers.setup.network.cut(few, _hosts(servers.nodes, servers.others, stage.apis, stage.workers) - few):
        patiently(replica.is_primary)
        time.sleep(1)


_PARTITIONS_EVERYWHERE = [partition_an_api, partition_a_worker, partition_the_primary]
PARTITIONS = [*_PARTITIONS_EVERYWHERE, partition_a_replica, split_the_brain]
_OF_PROCESSES = [kill_an_api, kill_an_apis_children, freeze_an_api, restart_an_api]
_OF_PROCESSES += [kill_a_worker, kill_every_lane, freeze_a_worker, restart_a_worker]
_EVERYWHERE = [*_OF_PROCESSES, kill_redis, freeze_redis, drop_replies, empty_the_queue, fill_the_memory]
_EVERYWHERE += [fill_the_disk, kill_archive_midway, kill_rebuild_midway, kill_every_process, *_PARTITIONS_EVERYWHERE]
_EVERYWHERE += [kill_the_backup_midway, take_the_backup_away]
_WITH_ELECTIONS = [kill_a_replica, partition_a_replica, fail_over, split_the_brain]
# Sentinel and Cluster time their own failovers by the time of day, so there a jump would test them and not the service.
CLOCK_JUMPS = [jump_an_hour_and_back, jump_a_month]

FAULTS = {
    "single": [*_EVERYWHERE, *CLOCK_JUMPS],
    "hosted": [*_EVERYWHERE, *CLOCK_JUMPS, kill_a_replica, partition_a_replica, switch_over, switch_over_and_cut_off],
    "sentinel": [*_EVERYWHERE, *_WITH_ELECTIONS, kill_a_sentinel],
    "cluster": [*_EVERYWHERE, *_WITH_ELECTIONS, kill_the_queues_redis, reshard],
}
SHORT_FAULTS = {
    "single": [kill_an_api, freeze_a_worker, kill_redis, drop_replies, empty_the_queue, fill_the_memory],
    "hosted": [switch_over, switch_over_and_cut_off, kill_rebuild_midway],
    "sentinel": [fail_over, restart_an_api, drop_replies],
    "cluster": [fail_over, reshard, kill_every_process, fill_the_memory],
}
