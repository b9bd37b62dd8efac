"""Clients that play on through anything, and keep all that they are told."""

import os
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from random import Random
from typing import NamedTuple

import httpx
import orjson

from eonlog.games.registry import installed_games
from tests.support.answers import random_answer

PATIENCE_SECONDS = int(os.environ.get("CHAOS_PATIENCE", 90))
"""A crowded machine can take longer than this to start a process."""
_CLOCK = {"seconds": 2, "bank": 2}
_SECONDS_BETWEEN_MOVES = 0.03


class Write(NamedTuple):
    """A request that changed something, with when it was first sent and when it was acknowledged."""

    sent_at: float
    at: float
    method: str
    path: str
    token: str | None
    reply: dict


@dataclass
class Evidence:
    matches: dict = field(default_factory=dict)
    """Each match's game."""
    receipts: list = field(default_factory=list)
    """Each with the id of the prompt that it answers, or None for a join."""
    frames: dict = field(default_factory=lambda: defaultdict(list))
    """For each match, the `seq` and hash of every frame of its stream, over all reconnections."""
    seen: set = field(default_factory=set)
    """The match and `seq` of every read."""
    writes: list = field(default_factory=list)
    retries: Counter = field(default_factory=Counter)
    surprises: list = field(default_factory=list)


class Crowd:
    """A table for each game, at which two players and a watcher go through one match after another."""

    def __init__(self, urls, seed):
        self.urls, self.evidence, self.players = urls, Evidence(), {}
        self.share_of_replies_dropped = 0.02
        self.last_round, self.resigning, self.leaving = False, False, False
        self._seed = seed
        self._http = httpx.Client(timeout=httpx.Timeout(8, read=8), trust_env=False, verify=False)
        self._threads = ThreadPoolExecutor(64)
        self._tables = []
        self._counting = threading.Lock()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.leaving = True
        self._threads.shutdown()
        self._http.close()

    def start(self):
        self._tables = [self._threads.submit(self._keep_table, game) for game in installed_games()]

    def finish(self, *, resign):
        self.last_round, self.resigning = True, resign
        for table in self._tables:
            table.result(900)

    def raise_any_failure(self):
        for table in self._tables:
            if table.done():
                table.result()

    def call(self, random, method, path, token=None, headers=None, **kwargs):
        """Send it, to either API process, until there is an answer."""
        headers = (headers or {}) | ({"Authorization": f"Bearer {token}"} if token else {})
        sent_at, give_up_at = time.time(), time.monotonic() + PATIENCE_SECONDS
        while not self.leaving and time.monotonic() < give_up_at and len(self.evidence.surprises) < 20:
            try:
                response = self._http.request(method, random.choice(self.urls) + path, headers=headers, **kwargs)
            except httpx.TransportError:
                self._count("no reply")
            else:
                if response.status_code == 503:
                    self._count("503")
                elif response.status_code < 300 or response.status_code == 409:
                    if method != "GET" and response.is_success:
                        reply = orjson.loads(response.content or b"{}")
                        self.evidence.writes.append(Write(sent_at, time.time(), method, path, token, reply))
                    return response
                else:
                    self.evidence.surprises.append(f"{method} {path} gave {response.status_code}: {response.text}")
            time.sleep(0.1)
        raise TimeoutError(f"{method} {path} got no answer; surprises: {self.evidence.surprises[-1:]}")

    def play(self, match_id, random):
        path, tokens = f"/v1/matches/{match_id}", self.players[match_id]
        while True:
            moved = False
            for token in tokens:
                match = self.call(random, "GET", path, token).json()
                self.evidence.seen.add((match_id, match["seq"]))
                if match["status"] == "finished":
                    return
                if self.resigning:
                    self.call(random, "POST", f"{path}/resign", token)
                elif match["seats"][match["you"]]["bot"]:
                    self.call(random, "POST", f"{path}/return", token)
                else:
                    moved |= self._answer_all(random, path, token, match)
            if not moved:
                self.call(random, "GET", path, params={"after": match["seq"], "wait": 1})

    def end_some_at_once(self, random, how_many):
        """Matches that their creator cancels, so that there is something to archive."""
        token = self.call(random, "POST", "/v1/players", json={"name": "C"}).json()["token"]
        request, ended = {"game": "epoch", "seats": ["open", "open"]}, []
        for _ in range(how_many):
            once = {"Idempotency-Key": str(random.random())}
            match_id = self.call(random, "POST", "/v1/matches", token, once, json=request).json()["id"]
            self.evidence.matches[match_id] = "epoch"
            self.call(random, "POST", f"/v1/matches/{match_id}/cancel", token, json={})
            self._watch(match_id, random)
            ended.append(match_id)
        return ended

    def _keep_table(self, game):
        for number in count():
            name = f"{self._seed}-{game}-{number}"
            match_id = self._seat_players(game, name, Random(name))
            watcher = self._threads.submit(self._watch, match_id, Random(name))
            self.play(match_id, Random(name))
            watcher.result(PATIENCE_SECONDS)
            if self.last_round:
                return

    def _seat_players(self, game, name, random):
        tokens = [self.call(random, "POST", "/v1/players", json={"name": each}).json()["token"] for each in "AB"]
        seats = ["open", "open", "bot:random"][: installed_games()[game].seats[-1]]
        request = {"game": game, "seats": seats, "clock": _CLOCK}
        created = self.call(random, "POST", "/v1/matches", tokens[0], {"Idempotency-Key": name}, json=request)
        match_id = created.json()["id"]
        self.evidence.matches[match_id] = game
        for token in tokens:
            joined = self.call(random, "POST", f"/v1/matches/{match_id}/join", token, json={"entropy": name})
            self.evidence.receipts.append((joined.json()["receipt"], None))
        self.players[match_id] = tokens
        return match_id

    def _answer_all(self, random, path, token, match):
        moved = False
        while (prompt := match.get("prompt")) and not prompt.get("optional") and not self.resigning:
            if not self.last_round:
                time.sleep(_SECONDS_BETWEEN_MOVES if random.random() > 0.005 else sum(_CLOCK.values()))
            answer = {"prompt": prompt["id"], **random_answer(prompt, random)}
            match, moved = self._answer(random, path, token, answer), True
            if "receipt" in match and random.random() < self.share_of_replies_dropped:
                self._count("dropped reply")
                if "receipt" not in (match := self._answer(random, path, token, answer)):
                    self.evidence.surprises.append(f"{path}: an answer that had a receipt was refused when sent again")
        return moved

    def _answer(self, random, path, token, answer):
        reply = self.call(random, "POST", f"{path}/actions", token, json=answer).json()
        if "receipt" in reply:
            self.evidence.receipts.append((reply["receipt"], answer["prompt"]))
        return reply

    def _watch(self, match_id, random):
        frames = self.evidence.frames[match_id]
        while not self.leaving:
            url = f"{random.choice(self.urls)}/v1/matches/{match_id}/stream"
            resume = {"Last-Event-ID": str(frames[-1][0])} if frames else {}
            with suppress(httpx.TransportError), self._http.stream("GET", url, headers=resume) as response:
                for line in response.iter_lines():
                    if line == "event: end" or self.leaving:
                        return
                    if line.startswith("data: "):
                        with suppress(orjson.JSONDecodeError):  # The connection broke in mid-frame.
                            event = orjson.loads(line[6:])["event"]
                            frames.append((event["seq"], event["hash"]))
            self._count("stream resumed")
            time.sleep(0.2)

    def _count(self, retry):
        with self._counting:
            self.evidence.retries[retry] += 1
