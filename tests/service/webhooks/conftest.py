import socket

import pytest

from tests.support.receiver import Receiver
from tests.support.world import World


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


@pytest.fixture
def dialled(receiver, monkeypatch):
    """Every TCP address that was dialled. Whatever the guard does, only the receiver's can be reached or looked up."""
    attempts, strays, connect = [], [], socket.socket.connect

    def look_up(host, port, *_, **__):
        if host != "127.0.0.1":
            strays.append(host)
            raise socket.gaierror
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (host, port))]

    def dial(sock, address):
        if sock.family != socket.AF_UNIX:  # The tests' own Redis.
            attempts.append(address)
            if address != ("127.0.0.1", receiver.port):
                strays.append(address)
                raise ConnectionRefusedError
        connect(sock, address)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(socket.socket, "connect", dial)
    yield attempts
    assert not strays


@pytest.fixture
def names():
    """What the fake resolver knows."""
    return {"hooks.test": ["127.0.0.1"]}


@pytest.fixture
def make_world(real_redis, tmp_path, names, receiver, dialled):
    """Each is a process of the same service, with the fake resolver."""
    worlds = []

    def make(allow="127.0.0.1", resolve=lambda host: names.get(host, ())):
        clock = worlds[0].clock if worlds else None
        worlds.append(World(real_redis, tmp_path, clock, settings={"webhook_allow": allow}, resolve=resolve))
        return worlds[-1]

    yield make
    receiver.release.set()
    for world in worlds:  # No sender may outlive the fence.
        world.workplace.courier.wait()
