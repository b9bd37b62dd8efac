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
