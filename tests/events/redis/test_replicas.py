"""One primary and its replica, which the tests cut off."""

import pytest

from eonlog.events.redis import redis_keys, replicas
from eonlog.events.redis.connection import connect
from eonlog.events.redis.replicas import NotReplicated
from eonlog.loop import on_loop
from tests.support.topologies import Single, patiently
from tests.support.world import World


@pytest.fixture
def pair(tmp_path):
    with Single(tmp_path) as servers:
        servers.add(servers.nodes, f"replicaof 127.0.0.1 {servers.nodes[0].port}")
        patiently(servers.nodes[0].is_replicated)
        yield servers.nodes


def world_on(node, folder, min_replicas=1):
    return World(connect(node.url, min_replicas=min_replicas), folder, settings={"min_replicas": min_replicas})


def asked(players, match_id):
    return next((player, prompt) for player in players if (prompt := player.match(match_id)["prompt"]))


def test_an_event_leaves_by_no_way_until_a_replica_has_it(pair, tmp_path, monkeypatch):
    primary, replica = pair
    world = world_on(primary, tmp_path)
    match_id, players = world.start()
    player, prompt = asked(players, match_id)
    seq, path = player.match(match_id)["seq"], f"/v1/matches/{match_id}"
    operator = world.staff("operator")

    replica.freeze()
    with monkeypatch.context() as patch:
        patch.setattr(replicas, "WAIT_MS", 30)
        assert player.act(match_id, prompt).status_code == 503
        assert primary.client.xlen(redis_keys.log(match_id)) == seq + 1
        for process in (world, world.another_process()):
            user = player.through(process)
            assert user.act(match_id, prompt).status_code == 503
            for read in (path, f"{path}/events", f"{path}/stream", "/v1/matches", "/v1/me/prompts"):
                assert user.get(read).status_code == 503, read
            on_loop(process.service.listener.close())
        with pytest.raises(NotReplicated):
            world.service.feed.read(None)
        with pytest.raises(NotReplicated, match="0 of the 1"):
            world.service.replicas.confirm(redis_keys.LEDGER.key("anything"))
        assert world.spectator.post("/v1/players", {"name": "Bo"}).status_code == 503
        assert operator.get("/v1/status").status_code == 200
    replica.thaw()

    assert player.act(match_id, prompt).json["receipt"]["seq"] == seq + 1
    assert replica.client.xlen(redis_keys.log(match_id)) == seq + 1
    assert not primary.client.exists(redis_keys.replication_probe(redis_keys.log(match_id)))


@pytest.mark.parametrize("min_replicas", [0, 1])
def test_a_full_redis_refuses_writes_whole_and_still_answers_reads(pair, tmp_path, min_replicas):
    primary, _ = pair
    world = world_on(primary, tmp_path, min_replicas)
    match_id, players = world.start()
    player, prompt = asked(players, match_id)
    before = world.events(match_id)

    primary.client.config_set("maxmemory", 1)
    refused = player.act(match_id, prompt)
    assert (refused.status_code, refused.json["code"]) == (503, "unavailable")
    assert world.events(match_id) == before
    for read in (f"/v1/matches/{match_id}", f"/v1/matches/{match_id}/events", "/v1/matches", "/v1/games"):
        assert player.get(read).status_code == 200, read

    primary.client.config_set("maxmemory", 0)
    assert player.act(match_id, prompt).status_code == 200


def test_a_process_that_is_ahead_of_the_store_after_a_failover_recovers(pair, tmp_path):
    primary, replica = pair
    world = world_on(primary, tmp_path, min_replicas=0)
    match_id, players = world.start()
    world_on(primary, tmp_path).service.replicas.confirm(redis_keys.log(match_id))
    kept = world.events(match_id)
    replica.client.replicaof("NO", "ONE")
    lost = world.play(match_id, players, moves=3)

    primary.client.client_kill_filter(_type="normal", skipme=True)
    world.redis.connection_pool = connect(replica.url).connection_pool

    assert players[0].match(match_id)["seq"] == len(kept) < lost[0]["seq"]
    receipts = world.play(match_id, players, moves=3, seed=1)
    assert receipts[0]["seq"] == lost[0]["seq"]
    assert world.service.matches.load(match_id).records[receipts[-1]["seq"] - 1].hash == receipts[-1]["hash"]
