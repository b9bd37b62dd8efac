"""Every installed game, at every seat count and with each option."""

from dataclasses import fields, replace
from importlib.metadata import entry_points

import msgspec
import pytest

from eonlog.games.kit import Setup
from eonlog.games.kit.conformance import check_game
from eonlog.games.registry import installed_games

GAMES = installed_games()


def other_values(option, default):
    """What an option can be besides its default: all the choices, or the ends of a range."""
    match option:
        case msgspec.inspect.Metadata():
            return other_values(option.type, default)
        case msgspec.inspect.BoolType():
            values = [True, False]
        case msgspec.inspect.EnumType():
            values = list(option.cls)
        case msgspec.inspect.LiteralType():
            values = option.values
        case msgspec.inspect.IntType():
            values = [option.ge, option.le]
    return [value for value in values if value != default]


def variants(game):
    if not fields(game.options):
        return []
    options = msgspec.inspect.type_info(game.options).fields
    return [{each.name: value} for each in options for value in other_values(each.type, each.default)]


def seat_counts(game, options):
    return [seats for seats in game.seats if not refused(game, seats, options)]


def refused(game, seats, options):
    setup = Setup(seats, game.standard_pack.contents, msgspec.convert(options, game.options), game.rules)
    return game.refuse_setup(setup)


def cases(pick):
    for game in GAMES.values():
        for seats in seat_counts(game, {}):
            yield pytest.param(game, seats, {}, id=f"{game.id}-{seats}")
        for number, options in enumerate(variants(game)):
            seats = pick(seat_counts(game, options), number)
            yield pytest.param(game, seats, options, id=f"{game.id}-{seats}-{'-'.join(options)}")


def test_every_game_loads():
    assert GAMES.broken == {}
    assert set(GAMES) == {entry.name for entry in entry_points(group="eonlog.games")}


@pytest.mark.parametrize(("game", "seats", "options"), list(cases(lambda counts, _: counts[0])))
def test_a_game_conforms(game, seats, options):
    rules = None
    if options or seats > game.seats[0]:
        # A table of experts is dear, and so is each version of the rules, so the check in depth plays the others.
        rules = game.rules
        game = replace(game, bots={level: bot for level, bot in game.bots.items() if level != "expert"})
    tally = check_game(game, seats, options, rules=rules, positions=3, twins=4)
    assert tally.twins
    assert tally.take_backs
    assert tally.rewinds


@pytest.mark.slow
@pytest.mark.parametrize(("game", "seats", "options"), list(cases(lambda counts, n: counts[-1 - n % len(counts)])))
def test_a_game_conforms_in_depth(game, seats, options):
    assert check_game(game, seats, options, seed=1, positions=8, twins=10).twins
