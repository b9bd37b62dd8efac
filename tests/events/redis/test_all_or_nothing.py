"""A write is stored whole and acknowledged, or refused and not stored; and readiness tells which it would be."""

import pytest
from redis.exceptions import ResponseError

from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import connect, write_if
from eonlog.events.redis.permissions import refused_in_queue, refused_in_store
from tests.support.command_line import run
from tests.support.surroundings import ACL_USER, CREDENTIALS
from tests.support.topologies import Single
from tests.support.world import World


@pytest.fixture(scope="module")
def shared_node(tmp_path_factory):
    with Single(tmp_path_factory.mktemp("redis")) as single:
        single.nodes[0].client.config_set("appendfsync", "no")
        yield single.nodes[0]


@pytest.fixture
def node(shared_node):
    admin = shared_node.client
    admin.replicaof("NO", "ONE")
    admin.config_set("maxmemory", 0, "min-replicas-to-write", 0)
    admin.flushall()
    admin.execute_command("ACL", "SETUSER", "eonlog", "reset", *ACL_USER.split()[2:])
    shared_node.users_url = shared_node.url.replace("//", f"//{CREDENTIALS}")
    return shared_node


def contents(node):
    return {key: node.client.dump(key) for key in node.client.scan_iter("eonlog:{p*")}


def restrict(*rules):
    return lambda node, *_: node.client.execute_command("ACL", "SETUSER", "eonlog", *rules)


def spoil(key_in):
    return lambda node, world, match_id: node.client.set(key_in(redis_keys.partition_of(match_id)), "text")


def remove_the_keyring(node, world, match_id):
    world.service.keyring.path.unlink()


OBSTACLES = {
    "no channels": restrict("resetchannels"),
    "no ZREM": restrict("-zrem"),
    "no HSET": restrict("-hset"),
    "a feed of another type": spoil(redis_keys.feed),
    "a schedule of another type": spoil(lambda partition: redis_keys.due(partition, "bots")),
    "no memory": lambda node, *_: node.client.config_set("maxmemory", 1),
    "too few replicas": lambda node, *_: node.client.config_set("min-replicas-to-write", 1),
    "a replica": lambda node, *_: node.client.replicaof("127.0.0.1", node.port),
    "no keyring": remove_the_keyring,
}


@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_what_stands_in_the_way_of_an_action_stores_nothing_and_is_not_ready(node, tmp_path, obstacle):
    world = World(connect(node.users_url), tmp_path)
    match_id, players = world.start()
    player = next(each for each in players if each.match(match_id)["prompt"])
    prompt = player.match(match_id)["prompt"]
    world.service.heartbeats.beat(["clock"], "test", world.clock())
    before = contents(node)
    assert (player.get("/readyz").status_code, contents(node)) == (200, before)
    assert "eonlog_store_writable 1" in world.spectator.get("/metrics").text

    OBSTACLES[obstacle](node, world, match_id)
    before = contents(node)

    assert world.spectator.get("/readyz").status_code == 503
    assert player.act(match_id, prompt).json["code"] == "unavailable"
    assert contents(node) == before
    assert "eonlog_store_writable 1" not in world.spectator.get("/metrics").text


@pytest.mark.parametrize("last", [("ZADD", "{a}text", 1, "m"), ("RENAME", "{a}gone", "{a}new"), ("SADD", "{a}h", "m")])
def test_guarded_commands_run_all_or_not_at_all(any_redis, last):
    any_redis.set("{a}text", "")
    with pytest.raises(ResponseError):
        write_if(any_redis, "{a}h", "f", "", [("HSET", "{a}h", "f", 1), last])
    assert any_redis.keys() == [b"{a}text"]

    assert write_if(any_redis, "{a}h", "f", "", [("DEL", "{a}text"), ("ZADD", "{a}text", 1, "m")])


def test_the_documented_user_may_do_what_is_needed_and_nothing_dangerous(node):
    with connect(node.users_url) as user:
        assert (refused_in_store(user, 1), refused_in_queue(user)) == ([], [])
    for command in ("FLUSHALL", "CONFIG GET *", "KEYS *", "GET other", "ACL LIST", "SCRIPT FLUSH", "FUNCTION FLUSH"):
        assert node.client.execute_command("ACL", "DRYRUN", "eonlog", *command.split()) != b"OK", command


@pytest.mark.parametrize(
    ("rules", "named"),
    [
        (("+@all", "~*", "resetchannels"), "PUBLISH eonlog:appends"),
        (("-xtrim",), "XTRIM"),
        (("-eval", "-evalsha"), "EVAL"),
        (("resetkeys", "~eonlog:*"), "rq:queue"),
    ],
)
def test_a_permission_that_is_lacking_is_named(node, tmp_path, rules, named):
    restrict(*rules)(node)

    assert named in run("doctor", "--redis", node.users_url, "--data", tmp_path, status=1).stdout
    assert node.client.dbsize() == 0
