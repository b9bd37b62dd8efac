import os
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest
from redis.exceptions import ConnectionError
from rq import Queue

from eonlog.events.redis.connection import connect, connect_queue
from eonlog.events.redis.sockets import Demoted
from tests.support.surroundings import Certificate
from tests.support.topologies import Hosted, Setup


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hosted")
    with Hosted(folder, Setup(certificate=Certificate(folder))) as servers:
        yield servers


def hold_connections(client, how_many):
    pool = client.connection_pool
    with ThreadPoolExecutor(how_many) as threads:
        for connection in list(threads.map(lambda _: pool.get_connection(), range(how_many))):
            pool.release(connection)


def test_connections_share_one_tls_context_until_a_certificate_is_renewed(hosted, monkeypatch):
    made, make = [], ssl.create_default_context
    monkeypatch.setattr(ssl, "create_default_context", lambda: made.append(1) or make())
    monkeypatch.setattr("eonlog.events.redis.sockets._WAIT_FOR_CONTEXT_SECONDS", 60)
    for renewals in (1, 2):
        os.utime(hosted.setup.certificate.file, (renewals, renewals))
        for client in (connect(hosted.url), connect_queue(hosted.url, None)):
            hold_connections(client, 6)
        assert len(made) == renewals

    with pytest.raises(ConnectionError, match="mismatch"):
        connect(hosted.url.replace("@localhost", "@127.0.0.1")).ping()
    with pytest.raises(ConnectionError, match="certificate verify failed"):
        connect(hosted.url.partition("?")[0]).ping()


def test_one_refused_write_moves_every_connection_to_the_new_primary(hosted):
    store, queue = connect(hosted.url), Queue("q", connection=connect_queue(hosted.url, None))
    hold_connections(store, 4)
    hold_connections(queue.connection, 4)
    subscriber = store.pubsub()
    subscriber.subscribe("eonlog:news")
    subscriber.get_message(timeout=30)

    hosted.switch_over(old_follows=False)

    writes = lambda: store.pipeline(transaction=False).set("eonlog:k", 1).ping().execute(), lambda: queue.enqueue(id)
    for write in writes:
        with pytest.raises(Demoted):
            write()
        write()
    assert queue.count == 1
    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(store.get, ["eonlog:k"] * 40)) == {b"1"}
    with pytest.raises(Demoted):
        subscriber.get_message(timeout=0)
    assert subscriber.get_message(timeout=30)["type"] == "subscribe"
    assert store.publish("eonlog:news", "") == 1
