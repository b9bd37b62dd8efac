"""Reading logs, and whether a long one costs more. These run in this process, on a real Redis."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any
from uuid import uuid4

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event

from benchmarks.rig import Figures, Plan, Rounds, scratch
from eonlog.events.records import chained, signed_text
from eonlog.events.redis.connection import connect
from eonlog.events.signing.signatures import is_signed
from eonlog.games.registry import Games, installed_games
from eonlog.referee.replay import apply_event, match_before
from eonlog.runtime.private_redis import PrivateRedis
from tests.support.tally import TALLY
from tests.support.world import World

_MATCHES = 40
_USUAL_TURNS = 20


@contextmanager
def _world(**arguments: Any) -> Iterator[Any]:
    with scratch() as folder, PrivateRedis(folder) as private:
        yield World(connect(private.url), folder, **arguments)


def _rate(work: Callable[[], int], unit: str) -> Figures:
    began, done = time.perf_counter(), 0
    while (spent := time.perf_counter() - began) < 1:
        done += work()
    return {unit: done / spent}


class StoredMatch(Aggregate):
    """The same events, as the `eventsourcing` package keeps them."""

    def __init__(self) -> None:
        self.key = str(uuid4())

    @event("Appended")
    def append(self, body: dict[str, Any]) -> None:
        pass


def against_eventsourcing(plan: Plan) -> None:
    with _world() as world, scratch() as folder:
        service, game = world.service, installed_games()["age-of-eon"]
        match_ids = [world.start(game.id, ["bot:standard"] * 2)[0] for _ in range(_MATCHES)]
        world.work()
        theirs: Any = Application(env={"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": f"{folder}/db"})
        their_ids = []
        for match_id in match_ids:
            stored = StoredMatch()
            for body in world.events(match_id):
                stored.append(body)
            theirs.save(stored)
            their_ids.append(stored.id)
        next_ours, next_theirs = cycle(match_ids).__next__, cycle(their_ids).__next__

        def read_ours() -> int:
            match_id = next_ours()
            records = service.store.read(match_id).records
            head = records[-1]
            assert is_signed(service.keyring.public_key(head.key), signed_text(match_id, *head.head), head.sig)
            return len(list(chained(match_id, records)))

        def read_theirs() -> list[Any]:
            return [each.body for each in theirs.events.get(next_theirs(), gt=1)]

        def fold_theirs() -> int:
            bodies = read_theirs()
            match = match_before(bodies[0], game, game.standard_pack)
            for body in bodies:
                apply_event(match, body, body["prev"], b"")
            return len(bodies)

        works: dict[str, Callable[[], int]] = {
            "Eonlog": read_ours,
            "eventsourcing": lambda: len(read_theirs()),
            "Eonlog with evolve": lambda: len(service.matches.load(next_ours()).records),
            "eventsourcing with evolve": fold_theirs,
        }
        rounds = Rounds(plan.rounds, {name: _timed(work, "events/s") for name, work in works.items()})
    rounds.compare("events/s", "Eonlog", "eventsourcing", "at least 2.5")
    rounds.compare("events/s", "Eonlog with evolve", "eventsourcing with evolve")


def _timed(work: Callable[[], int], unit: str) -> Callable[[], Figures]:
    return lambda: _rate(work, unit)


def long_matches(plan: Plan) -> None:
    """With the tests' small game, in which a usual match has about 100 events."""
    with _world(games=Games([TALLY])) as world:

        def action_ms(turns_played: int) -> Figures:
            match_id, players = world.start("tally", options={"turns": 10 * _USUAL_TURNS})
            world.play(match_id, players, moves=4 * turns_played)
            began = time.perf_counter()
            moves = len(world.play(match_id, players, moves=80))
            return {"ms": 1000 * (time.perf_counter() - began) / moves}

        def position_ms(turns: int) -> Callable[[], Figures]:
            match_id, players = world.start("tally", options={"turns": turns})
            world.play(match_id, players)
            last = players[0].match(match_id)["seq"]
            next_at = cycle([1 + step * 37 % last for step in range(last)]).__next__
            fetch = _timed(lambda: bool(players[0].match(match_id, f"?at={next_at()}")), "fetches")
            fetch()
            return lambda: {"ms": 1000 / fetch()["fetches"]}

        contenders = {
            "late action": lambda: action_ms(9 * _USUAL_TURNS),
            "early action": lambda: action_ms(0),
            "position, long match": position_ms(10 * _USUAL_TURNS),
            "position, usual match": position_ms(_USUAL_TURNS),
        }
        rounds = Rounds(plan.rounds, contenders)
    rounds.compare("ms", "late action", "early action", "at most 1.3")
    rounds.compare("ms", "position, long match", "position, usual match", "at most 3")
