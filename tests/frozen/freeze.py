"""Adds the frozen logs that are missing. It never changes one that exists: see README.md."""

import gzip
import json
from pathlib import Path

from eonlog.games.kit import ALL
from eonlog.referee import commands
from tests.support.logs import GAME_IDS, GAMES, KEY, Play, eventful

FOLDER = Path(__file__).parent
_MOST_SEEDS = 400


def _to_the_end(game, seed, style):
    """`style` is a bot's level, or `default` for players who always give the prompt's default."""
    if style != "default":
        return Play.new(game, [f"bot:{style}"] * 2, seed).play()
    play = Play.new(game, seed=seed).fill_seats()
    play.answer = lambda seat: play.act(seat, play.match.prompt(seat).default)
    return play.play()


def _search(game, styles, fits, among=1):
    """The shortest of the first few matches whose outcome fits."""
    found = []
    for seed in range(_MOST_SEEDS):
        found += [play for style in styles if fits((play := _to_the_end(game, seed, style)).match.outcome)]
        if len(found) >= among:
            return min(found, key=lambda play: play.match.seq)
    raise LookupError(f"No match of {game} ended as wanted in {_MOST_SEEDS} seeds.")


def _rules(game):
    return _search(game, ["standard"], lambda end: end["reason"] == "rules" and len(end["winners"]) == 1, among=5)


def _tie(game):
    return _search(game, ["standard", "default", "random"], lambda end: len(end["winners"]) != 1)


def _turn_limit(game):
    return Play.new(game, ["open", "bot:standard"], 1, event_limit=24).fill_seats().play()


def _resignation(game):
    play = eventful(game, 2).play(4)
    play.run(commands.resign, 1)
    return play


def _abandoned(game):
    play = Play.new(game, ["open", "bot:standard"], 3).fill_seats()
    return play.idle(0, until=lambda: play.match.finished)


def _cancelled(game):
    """A fork, so that ancestors are frozen too."""
    play = Play.fork(Play.new(game, seed=4, event_limit=14).fill_seats().play().export(), 10, seed=5)
    play.fill_seats().play(5).run(commands.cancel, "Played by mistake")
    return play


def _half_played(game):
    seats = ["open", "open", "bot:standard"][: GAMES[game].seats[-1]]
    play = Play.new(game, seats, 6).fill_seats().play(45)
    return play.play(until=play.asked_players)


ENDINGS = {
    "rules": _rules,
    "tie": _tie,
    "turn_limit": _turn_limit,
    "resignation": _resignation,
    "abandoned": _abandoned,
    "cancelled": _cancelled,
    "half-played": _half_played,
}


def path_of(game, ending, folder=FOLDER):
    return folder / game / f"rules-{GAMES[game].rules}" / f"{ending}.jsonl.gz"


def view_path(log_path):
    return log_path.with_name(log_path.name.replace(".jsonl.gz", ".view.json.gz"))


def freeze(folder=FOLDER, games=GAME_IDS, endings=ENDINGS):
    """Gives the logs that it added."""
    added = []
    _add(folder / "public-key.txt", f"{KEY.public_key}\n".encode())
    for game in games:
        for ending in endings:
            if not (path := path_of(game, ending, folder)).exists():
                play = ENDINGS[ending](game)
                view = json.dumps(GAMES[game].view(play.match.state, ALL), indent=1)
                _add(view_path(path), gzip.compress(view.encode(), mtime=0))
                _add(path, gzip.compress(play.export().to_bytes(), mtime=0))
                added.append(path)
    return added


def _add(path, content):
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


if __name__ == "__main__":
    print("\n".join(f"Added {path.relative_to(FOLDER)}" for path in freeze()) or "Nothing is missing.")
