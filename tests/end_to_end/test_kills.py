"""SIGKILL in the middle of 32 matches loses no acknowledged action and doubles none."""

import os
import re
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import httpx
import orjson
import pytest

from tests.support.answers import random_answer
from tests.support.processes import Server, descendants, eventually

pytestmark = pytest.mark.slow

MATCHES = 32
VICTIMS = {
    "redis": "redis-server",
    "api": "eonlog-api",
    "workers": "eonlog-(clock|quick|slow)",
    "all": "",
}
ACTIONS_BETWEEN_KILLS = 100


def insist(http, verb, path, **kwargs):
    """As a client should: the same request again, until it has an answer."""
    give_up_at = time.monotonic() + 90
    while time.monotonic() < give_up_at:
        with suppress(httpx.TransportError):
            response = http.request(verb, path, **kwargs)
            if response.status_code != 503:
                return response.raise_for_status()
        time.sleep(0.2)
    raise TimeoutError(path)


def play(server, number, receipts, turnstile):
    http, random = server.player(), Random(number)
    request = {"game": "age-of-eon", "seats": ["open", "bot:random"], "clock": None}
    path = insist(http, "POST", "/v1/matches", json=request, headers={"Idempotency-Key": "once"}).headers["Location"]
    match = insist(http, "POST", f"{path}/join").json()
    give_up_at = time.monotonic() + 300
    while match["status"] != "finished":
        assert time.monotonic() < give_up_at, match
        if prompt := match["prompt"]:
            assert turnstile.acquire(timeout=120)
            answer = {"prompt": prompt["id"], **random_answer(prompt, random)}
            match = insist(http, "POST", f"{path}/actions", json=answer).json()
            receipts.append((match["receipt"], prompt["id"]))
        else:
            match = insist(http, "GET", path, params={"after": match["seq"], "wait": 5}).json()
    return [orjson.loads(line) for line in insist(http, "GET", f"{path}/export").text.splitlines()[1:]]


def kill(server, name):
    victims = [pid for pid, command in descendants(server.process.pid).items() if re.match(VICTIMS[name], command)]
    assert victims
    for pid in [server.process.pid] * (name == "all") + victims:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    if name == "all":
        server.stop()
        server.start()


def test_every_acknowledged_action_is_there_once_and_every_match_finishes(tmp_path):
    receipts, turnstile = [], threading.Semaphore(0)
    with Server(tmp_path / "data", processes=2) as server, ThreadPoolExecutor(MATCHES) as pool:
        playing = [pool.submit(play, server, number, receipts, turnstile) for number in range(MATCHES)]
        try:
            for kills, name in enumerate(VICTIMS):
                # Each kill falls halfway through a ration of actions, so that some are on their way.
                turnstile.release(ACTIONS_BETWEEN_KILLS)
                eventually(lambda kills=kills: len(receipts) >= (kills + 0.5) * ACTIONS_BETWEEN_KILLS)
                kill(server, name)
        finally:
            turnstile.release(100_000)
        logs = {log[0]["event"]["match"]: log for log in (each.result() for each in playing)}

    assert len(logs) == MATCHES
    for receipt, prompt_id in receipts:
        record = logs[receipt["match"]][receipt["seq"] - 1]
        assert (record["hash"], record["event"]["data"]["prompt"]) == (receipt["hash"], prompt_id)
    events = [record["event"] for log in logs.values() for record in log]
    answered = Counter(event["data"]["prompt"] for event in events if event["data"].get("by") == "player")
    assert answered == Counter(prompt_id for _, prompt_id in receipts)
    assert {log[-1]["event"]["data"]["outcome"]["reason"] for log in logs.values()} == {"rules"}


def test_while_redis_hangs_clients_get_503(tmp_path):
    with Server(tmp_path / "data") as server:
        player = server.player()
        (redis,) = [pid for pid, command in descendants(server.process.pid).items() if "redis-server" in command]
        os.kill(redis, signal.SIGSTOP)
        try:
            response = player.post("/v1/matches", json={"game": "epoch", "seats": ["open"] * 2}, timeout=10)
        finally:
            os.kill(redis, signal.SIGCONT)
        assert (response.status_code, response.json()["code"]) == (503, "unavailable")
        eventually(lambda: player.get("/readyz").status_code == 200)
