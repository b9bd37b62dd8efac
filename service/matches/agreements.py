"""What players settle among themselves: who sits at a table, their proposals, and a rematch."""

from dataclasses import dataclass, replace
from functools import partial

from eonlog.events.records import Event, Record
from eonlog.events.store.packs import BUILT_IN
from eonlog.events.store.streams import Store
from eonlog.loop import on_loop
from eonlog.projections.matches.history import History
from eonlog.projections.matches.packs import Packs
from eonlog.referee import commands as referee
from eonlog.referee import proposals
from eonlog.referee.drafting import Draft
from eonlog.referee.match import BOT_PREFIX, OPEN_SEAT, PLAYER_PREFIX, Match, ProposalKind
from eonlog.referee.new_match import NewMatch
from eonlog.referee.refusals import Forbidden, MatchNotRunning, StalePrompt
from eonlog.service.accounts.records import Accounts
from eonlog.service.ids import id_from
from eonlog.service.matches.access import Caller
from eonlog.service.matches.commands import Commands, Signed
from eonlog.service.matches.queries import Queries
from eonlog.service.matches.writer import Written


@dataclass
class Agreements:
    commands: Commands
    queries: Queries
    store: Store
    packs: Packs
    accounts: Accounts

    def decline(self, caller: Caller, match_id: str) -> Written:
        def decline(draft: Draft, _: History) -> None:
            caller.require_sight(draft.match)
            seat = draft.match.terms.seat_reserved_for(caller.id)
            if seat is None:
                raise Forbidden("No seat in this match is reserved for you.")
            referee.decline(draft, seat)

        return on_loop(self.commands.run(caller, match_id, decline))

    def fill(self, caller: Caller, match_id: str, level: str) -> Written:
        def fill(draft: Draft, _: History) -> None:
            caller.require_sight(draft.match)
            if not caller.created(draft.match):
                raise Forbidden("Only a match's creator may give its free seats to bots.")
            referee.fill(draft, level.removeprefix(BOT_PREFIX))

        return on_loop(self.commands.run(caller, match_id, fill))

    def propose(self, caller: Caller, match_id: str, kind: str, after: int | None, signed: Signed) -> Written:
        """Make a proposal.

        A repeat is known by the open proposal or, since some are settled at once, by `after` or `signed`.
        """

        def find_repeat(history: History, seat: int) -> Record | None:
            current = history.match.proposal
            for record, event in _events_of(history, seat, "proposal_made"):
                is_open = current is not None and current.seq == record.seq
                is_resent = (after is not None and after < record.seq) or signed == event["data"].get("signed", {})
                if event["data"]["kind"] == kind and (is_open or is_resent):
                    return record
            return None

        propose = partial(proposals.propose, kind=ProposalKind(kind))
        return self.commands.as_seat(caller, match_id, propose, signed, find_repeat=find_repeat)

    def reply(self, caller: Caller, match_id: str, proposal_id: str, accept: bool, signed: Signed) -> Written:
        def find_repeat(history: History, seat: int) -> Record | None:
            for record, event in _events_of(history, seat, "proposal_answered"):
                if event["data"]["proposal"] == proposal_id:
                    if event["data"]["accept"] != accept:
                        raise StalePrompt("You have already given that proposal another answer.")
                    return record
            return None

        reply = partial(proposals.reply, proposal_id=proposal_id, accept=accept)
        return self.commands.as_seat(caller, match_id, reply, signed, find_repeat=find_repeat)

    def rematch(self, caller: Caller, match_id: str, anew: bool = False) -> Match:
        """Get or create a match's rematch.

        Its id follows from the old match's, so all who ask, whenever, get the same one.
        """
        match = on_loop(self.queries.find(caller, match_id)).match
        caller.require_seat(match)
        if match.terms.parent or match.terms.tournament:
            raise Forbidden("A fork or a tournament's table has no rematch.")
        if not match.finished:
            raise MatchNotRunning("A rematch can be asked for once this match is finished.")
        player, last = caller.require(), match
        while True:  # A new offer's id follows from that of the one before it.
            if not self.store.head(offer := _rematch_id(last)).seq:
                caller.require_use_of(match.terms.pack)
            last = self.commands.create_once(offer, self._again(match, player.id), player)
            if not (anew and last.finished and last.state is None):
                return last

    def rematch_of(self, match: Match) -> str | None:
        """The id of a match's rematch, if it has one. The store is asked, since a finished log cannot record it."""
        if match.finished and match.players and self.store.head(rematch := _rematch_id(match)).seq:
            return rematch
        return None

    def _again(self, match: Match, creator: str) -> NewMatch:
        terms, data = match.terms, match.terms.data
        seats = [self._seat_again(match, number) for number in range(len(match.seats))]
        pack = terms.pack, data["pack_hash"]
        if data["pack"] == BUILT_IN:  # Use today's built-in pack, which today's rules and ratings are for.
            pack = self.packs.for_new_match(terms.game, BUILT_IN)
        new = NewMatch(terms.game, *pack, [seats[-1], *seats[:-1]], data["options"], terms.clock, data["visibility"])
        return replace(
            new,
            creator=creator,
            rated=terms.rated,
            takebacks=terms.takebacks,
            rematch_of=match.id,
            title_of=terms.title_of,
        )

    def _seat_again(self, match: Match, number: int) -> str:
        seat = match.seats[number]
        if player := seat.player or match.terms.reserved.get(number):
            return PLAYER_PREFIX + player if self.accounts.get(player) else OPEN_SEAT
        return BOT_PREFIX + seat.bot if seat.bot else OPEN_SEAT


def _rematch_id(match: Match) -> str:
    return id_from("m", f"rematch\n{match.id}")


def _events_of(history: History, seat: int, event_type: str) -> list[tuple[Record, Event]]:
    spelled = f'"type":"{event_type}"'.encode()
    found = ((record, record.event) for record in history.records if spelled in record.body)
    return [(record, event) for record, event in found if (event["type"], event["seat"]) == (event_type, seat)]
