"""Accounts that give way to one rival far more often than to the rest."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import NamedTuple

from eonlog.analysis.screening.leads import FEWEST, RARE, Lead, Tally, chance_of
from eonlog.analysis.screening.sittings import Sitting, Table

_UNLIKELY = 0.005
_COMMON = Tally(0.5, 2)
"""As `RARE`, for something that many honest players always do."""


class Meeting(NamedTuple):
    helper: Sitting
    rival: Sitting


@dataclass(frozen=True)
class Sign:
    kind: str
    shown: Callable[[Sitting, Sitting], bool]
    possible: Callable[[Sitting, Sitting], bool]
    assumed: Tally
    did: str
    """Completes `HELPER ... in 3 of 4`."""
    occasions: str


# A match that the rival gave away is no chance to give one back. So two who take turns do not hide each other.
_SIGNS = (
    Sign(
        "resignations",
        shown=lambda helper, _: helper.resigned_needlessly,
        possible=lambda helper, rival: helper.resigned or not rival.resigned_needlessly,
        assumed=RARE,
        did="resigned early, or without being behind,",
        occasions="matches with",
    ),
    Sign(
        "resignations",
        shown=lambda helper, _: helper.resigned,
        possible=lambda _, rival: rival.won,
        assumed=_COMMON,
        did="resigned",
        occasions="matches won by",
    ),
    Sign(
        "timeouts",
        shown=lambda helper, _: helper.timed_out,
        possible=lambda helper, rival: helper.timed_out or not (rival.timed_out or rival.resigned or helper.resigned),
        assumed=RARE,
        did="kept running out of time",
        occasions="matches with",
    ),
    Sign(
        "one_sided_trades",
        shown=Sitting.favoured,
        possible=lambda helper, rival: helper.can_transfer and not rival.favoured(helper),
        assumed=RARE,
        did="gave far more than came back",
        occasions="matches with",
    ),
    Sign(
        "one_sided_trades",
        shown=Sitting.lavished,
        possible=lambda helper, rival: helper.can_transfer and not rival.lavished(helper),
        assumed=RARE,
        did="gave away an unusually large amount",
        occasions="matches with",
    ),
)


def feeding_pairs(matches: Sequence[Table]) -> list[Lead]:
    meetings: dict[str, dict[str, list[Meeting]]] = defaultdict(lambda: defaultdict(list))
    for table in matches:
        for helper, rival in permutations(table, 2):
            meetings[helper.player][rival.player].append(Meeting(helper, rival))
    found = (lead for by_rival in meetings.values() for sign in _SIGNS for lead in _leads(sign, by_rival))
    leads: dict[tuple[str, ...], Lead] = {}
    for lead in sorted(found, key=lambda lead: lead.chance):
        leads.setdefault((lead.kind, *lead.players), lead)
    return _joined(list(leads.values()))


def _leads(sign: Sign, by_rival: dict[str, list[Meeting]]) -> Iterator[Lead]:
    occasions = {rival: [each for each in met if sign.possible(*each)] for rival, met in by_rival.items()}
    # By match, so that one resignation at a table of four does not count three times.
    shown_in: dict[str, bool] = defaultdict(bool)
    for each in (each for met in occasions.values() for each in met):
        shown_in[each.helper.match] |= sign.shown(*each)
    overall = Tally.counting(shown_in.values())
    for rival, met in occasions.items():
        shown = [each for each in met if sign.shown(*each)]
        if len(shown) < max(FEWEST, len(met) / 2) or not _has_gained(sign, shown):
            continue
        seen = Tally(len(shown), len(met))
        elsewhere = overall.without(Tally.counting(shown_in[each.helper.match] for each in met))
        if (chance := chance_of(seen, elsewhere, sign.assumed)) < _UNLIKELY:
            helper, won = shown[0].helper.player, sum(each.rival.won for each in shown)
            usually = (
                f"in {elsewhere} {sign.occasions} others" if elsewhere.of else f"has no such {sign.occasions} others"
            )
            reason = f"{helper} {sign.did} in {seen} {sign.occasions} {rival}, and {usually}."
            reason += f" {rival} won {won} of these."
            yield Lead(sign.kind, [rival, helper], [each.helper.match for each in shown], reason, chance)


def _has_gained(sign: Sign, shown: Sequence[Meeting]) -> bool:
    """A gift is a gain in itself. So is a rival's absence, even if the stand-in goes on to win."""
    gains = sum(rival.won or (helper.ended_absent and helper.won) for helper, rival in shown)
    return sign.kind == "one_sided_trades" or gains >= len(shown) / 2


def _joined(leads: Sequence[Lead]) -> list[Lead]:
    """Two who feed each other make one lead."""
    by_pair: dict[tuple[str, ...], Lead] = {}
    for lead in leads:
        first = by_pair.setdefault(pair := (lead.kind, *sorted(lead.players)), lead)
        if first is not lead:
            matches = list(dict.fromkeys(first.matches + lead.matches))
            by_pair[pair] = replace(first, matches=matches, reason=f"{first.reason} In turn, {lead.reason}")
    return list(by_pair.values())
