"""Positions for the tests of Eschaton. Seat 0 is the one under test."""

from eonlog.games.eschaton import GAME, turns
from eonlog.games.eschaton.state import CUBES, Cult, Phase
from eonlog.games.kit import PUBLIC, Sandbox

CARDS = GAME.standard_pack.contents
CITADEL, CITY, ROAD, MIRE = "the-citadel", "the-old-city", "the-great-road", "the-wretched-mire"
ISLE, THRONE, WOOD = "the-isle-of-storms", "the-hollow-throne", "gallows-wood"


def cleared(*, seats=2, options=None, pack=None, cubes=None, plagues=None, arcana=None, rival=None, **cult):
    """Round 2, with nothing on the table but what is given. `cult` and `rival` fill in seats 0 and 1."""
    box = Sandbox(GAME, seats, options=options, pack=pack)
    state = box.state
    state.turn, state.round, state.marker = None, 2, 0
    state.cults = [Cult(**cult), Cult(**(rival or {})), *(Cult() for _ in range(seats - 2))]
    state.cubes = {territory: list((cubes or {}).get(territory, [0] * seats)) for territory in state.cubes}
    state.plagues = dict(plagues or {})
    if arcana is not None:
        state.arcana = list(arcana)
    for seat, each in enumerate(state.cults):
        each.pool = CUBES - sum(state.garrisons(seat).values())
    return box


def start_turn(box, *hand):
    box.state.cults[0].hand = list(hand)
    box.state.cults[1].hand = ["initiate"]
    box.run(lambda table: (turns.begin(table, 0), turns.play_on(table)))
    return box


def turn_with(*hand, **position):
    return start_turn(cleared(**position), *hand)


def reveal(box, *cards, omen=None):
    """Open a round, with seat 0 first, on these cards of the Event deck."""
    state = box.state
    state.turn, state.phase, state.marker = None, Phase.ROUND_END, box.setup.seats - 1
    state.event_deck = [*cards, "armageddon"]
    state.omen = omen or state.omen
    box.resolve()
    return box


def actions(box, verb="", seat=0):
    prompt = box.prompt(seat)
    return [action.id for action in prompt.actions if action.id.startswith(verb)] if prompt else []


def most(box, action):
    return box.prompt(0).action(action).fields[-1].max


def totals(box):
    return {stat: amount for stat, amount in box.view(PUBLIC)["turn"]["totals"].items() if amount}


def left(box, stat):
    return box.view(PUBLIC)["turn"]["left"][stat]


def play_defaults(box, until):
    while not box.ended and not until():
        if waiting := box.waiting_for():
            default = box.prompt(waiting[0]).default
            box.act(waiting[0], default.action, **default.args)
        else:
            box.resolve()


def stored(box, kind):
    return [effect for event in box.history for effect in event if effect["type"] == kind]
