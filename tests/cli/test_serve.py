"""`eonlog serve` as a real process: what it refuses, what it logs and counts, and how it stops."""

import os
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import orjson
import pytest

from eonlog.events.signing.keyring import Keyring
from eonlog.service.wiring import Service
from eonlog.settings import Settings
from tests.support.metrics import samples
from tests.support.processes import Server, clean_environment, descendants, eonlog, eventually, process_table
from tests.support.topologies import Single

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    with Single(tmp_path_factory.mktemp("redis")) as single:
        yield single.nodes[0]


@pytest.fixture
def refusal(tmp_path):
    def run(*arguments, command="serve"):
        port = ["--port", 0] if command == "serve" else []
        ran = eonlog(command, "--data", tmp_path / "data", *port, *arguments)
        assert (ran.returncode, ran.stdout) == (2, ""), ran.stderr
        assert "Traceback" not in ran.stderr
        assert "hunter2" not in ran.stderr
        return ran.stderr

    return run


def test_a_redis_that_may_evict_is_refused_before_anything_is_stored(refusal, tmp_path):
    with Single(tmp_path) as single:
        single.nodes[0].client.config_set("maxmemory-policy", "allkeys-lru")
        for command in ("serve", "worker"):
            assert "allkeys-lru. Set that to noeviction" in refusal("--redis", single.url, command=command)
        assert single.nodes[0].client.dbsize() == 0


@pytest.mark.parametrize("setting", [("appendonly", "no"), ("appendfsync", "everysec")])
def test_a_redis_that_does_not_sync_is_refused_until_it_is_mended_as_told(refusal, tmp_path, setting):
    with Single(tmp_path) as single:
        client = single.nodes[0].client
        client.config_set(*setting)
        said = {refusal("--redis", single.url, command=command) for command in ("serve", "worker")}
        assert client.dbsize() == 0
        with Server(tmp_path / "data", "--redis", single.url, "--no-workers", "--allow-data-loss") as server:
            assert "does not sync" in server.log.read_text()

        commands = re.findall(r"`redis-cli (.+?)`", said.pop())
        assert (len(commands), said) == (2, set())
        for command in commands:
            client.execute_command(*command.split())
        with Server(tmp_path / "data", "--redis", single.url, "--no-workers") as server, server.player():
            pass


def test_a_user_without_channels_is_refused(refusal, node):
    node.client.execute_command("ACL", "SETUSER", "eon", "on", ">hunter2", "~*", "+@all")
    assert "does not allow SUBSCRIBE" in refusal("--redis", node.url.replace("//", "//eon:hunter2@"))


def test_a_child_that_keeps_dying_ends_the_start_with_its_cause(tmp_path):
    (tmp_path / "uvloop.py").write_text("raise ImportError('libuv is broken')")
    environment = clean_environment(PYTHONPATH=str(tmp_path))
    ran = eonlog("serve", "--data", tmp_path / "data", "--port", 0, "--processes", 1, "--no-workers", env=environment)

    assert ran.returncode == 2 and "Traceback" not in ran.stderr
    assert "The api process keeps dying, so the service cannot start. ImportError: libuv is broken" in ran.stderr


def test_a_redis_that_cannot_be_used_is_refused(refusal, node, tmp_path):
    nowhere = f"unix://:hunter2@{tmp_path}/none.sock"
    assert "Redis cannot be used" in refusal("--redis", nowhere)
    assert "The queue's Redis" in refusal("--redis", node.url, "--queue-redis", nowhere)
    assert "password" in refusal("--redis", node.url.replace("//", "//ada:hunter2@"))
    assert "option" in refusal("--redis", f"{node.url}?password=hunter2&colour=red")
    assert "no replicas" in refusal("--min-replicas", 1)


def test_a_taken_port_is_refused(refusal):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in refusal("--port", taken.getsockname()[1])


