"""`eonlog serve` and the commands beside it, as real processes."""

import os
import re
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import orjson
import pytest

from tests.support.processes import Server, clean_environment, descendants, eonlog, eventually, process_table


def start(server, game="epoch", seats=2, **request):
    players = [server.player(f"Player {seat}") for seat in range(seats)]
    created = players[0].post("/v1/matches", json={"game": game, "seats": ["open"] * seats, **request})
    path = created.headers["Location"]
    for player in players:
        player.post(f"{path}/join").raise_for_status()
    return path, players


def play_defaults_together(path, players):
    prompts = [player.get(path).json()["prompt"] for player in players]
    with ThreadPoolExecutor(len(players)) as pool:
        answers = [{"prompt": prompt["id"], **prompt["default"]} for prompt in prompts]
        return list(pool.map(lambda player, answer: player.post(f"{path}/actions", json=answer), players, answers))


def test_all_seats_post_at_once_and_the_phase_resolves_once(server):
    path, players = start(server, seats=8)
    replies = play_defaults_together(path, players)
    assert sorted(reply.json()["receipt"]["seq"] for reply in replies) == list(range(11, 19))
    assert players[0].get(path, params={"after": 18, "wait": 30}).json()["phase"] == "age"
    events = players[0].get(f"{path}/events?after=18").json()["items"]
    assert [event["type"] for event in events] == ["phase_resolved"]


def test_a_timeout_comes_with_nobody_connected_and_not_before_its_deadline(server):
    path, players = start(server, clock={"seconds": 1})
    deadline = players[0].get(f"{path}?at=4").json()["prompt"]["deadline"]
    time.sleep(1.5)
    event = eventually(lambda: players[0].get(f"{path}/events?after=4").json()["items"])[0]
    assert event["type"] == "timed_out"
    assert datetime.fromisoformat(event["at"]) >= datetime.fromisoformat(deadline)
    players[0].post(f"{path}/resign").raise_for_status()


def test_a_body_over_the_limit_is_refused_even_in_chunks(server):
    with server.http() as http:
        assert http.post("/v1/players", content=iter([b'{"name": "Ada"}', b" " * 70_000])).status_code == 413
        assert http.post("/v1/players", content=iter([b'{"name": ', b'"Ada"}'])).status_code == 201


def test_tokens_are_made_listed_and_revoked_while_it_runs(server):
    token = server.token("auditor")
    auditor = server.http(token)
    account = auditor.get("/v1/me").json()
    listed = server.run("token", "list", "--json").stdout
    assert account["id"] in [item["id"] for item in orjson.loads(listed)["items"]]
    assert token not in listed
    with auditor.stream("GET", "/v1/me/stream") as stream:
        assert server.run("token", "revoke", account["id"]).returncode == 0
        assert b"event:" not in stream.read()
    eventually(lambda: auditor.get("/v1/me").status_code == 401)
    assert server.run("token", "revoke", account["id"]).returncode == 2


def test_rebuild_runs_beside_it(server):
    path, players = start(server)
    mine = {"player": players[0].get("/v1/me").json()["id"]}
    before = players[0].get("/v1/matches", params=mine).json()
    rebuilt = server.run("rebuild", "--json")
    assert (rebuilt.returncode, orjson.loads(rebuilt.stdout)["unreadable"]) == (0, {})
    assert players[0].get("/v1/matches", params=mine).json() == before
    assert path.endswith(before["items"][0]["id"])


def test_a_second_serve_is_refused_the_data_folder(server):
    refused = eonlog("serve", "--port", 0, env=clean_environment(EONLOG_DATA=str(server.data)))
    assert (refused.returncode, "Another `eonlog serve`" in refused.stderr) == (2, True)


def test_the_docs_page_needs_no_other_host(server):
    with server.http() as http:
        parts = re.findall(r'(?:src|href)="([^"]+)"', http.get("/docs").text)
        assert any(part.endswith(".js") for part in parts)
        assert all(part.startswith("/docs/") and http.get(part).status_code == 200 for part in parts)


@pytest.mark.slow
def test_without_workers_a_phase_waits_until_one_is_started(tmp_path):
    with Server(tmp_path / ("deep" * 30) / "data", "--no-workers") as server:
        path, players = start(server)
        play_defaults_together(path, players)
        waiting = players[0].get(path, params={"after": 6, "wait": 2}).json()
        assert (waiting["seq"], waiting["status"], waiting["waiting_for"]) == (6, "running", [])
        assert players[0].get("/readyz").status_code == 503
        with server.worker():
            assert players[0].get(path, params={"after": 6, "wait": 30}).json()["phase"] == "age"
            assert players[0].get("/readyz").status_code == 200


@pytest.mark.slow
def test_a_serve_that_was_killed_is_taken_over_and_ctrl_c_leaves_nothing(tmp_path):
    server = Server(tmp_path / "data")
    token = server.token("operator")  # With no service running, on a Redis of its own.
    with server:
        orphans = descendants(server.process.pid)
        server.process.kill()
    with server:
        assert server.http(token).get("/v1/status").status_code == 200
        everyone = orphans | descendants(server.process.pid)
        os.kill(server.process.pid, signal.SIGINT)
        assert server.process.wait(30) == 0
    eventually(lambda: not everyone.keys() & process_table().keys(), seconds=10)
    socket.create_server(("127.0.0.1", server.port)).close()
    assert "Traceback" not in server.log.read_text()
