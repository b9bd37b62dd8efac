"""A club's data folder at the usual size, and at ten times it in every dimension. Every log in it verifies.

`python -m benchmarks.clubs FOLDER` builds both. With `BENCH_CLUBS=FOLDER`, measures copy those and build none.
"""

import os
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

import msgspec

from benchmarks.rig import scratch
from benchmarks.scale import move_to_archive
from eonlog.cli.store import open_service
from eonlog.events.canonical import digest
from eonlog.events.exports.writing import Export
from eonlog.events.records import NO_EVENTS
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.streams import Append
from eonlog.loop import each_of, on_loop
from eonlog.parallel import in_parallel, usable_cores
from eonlog.referee import commands
from eonlog.referee.drafting import Draft
from eonlog.referee.new_match import NewMatch
from eonlog.service.accounts.records import Role
from eonlog.service.admin.archive_queue import FINISHED
from eonlog.service.api.routes.tournaments import NewTournament
from eonlog.service.api.schemas import MOST_CLOCK_SECONDS
from eonlog.service.club.tournaments.writer import TournamentDraft
from eonlog.service.matches.access import Caller
from eonlog.service.wiring import Service
from eonlog.settings import Settings
from tests.support.logs import GAME_IDS, GAMES, Play

SIZES = {"usual": 1, "tenfold": 10}

# At the usual size:
PLAYERS = 200
FINISHED_MATCHES = 400
"""Besides the tournament's. A quarter are the regular's, a tenth are private, and the newest tenth are not archived."""
UNFINISHED_MATCHES = 40
"""A quarter are the regular's. One in five is a challenge that waits."""
EVENTS_OF_THE_LONG_MATCH = 100
MESSAGES = 100
REPORTS = 60
ACTS = 300
TOURNAMENTS = 30
ENTRANTS = 51.2

_AT_ONCE = 100
_YEAR_MS = 365 * 24 * 3600 * 1000
_SYLLABLES = ("ba", "del", "fi", "gor", "ka", "lu", "mar", "no", "pe", "ri", "sol", "ta", "vi", "zen")


@dataclass(frozen=True)
class Club:
    data: str
    """The folder to give as `--data`."""
    times: int
    regular: str
    """The player with the long history, the many open matches, and a seat that waits in the tournament."""
    rival: str
    """The regular's opponent in the long matches."""
    newcomer: str
    """A player who has done nothing."""
    organiser: str
    """The player who created the tournaments, and plays in none."""
    operator: str
    tokens: dict[str, str]
    """Of those five, by id."""
    long_match: str
    """Of Epoch, finished, and still in Redis."""
    running_match: str
    """As long, with the talk. It has no clock."""
    archived_match: str
    """A whole match of Age of EON, of the same length in both clubs."""
    tournament: str
    """Swiss, in its last round but one. Half of that round's tables are decided, and nobody sits at the others."""
    open_tournament: str
    """With room for a few more."""


@contextmanager
def clubs() -> Iterator[dict[str, Club]]:
    """Both clubs, by the names in `SIZES`, in scratch folders that the caller may change."""
    with scratch() as folder:
        if kept := os.environ.get("BENCH_CLUBS"):
            shutil.copytree(kept, folder, dirs_exist_ok=True)
        else:
            build_both(folder)
        found = {name: msgspec.json.decode((folder / f"{name}.json").read_bytes(), type=Club) for name in SIZES}
        yield {name: replace(club, data=str(folder / name)) for name, club in found.items()}


def build_both(folder: Path) -> None:
    for name, times in SIZES.items():
        began = time.perf_counter()
        with open_service(Settings(data=str(folder / name), rate_limits="off")) as service:
            service.redis.config_set("appendfsync", "no")
            club = _Builder(service, times).build()
            stored = f"{service.store.count():,} matches, stored in {time.perf_counter() - began:.0f} s"
        (folder / f"{name}.json").write_bytes(msgspec.json.encode(club))
        print(f"  The {name} club: {PLAYERS * times:,} players and {stored}", flush=True)


