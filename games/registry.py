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
def installed_games() -> Games:
    games: dict[str, Game[Any]] = {}
    broken = {}
    # Ours first, so that a plug-in cannot take the place of a game that has matches.
    found = sorted(
        entry_points(group="eonlog.games"), key=lambda each: (not each.value.startswith("eonlog."), each.name)
    )
    for entry in found:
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
