"""The installed games: every entry point in the group `eonlog.games`."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from eonlog.games.kit import Game


class UnknownGame(KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


class Games(Mapping[str, Game[Any]]):
    """Games by id. `broken` gives, by entry point, why a plug-in could not be loaded."""

    def __init__(self, games: Iterable[Game[Any]], broken: Mapping[str, str] | None = None) -> None:
        self._games = {game.id: game for game in games}
        self.broken = dict(broken or {})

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
    broken = {}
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
            games[game.id] = game
        except Exception as error:
            broken[entry.name] = f"{type(error).__name__}: {error}"
    return Games(games.values(), broken)


class _OnDemand(Games):
    def __getitem__(self, game_id: str) -> Game[Any]:
        return installed_games(game_id).get(game_id) or installed_games()[game_id]

    def __iter__(self) -> Iterator[str]:
        return iter(installed_games())

    def __len__(self) -> int:
        return len(installed_games())


GAMES_ON_DEMAND: Games = _OnDemand(())
"""The installed games, each loaded when it is asked for. For commands, which mostly need one."""
