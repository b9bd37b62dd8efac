import signal

import fakeredis
import pytest

from eonlog.events.redis.connection import connect
from eonlog.games.registry import Games
from eonlog.loop import on_loop, use_uvloop
from eonlog.runtime.private_redis import PrivateRedis
from tests.support import fake_sockets, url_builders
from tests.support.processes import Server
from tests.support.tally import TALLY
from tests.support.world import World

# A shell starts a background job with Ctrl-C ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
fake_sockets.install()
url_builders.install()
use_uvloop()


def _fake_redis():
    """With a server of its own. fakeredis keeps those that it makes for good, and with them each test's service."""
    return fakeredis.FakeRedis(server=fakeredis.FakeServer())


@pytest.fixture(scope="session")
def private_redis_url(tmp_path_factory):
    with PrivateRedis(tmp_path_factory.mktemp("store")) as private:
        yield private.url


@pytest.fixture
def real_redis(private_redis_url):
    redis = connect(private_redis_url)
    redis.config_set("appendfsync", "no")
    redis.flushall()
    yield redis
    redis.connection_pool.disconnect(inuse_connections=False)  # A listener may still be closing its own.


@pytest.fixture
def real_redis_url(real_redis, private_redis_url):
    """For other processes. It then syncs each write, or `serve` would refuse it."""
    real_redis.config_set("appendfsync", "always")
    return private_redis_url


@pytest.fixture(params=["fakeredis", "real"])
def any_redis(request):
    return _fake_redis() if request.param == "fakeredis" else request.getfixturevalue("real_redis")


@pytest.fixture
def world(tmp_path):
    world = World(_fake_redis(), tmp_path)
    yield world
    on_loop(world.service.listener.close())


@pytest.fixture
def real_world(real_redis, tmp_path):
    """Several times quicker than fakeredis, for tests that play whole matches."""
    world = World(real_redis, tmp_path)
    yield world
    on_loop(world.service.listener.close())


@pytest.fixture
def tally_world(tmp_path):
    """With the small game of tests/support/tally.py alone."""
    world = World(_fake_redis(), tmp_path, games=Games([TALLY]))
    yield world
    on_loop(world.service.listener.close())


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One `eonlog serve` for all the tests that only use it. A test that stops or kills a server starts its own."""
    with Server(tmp_path_factory.mktemp("server") / "data", processes=2) as running:
        yield running