@dataclass(frozen=True)
class Order:
    """A match to be played."""

    seed: int
    game: str
    players: Sequence[str]
    at: int
    events: int | None
    """How many follow the deal. With None, it is a challenge that nobody has taken up."""
    is_finished: bool = True
    visibility: str = "public"


def _created(order: Order) -> Any:
    """A `Play` that was created at the order's time, by its first player."""
    game, seats = GAMES[order.game], [f"player:{player}" for player in order.players]
    pack = game.standard_pack
    new = NewMatch(game, pack, digest(pack.document), seats, visibility=order.visibility, creator=order.players[0])
    play = Play(new, order.seed)
    draft = commands.create(new, play.match.id, play.random.randbytes(32), order.at, play.sources)
    play.match, play.events, play.now = draft.match, list(draft.events), order.at
    return play


def play_orders(keyring_path: Path, orders: Sequence[Order]) -> list[Export]:
    keyring, exports = Keyring(keyring_path), []
    for order in orders:
        played = _created(order)
        for player in order.players[: 1 if order.events is None else None]:
            played.run(commands.join, player)
        if order.events is not None:
            played.play(order.events).play(until=played.asked_players)
        if order.is_finished and not played.match.finished:
            played.run(commands.resign, played.random.randrange(2))
        key, records = keyring.signing_key, [keyring.sign(sealed) for sealed in played.events]
        exports.append(Export(played.match.id, {key.id: key.public_key}, played.match.terms.pack.document, records))
    return exports


