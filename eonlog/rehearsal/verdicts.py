"""What the workers' rehearsals have found, and what is left of them. A store that loses this only rehearses again."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import orjson

from eonlog.events.redis.connection import Command, Redis, write_if
from eonlog.events.redis.redis_keys import Space
from eonlog.games.kit import plural
from eonlog.rehearsal.matches import Kind, Rehearsed

_SPACE = Space("workers")
_CODE = _SPACE.key("rehearsed-code")
"""Hash: by game, the fingerprint of the code that is or was last rehearsed."""
_RUNS = _SPACE.key("rehearsals")
"""Hash: by game, when that began, and on how many matches."""
_MOST_SHOWN = 20
NO_CODE = "none"
"""The fingerprint of a game that is not installed."""


def _left(game: str) -> str:
    """Sorted set: the matches that are still to do, in order."""
    return _SPACE.key("rehearsal-left", game)


def _failures(game: str) -> str:
    """Hash: by match."""
    return _SPACE.key("rehearsal-failures", game)


class State(StrEnum):
    RUNNING = "running"
    PASSED = "passed"
    FAILED = "failed"
    REMOVED = "removed"
    """The game is no longer installed, and all its matches are finished."""


@dataclass(frozen=True)
class Verdict:
    game: str
    state: State
    began_at: int
    matches: int
    left: int
    failed: int
    failures: list[dict[str, Any]]
    """The first few, with unfinished matches first."""

    @property
    def problem(self) -> str | None:
        if self.state is State.REMOVED:
            return f"{self.game} is no longer installed, so its finished matches cannot be shown."
        if not self.failures:
            return None
        first, among = self.failures[0], plural(self.matches, "match", "matches")
        return (
            f"The installed code of {self.game} fails {self.failed} of {among}, such as {first['match']} "
            f"{'after' if first['playing_on'] else 'at'} event {first['seq']}. {first['detail']}"
        )


@dataclass(frozen=True)
class Verdicts:
    redis: Redis

    def code(self) -> dict[str, str]:
        return {game.decode(): code.decode() for game, code in self.redis.hgetall(_CODE).items()}

    def begin(self, game: str, before: str, code: str, matches: Sequence[str], now: int) -> None:
        """Unless a twin has just done so."""
        commands: list[Command] = [
            ("DEL", _left(game), _failures(game)),
            ("HSET", _CODE, game, code),
            ("HSET", _RUNS, game, orjson.dumps({"began_at": now, "matches": len(matches)})),
            *(("ZADD", _left(game), place, match) for place, match in enumerate(matches)),
        ]
        write_if(self.redis, _CODE, game, before, commands)

    def try_failures_again(self, game: str, code: str) -> None:
        if failed := self.redis.hgetall(_failures(game)):
            write_if(self.redis, _CODE, game, code, [("ZADD", _left(game), 0, match) for match in failed])

    def next_matches(self, game: str, code: str, most: int) -> list[str]:
        """None once other code has taken this one's place."""
        if self.redis.hget(_CODE, game) != code.encode():
            return []
        return [match.decode() for match in self.redis.zrange(_left(game), 0, most - 1)]

    def note(self, game: str, code: str, match: str, found: Rehearsed | None) -> None:
        verdict: Command = "HDEL", _failures(game), match
        if found and found.failure:
            entry = {"match": match, "finished": found.finished, **vars(found.failure)}
            verdict = "HSET", _failures(game), match, orjson.dumps(entry)
        write_if(self.redis, _CODE, game, code, [("ZREM", _left(game), match), verdict])

    def all(self) -> list[Verdict]:
        runs = sorted((game.decode(), orjson.loads(run)) for game, run in self.redis.hgetall(_RUNS).items())
        return [self._verdict(game, **run) for game, run in runs]

    def _verdict(self, game: str, began_at: int, matches: int) -> Verdict:
        left = self.redis.zcard(_left(game))
        failures = [orjson.loads(each) for each in self.redis.hgetall(_failures(game)).values()]
        failures.sort(key=lambda each: (each["finished"], each["match"]))
        state = State.FAILED if failures else State.RUNNING if left else State.PASSED
        is_history = all(each["finished"] and each["kind"] == Kind.NOT_INSTALLED for each in failures)
        if failures and is_history and self.redis.hget(_CODE, game) == NO_CODE.encode():
            state = State.REMOVED
        return Verdict(game, state, began_at, matches, left, len(failures), failures[:_MOST_SHOWN])
