"""What an audit reads of the list of finished matches: those that ended lately, and one page of the rest in turn."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from time import time

from eonlog.auditor import fetching
from eonlog.auditor.state import ListPlace, State
from eonlog.client import Client
from eonlog.referee.tournaments.state import is_tournament

_OVERLAP = timedelta(minutes=1)
"""A match is stored a moment after the time of its end, so matches do not reach the list quite in that order."""


@dataclass(frozen=True)
class Listing:
    played: set[str] = field(default_factory=set)
    """Of the matches that were read, those that were played on this service."""
    imported: set[str] = field(default_factory=set)
    unlisted: set[str] = field(default_factory=set)
    """Matches of the saved ledger that a whole pass through the list did not meet."""
    place: ListPlace = field(default_factory=ListPlace)
    """For the next run."""
    rows: dict[str, fetching.Listed] = field(default_factory=dict)
    tournaments: list[str] = field(default_factory=list)
    """All that have ended."""


def read(client: Client, state: State, everything: bool) -> Listing:
    place = ListPlace() if everything else state.list_place
    cursor = None
    if place.newest_end is None:
        found = fetching.finished_matches(client)
    else:
        found = fetching.finished_matches(client, place.newest_end - _OVERLAP)
        page, cursor = fetching.page_of_finished_matches(client, place.cursor)
        found += page
    tournaments = fetching.finished_tournaments(client)
    played = {match.id for match in found if not match.imported}
    unmet = {leaf.match for leaf in state.leaves} if place.cursor is None else set(place.unmet)
    unmet = {match for match in unmet - played if not is_tournament(match)}
    ends = [match.ended_at for match in found if not match.imported]
    # An end in the future, from a clock that jumped, must not hide the matches that end before then.
    newest_end = min(max(ends), datetime.fromtimestamp(time(), UTC)) if ends else place.newest_end
    place = ListPlace(newest_end, cursor, sorted(unmet) if cursor else [])
    rows = {match.id: match for match in found}
    return Listing(played, rows.keys() - played, set() if cursor else unmet, place, rows, tournaments)
