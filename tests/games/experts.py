"""What the tests of sampling and of `expert` share."""

from random import Random

from eonlog.games.kit import Sight, Viewer, clone


def sight_of(game, state, seat):
    return Sight(seat, game.view(state, Viewer(seat)), game.prompt(state, seat), state.setup.pack)


def masked(game, state, seat):
    copy = clone(state)
    game.mask(copy, Viewer(seat))
    return copy


def questions(box, levels):
    """Each seat that is asked, as the match is played to its end."""
    while not box.ended:
        yield from box.waiting_for()
        box.step(levels)


def same_choice(game, state, twin, seat):
    bot = game.bots["expert"]
    return bot(sight_of(game, state, seat), Random(1)) == bot(sight_of(game, twin, seat), Random(1))
