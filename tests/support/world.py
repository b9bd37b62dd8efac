"""The service in this process, on fakeredis or a real Redis, with a clock that only the test moves."""

from dataclasses import dataclass, field
from random import Random

import orjson
from flask import Response
from werkzeug.test import Client

from eonlog.events.store.schedule import MATCH_LANES
from eonlog.loop import on_loop
from eonlog.service.accounts.records import Role
from eonlog.service.api.app import App
from eonlog.service.wiring import Service
from eonlog.settings import Settings
from eonlog.workers import jobs
from tests.support.answers import random_answer
from tests.support.loop_app import through_the_loop


@dataclass
class FakeClock:
    now: int = 1_798_761_600_000

    def __call__(self):
        return self.now

    def advance(self, seconds):
        self.now += round(seconds * 1000)


@dataclass
class User:
    """Someone with a token, or with none. `get` and `post` give the response; `ok` insists on success."""

    world: "World"
    id: str | None = None
    token: str | None = None
    headers: dict = field(default_factory=dict)

    def request(self, method, path, headers=None, **kwargs):
        token = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        return self.world.http.open(path, method=method, headers=token | self.headers | (headers or {}), **kwargs)

    def get(self, path, **kwargs):
        return self.request("GET", path, **kwargs)

    def post(self, path, json=None, **kwargs):
        return self.request("POST", path, json=json, **kwargs)

    def ok(self, method, path, json=None, **kwargs):
        response = self.request(method, path, json=json, **kwargs)
        assert response.status_code < 300, response.text
        return orjson.loads(response.data)

    def match(self, match_id, query=""):
        return self.ok("GET", f"/v1/matches/{match_id}{query}")

    def act(self, match_id, prompt, answer=None):
        return self.post(f"/v1/matches/{match_id}/actions", {"prompt": prompt["id"], **(answer or prompt["default"])})

    def through(self, world):
        return User(world, self.id, self.token, self.headers)


class World:
    """One process's service. `another_process` gives a second on the same Redis, keyring and clock."""

    uses_the_loop = True
    """As `eonlog serve` does. Otherwise it is Flask alone, as `create_app` gives it."""

    def __init__(self, redis, folder, clock=None, *, settings=None, **service_arguments):
        self.redis, self.folder, self.clock = redis, folder, clock or FakeClock()
        self._arguments = {"settings": settings, **service_arguments}
        chosen = Settings(**{"data": str(folder), "rate_limits": "off", **(settings or {})})
        self.service = Service(chosen, redis, now=self.clock, **service_arguments)
        self.app = App(self.service)
        self.workplace = jobs.Workplace(self.service)
        if self.uses_the_loop:
            self.http = Client(through_the_loop(self.app), Response, use_cookies=False)
        else:
            self.http = self.app.test_client(use_cookies=False)
        self.spectator = User(self)

    def another_process(self):
        return World(self.redis, self.folder, self.clock, **self._arguments)

    def player(self, name="Ada"):
        account = self.spectator.ok("POST", "/v1/players", {"name": name})
        return User(self, account["id"], account["token"])

    def staff(self, role):
        account, token = self.service.accounts.create(Role(role), role)
        return User(self, account.id, token)

    def start(self, game="age-of-eon", seats=("open", "open"), **request):
        """A match with a new player in each open seat. Gives its id, and the players by seat (None for a bot)."""
        players = [self.player(f"Player {seat}") if kind == "open" else None for seat, kind in enumerate(seats)]
        creator = next(filter(None, players), None) or self.player("Creator")
        created = creator.ok("POST", "/v1/matches", {"game": game, "seats": list(seats), **request})
        invite = {"Eonlog-Invite": created["invite"]} if "invite" in created else {}
        for player in filter(None, players):
            player.ok("POST", f"/v1/matches/{created['id']}/join", {"entropy": player.id}, headers=invite)
        return created["id"], players

    def work(self, lanes=MATCH_LANES):
        """Run the workers' jobs until no match is due."""
        jobs.workplace.set(self.workplace)
        schedule, now, turn = self.service.schedule, self.clock(), 0
        while due := [
            (lane, partition)
            for lane in lanes
            for partition, at in enumerate(schedule.next_due(lane))
            if at is not None and at <= now
        ]:
            for lane, partition in due:
                claimed = schedule.claim(lane, [partition], now, now + 3000, 100)
                if not claimed:
                    turn, claimed = schedule.claim_turn(lane, turn, now + 3000)
                jobs.tend_matches(lane, claimed)

    def run_tasks(self, *names):
        """Run these tasks, or all, until they have no more to do. Unlike a worker, it lets their errors out."""
        for name in names or self.workplace.tasks:
            while self.workplace.tasks[name].run():
                pass

    def play(self, match_id, players, *, seed=0, moves=100_000):
        """Answer at random, with the workers' help, until the match ends or the moves are made. Gives the receipts."""
        random, receipts = Random(seed), []
        while len(receipts) < moves:
            match = on_loop(self.service.matches.current(match_id)).match
            waiting = [players[seat] for seat in match.waiting_for() if not match.seats[seat].bot]
            if waiting:
                prompt = waiting[0].match(match_id)["prompt"]
                response = waiting[0].act(match_id, prompt, random_answer(prompt, random))
                assert response.status_code == 200, response.text
                receipts.append(response.json["receipt"])
            elif match.finished:
                break
            else:
                self.work()
                assert on_loop(self.service.matches.current(match_id)).match.seq > match.seq, "the match is stuck"
        return receipts

    def events(self, match_id):
        """As they are in the store."""
        return [record.event for record in self.service.store.read(match_id).records]
