import pytest

from tests.support.world import World


@pytest.fixture(params=["wsgi", "asgi"])
def both_servers(request, monkeypatch):
    """Runs a test once against Flask alone, and once against the event loop's app."""
    monkeypatch.setattr(World, "uses_the_loop", request.param == "asgi")
