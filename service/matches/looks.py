"""Whatever shows an operator the secrets of an unfinished match goes through here first.

A look is marked by an event in the match's log, and then entered in the operators' log. A fault between the two shows
nothing, and leaves a mark too many. In the other order it would leave an entry with no mark, which an audit could not
tell from a mark that was removed.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from eonlog.events.store.operators_log import OperatorsLog
from eonlog.games.kit import Viewer
from eonlog.loop import in_thread, on_loop
from eonlog.projections.matches.cache import UNREADABLE, Matches
from eonlog.projections.matches.history import History
from eonlog.referee import looks
from eonlog.referee.match import Match
from eonlog.service.matches.access import Caller
from eonlog.service.matches.writer import Looking, MatchWriter, Written


class Sight(NamedTuple):
    """What may be shown."""

    history: History
    match: Match
    """The match at its newest event, with the mark if one was needed."""
    viewer: Viewer


@dataclass(frozen=True)
class Looks:
    matches: Matches
    writer: MatchWriter
    operators_log: OperatorsLog

    async def choose_viewer(
        self, caller: Caller, history: History, eyes: str | None, read: str, noted_at: Match | None = None
    ) -> Sight:
        """The viewer for `?as=` (`eyes`), once any look at secrets is marked and logged.

        A stream gives the match as of its last call as `noted_at`, and enters the operators' log again only with a new
        mark.
        """
        match = history.match
        viewer = caller.viewer(match, eyes)
        if caller.sees_beyond_own_seat(match, viewer):
            account = caller.require().id
            written = await self.mark(account, match.id)
            history, match = written.history, written.match
            is_noted = noted_at and looks.last_look_by(noted_at, account) == looks.last_look_by(match, account)
            if not (is_noted or match.finished):
                await in_thread(self._note, account, match, eyes, read)
        return Sight(history, match, viewer)

    def at_stored_log(self, account: str, match_id: str, entries: int) -> None:
        """Record a look at the raw log.

        A log that cannot be read gets no mark. It is read afresh, as a cache would hide damage.
        """
        try:
            history = self.matches.load(match_id)
        except UNREADABLE:
            history = None
        if history is None:
            data = {"account": account, "match": match_id, "seq": entries, "as": "all", "read": "stored"}
            self.operators_log.note("secrets_read", data | {"damaged": True})
        elif not (match := on_loop(self.mark(account, match_id)).match).finished:
            self._note(account, match, "all", "stored")

    async def mark(self, account: str, match_id: str) -> Written:
        return await self.writer.run(match_id, Looking(account))

    def _note(self, account: str, match: Match, eyes: str | None, read: str) -> None:
        data: dict[str, Any] = {"account": account, "match": match.id, "seq": match.seq, "as": eyes, "read": read}
        if look := looks.last_look_by(match, account):
            data["mark"] = look.seq
        self.operators_log.note("secrets_read", data)
