"""`--min-replicas auto`, the default, with real servers that come and go."""

import pytest
from click.testing import CliRunner

from eonlog.cli import main
from eonlog.events.redis import redis_keys, replicas
from eonlog.events.redis.connection import confirm_everywhere, connect
from eonlog.events.redis.replicas import NotReplicated
from eonlog.loop import on_loop
from tests.support.processes import eventually
from tests.support.topologies import TOPOLOGIES, Single, patiently
from tests.support.world import World

KEY = redis_keys.ACCOUNTS.key("anything")


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(replicas, "WAIT_MS", 400)


@pytest.fixture
def servers(tmp_path):
    with Single(tmp_path) as single:
        yield single


def attach(servers):
    primary, replica = servers.nodes[0], servers.add(servers.nodes, f"replicaof 127.0.0.1 {servers.nodes[0].port}")
    patiently(
        lambda: (
            primary.client.set("sync", "")
            and primary.client.wait(len(servers.nodes) - 1, 100) == len(servers.nodes) - 1
        )
    )
    return replica


def is_refused(write):
    try:
        write()
    except NotReplicated:
        return True
    return False


def run(servers, *words):
    return CliRunner().invoke(main, [*words, "--redis", servers.url, "--data", str(servers.folder)])


def test_a_lone_redis_is_asked_nothing_more_and_needs_no_thread(servers, tmp_path, monkeypatch):
    monkeypatch.setattr(replicas, "_COUNT_EVERY_SECONDS", 600)
    monkeypatch.setattr(replicas, "_COUNT_LASTS_SECONDS", 600)
    world, admin = World(connect(servers.url, min_replicas="auto"), tmp_path), servers.nodes[0].client
    match_id, players = world.start()
    world.play(match_id, players, moves=2)
    admin.config_resetstat()
    monkeypatch.setattr(world.service.store.batcher, "_in_thread", None)

    assert len(world.play(match_id, players, moves=4)) == 4
    assert not {"cmdstat_info", "cmdstat_wait"} & set(admin.info("commandstats"))


def test_a_replica_that_is_attached_later_holds_back_actions(servers, tmp_path):
    world = World(connect(servers.url, min_replicas="auto"), tmp_path)
    match_id, players = world.start()
    replica = attach(servers)
    eventually(lambda: not world.redis.is_alone)
    replica.freeze()

    assert is_refused(lambda: on_loop(world.service.store.read_after(match_id, 0)))
    refused = players[0].post(f"/v1/matches/{match_id}/resign")
    assert (refused.status_code, "eonlog replicas forget" in refused.json["detail"]) == (503, True)
    replica.thaw()
    eventually(lambda: players[0].post(f"/v1/matches/{match_id}/resign").status_code == 200)


def test_every_online_replica_is_waited_for_and_none_that_has_left(servers):
    _, second = attach(servers), attach(servers)
    redis = connect(servers.url, min_replicas="auto")
    second.freeze()
    with pytest.raises(NotReplicated, match="1 of the 2"):
        redis.set(KEY, 1)
    second.kill()
    eventually(lambda: not is_refused(lambda: redis.set(KEY, 2)))


def test_a_server_that_refuses_info_is_waited_for_too(servers):
    replica = attach(servers)
    servers.nodes[0].client.execute_command("ACL", "SETUSER", "default", "-info")
    redis = connect(servers.url, min_replicas="auto")
    eventually(lambda: redis.set(KEY, 1) and redis.exists(*redis_keys.replica_marks(False)))
    replica.freeze()
    assert is_refused(lambda: redis.set(KEY, 2))


def test_a_restart_and_a_failover_forget_no_replica(servers):
    primary, replica = servers.nodes[0], attach(servers)
    connect(primary.url, min_replicas="auto").set(KEY, 1)
    replica.client.replicaof("NO", "ONE")
    primary.kill()
    primary.start()
    for node in (primary, replica):
        assert is_refused(lambda node=node: connect(node.url, min_replicas="auto").set(KEY, 2))


def test_every_write_waits_unless_it_is_harmless_to_lose(servers, tmp_path):
    replica = attach(servers)
    world = World(redis := connect(servers.url, min_replicas="auto"), tmp_path)
    operator = world.staff("operator")
    invitation = operator.ok("POST", "/v1/invitations", {})["id"]
    replica.freeze()

    for space in ("accounts", "packs", "talk", "notices", "installation", "not-yet-invented"):
        assert is_refused(lambda space=space: redis.hdel(redis_keys.Space(space).key("new"), "field")), space
    assert not is_refused(lambda: world.service.heartbeats.beat(["clock"], "test", world.clock()))
    redis.execute_command("DEL", redis_keys.ACCOUNTS.key("invitations"), unconfirmed=True)
    assert operator.request("DELETE", f"/v1/invitations/{invitation}").status_code == 503


@pytest.mark.slow
@pytest.mark.parametrize("topology", ["hosted", "sentinel", "cluster"])
def test_a_replica_that_is_gone_is_waited_for_until_it_is_forgotten(topology, tmp_path):
    with TOPOLOGIES[topology](tmp_path) as servers:
        running = connect(servers.url, min_replicas="auto")
        eventually(lambda: not is_refused(lambda: confirm_everywhere(running)))
        key = redis_keys.heads(7)
        primary = servers.primary_of(key)
        servers.replica_of(primary).kill()
        patiently(lambda: not primary.is_replicated())

        for redis in (running, connect(servers.url, min_replicas="auto")):
            assert is_refused(lambda redis=redis: redis.hset(key, "m_1", ""))
            assert is_refused(lambda redis=redis: confirm_everywhere(redis))
        examined = run(servers, "doctor").stdout.splitlines()
        assert (
            len([line for line in examined if line.startswith("failed   replicas") and "replicas forget" in line]) == 1
        )

        assert run(servers, "replicas", "forget").exit_code == 0
        eventually(lambda: not is_refused(lambda: confirm_everywhere(running)))
        running.hset(key, "m_1", "")
        assert "failed   replicas" not in run(servers, "doctor").stdout
