import pytest

from eonlog.events.redis import redis_keys, replicas
from eonlog.events.redis.connection import connect
from eonlog.events.redis.replicas import NotReplicated
from eonlog.events.store.uptime import Uptime
from tests.support.topologies import Cluster, Hosted, patiently
from tests.support.world import FakeClock


@pytest.mark.slow
@pytest.mark.parametrize("topology", [Hosted, Cluster])
def test_time_without_the_replica_of_any_primary_is_an_outage(topology, tmp_path, monkeypatch):
    monkeypatch.setattr(replicas, "WAIT_MS", 300)
    with topology(tmp_path) as servers:
        clock = FakeClock()
        uptime = Uptime(connect(servers.url, min_replicas="auto"), clock, lambda: None)
        for partition in (0, 7, 15):  # In a cluster, one on each primary.
            patiently(lambda: uptime.beat() or True)
            lost_at, replica = clock(), servers.replica_of(servers.primary_of(redis_keys.heads(partition)))
            replica.freeze()
            for _ in range(3):
                clock.advance(1)
                with pytest.raises(NotReplicated):
                    uptime.beat()
            replica.thaw()
            patiently(lambda: uptime.beat() or True)

            assert uptime.outages(uptime.look(), clock())[-1] == (lost_at, clock())
