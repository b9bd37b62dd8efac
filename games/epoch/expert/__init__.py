"""The `expert` bot. It counts the cards, races to go out on low Ages, and asks for what it lacks."""

from random import Random
from statistics import fmean

from eonlog.games.epoch import scribe
from eonlog.games.epoch.appraisal import without
from eonlog.games.epoch.cards import Cards
from eonlog.games.epoch.expert.prospects import Horizon, Prospects
from eonlog.games.epoch.expert.trading import trade
from eonlog.games.epoch.expert.weights import TUNED, Weights
from eonlog.games.epoch.exploration import AGES_TO_EXPLORE
from eonlog.games.epoch.sampling import sample_state
from eonlog.games.epoch.scoring import score
from eonlog.games.epoch.state import Meld
from eonlog.games.epoch.view import EpochView
from eonlog.games.kit import Answer, Prompt, Sight, Table
from eonlog.games.kit.chance import Chance


def expert(sight: Sight[EpochView, Cards], random: Random, weights: Weights = TUNED) -> Answer | None:
    own = Prospects(Horizon(sight.view, sight.pack, weights), sight.seat)
    match sight.view["phase"]:
        case "trade":
            return trade(own, sight.prompt)
        case "age":
            if exploration := _explore(own):
                return exploration
            meld = _best_meld(own, sight.prompt)
            if meld is None or (own.going_out and _ends_in_defeat(sight, meld, random)):
                return Answer("pass")
            return Answer(f"meld:{meld.age}", {"advances": list(meld.advances)})
        case "end":
            excess = len(own.held) - sight.pack.hand_limit
            return _explore(own) or Answer("discard", {"cards": own.least_missed(own.held, excess)})


def _explore(own: Prospects) -> Answer | None:
    view = own.horizon.view
    ages, to_draw = own.cards.ages_in(own.held), own.horizon.unseen if view["deck_size"] else view["discards"]
    if len(ages) < AGES_TO_EXPLORE or not to_draw:
        return None
    spare = own.least_missed(ages, AGES_TO_EXPLORE)
    kept = without(own.held, spare)
    gain = own.hand(kept) + fmean(own.gains(kept, to_draw).values()) - own.hand(own.held)
    # Spare Ages are no use after the last meld, or once they have been discarded.
    if view["phase"] == "end" or own.closing == 1:
        gain += AGES_TO_EXPLORE * own.weights.spare_age
    return Answer("explore", {"ages": spare}) if gain > 0 else None


def _best_meld(own: Prospects, prompt: Prompt) -> Meld | None:
    """None if the hand is worth more kept."""
    cards, weights = own.cards, own.weights
    ages, advances = cards.ages_in(own.held), cards.advances_in(own.held)
    playable = [card for card in ages if prompt.action(f"meld:{card}")]
    melds = own.best_melds(advances, max((cards.age[card].level for card in playable), default=0))

    def left_over(ages: list[str], advances: int, aspect: str | None) -> float:
        excess = len(ages) + advances - cards.hand_limit
        squeeze = weights.overflow * max(excess, 0) + weights.crowding * max(excess + cards.discovery_cards, 0)
        return (own.ages(ages, advances, aspect) - squeeze) * (1 - own.closing)

    options: list[tuple[float, Meld | None]] = [(left_over(ages, len(advances), own.record["next_aspect"]), None)]
    for card in playable:
        age = cards.age[card]
        gain, picked = melds[age.level]
        gain += weights.meld + left_over(without(ages, [card]), len(advances) - age.level, age.aspect.opposite)
        options.append((gain, Meld(card, picked)))
    return max(options, key=lambda option: option[0])[1]


def _ends_in_defeat(sight: Sight[EpochView, Cards], meld: Meld, random: Random) -> bool:
    """Whether going out with this meld would lose even if no rival melded, with time left to find a better one."""
    view, state = sight.view, sample_state(sight, random)
    for seat, each in enumerate(state.seats):
        each.chosen = meld if seat == sight.seat else None
    # Going out ends the match, so no chance is drawn.
    scribe.resolve(Table(state, Chance(b"")))
    return view["turn"] < view["turn_limit"] and sight.seat not in score(state, range(len(state.seats))).winners