def test_folders_and_keyrings_that_cannot_be_used_are_refused(refusal, node, tmp_path):
    file, redis = tmp_path / "file", ("--redis", node.url)
    file.write_text("{")
    assert "Not a directory" in refusal("--data", file / "data")
    assert "--archive" in refusal(*redis, "--archive", file / "archive")
    assert "--archive" in refusal(*redis, "--archive", "nothing://ada:hunter2@bucket")
    assert "cannot be used" in refusal(*redis, "--keyring", file / "keyring.json")
    assert "cannot be read" in refusal(*redis, "--keyring", file)
    Service.open(Settings(data=str(tmp_path / "first"), redis=node.url))
    assert "does not belong" in refusal(*redis, "--keyring", Keyring.create(tmp_path / "other.json").path)


@pytest.fixture(scope="module")
def limited(tmp_path_factory):
    """Each account may have one stream in each process."""
    with Server(tmp_path_factory.mktemp("limited") / "data", "--access-log", rate_limits="0.002") as running:
        yield running


def exchange(server, request):
    with socket.create_connection(("127.0.0.1", server.port), 30) as connection:
        connection.sendall(request)
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    assert b"Content-Type: application/problem+json" in head
    return int(head.split()[1]), orjson.loads(body)["code"]


def test_a_slot_is_free_as_soon_as_its_client_hangs_up(limited):
    with limited.player() as ada:
        with ada.stream("GET", "/v1/me/stream") as first, ada.stream("GET", "/v1/me/stream") as second:
            assert (first.status_code, second.status_code) == (200, 429)
        with ada.stream("GET", "/v1/me/stream") as third:
            assert third.status_code == 200


def test_what_the_http_parser_refuses_is_a_problem_and_the_log_is_json_without_tokens(limited):
    with limited.player() as ada:
        token = ada.headers["Authorization"].split()[1]
        request_id = ada.get(f"/v1/matches/m_absent?token={token}").headers["X-Request-Id"]
    assert exchange(limited, f"{token}\r\n\r\n".encode()) == (400, "malformed_request")
    assert exchange(limited, b"GET /" + b"a" * 5000 + b" HTTP/1.1\r\nHost: a\r\n\r\n") == (414, "too_large")
    assert exchange(limited, b"GET / HTTP/1.1\r\nHost: a\r\n" + b"A: b\r\n" * 200 + b"\r\n") == (431, "too_large")
    log = limited.log.read_text()
    (entry,) = [entry for entry in map(orjson.loads, log.splitlines()) if entry.get("request") == request_id]
    assert (entry["match"], entry["status"], entry["route"]) == ("m_absent", 422, "/v1/matches/<match_id>")
    assert token not in log


def test_metrics_outlive_children_and_sigterm_ends_streams_and_polls(tmp_path):
    with Server(tmp_path / "data", processes=2) as server, server.player() as ada, ThreadPoolExecutor() as pool:

        def scrape():
            with server.http() as http:
                return samples(http.get("/metrics").text)

        for _ in range(9):
            server.player().close()
        match = ada.post("/v1/matches", json={"game": "epoch", "seats": ["open", "bot:random"]}).json()
        path = f"/v1/matches/{match['id']}"
        ada.post(f"{path}/join").raise_for_status()
        moves = eventually(lambda: scrape().get("worker_events_total action_taken"))
        eventually(lambda: scrape()["http_requests_total POST /v1/players 201"] == 10)
        killed = [
            pid for pid, line in descendants(server.process.pid).items() if re.search("eonlog-api|eonlog-quick", line)
        ]
        for pid in killed:
            os.kill(pid, signal.SIGKILL)
        eventually(lambda: not set(killed) & set(process_table()))
        seen = scrape()
        assert seen["http_requests_total POST /v1/players 201"] == 10
        assert seen["worker_events_total action_taken"] >= moves

        with socket.create_connection(("127.0.0.1", server.port), 30) as poll:
            poll.sendall(f"GET {path}?after=999&wait=60 HTTP/1.1\r\nHost: a\r\n\r\n".encode())
            stream = pool.submit(ada.get, f"{path}/stream")
            eventually(lambda: scrape()["streams"] == 1)
            children = descendants(server.process.pid)
            server.process.terminate()
            assert poll.recv(12) == b"HTTP/1.1 200"
        # Read to its last chunk, and so not cut off; with no `end` frame, so that the client resumes.
        assert "id: 1\n" in stream.result().text
        assert "event: end" not in stream.result().text
        assert server.process.wait(20) == 0
        assert not set(children) & set(process_table())
