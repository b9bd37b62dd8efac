"""Plays a plan's matches on several processes."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import fields
from typing import Any

from eonlog.games.kit import Pack
from eonlog.games.registry import installed_games
from eonlog.simulation.matches import MatchFailed, Plan, Summary, play_match

_MATCHES_A_BATCH = 4

_plan: Plan
"""In each process of the pool, the plan that it plays."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def play_matches(plan: Plan, processes: int) -> Generator[Summary, None, None]:
    """The matches in their order. With more than one process, the game must be an installed one."""
    processes = min(processes, -(-plan.matches // _MATCHES_A_BATCH))
    if processes <= 1:
        yield from (play_match(plan, number) for number in range(plan.matches))
        return
    # A game is made of functions that cannot be pickled, so each process looks it up.
    terms = {each.name: getattr(plan, each.name) for each in fields(plan) if each.name not in ("game", "pack")}
    # Not forked: the progress bar's thread may hold a lock.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(processes, context, _adopt, (plan.game.id, plan.pack.document, terms))
    try:
        yield from pool.map(_play, range(plan.matches), chunksize=_MATCHES_A_BATCH)
    except BrokenProcessPool:
        raise MatchFailed("A process of the simulation was killed.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _adopt(game_id: str, document: dict[str, Any], terms: dict[str, Any]) -> None:
    global _plan
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    game = installed_games()[game_id]
    _plan = Plan(game, Pack(game.pack, document), **terms)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _play(number: int) -> Summary:
    return play_match(_plan, number)
