"""The figures that `expert` judges by. Worths are in points."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    meld: float = 2.8
    """A step toward going out."""
    filler: float = 0.45
    """Any Advance in hand, since it helps to fill a meld."""
    age: float = 1.7
    """The lowest Age in hand of the aspect that comes next, if it is of the pack's lowest level."""
    level: float = 0.9
    """The power by which an Age's worth falls with its level."""
    later_age: float = 0.75
    """The share that an Age keeps for each meld that has to come before it."""
    spare_age: float = 0.3
    playable: float = 0.6
    """Holding a whole meld."""
    last_meld: float = 1.0
    """Each level of a playable Age, when the turn is the last."""
    overflow: float = 1.2
    """The cost of each card over the hand limit."""
    crowding: float = 0.3
    """The cost of each card kept that the next Discovery would put over it."""
    hoarding: float = 1.2
    """The share of the rivals' gain from an Advance that counts against melding it just before a reshuffle."""

    pace: float = 1.25
    """Turns a meld."""
    stranded: float = 0.5
    """The turns before the end in which a card kept in hand is as likely as not to stay there."""
    reach: float = 1.1
    """How much more than its even share of the cards that it wants a seat gets hold of."""
    exemplary: float = 0.5
    """The chance of collecting a set in hand, against that of collecting it at all."""
    guard: float = 0.5
    """A level that wins no lead yet, against the chance that it will matter."""

    envy: float = 0.8
    """The share of the rivals' mean gain that counts as a loss."""
    margin: float = 0.15
    """The least that a trade has to gain."""
    asking: float = 0.2
    """What a rival is thought to want out of a trade."""
    grudge: float = 1.0
    """And how much of the other side's visible gain, shared among the seats."""
    doubt: float = 0.25
    """The spread of those guesses."""
    rival_age: float = 0.45
    """What a rival is thought to see in an Age that it is offered."""
    rival_keeps: float = 0.6
    """And in one that it is asked for."""
    repeat: float = 0.5
    """The share of an offer's promise that is left for each like it in this turn."""


UNTUNED = Weights()
TUNED = Weights(
    meld=2.48,
    filler=0.394,
    age=2.51,
    level=0.647,
    later_age=0.384,
    spare_age=0.536,
    playable=0.427,
    last_meld=0.94,
    overflow=1.87,
    crowding=0.301,
    hoarding=1.67,
    pace=1.74,
    stranded=0.267,
    reach=1.01,
    exemplary=0.351,
    guard=0.328,
    envy=1.49,
    margin=0.171,
    asking=0.223,
    grudge=2.34,
    doubt=0.188,
    rival_age=0.157,
    rival_keeps=0.396,
    repeat=0.541,
)
"""From `benchmarks.tuning`. docs/reference/bots.md has the command."""
