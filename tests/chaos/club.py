"""Clients of all that is no move: tournaments, talk and erasures."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from random import Random

LEAVER = "Gone soon"
"""The name of those who erase their accounts."""
_CUP = {"title": "The Cup", "game": "age-of-eon", "system": "swiss", "rounds": 3, "check_in_seconds": 2}
_PLAYERS = 8
_SECONDS_BETWEEN_STEPS = 0.2


class Club:
    """Goes on until its crowd leaves. What it is told is in the crowd's evidence."""

    def __init__(self, crowd, seed):
        self._crowd, self._seed, self._threads, self._running = crowd, seed, ThreadPoolExecutor(3), []

    def __enter__(self):
        habits = (self._hold_a_cup, self._hold_a_cup, self._come_and_go)
        self._running = [self._threads.submit(self._repeat, habit, n) for n, habit in enumerate(habits)]
        return self

    def __exit__(self, *_):
        self._crowd.leaving = True
        self._threads.shutdown()

    def raise_any_failure(self):
        for each in self._running:
            if each.done():
                each.result()

    def _repeat(self, habit, place):
        for number in count():
            habit(Random(f"{self._seed}-{place}-{number}"))

    def _post(self, random, path, token=None, **body):
        return self._crowd.call(random, "POST", path, token, json=body).json()

    def _come_and_go(self, random):
        token = self._post(random, "/v1/players", name=LEAVER)["token"]
        time.sleep(5)  # So that a cut has the account.
        self._crowd.call(random, "DELETE", "/v1/me", token)

    def _hold_a_cup(self, random):
        accounts = [self._post(random, "/v1/players", name=f"Player {n}") for n in range(_PLAYERS)]
        tokens = {account["id"]: account["token"] for account in accounts}
        path = "/v1/tournaments/" + self._post(random, "/v1/tournaments", accounts[0]["token"], **_CUP)["id"]
        for token in tokens.values():
            self._post(random, f"{path}/join", token)
        self._post(random, f"{path}/start", accounts[0]["token"])
        played = 0
        while (cup := self._crowd.call(random, "GET", path).json())["status"] != "finished":
            if len(cup["rounds"]) > played:
                played = len(cup["rounds"])
                self._play_round(random, path, cup["rounds"][-1]["tables"], tokens)
            time.sleep(_SECONDS_BETWEEN_STEPS)

    def _play_round(self, random, path, tables, tokens):
        """At the first table a player withdraws, and at the second one does not show. The others end by resignation."""
        for number, table in enumerate(tables):
            match, (one, other) = f"/v1/matches/{table['match']}", map(tokens.get, table["players"])
            if "receipt" in self._post(random, f"{match}/join", one):
                self._post(random, f"{match}/messages", one, text=f"Good luck {random.random()}")
            if number == 0:
                self._post(random, f"{path}/withdraw", other)
            elif number > 1 and "receipt" in self._post(random, f"{match}/join", other):
                self._post(random, f"{match}/resign", other)
            time.sleep(_SECONDS_BETWEEN_STEPS)
