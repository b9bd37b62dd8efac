"""The figures that `expert` judges by. Worths are in Favor."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    aggression: float = 1.1
    """A turn's first point of Aggression."""
    aggression_power: float = 0.72
    """The power by which a turn's worth grows with its Aggression."""
    influence: float = 0.45
    """A turn's first point of Influence, at the end of the match."""
    investment: float = 0.1
    """What that gains for each round that is left."""
    influence_power: float = 0.78
    arcanum: float = 3.0
    """A card kept from a large Divination, at the end of the match."""
    early_arcanum: float = 0.15
    """What that gains for each round that is left."""
    choice: float = 2.5
    """The cards that have to be divined for each one kept, to get most of that."""
    inspire: float = 0.35
    deeds: float = 1.3
    """An Edict's deeds, against what `standard` thinks of them."""
    zeal: float = 0.85
    """The share of a deck's Zeal that comes up in time to draw a card."""
    growth: float = 0.4
    """The cards that the deck will have gained on average, for each round that is left."""
    quality: float = 0.7
    """What each of those has of Aggression, Influence and Divination."""
    delay: float = 0.5
    """The passes through the deck before a new card first comes up."""
    thinning: float = 1.0
    """A sacrifice, against the use of the card in this turn."""

    land: float = 0.8
    """The share of a territory's Favor that counts while the end is not yet in sight."""
    stronghold: float = 1.0
    """A territory's bonus, against what `standard` thinks of it."""
    spread: float = 1.3
    """The cubes by which a lead may swing in one round."""
    fog: float = 0.12
    """What that grows by for each round that is left."""
    foothold: float = 1.5
    """The cubes that it is worth to be in a territory, and so able to Bolster there."""
    border: float = 0.7
    """And to be next to it."""
    frontier: float = 0.08
    """The share of a territory's Favor that goes to the only garrison next to it."""
    cube: float = 0.08
    """Any cube on the map."""
    march: float = 0.5
    """The share of a March's gain that counts, since Aggression could have made it too."""
    plague: float = 0.7
    curse: float = 0.55
    """For each round that is left."""
    dispel: float = 1.0
    omen: float = 1.0
    omen_spread: float = 1.0
    envy: float = 1.0
    """The share of the rivals' mean gain that counts as a loss."""