class _Builder:
    def __init__(self, service: Service, times: int) -> None:
        self.service, self.times, self.random, self.seeds = service, times, Random(times), count()
        self.now = service.now()
        self.tokens: dict[str, str] = {}
        self.players = [self.account(Role.PLAYER, self.name()) for _ in range(PLAYERS * times)]
        self.regular, self.rival, self.newcomer, self.organiser, *self.others = self.players
        self.operator = self.account(Role.OPERATOR, "Operator")

    def build(self) -> Club:
        archived = self.history()
        long_match, running = self.long_match(is_finished=True), self.long_match(is_finished=False)
        unfinished = [self.order(n, self.now - 100_000 + n) for n in range(UNFINISHED_MATCHES * self.times)]
        self.store([replace(x, events=6 if n % 5 else None, is_finished=False) for n, x in enumerate(unfinished)])
        tournament, open_tournament = self.tournaments()
        self.talk_and_moderation(running)
        self.follow()
        self.service.redis.unlink(FINISHED)  # Or the workers would archive while a measure runs.
        known = self.regular, self.rival, self.newcomer, self.organiser, self.operator
        logs = long_match, running, archived, tournament, open_tournament
        tokens = {each: self.tokens[each] for each in known}
        return Club(str(self.service.settings.data_folder), self.times, *known, tokens, *logs)

    def name(self) -> str:
        return " ".join("".join(self.random.choices(_SYLLABLES, k=k)).title() for k in (2, 3))

    def account(self, role: Role, name: str) -> str:
        account, self.tokens[account.id] = self.service.accounts.create(role, name)
        return account.id

    def caller(self, account_id: str) -> Caller:
        return Caller(self.service.accounts.get(account_id))

    def order(self, number: int, at: int) -> Order:
        """Most matches end by an early resignation. One in twenty is a whole one of Age of EON."""
        players = self.random.sample(self.others, 2)
        players[1] = players[1] if number % 4 else self.regular
        game, events = (GAME_IDS[number // 4 % 4], 6) if number % 20 else ("age-of-eon", 10_000)
        return Order(
            next(self.seeds), game, players, at, events, visibility="private" if number % 10 == 9 else "public"
        )

    def store(self, orders: Sequence[Order], archiving: int = 0) -> list[str]:
        """Play and store these matches, and archive the first so many."""
        batches = [orders[start : start + _AT_ONCE] for start in range(0, len(orders), _AT_ONCE)]
        stored: list[str] = []
        for exports in in_parallel(partial(play_orders, self.service.settings.keyring_path), batches, usable_cores()):
            appends = [Append(each.match, NO_EVENTS, each.records) for each in exports]
            assert set(on_loop(each_of(self.service.store.append, appends))) == {True}
            self.follow()
            move_to_archive(self.service, exports[: max(0, archiving - len(stored))])
            stored += [each.match for each in exports]
        return stored

    def follow(self) -> None:
        for follower in self.service.followers.values():
            follower.catch_up()

    def history(self) -> str:
        most = FINISHED_MATCHES * self.times
        orders = [self.order(n, self.now - _YEAR_MS * (most - n) // most) for n in range(most)]
        return self.store(orders, archiving=most * 9 // 10)[0]

    def long_match(self, is_finished: bool) -> str:
        events, players = EVENTS_OF_THE_LONG_MATCH * self.times, [self.regular, self.rival]
        while True:
            order = Order(next(self.seeds), "epoch", players, self.now - 2000 * events, events, is_finished=False)
            if play_orders(self.service.settings.keyring_path, [order])[0].records[-1].event["type"] != "match_ended":
                return self.store([replace(order, is_finished=is_finished)])[0]

    def tournaments(self) -> tuple[str, str]:
        for number in range(TOURNAMENTS * self.times):
            small = self.entered([*self.random.sample(self.others, 7), *[self.regular] * (number % 3 == 0)])
            if number % 10:
                self.service.tournaments.cancel(self.caller(self.organiser), small, "")
            self.service.director.tend(small)
        field = [self.regular, *self.others[: int(ENTRANTS * self.times) - 1]]
        cup = self.entered(field)
        rounds = self.service.tournaments.start(self.caller(self.organiser), cup).planned_rounds or 0
        for number in range(1, rounds):
            self.service.director.tend(cup)
            tables = self.service.tournament_logs.require(cup).undecided
            if number == rounds - 1:
                tables = [table for table in tables[::2] if self.regular not in table.players]
            played = on_loop(each_of(lambda x: self.service.writer.run(x.match, partial(self.sit, x.players)), tables))
            assert not any(isinstance(each, Exception) for each in played), played
            self.follow()
        self.service.director.tend(cup)
        return cup, self.entered(field[1:-1])

    def sit(self, players: Sequence[str], draft: Draft, _: Any) -> None:
        for player in players:
            commands.join(draft, player)
        commands.resign(draft, self.random.randrange(2))

    def entered(self, players: Sequence[str]) -> str:
        terms = {"game": "age-of-eon", "system": "swiss", "check_in_seconds": MOST_CLOCK_SECONDS}
        request = NewTournament().load(terms | {"title": f"The {self.name()} cup"})
        created = self.service.tournaments.create(self.caller(self.organiser), request, None)

        def enter(draft: TournamentDraft) -> None:
            for player in players:
                draft.write("player_entered", player=player)

        on_loop(self.service.tournaments.writer.run(created.id, enter))
        return created.id

    def talk_and_moderation(self, running: str) -> None:
        service, operator = self.service, self.caller(self.operator)
        speakers = self.caller(self.regular), self.caller(self.rival)
        for number in range(MESSAGES * self.times):
            service.talk.say(speakers[number % 2], running, f"Well played, {self.name()}", None)
        for number in range(REPORTS * self.times):
            reporter, player = self.random.sample(self.others, 2)
            sender = self.caller(reporter if number % 10 else self.regular)
            report = service.reports.send(sender, None, player=player, match=None, text=f"Rude to {self.name()}")
            if number % 10 == 1:
                service.reports.close(operator, report.id, "Warned")
                service.invitations.create(operator.require(), uses=5, days=365, reason="A friend")
        for _ in range(ACTS * self.times):
            service.operators_log.note(
                "player_exported", {"account": self.operator, "player": self.random.choice(self.others)}
            )


if __name__ == "__main__":
    build_both(Path(sys.argv[1]))
