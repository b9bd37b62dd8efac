import pytest

from eonlog.cli import remote
from tests.support.auditors import Auditor


@pytest.fixture
def world(real_world):
    return real_world


@pytest.fixture
def auditor(world, tmp_path, monkeypatch):
    auditor = Auditor(world, tmp_path / "audit.json")
    monkeypatch.setattr(remote, "Client", auditor.client)
    return auditor
