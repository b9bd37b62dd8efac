"""What a second pack changes, from the same seeds. These classes are the `against` part of `--json`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from eonlog.simulation.figures import Difference
from eonlog.simulation.matches import Summary
from eonlog.simulation.report import OUTCOME_LABELS, RESULTS, Report

_Measure: TypeAlias = Callable[[Summary], Sequence[float]]
"""What one match adds to a mean: a value, one for each of some seats, or none."""


@dataclass(frozen=True)
class SeatChange:
    seat: int
    wins: Difference
    mean_score: Difference


@dataclass(frozen=True)
class BotChange:
    bot: str
    wins: Difference
    mean_score: Difference


@dataclass(frozen=True)
class CardChange:
    """`wins` is None unless it was used with both packs."""

    id: str
    name: str
    matches: Difference
    wins: Difference | None


@dataclass(frozen=True)
class Section:
    """A table of differences, for people."""

    heading: str
    rows: dict[str, Difference]
    of_shares: bool = True


@dataclass(frozen=True)
class Comparison:
    """`report` is the second pack's own. `cards` are those that both packs have."""

    report: Report
    by_seat: list[SeatChange]
    by_bot: list[BotChange]
    length: dict[str, Difference]
    endings: dict[str, Difference]
    results: dict[str, Difference]
    cards: list[CardChange]

    @property
    def heading(self) -> str:
        return f"Against {self.report.terms['Pack']}, on the same seeds"

    @property
    def legend(self) -> str:
        return (
            f"A difference is the second pack's figure less the first's. * marks one whose {self.report.confidence:.0%}"
            " interval leaves out 0, which chance alone does now and then."
        )

    def sections(self) -> Iterator[Section]:
        sides: dict[str, SeatChange | BotChange] = {f"Seat {each.seat}": each for each in self.by_seat}
        sides |= {each.bot: each for each in self.by_bot}
        yield Section("Wins", {name: each.wins for name, each in sides.items()})
        yield Section("Mean score", {name: each.mean_score for name, each in sides.items()}, of_shares=False)
        yield Section("Mean length", {unit.capitalize(): each for unit, each in self.length.items()}, of_shares=False)
        outcomes = self.endings | self.results
        yield Section("Ending", {OUTCOME_LABELS.get(name, name): each for name, each in outcomes.items()})
        if self.cards:
            yield Section("Used in matches", {each.name: each.matches for each in self.cards})
            yield Section("Win rate", {each.name: each.wins for each in self.cards if each.wins})


def compare(reports: tuple[Report, Report], played: tuple[Sequence[Summary], Sequence[Summary]]) -> Comparison:
    first, second = reports

    def mean(measure: _Measure, *, of_shares: bool = False) -> Difference:
        return Difference.of(*([measure(match) for match in side] for side in played), of_shares=of_shares)

    share = partial(mean, of_shares=True)

    def standing(seats: Callable[[Summary], list[int]]) -> tuple[Difference, Difference]:
        wins = share(lambda match: [sum(map(match.credit, seats(match)))])
        return wins, mean(lambda match: [match.scores[seat] for seat in seats(match)])

    def of_seat(seat: int) -> SeatChange:
        return SeatChange(seat, *standing(lambda _: [seat]))

    def of_bot(bot: str) -> BotChange:
        return BotChange(bot, *standing(lambda match: [seat for seat, each in enumerate(match.bots) if each == bot]))

    def of_card(card: str, name: str, is_used: bool) -> CardChange:
        def credits(match: Summary) -> list[float]:
            return [match.credit(seat) for seat in range(first.seats) if (seat, card) in match.uses]

        return CardChange(card, name, share(lambda match: [bool(credits(match))]), share(credits) if is_used else None)

    def of_length(unit: str) -> Difference:
        return mean(lambda match: [match.length[unit]])

    def of_ending(reason: str) -> Difference:
        return share(lambda match: [match.reason == reason])

    def of_result(winners: int) -> Difference:
        return share(lambda match: [min(len(match.winners), 2) == winners])

    uses = {card.id: card.uses for card in second.cards}
    return Comparison(
        report=second,
        by_seat=[of_seat(each.seat) for each in first.by_seat],
        by_bot=[of_bot(each.bot) for each in first.by_bot],
        length={unit: of_length(unit) for unit in first.length},
        endings={reason: of_ending(reason) for reason in first.endings | second.endings},
        results={name: of_result(winners) for name, winners in RESULTS.items()},
        cards=[
            of_card(each.id, each.name, bool(each.uses and uses[each.id])) for each in first.cards if each.id in uses
        ],
    )
