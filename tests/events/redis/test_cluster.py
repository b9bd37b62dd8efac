import time
from collections import Counter

import pytest
from redis.exceptions import RedisError, TryAgainError

from eonlog.events.redis import cluster, redis_keys
from eonlog.events.redis.connection import connect, primaries, write_if
from tests.support.topologies import Cluster, patiently
from tests.support.world import World

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster"), replicated=False) as running:
        for node in running.nodes:
            node.client.config_set("cluster-node-timeout", 60_000)
        yield running


def test_a_match_plays_and_the_read_models_follow(servers, tmp_path):
    world = World(connect(servers.url), tmp_path)
    match_id, players = world.start()
    world.play(match_id, players)
    world.run_tasks()

    assert [row["status"] for row in players[0].ok("GET", "/v1/matches")["items"]] == ["finished"]
    homes = Counter(servers.primary_of(redis_keys.heads(partition)) for partition in redis_keys.PARTITIONS)
    assert sorted(homes.values()) == [5, 5, 6]
    assert abs(world.redis.time()[0] - time.time()) < 60


def test_a_command_of_two_words_finds_its_key(servers):
    client, keys = connect(servers.url), [redis_keys.in_partition(each, "stream") for each in redis_keys.PARTITIONS]
    for key in keys:
        client.xadd(key, {"field": "value"})
    for node in servers.nodes:
        node.client.config_resetstat()

    assert [client.xinfo_stream(key)["length"] for key in keys] == [1] * len(keys)
    assert (
        sum(node.client.info("commandstats")["cmdstat_xinfo|stream"]["rejected_calls"] for node in servers.nodes) == 0
    )


def test_a_publish_reaches_a_subscriber_on_any_node(servers):
    client = connect(servers.url)
    for node in primaries(client):
        with node.pubsub(ignore_subscribe_messages=True) as subscription:
            subscription.subscribe("news")
            heard = patiently(lambda s=subscription: (client.publish("news", "x"), s.get_message(timeout=0.2))[1])
            assert heard["data"] == b"x"


def test_while_a_slot_moves_keys_are_found_and_no_script_stops_half_done(servers, monkeypatch):
    monkeypatch.setattr(cluster, "_MOVING_SLOT_SECONDS", 0.2)
    client, space = connect(servers.url), redis_keys.Space("moving")
    guard, *counters = keys = [space.key(name) for name in "abc"]
    client.hset(guard, "version", 1)
    client.mset(dict.fromkeys(counters, 0))
    outcomes = []

    def count():
        try:
            outcomes.append(write_if(client, guard, "version", 1, [("INCR", key) for key in counters]))
        except TryAgainError:
            outcomes.append(False)
        assert patiently(lambda: [int(client.get(key)) for key in counters]) == [sum(outcomes)] * 2

    before = servers.primary_of(guard)
    servers.move_slot(guard, count)
    servers.settle()
    count()

    assert (outcomes[0], outcomes[-1]) == (False, True)
    assert servers.primary_of(guard) is not before
    assert client.exists(*keys) == 3


def test_a_write_that_timed_out_is_not_sent_again_and_other_nodes_go_on(servers):
    client = connect(servers.url, timeout=0.5)
    keys = [redis_keys.in_partition(partition, "counter") for partition in (0, 15)]
    patiently(lambda: client.set(keys[0], 0))
    away = servers.primary_of(keys[0])

    away.freeze()
    try:
        with pytest.raises(RedisError):
            client.pipeline(transaction=False).incr(keys[0]).execute()
        assert patiently(lambda: client.set(keys[1], 1) and client.time())
    finally:
        away.thaw()

    assert patiently(lambda: int(client.get(keys[0]))) == 1
