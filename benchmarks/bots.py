"""A bot's share of wins and its CPU time, against other levels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from random import Random
from time import process_time
from typing import Any

import click

from eonlog.games.kit import Answer, Game, Result, Sandbox, Sight
from eonlog.games.kit.game import Bot
from eonlog.games.registry import installed_games
from eonlog.simulation.figures import Share


def play(game: Game[Any], bots: Sequence[Bot], seed: int) -> Result:
    levels = {str(seat): bot for seat, bot in enumerate(bots)}
    seated = replace(game, bots=levels, stand_in=None)
    return Sandbox(seated, len(bots), seed, pack=game.standard_pack).play_out(list(levels))


def credit(result: Result, seat: int) -> float:
    return 1 / len(result.winners) if seat in result.winners else 0.0


@dataclass
class Watched:
    """A bot for one match, with the CPU time of each decision. Prompts that begin with the verb `lot` go by lot."""

    bot: Bot
    lot: str | None
    seconds: list[float] = field(default_factory=list)
    drawn: list[str] = field(default_factory=list)

    def __call__(self, sight: Sight[Any, Any], random: Random) -> Answer | None:
        if sight.prompt.actions[0].id.partition(":")[0] == self.lot:
            answer = sight.prompt.sample(random)
            self.drawn.append(answer.action)
            return answer
        began = process_time()
        chosen = self.bot(sight, random)
        self.seconds.append(process_time() - began)
        return chosen


@click.command()
@click.argument("game_id", metavar="GAME", type=click.Choice(list(installed_games())))
@click.argument("levels", nargs=-1, required=True)
@click.option("--matches", default=400, show_default=True, type=click.IntRange(1))
@click.option("--seed", default=0, show_default=True, help="Of the first match. Tuning uses none below a million.")
@click.option("--by-lot", metavar="VERB", help="Draw this choice at random for every seat, and report its wins.")
def main(game_id: str, levels: tuple[str, ...], matches: int, seed: int, by_lot: str | None) -> None:
    """Play LEVELS, one for each seat, against each other. They move on by one seat with every match."""
    game = installed_games()[game_id]
    if len(levels) not in game.seats or not set(levels) <= set(game.bot_levels):
        raise click.UsageError(f"Name {game.seats[0]} to {game.seats[-1]} of: {', '.join(game.bot_levels)}.")
    wins: dict[str, list[float]] = defaultdict(list)
    seconds: dict[str, list[float]] = defaultdict(list)
    for number in range(matches):
        seating = [levels[(seat - number) % len(levels)] for seat in range(len(levels))]
        bots = [Watched(game.bot_levels[level], by_lot) for level in seating]
        result = play(game, bots, seed + number)
        for seat, (level, bot) in enumerate(zip(seating, bots, strict=True)):
            seconds[level] += bot.seconds
            for name in (level, *bot.drawn):
                wins[name].append(credit(result, seat))
    for name, credits in sorted(wins.items(), key=lambda each: (each[0] not in seconds, each[0])):
        share = Share.of(sum(credits), len(credits))
        line = f"{name}: wins {share.share:.1%} ({share.low:.1%} to {share.high:.1%}) of {len(credits)}"
        if spent := seconds.get(name):
            line += f"; CPU {sum(spent) / len(credits):.3f} s a match, {max(spent):.3f} s in its longest decision"
        print(line)


if __name__ == "__main__":
    main()
