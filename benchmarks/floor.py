"""What an action costs, against the least that it could: its rules, its signature, two views and its append."""

import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from random import Random

import orjson

from benchmarks.rig import MATCHES_AT_ONCE, Figures, Plan, Rounds, cpu_seconds, eonlog, scratch
from benchmarks.throughput import BASELINE, play
from eonlog.events.records import NO_EVENTS
from eonlog.events.redis.connection import connect
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.streams import Append, Store
from eonlog.games.kit import Viewer
from eonlog.games.registry import installed_games
from eonlog.loop import each_of, on_loop
from eonlog.projections.matches.views import describe_for_viewer
from eonlog.referee import commands
from eonlog.referee.local import LocalMatch
from eonlog.referee.new_match import NewMatch
from eonlog.runtime.private_redis import PrivateRedis

_PARTS = ("rules", "signature", "two views", "Redis")


def _actions(table: int, keyring: Keyring, spent: Figures) -> Iterator[Append]:
    """One table's, match after match. Set-up and resolutions are no part of the floor, and are not counted."""
    game, random = installed_games()[BASELINE], Random(table)
    for number in count():
        local = LocalMatch(NewMatch(game, game.standard_pack, "", ["open"] * 2), f"{table} {number}")
        for player in ("p_a", "p_b"):
            local.run(commands.join, player)
        head = NO_EVENTS
        while not local.match.finished:
            if local.step():
                continue
            seat = local.match.waiting_for()[0]
            prompt = local.match.prompt(seat)
            assert prompt
            answer, times = prompt.sample(random), [time.thread_time()]
            sealed = local.act(seat, answer)[0]
            times.append(time.thread_time())
            record = keyring.sign(sealed)
            times.append(time.thread_time())
            for viewer in range(2):
                orjson.dumps(describe_for_viewer(local.match, Viewer(viewer)))
            times.append(time.thread_time())
            for part, began, ended in zip(_PARTS, times, times[1:], strict=False):
                spent[part] += ended - began
            record.seq = head.seq + 1
            yield Append(local.match.id, head, [record], clock_due=local.now)
            head = record.head


def _floor(folder: Path, seconds: float) -> Figures:
    """In one process, with each round of the tables appended in one round trip."""
    keyring, spent, actions = Keyring.create(folder / "keyring"), dict.fromkeys(_PARTS, 0.0), 0
    tables = [_actions(table, keyring, spent) for table in range(MATCHES_AT_ONCE)]
    with PrivateRedis(folder) as private, connect(private.url) as redis:
        store, server = Store(redis), [redis.info()["process_id"]]
        stop_at, spent["Redis"] = time.monotonic() + seconds, -cpu_seconds(server)
        while time.monotonic() < stop_at:
            appends, began = [next(table) for table in tables], time.process_time()
            assert all(stored is True for stored in on_loop(each_of(store.append, appends)))
            spent["Redis"] += time.process_time() - began
            actions += len(appends)
        spent["Redis"] += cpu_seconds(server)
    parts = {f"ms for {part}": 1000 * total / actions for part, total in spent.items()}
    return {"CPU ms": sum(parts.values())} | parts


def against_the_floor(plan: Plan) -> None:
    def service() -> Figures:
        with eonlog() as server:
            return play(server, plan)

    def floor() -> Figures:
        with scratch() as folder:
            return _floor(folder, plan.seconds)

    rounds = Rounds(plan.rounds, {"the service": service, "the floor": floor})
    rounds.compare("CPU ms", "the service", "the floor", "at most 2.3")
