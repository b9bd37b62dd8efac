"""How a tournament is written to."""

import secrets
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any, TypeAlias

from eonlog.events.records import Sealed, new_event
from eonlog.events.store.streams import Append
from eonlog.events.store.writer import Change, Writer
from eonlog.loop import in_thread
from eonlog.projections.tournaments.logs import TournamentLogs
from eonlog.referee.tournaments.replay import apply_event
from eonlog.referee.tournaments.state import Terms, Tournament
from eonlog.service.club.tournaments.queries import no_such_tournament


@dataclass
class TournamentDraft:
    """Events that are about to be stored. `tournament` moves on with each one that is written."""

    tournament: Tournament
    now: int
    events: list[Sealed] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    """For the feed's note of these events."""

    def write(self, event_type: str, **data: Any) -> None:
        tournament, at = self.tournament, max(self.now, self.tournament.at)
        sealed = Sealed.of(new_event(tournament.id, tournament.head, at, secrets.token_hex(16), event_type, data))
        apply_event(tournament, sealed.event, sealed.hash)
        self.events.append(sealed)


Command: TypeAlias = Callable[[TournamentDraft], None]
"""Adds events to a draft, in a thread. It may be called more than once, so it must store nothing."""


class TournamentWriter(Writer[Tournament, Command, TournamentDraft]):
    def __init__(self, logs: TournamentLogs, now: Callable[[], int]) -> None:
        super().__init__(logs.store)
        self._logs = logs
        self._now = now

    async def create(self, tournament_id: str, terms: Terms) -> None:
        """Store a new tournament. Nothing happens if that id is taken."""
        blank = Tournament(tournament_id, terms, created_at=0)
        append, _ = await self.draft(blank, lambda draft: draft.write("tournament_created", **asdict(terms)))
        assert append
        await self.store.append(append)

    async def current(self, stream: str) -> Tournament:
        tournament = await in_thread(self._logs.read, stream)
        if tournament is None:
            raise no_such_tournament()
        return tournament

    async def draft(self, state: Tournament, command: Command) -> Change[TournamentDraft]:
        return await in_thread(self._draft, state, command)

    def _draft(self, tournament: Tournament, command: Command) -> Change[TournamentDraft]:
        after, draft = tournament.head, TournamentDraft(tournament, self._now())
        command(draft)
        records = [self._logs.keyring.sign(sealed) for sealed in draft.events]
        labels = [sealed.event["type"] for sealed in draft.events] + draft.labels
        return Change(Append(tournament.id, after, records, labels=labels) if records else None, lambda: draft)
