"""What a simulation found. These classes, field for field, are the output of `--json`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from eonlog.games.kit import plural
from eonlog.simulation.figures import CONFIDENCE, Share, Spread
from eonlog.simulation.matches import Plan, Summary


@dataclass(frozen=True)
class Standing:
    """`fair_share` is what `wins` would be if seat and skill made no difference."""

    wins: Share
    fair_share: float
    mean_score: float


@dataclass(frozen=True)
class SeatStanding(Standing):
    seat: int


@dataclass(frozen=True)
class BotStanding(Standing):
    """The CPU figures are for one seat. They alone differ between two runs of one seed."""

    bot: str
    cpu_seconds_a_match: float
    most_cpu_seconds_a_decision: float

    @property
    def cpu_figures(self) -> list[str]:
        return [f"{self.cpu_seconds_a_match:.3f}", f"{self.most_cpu_seconds_a_decision:.3f}"]


@dataclass(frozen=True)
class CardRecord:
    """`matches` are those in which it was used. `wins` counts each seat that used it once a match, if any did."""

    id: str
    name: str
    kind: str
    uses: int
    matches: Share
    wins: Share | None


@dataclass(frozen=True)
class Report:
    game: str
    title: str
    rules: int
    pack: str
    pack_hash: str
    options: dict[str, Any]
    seats: int
    bots: list[str]
    matches: int
    seed: int
    confidence: float
    by_seat: list[SeatStanding]
    by_bot: list[BotStanding]
    endings: dict[str, Share]
    results: dict[str, Share]
    length: dict[str, Spread]
    cards: list[CardRecord]
    unused_cards: list[str]

    @property
    def heading(self) -> str:
        return f"{self.title}: {plural(self.matches, 'match', 'matches')} of {plural(self.seats, 'seat')}"

    @property
    def terms(self) -> dict[str, str]:
        options = ", ".join(f"{name}={str(value).lower()}" for name, value in self.options.items())
        terms = {"Bots": ", ".join(self.bots), "Pack": f"{self.pack} ({self.pack_hash[:12]})", "Seed": str(self.seed)}
        return terms | {"Options": options} if options else terms


def report_on(plan: Plan, played: Sequence[Summary]) -> Report:
    total, seats = len(played), range(len(plan.bots))
    fair = sum(bool(match.winners) for match in played) / total / len(seats)

    def standing(places: list[tuple[Summary, int]]) -> tuple[Share, float, float]:
        wins = Share.of(sum(match.credit(seat) for match, seat in places), total)
        mean_score = fmean(match.scores[seat] for match, seat in places)
        return wins, round(fair * len(places) / total, 4), round(mean_score, 1)

    def bot_standing(bot: str) -> BotStanding:
        places = [(match, seat) for match in played for seat in seats if match.bots[seat] == bot]
        thinking = [match.thinking[seat] for match, seat in places]
        mean, longest = fmean(each.total for each in thinking), max(each.longest for each in thinking)
        return BotStanding(*standing(places), bot, round(mean, 6), round(longest, 6))

    reasons = Counter({"rules": 0, "turn_limit": 0})
    reasons.update(match.reason for match in played)
    winners = Counter(min(len(match.winners), 2) for match in played)
    cards = _card_records(plan, played)
    return Report(
        game=plan.game.id,
        title=plan.game.title,
        rules=plan.game.rules_version(plan.rules),
        pack=plan.pack.name,
        pack_hash=plan.pack_hash,
        options=plan.full_options(),
        seats=len(seats),
        bots=list(plan.bots),
        matches=total,
        seed=plan.seed,
        confidence=CONFIDENCE,
        by_seat=[SeatStanding(*standing([(match, seat) for match in played]), seat) for seat in seats],
        by_bot=[bot_standing(bot) for bot in dict.fromkeys(plan.bots)],
        endings={reason: Share.of(count, total) for reason, count in reasons.items()},
        results={name: Share.of(winners[n], total) for name, n in RESULTS.items()},
        length={unit: Spread.of([match.length[unit] for match in played]) for unit in played[0].length},
        cards=cards,
        unused_cards=[card.id for card in cards if not card.uses],
    )


def _card_records(plan: Plan, played: Sequence[Summary]) -> list[CardRecord]:
    uses: Counter[str] = Counter()
    matches: Counter[str] = Counter()
    credits: defaultdict[str, list[float]] = defaultdict(list)
    for match in played:
        matches.update({card for _, card in match.uses})
        for (seat, card), count in match.uses.items():
            uses[card] += count
            credits[card].append(match.credit(seat))
    return [
        CardRecord(
            card,
            entry["name"],
            kind,
            uses[card],
            Share.of(matches[card], len(played)),
            Share.of(sum(credits[card]), len(credits[card])) if credits[card] else None,
        )
        for kind in (plan.game.card_use.kinds if plan.game.card_use else ())
        for entry in plan.pack.catalogue
        if entry["kind"] == kind and (card := entry["id"])
    ]


RESULTS = {"one_winner": 1, "shared": 2, "no_winner": 0}
"""By the count of winners, up to 2."""
CPU_HEADINGS = ("Bot", "CPU s a match", "Longest decision")
OUTCOME_LABELS = {
    "rules": "By the rules",
    "turn_limit": "At the turn limit",
    "one_winner": "One winner",
    "shared": "A shared win",
    "no_winner": "No winner",
}
