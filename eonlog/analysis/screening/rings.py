"""New accounts that play hardly anyone but one player, and lose to that player."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from eonlog.analysis.screening.leads import FEWEST, RARE, Lead, Tally, chance_of
from eonlog.analysis.screening.pairs import Meeting
from eonlog.analysis.screening.sittings import Table

_NEW = 10
"""An account is new while it has no more matches than this."""
_MOSTLY = 0.75
_UNLIKELY = 0.002


@dataclass(frozen=True)
class _Satellite:
    """A new account, and the matches that it lost to one player."""

    player: str
    losses: Sequence[Meeting]

    @property
    def given_up(self) -> int:
        return sum(helper.gave_up_to(rival) for helper, rival in self.losses)


@dataclass(frozen=True)
class _Usual:
    """The satellites of all players together."""

    satellites: int
    giving_up: Tally
    wins: int


def rings(matches: Sequence[Table]) -> Iterator[Lead]:
    played = Counter(sitting.player for table in matches for sitting in table)
    wins = Counter(sitting.player for table in matches for sitting in table if sitting.won)
    new = {player for player, count in played.items() if count <= _NEW}
    meetings: dict[tuple[str, str], list[Meeting]] = defaultdict(list)
    for table in matches:
        for helper in (each for each in table if each.player in new):
            for rival in (each for each in table if each is not helper):
                meetings[helper.player, rival.player].append(Meeting(helper, rival))
    around: dict[str, list[_Satellite]] = defaultdict(list)
    for (player, centre), met in meetings.items():
        losses = [each for each in met if each.rival.won and not each.helper.won]
        if len(losses) >= _MOSTLY * played[player] and played[player] < played[centre]:
            around[centre].append(_Satellite(player, losses))
    # A ring that is found is taken out of what counts as usual, where it would hide the next.
    while True:
        everyone = [each for satellites in around.values() for each in satellites]
        usual = _Usual(len(everyone), _giving_up(everyone), wins.total())
        large = [centre for centre, satellites in around.items() if len(satellites) >= FEWEST]
        found = [lead for centre in large if (lead := _ring(centre, around[centre], wins[centre], usual))]
        if not found:
            return
        for lead in found:
            del around[lead.players[0]]
            yield lead


def _giving_up(satellites: Sequence[_Satellite]) -> Tally:
    return Tally(sum(each.given_up for each in satellites), sum(len(each.losses) for each in satellites))


def _ring(centre: str, satellites: Sequence[_Satellite], wins: int, usual: _Usual) -> Lead | None:
    """Either they are too many for how often the player wins otherwise, or they gave too many of their matches away."""
    lost = list(dict.fromkeys(each.helper.match for satellite in satellites for each in satellite.losses))
    share_of_wins = Tally(wins - len(lost), usual.wins - len(lost))
    chance = chance_of(Tally(len(satellites), usual.satellites), share_of_wins, RARE)
    giving_up = _giving_up(satellites)
    if sum(each.given_up > 0 for each in satellites) >= FEWEST:
        chance = min(chance, chance_of(giving_up, usual.giving_up.without(giving_up), RARE))
    if chance >= _UNLIKELY:
        return None
    reason = (
        f"{len(satellites)} new accounts played hardly anyone but {centre}, and account for {len(lost)} of that "
        f"player's {wins} wins. They resigned needlessly, timed out or traded one-sidedly in {giving_up} losses."
    )
    return Lead("ring", [centre, *sorted(each.player for each in satellites)], lost, reason, chance)
