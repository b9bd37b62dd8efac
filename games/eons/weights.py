"""The figures by which a bot judges. Worth is in points at the end of the match."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    eons_a_loss: float = 2.0
    """How long a seat takes to lose a body, and so to lower entropy."""
    income: float = 0.16
    """One Essence of income, for each eon left."""
    essence: float = 0.02
    essence_an_eon: float = 0.035
    plenty: float = 12.0
    """More Essence than this adds nothing to the whole."""
    cubes: float = 0.7
    """Cubes, as a share of their price."""
    unsold_price: float = 4.0
    harvest: float = 1.4

    rogue: float = 0.5
    """What is left of a planet's worth without an orbit: in play, when new, and when new in the last eon."""
    new_rogue: float = 0.45
    last_rogue: float = 0.15
    new_star: float = 0.4
    """The share of a new star's worth that is sure, and the share that needs it to last."""
    new_star_lasting: float = 0.6
    orbit_in_use: float = 2.5
    orbit_needed: float = 2.5
    orbit_spare: float = 0.4
    orbit_kept: float = 0.5
    """An orbit, when its star's fuel is harvested."""

    leader: float = 0.9
    """A point lost by the strongest rival, and by all the others."""
    others: float = 0.7
    haste: float = 0.4
    """Lowering entropy when ahead, and not doing so when behind near the end."""
    dread: float = 1.0
    rescue: float = 3.0
    """Putting the Focus on a rogue planet."""
    early_focus: float = 5.0
    """The gain for which the Focus moves before its last chance."""

    turn: float = 6.0
    """What any play uses up, in Essence, besides its cost."""
    cube_outlay: float = 1.0
    foresight: float = 0.5
    """The share of the next income that a hand is planned with."""
    worth_playing: float = 0.05
    worth_buying: float = 0.05
    worth_keeping: float = 1.0


STANDARD = Weights()
EXPERT = Weights(
    eons_a_loss=0.837,
    income=0.453,
    essence=0.0356,
    essence_an_eon=0.0301,
    plenty=27.9,
    cubes=0.559,
    unsold_price=2.69,
    harvest=1.54,
    rogue=0.56,
    new_rogue=0.395,
    last_rogue=0.0766,
    new_star=0.863,
    new_star_lasting=1.15,
    orbit_in_use=1.46,
    orbit_needed=3.06,
    orbit_spare=0.342,
    orbit_kept=0.646,
    leader=1.25,
    others=0.29,
    haste=0.294,
    dread=0.326,
    rescue=6.2,
    early_focus=2.11,
    turn=9.09,
    cube_outlay=0.931,
    foresight=0.443,
    worth_playing=0.0593,
    worth_buying=0.0426,
    worth_keeping=3.24,
)
