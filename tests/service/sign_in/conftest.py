import fakeredis
import pytest

from tests.support.provider import FakeProvider
from tests.support.world import World


@pytest.fixture
def provider():
    with FakeProvider() as running:
        yield running


@pytest.fixture
def world_with(provider, tmp_path):
    return lambda redis=None, **settings: World(
        redis or fakeredis.FakeRedis(), tmp_path / "data", settings=provider.settings | settings
    )


@pytest.fixture
def world(world_with):
    return world_with()
