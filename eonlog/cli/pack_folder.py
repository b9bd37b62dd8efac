"""What the commands that take a game or a pack's folder share."""

from pathlib import Path
from typing import Any

import click

from eonlog.games.kit import Game
from eonlog.games.kit.packs.findings import quoted
from eonlog.games.kit.packs.manifest import read_manifest
from eonlog.games.kit.packs.reading import Reading, inspect_pack
from eonlog.games.registry import GAMES_ON_DEMAND, UnknownGame


class GameId(click.ParamType[Game[Any]]):
    name = "game"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Game[Any]:
        try:
            return value if isinstance(value, Game) else GAMES_ON_DEMAND[value]
        except UnknownGame as error:
            self.fail(str(error), param, ctx)


def inspect_folder(folder: Path) -> tuple[Game[Any] | None, Reading[Any]]:
    """A folder's game, if it names an installed one, and its pack. Raises `UnreadablePack`."""
    manifest, games = read_manifest(folder), GAMES_ON_DEMAND
    if manifest.game in games:
        return games[manifest.game], inspect_pack(games[manifest.game].pack, folder)
    if manifest.game:
        manifest.fault("game", f"There is no game {quoted(manifest.game)}. The games are: {', '.join(games)}.")
    return None, Reading(None, manifest.findings.faults, manifest.findings.notes)
