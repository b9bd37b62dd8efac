"""Points of Favor, the winner, and the measures by which Omens and Events pick out cults."""

from collections.abc import Iterable, Sequence

from eonlog.games.eschaton.state import LEGION_FAVOR, OMEN_FAVOR, State, sole_leader
from eonlog.games.eschaton.vocabulary import Comparison, Condition, Measure, Stat
from eonlog.games.kit import Result, leaders, slug

_HEADINGS = {"cultist": "cultists", "fiend": "fiends", "relic": "relics"}


def territory_favor(state: State) -> list[int]:
    favor = [0] * state.setup.seats
    for territory, cubes in state.cubes.items():
        if (seat := sole_leader(cubes)) is not None:
            favor[seat] += state.cards.territory[territory].favor
    return favor


def breakdown(state: State) -> list[dict[str, int]]:
    cards, options = state.cards, state.setup.options
    owned = [state.owned(seat) for seat in range(state.setup.seats)]
    legion = sole_leader([each.count(slug(cards.legion)) for each in owned]) if options.cult_legion else None
    tallies = []
    for seat, (cult, land) in enumerate(zip(state.cults, territory_favor(state), strict=True)):
        tally = {"territories": land, "omens": OMEN_FAVOR * len(cult.omens), "relics": 0, "fiends": 0, "cultists": 0}
        for card in filter(cards.favor.__contains__, owned[seat]):
            tally[_HEADINGS[cards.card[card].kind]] += cards.favor[card]
        if options.dark_favor:
            tally["dark_favor"] = cult.dark_favor
        if options.cult_legion:
            tally["cult_legion"] = LEGION_FAVOR if seat == legion else 0
        tallies.append(tally)
    return tallies


def score(state: State, contenders: Sequence[int]) -> Result:
    """A tie for first place leaves no winner."""
    tallies = breakdown(state)
    scores = [sum(tally.values()) for tally in tallies]
    first = leaders(scores, contenders)
    return Result(first if len(first) == 1 else [], scores, tallies)


def progress(state: State, condition: Condition) -> list[int]:
    """Each seat's figure in the condition's measure."""
    return [_measure(state, seat, condition) for seat in range(state.setup.seats)]


def qualifying(condition: Condition, figures: list[int]) -> list[int]:
    if condition.comparison is Comparison.FEWEST:
        return [seat for seat, figure in enumerate(figures) if figure == min(figures)]
    needed = condition.threshold if condition.comparison is Comparison.AT_LEAST else max(*figures, 1)
    return [seat for seat, figure in enumerate(figures) if figure >= needed]


def claimant(condition: Condition, figures: list[int]) -> int | None:
    """An Omen goes to a cult only if no other meets its condition."""
    seats = qualifying(condition, figures)
    return seats[0] if len(seats) == 1 else None


def _measure(state: State, seat: int, condition: Condition) -> int:
    cards, cult = state.cards, state.cults[seat]
    match condition.measure:
        case None:
            return int(seat == state.marker)
        case Measure.TERRITORIES:
            return len(state.dominated(seat))
        case Measure.STRONGHOLDS:
            return sum(bool(cards.territory[territory].bonus) for territory in state.dominated(seat))
        case Measure.PRESENCE:
            return sum(cubes[seat] > 0 for cubes in state.cubes.values())
        case Measure.CUBES:
            return sum(cubes[seat] for cubes in state.cubes.values())
        case Measure.CUBES_IN:
            return state.cubes[str(condition.subject)][seat]
        case Measure.KILLS:
            return cult.kills
        case Measure.CULTISTS | Measure.FIENDS | Measure.RELICS:
            return sum(_HEADINGS.get(cards.card[card].kind) == condition.measure for card in state.owned(seat))
        case Measure.COPIES_OF:
            return state.owned(seat).count(str(condition.subject))
        case Measure.AURAS:
            return len(cult.auras)
        case Measure.SACRIFICES:
            return len(cult.pyre)
        case Measure.CURSES:
            return cult.curses
        case Measure.FAVOR:
            return sum(breakdown(state)[seat].values())
        case Measure.ZEAL | Measure.DIVINATION | Measure.INFLUENCE | Measure.AGGRESSION:
            stat = Stat(condition.measure)
            return _printed(state, state.owned(seat), stat) - _printed(state, cult.pyre, stat)


def _printed(state: State, pile: Iterable[str], stat: Stat) -> int:
    printed = state.cards.printed
    return sum(printed[card].get(stat, 0) for card in pile)
