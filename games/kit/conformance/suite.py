"""Runs the checks on a game."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import msgspec

from eonlog.games.kit.conformance.answers import check_answers
from eonlog.games.kit.conformance.failure import Check
from eonlog.games.kit.conformance.playing import play
from eonlog.games.kit.conformance.replaying import check_replay
from eonlog.games.kit.conformance.rewinding import check_rewinds
from eonlog.games.kit.conformance.sampling import check_sample
from eonlog.games.kit.conformance.showing import check_declaration, check_narration, check_score, check_views
from eonlog.games.kit.conformance.taking_back import check_take_backs
from eonlog.games.kit.conformance.trial import DEFAULTS, Trial
from eonlog.games.kit.conformance.twins import Twins, follow, ways_to_branch
from eonlog.games.kit.game import ALL, PUBLIC, Game, Setup, Viewer
from eonlog.games.kit.packs.pack import Pack
from eonlog.games.kit.search import Searcher, hurried

MOST_EVENTS = 20_000
_TWIN_STEPS = 24
_ATTEMPTS_A_TWIN = 8


@dataclass
class Tally:
    """How much was checked. `twins` counts pairs that differed, and that some viewer could not tell apart."""

    matches: int = 0
    events: int = 0
    positions: int = 0
    answers: int = 0
    twins: int = 0
    take_backs: int = 0
    samples: int = 0
    rewinds: int = 0


def check_game(
    game: Game[Any],
    seats: int | Iterable[int] | None = None,
    options: Mapping[str, Any] | None = None,
    *,
    pack: Pack[Any] | None = None,
    rules: int | None = None,
    seed: int = 0,
    rounds: int = 1,
    positions: int = 8,
    twins: int = 6,
    most_events: int = MOST_EVENTS,
) -> Tally:
    """Check a game, or raise `Nonconformance`. Without `seats`, at every seat count that the options allow.

    Without `rules`, under every version of them, the newest first: matches keep the one that they began with.

    A round plays a match at random, one of defaults, and one for each further bot level, with the seeds `seed`,
    `seed + 1` and so on. Every event is checked. The dearer checks run where a verb is first offered and at
    `positions` more places in each match, `twins` twins of each match are followed, and play is undone at random.
    A `Searcher` is hurried. Its match, like that of a level above the stand-in, checks the bot and not the rules again.
    """
    pack = pack or game.standard_pack
    game = hurried(game)
    levels = list(game.bot_levels)
    above_stand_in = levels[levels.index(game.stand_in_level) + 1 :]
    experts = [level for level, bot in game.bots.items() if isinstance(bot, Searcher) or level in above_stand_in]
    counts = game.seats if seats is None else [seats] if isinstance(seats, int) else seats
    setups = [_setup(game, each, options, pack, rules) for each in counts]
    refusals = [game.refuse_setup(setup) for setup in setups]
    if all(refusals) or (seats is not None and any(refusals)):
        raise ValueError(next(filter(None, refusals), "no seat count was given"))
    if rules is None:  # An older version may refuse what the newest allows.
        setups += [replace(setup, rules=older) for older in range(game.rules - 1, 0, -1) for setup in setups]
    tally = Tally()
    check_declaration(Trial(game, setups[0], pack, "no", seed))
    for setup in (setup for setup in setups if not game.refuse_setup(setup)):
        for each_seed in range(seed, seed + rounds):
            styles = ("random", DEFAULTS, *(level for level in game.bots if level not in experts))
            trials = [play(Trial(game, setup, pack, style, each_seed), most_events) for style in styles]
            for trial in trials:
                _check_trial(trial, positions, tally)
            tally.twins += _check_twins(trials, twins)
            tally.take_backs += sum(map(check_take_backs, trials))
            tally.rewinds += sum(map(check_rewinds, trials))
            for level in experts:
                _check_expert(play(Trial(game, setup, pack, level, each_seed), most_events), positions, tally)
    return tally


def make_twins(
    game: Game[Any],
    seats: int,
    options: Mapping[str, Any] | None = None,
    *,
    pack: Pack[Any] | None = None,
    seed: int = 0,
    viewer: Viewer | None = None,
    within: int = 60,
) -> Iterator[Twins]:
    """Twins to repeat the test with elsewhere, each at most `within` steps long. Take as many as you need.

    Swapped cards, other choices and other rolls take turns, where the game has them. Without `viewer`, each twin has
    a seat or the public, at random.
    """
    pack = pack or game.standard_pack
    for each_seed in count(seed):
        trial = play(Trial(game, _setup(game, seats, options, pack), pack, "random", each_seed), MOST_EVENTS)
        del trial.positions[within + 1 :]
        trial.shuffles = {use: pile for use, pile in trial.shuffles.items() if use < trial.positions[-1].uses}
        trial.rolls = {use: roll for use, roll in trial.rolls.items() if use < trial.positions[-1].uses}
        found = False
        for maker in ways_to_branch(trial) * 4:
            branches = filter(None, (maker(trial) for _ in range(_ATTEMPTS_A_TWIN)))
            viewers = [viewer] if viewer else trial.viewers
            if pairs := next(filter(None, (follow(trial, each, viewers, within + 1) for each in branches)), None):
                found = True
                yield trial.random.choice(pairs)
        if not found:
            return


def _setup(
    game: Game[Any], seats: int, options: Mapping[str, Any] | None, pack: Pack[Any], rules: int | None = None
) -> Setup[Any, Any]:
    if seats not in game.seats:
        raise ValueError(f"{game.title} is for {game.seats[0]} to {game.seats[-1]} seats, not {seats}")
    return Setup(seats, pack.contents, msgspec.convert(options or {}, game.options), game.rules_version(rules))


def _check_trial(trial: Trial, positions: int, tally: Tally) -> None:
    length = len(trial.positions)
    sampled = {0, length - 1, *trial.novel, *trial.random.sample(range(length), min(positions, length))}
    check_replay(trial, sampled)
    check_narration(trial, sampled)
    for index in sorted(sampled):
        asked = [Viewer(seat) for seat in trial.prompts(trial.positions[index].state)]
        some = {*asked[:1], trial.random.choice(trial.viewers), trial.random.choice((PUBLIC, ALL))}
        check_views(trial, index, [each for each in (*trial.viewers, ALL) if each in some or index in (0, length - 1)])
        check_score(trial, index)
        tally.answers += check_answers(trial, index)
        tally.samples += check_sample(trial, index)
    tally.matches += 1
    tally.events += length
    tally.positions += len(sampled)


def _check_expert(trial: Trial, positions: int, tally: Tally) -> None:
    length = len(trial.positions)
    for index in sorted({*trial.novel, *trial.random.sample(range(length), min(positions, length))}):
        tally.samples += check_sample(trial, index, with_bot=True)
    tally.matches += 1
    tally.events += length


def _check_twins(trials: list[Trial], wanted: int) -> int:
    compared = 0
    for trial in trials:
        found = 0
        for maker in ways_to_branch(trial) * (wanted * _ATTEMPTS_A_TWIN // 2):
            if found < wanted and (branch := maker(trial)):
                seats = trial.random.sample(trial.viewers[:-1], min(2, trial.setup.seats))
                found += bool(follow(trial, branch, [*seats, PUBLIC], _TWIN_STEPS))
        compared += found
    has_secrets = any("secret" in each for trial in trials for position in trial.positions for each in position.effects)
    if has_secrets and compared < wanted:
        cause = f"only {compared} twins of {wanted} could be compared; does `mask` hide all that is secret?"
        raise trials[0].spot(0).failure(Check.TWINS, cause)
    return compared
