"""The commands that read many matches, on whole matches of all four games: a usual number, and ten times as many."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.rig import Plan, Rounds, eonlog, run_timed, scratch
from benchmarks.throughput import GAMES
from eonlog.cli.store import open_service
from eonlog.events.records import NO_EVENTS, Sealed
from eonlog.events.store.streams import Append
from eonlog.loop import on_loop
from eonlog.parallel import in_parallel, usable_cores
from eonlog.settings import Settings
from eonlog.workers.jobs import Workplace
from tests.support.logs import Play

_LITTLE_NEWS = "audit, with one new match and --recheck 0"
_QUERY = "SELECT game, type, count(*) FROM effects GROUP BY ALL"


@dataclass(frozen=True)
class _Club:
    """A running service with its finished matches, and a folder for what the commands write."""

    server: Any
    token: str
    key: str
    folder: Path
    matches: int
    match: str
    """With the usual number, the shortest. With ten times as many, the longest."""
    events: int


def _played(number: int) -> list[Sealed]:
    events: list[Sealed] = Play.new(GAMES[number % len(GAMES)], seed=number).fill_seats().play().events
    return events


def _store(data: Path, logs: list[list[Sealed]]) -> str:
    """As if they had been played there. Gives the key that signed them."""
    with open_service(Settings(data=str(data))) as service:
        for game in GAMES:
            service.packs.for_new_match(service.games[game], "standard")
        for log in logs:
            records = [service.keyring.sign(sealed) for sealed in log]
            assert on_loop(service.store.append(Append(log[0].event["match"], NO_EVENTS, records)))
        tasks = Workplace(service).tasks
        for name in service.followers:
            while tasks[name].run():
                pass
        return service.keyring.signing_key.public_key


def _lines(club: _Club) -> dict[str, list[Any]]:
    """In an order in which each finds what it needs."""
    api = ["--url", club.server.url, "--token", club.token]
    logs, tables = club.folder / "logs", club.folder / "tables"
    audit, one = ["audit", *api, "--state", club.folder / "audit.json"], logs / f"{club.match}.jsonl.gz"
    return {
        "audit, first": audit,
        _LITTLE_NEWS: [*audit, "--recheck", "0"],
        "export --all": ["export", "--all", logs, *api],
        "feed": ["feed", "--from", "start", *api],
        "import": ["import", logs, "--key", club.key, "--data", club.folder / "imported"],
        "rehearse": ["rehearse", logs],
        "scan": ["scan", "operator:not_", logs],  # No state is false, so it goes through every event.
        "tables": ["tables", logs, "--out", tables],
        "sql": ["sql", _QUERY, tables],
        "screen": ["screen", tables],
        "simulate": ["simulate", "age-of-eon", "--matches", str(club.matches)],
        "log": ["log", logs],
        "replay": ["replay", one, "--at", str(club.events // 2)],
        "diff": ["diff", one, "3", str(club.events)],
    }


def ten_times_the_matches(plan: Plan) -> None:
    """A thousandth of `--stored-matches`, against a tenth of that, once each."""
    many = max(plan.stored_matches // 10_000, len(GAMES)) * 10
    *logs, news = in_parallel(_played, range(many + 1), usable_cores())
    with scratch() as top, ExitStack() as stack:
        lines = {}
        for count, choose in ((many // 10, min), (many, max)):
            key, one = _store((folder := top / str(count)) / "data", logs[:count]), choose(logs[:count], key=len)
            server = stack.enter_context(eonlog(folder / "data", options=["--no-workers"]))
            club = _Club(server, server.token("auditor"), key, folder, count, one[0].event["match"], len(one))
            lines[name := f"{count} matches"] = _lines(club)
            print(f"  {name}: {sum(map(len, logs[:count])):,} events, and {len(one):,} in the one to replay and diff")
        fewer, more = lines
        for command in lines[fewer]:
            print(f"  {command}")
            for count in (many // 10, many) if command == _LITTLE_NEWS else ():
                _store(top / str(count) / "data", [news])
            rounds = Rounds(1, {name: partial(run_timed, *each[command]) for name, each in lines.items()})
            rounds.compare("s", more, fewer, "at most 10")
