"""Tunes a bot's weights against a pool of opponents, by an evolution strategy with mirrored samples."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from math import exp, sqrt, tanh
from pkgutil import resolve_name
from random import Random
from statistics import fmean
from typing import Any

import click

from benchmarks.bots import credit, play
from eonlog.games.kit import Game, Result
from eonlog.games.kit.game import Bot
from eonlog.games.registry import installed_games

FIRST_SEED = 1_000_000
"""Lower seeds are kept for measuring."""


def scaled(weights: Any, steps: Sequence[float], size: float) -> Any:
    """Steps are in logarithms, so that weights of any size move alike and keep their signs."""
    pairs = zip(asdict(weights).items(), steps, strict=True)
    return replace(weights, **{name: value * exp(size * step) for (name, value), step in pairs})


def fitness(result: Result, seat: int) -> float:
    """A win, and the lead as a share of the scores, which says more in one match than the win alone."""
    mine, best_rival = result.scores[seat], max(score for each, score in enumerate(result.scores) if each != seat)
    return credit(result, seat) / 2 + tanh(3 * (mine - best_rival) / max(1, abs(mine) + abs(best_rival)))


def generation(
    game: Game[Any],
    bot_with: Callable[[Any], Bot],
    weights: Any,
    pool: Sequence[Bot],
    tables: Sequence[int],
    spread: float,
    random: Random,
) -> tuple[list[float], float]:
    """The way in which the weights gain, in standard errors, and the share of the matches won.

    At each table, two opposite changes of the weights meet the same rivals and the same deal.
    """
    slope, squares, credits = [0.0] * len(asdict(weights)), 0.0, []
    for seats in tables:
        steps = [random.gauss() for _ in slope]
        bots, seat, seed = random.choices(pool, k=seats), random.randrange(seats), random.randrange(FIRST_SEED, 2**40)
        results = []
        for size in (spread, -spread):
            bots[seat] = bot_with(scaled(weights, steps, size))
            results.append(play(game, bots, seed))
        gain = fitness(results[0], seat) - fitness(results[1], seat)
        slope = [total + gain * step for total, step in zip(slope, steps, strict=True)]
        squares += gain**2
        credits += [credit(result, seat) for result in results]
    return [total / (sqrt(squares) or 1) for total in slope], fmean(credits)


@click.command()
@click.argument("game_id", metavar="GAME", type=click.Choice(list(installed_games())))
@click.argument("bot", type=resolve_name)
@click.argument("start", metavar="WEIGHTS", type=resolve_name)
@click.option("--seats", multiple=True, type=int, help="May be repeated.  [default: the game's fewest]")
@click.option("--generations", default=30, show_default=True, type=click.IntRange(1))
@click.option("--pairs", default=100, show_default=True, type=click.IntRange(2), help="Of matches, in a generation.")
@click.option("--spread", default=0.4, show_default=True, help="How far a trial's weights stray, in logarithms.")
@click.option("--rate", default=0.1, show_default=True, help="How far the weights move for one standard error.")
@click.option("--seed", default=0, show_default=True)
def main(
    game_id: str,
    bot: Callable[..., Any],
    start: Any,
    seats: tuple[int, ...],
    generations: int,
    pairs: int,
    spread: float,
    rate: float,
    seed: int,
) -> None:
    """Tune BOT(sight, random, weights=) from WEIGHTS, a dataclass of floats. Give both as MODULE:NAME.

    The pool begins as the game's stand-in and the untuned bot, and every fifth generation joins it.
    """
    game, random, weights = installed_games()[game_id], Random(seed), start
    if not set(seats) <= set(game.seats):
        raise click.UsageError(f"{game.title} is for {game.seats[0]} to {game.seats[-1]} seats.")

    def bot_with(weights: Any) -> Bot:
        return partial(bot, weights=weights)

    pool = [game.bot_levels[game.stand_in_level], bot_with(start)]
    for number in range(1, generations + 1):
        tables = random.choices(seats or game.seats[:1], k=pairs)
        slope, share = generation(game, bot_with, weights, pool, tables, spread, random)
        # The steps shrink, so that the last generations' luck does not decide the result.
        weights = scaled(weights, slope, rate * (1 - 0.7 * number / generations))
        print(f"generation {number}: {share:.1%} of wins against a pool of {len(pool)}", flush=True)
        if number % 5 == 0:
            pool.append(bot_with(weights))
    print(f"{type(weights).__name__}({', '.join(f'{name}={value:.3g}' for name, value in asdict(weights).items())})")


if __name__ == "__main__":
    main()
