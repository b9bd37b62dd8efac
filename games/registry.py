"""The installed games: every entry point in the group `eonlog.games`."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from hashlib import sha256
from importlib.metadata import entry_points, version
from pathlib import Path
from typing import Any

import orjson

from eonlog.games.kit import Game


class UnknownGame(KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


class Games(Mapping[str, Game[Any]]):
    """Games by id. `broken` gives, by entry point, why a plug-in could not be loaded."""

    def __init__(
        self,
        games: Iterable[Game[Any]],
        broken: Mapping[str, str] | None = None,
        fingerprints: Mapping[str, str] | None = None,
    ) -> None:
        self._games = {game.id: game for game in games}
        self.broken = dict(broken or {})
        self.fingerprints = dict(fingerprints or {})
        """Of each game's code, as it was when it was loaded."""

    def __getitem__(self, game_id: str) -> Game[Any]:
        if game_id in self._games:
            return self._games[game_id]
        if game_id in self.broken:
            raise UnknownGame(f"The game {game_id!r} is installed, but failed to load.")
        raise UnknownGame(f"There is no game {game_id!r}. The games are: {', '.join(self._games)}.")

    def __iter__(self) -> Iterator[str]:
        return iter(self._games)

    def __len__(self) -> int:
        return len(self._games)


@cache
def installed_games(only: str | None = None) -> Games:
    """Loaded and checked: all of them, or `only` the one with that id."""
    games: dict[str, Game[Any]] = {}
    broken, fingerprints = {}, {}
    # Ours first, so that a plug-in cannot take the place of a game that has matches.
    found = (each for each in entry_points(group="eonlog.games") if only in (None, each.name))
    for entry in sorted(found, key=lambda each: (not each.value.startswith("eonlog."), each.name)):
        try:
            game = entry.load()
            if not isinstance(game, Game) or game.id != entry.name:
                raise TypeError(f"{entry.value} is not a Game with the id {entry.name!r}")
            if game.id in games:
                raise ValueError(f"{entry.value} takes the id of another game")
            game.standard_pack.catalogue  # noqa: B018 (a faulty pack must fail here, not in a request)
            if only is None:
                fingerprints[game.id] = _fingerprint(entry.module, game)
            games[game.id] = game
        except Exception as error:
            broken[entry.name] = f"{type(error).__name__}: {error}"
    return Games(games.values(), broken, fingerprints)


def _fingerprint(module_name: str, game: Game[Any]) -> str:
    """Of its package's modules, its standard pack and Eonlog's version. It is the same on every host."""
    top = sys.modules[module_name if module_name.startswith("eonlog.") else module_name.partition(".")[0]]
    found = (path for folder in getattr(top, "__path__", ()) for path in Path(folder).rglob("*.py"))
    found_or_itself = sorted(found) or [Path(top.__file__ or "")]
    parts = [_our_version(), orjson.dumps(game.standard_pack.document, option=orjson.OPT_SORT_KEYS)]
    return sha256(b"\0".join([*parts, *(path.read_bytes() for path in found_or_itself if path.is_file())])).hexdigest()


@cache
def _our_version() -> bytes:
    return version("eonlog").encode()


class _OnDemand(Games):
    def __getitem__(self, game_id: str) -> Game[Any]:
        return installed_games(game_id).get(game_id) or installed_games()[game_id]

    def __iter__(self) -> Iterator[str]:
        return iter(installed_games())

    def __len__(self) -> int:
        return len(installed_games())


GAMES_ON_DEMAND: Games = _OnDemand(())
"""The installed games, each loaded when it is asked for. For commands, which mostly need one."""
