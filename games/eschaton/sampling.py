"""A whole table that agrees with what one seat has seen."""

from collections import Counter
from collections.abc import Mapping
from random import Random

from eonlog.games.eschaton import attributes
from eonlog.games.eschaton.cards import ARMAGEDDON, Cards
from eonlog.games.eschaton.state import (
    EVENT_PILE,
    HUMBLE_CARDS,
    STEP_STATS,
    STEPS,
    ActiveEvent,
    Cult,
    Options,
    OwedDeed,
    Phase,
    State,
    Step,
    Turn,
)
from eonlog.games.eschaton.view import CultView, DeedView, EschatonView, TurnView
from eonlog.games.eschaton.vocabulary import Bonus, Stat
from eonlog.games.kit import Prompt, Setup, Sight

_RULES = 2
"""A view does not give the version, and no rule of this game's own reads it."""


def sample_state(sight: Sight[EschatonView, Cards], random: Random) -> State:
    view, cards = sight.view, sight.pack
    state = State(
        Setup(len(view["cults"]), cards, Options(**dict.fromkeys(view["variants"], True)), _RULES),
        cults=[_cult(each, random) for each in view["cults"]],
        conclave=dict(view["conclave"]),
        arcana=[],
        cubes={territory: list(each["cubes"]) for territory, each in view["territories"].items()},
        plagues={territory: each["plagues"] for territory, each in view["territories"].items() if each["plagues"]},
        revealed=list(view["revealed"]),
        events=[ActiveEvent(each["card"], tuple(each["seats"])) for each in view["events"]],
        omen=view["omen"]["card"] if view["omen"] else None,
        phase=Phase.TURNS if view["turn"] else Phase.EVENT,
        round=view["round"],
        marker=view["marker"],
        turns_taken=sight.prompt.turn,
    )
    if view["turn"]:
        _restore_turn(state, view["turn"], sight.prompt)
    else:
        state.reveal_due = cards.event[state.events[-1].card].hasten
    if view["deed"]:
        state.deeds = _deeds(state, view["deed"])
        state.deeds_done = int(sight.prompt.decision.removeprefix("deed-"))
    arcana = Counter(cards.arcana) - Counter(state.turn.divined if state.turn else ())
    state.arcana = _shuffled(
        arcana - Counter(card for seat in state.turn_order() for card in state.owned(seat)), random
    )
    _build_event_deck(state, view["event_deck_size"], random)
    return state


def portent_is_due(revealed: list[str], cards: Cards) -> bool:
    """Whether the Omen or Armageddon of the Event deck's top pile is still to come."""
    return all(card in cards.event for card in revealed[len(revealed) // EVENT_PILE * EVENT_PILE :])


def _pile(counts: Mapping[str, int]) -> list[str]:
    return sorted(Counter(counts).elements())


def _shuffled(counts: Mapping[str, int], random: Random) -> list[str]:
    pile = _pile(counts)
    random.shuffle(pile)
    return pile


def _cult(shown: CultView, random: Random) -> Cult:
    unseen = _shuffled(shown["unseen"], random)
    return Cult(
        deck=unseen[: shown["deck_size"]],
        hand=list(shown["hand"] or sorted(unseen[shown["deck_size"] :])),
        discard=_pile(shown["discard"]),
        pyre=_pile(shown["pyre"]),
        auras=list(shown["auras"]),
        omens=list(shown["omens"]),
        pool=shown["pool"],
        curses=shown["curses"],
        kills=shown["kills"],
        dark_favor=shown["breakdown"].get("dark_favor", 0),
    )


def _build_event_deck(state: State, size: int, random: Random) -> None:
    """The piles that are left, each with its one portent unless that has been revealed."""
    cards = state.cards
    events, omens = (
        _shuffled({card: 1 for card in kind if card not in state.revealed}, random)
        for kind in (cards.event, cards.omen)
    )
    due = portent_is_due(state.revealed, cards)
    while left := size - len(state.event_deck):
        pile = [ARMAGEDDON if left <= EVENT_PILE else omens.pop()] if due else []
        pile += [events.pop() for _ in range((left % EVENT_PILE or EVENT_PILE) - len(pile))]
        state.event_deck += random.sample(pile, len(pile))
        due = True
    state.boxed = sorted(events + omens)


def _deeds(state: State, shown: DeedView) -> list[OwedDeed]:
    """The deed that is asked and those after it on its card. Of like deeds in a row, it is taken to be the first."""
    card, cards = shown["card"], state.cards
    seats = [shown["seat"]] if state.turn else state.events[-1].seats
    deeds = (cards.edict[card] if state.turn else cards.event[card]).deeds
    owed = [OwedDeed(seat, card, each) for seat in seats for deed in deeds for each in deed.one_target_at_a_time()]
    asked = [(each.seat, each.deed.verb.value, each.deed.amount) for each in owed]
    return owed[asked.index((shown["seat"], shown["verb"], shown["amount"])) :]


def _restore_turn(state: State, shown: TurnView, prompt: Prompt) -> None:
    cards, step = state.cards, Step(shown["step"])
    turn = state.turn = Turn(
        shown["seat"],
        step,
        unused=list(shown["unused"]),
        used=list(shown["used"]),
        bonuses=[bonus for card in shown["used"] if card in cards.edict for bonus in cards.edict[card].bonus],
        divined=list(shown["divined"] or ()),
        marched=dict(shown["marched"]),
        advanced=dict(shown["advanced"]),
        slaughter_left=None if shown["slaughter_left"] is None else dict(shown["slaughter_left"]),
    )
    if STEPS.index(step) >= STEPS.index(Step.INFLUENCE):
        turn.counted_curses = state.cults[turn.seat].curses
    # A view gives the totals, but not which territories and burnt Edicts added to them. A total that stops at 0 hides
    # how far it is short, so it may take several steps to make up.
    while short := [
        (stat, gap)
        for stat, total in attributes.totals(state).items()
        if (gap := shown["totals"].get(stat, total) - total)
    ]:
        turn.bonuses += [Bonus(stat, max(-9, min(gap, 9))) for stat, gap in short]
    kind, _, numbers = prompt.decision.partition("-")
    if kind in ("play", *STEPS):
        turn.revealed = int(numbers.partition("-")[0])
    else:
        turn.revealed = len(turn.unused) + len(turn.used)
        if state.setup.options.humble_fervor:
            turn.revealed = min(turn.revealed, HUMBLE_CARDS - shown["left"][Stat.ZEAL])
    for stat in STEP_STATS[step]:
        spent = shown["divined_count"] if stat is Stat.DIVINATION else 0
        if stat not in (Stat.DIVINATION, Stat.SCOUR):
            spent = shown["totals"][stat] - shown["left"][stat]
        if spent:
            turn.spent[stat] = spent
