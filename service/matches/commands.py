"""What callers can do to matches."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from eonlog.events.records import CorruptLog, Record
from eonlog.events.store.operators_log import Act
from eonlog.events.store.packs import BUILT_IN
from eonlog.games.kit import Answer, Clock, Game
from eonlog.games.registry import Games
from eonlog.loop import in_thread, on_loop, try_on_loop
from eonlog.projections.matches.cache import UNREADABLE, Matches
from eonlog.projections.matches.history import History
from eonlog.projections.matches.packs import MissingPack, Packs
from eonlog.referee import commands, signed_moves
from eonlog.referee.drafting import Draft
from eonlog.referee.match import Match, Status
from eonlog.referee.new_match import NewMatch
from eonlog.referee.refusals import Forbidden, InvalidRequest, MatchFull
from eonlog.referee.strict import StrictSeat
from eonlog.service.accounts.records import Account, Accounts, Role
from eonlog.service.acts import Acts
from eonlog.service.ids import id_from, new_id
from eonlog.service.matches.access import Caller
from eonlog.service.matches.answers import answer_prompt
from eonlog.service.matches.queries import Queries, game_asked_for, position
from eonlog.service.matches.quotas import MatchQuota
from eonlog.service.matches.repeats import earlier_record
from eonlog.service.matches.titles import Titles, reason_key
from eonlog.service.matches.writer import Command, MatchWriter, Written

Signed: TypeAlias = Mapping[str, Any] | None
"""A request's `signed`."""

_INTERVENTIONS: dict[Callable[[Draft, str], None], str] = {
    commands.pause: "match_paused",
    commands.resume: "match_resumed",
    commands.cancel: "match_cancelled",
}
_ASKED_FOR = ("creator", "game", "seats", "options", "pack", "clock", "visibility", "parent", "reserved", "title_of")
_UNASKED: dict[str, Any] = {"options": {}, "pack": BUILT_IN, "visibility": "public", "rated": True, "takebacks": False}


@dataclass
class Commands:
    writer: MatchWriter
    queries: Queries
    matches: Matches
    games: Games
    packs: Packs
    quota: MatchQuota
    accounts: Accounts
    acts: Acts
    titles: Titles

    async def create(self, caller: Caller, request: dict[str, Any], idempotency_key: str | None) -> Match:
        creator = caller.require(Role.PLAYER, Role.OPERATOR)
        new = await try_on_loop(self._new_match, request, caller)
        return await self._create(creator, new, request.get("title"), idempotency_key)

    def arrange(
        self,
        match_id: str,
        request: dict[str, Any],
        tournament: str | None = None,
        strict: Sequence[StrictSeat] = (),
        pack_hash: str | None = None,
    ) -> Match:
        """Create a match for the service itself, with no creator. If the id is taken, it gives the match that has it.

        `request` is as for `POST /v1/matches`, without a title, and needs only `game` and `seats`. A seat may be
        reserved for an account that has been erased since. With `pack_hash` it has that pack, whatever its name.
        """
        return self.create_once(
            match_id, replace(self._new_match(request, Caller(), pack_hash), tournament=tournament, strict=strict)
        )

    def create_once(self, match_id: str, new: NewMatch, payer: Account | None = None) -> Match:
        """The match that has this id, whoever was first to create it. It counts against the quota of `payer`."""
        if (history := on_loop(self.matches.current(match_id))) is None:
            on_loop(self._store(payer, new, match_id, secrets.token_bytes(32)))
            history = on_loop(self.matches.current(match_id))
        if history is None:
            raise CorruptLog(match_id, 1, "it has events, but no head")
        return history.match

    def _new_match(self, request: dict[str, Any], creator: Caller, pinned: str | None = None) -> NewMatch:
        request = _UNASKED | request
        game = game_asked_for(self.games, request["game"])
        try:
            if pinned:
                pack, pack_hash = self.packs.pinned(game, pinned)
            else:
                pack, pack_hash = self.packs.for_new_match(game, request["pack"], creator.may_use)
        except MissingPack as missing:
            raise InvalidRequest.about("pack", str(missing)) from None
        seats, options, clock = request["seats"], request["options"], _clock(game, request)
        new = NewMatch(game, pack, pack_hash, seats, options, clock, request["visibility"], creator.id)
        return replace(new, rated=request["rated"], takebacks=request["takebacks"])

    def fork(self, caller: Caller, match_id: str, request: dict[str, Any], idempotency_key: str | None) -> Match:
        creator = caller.require()
        history = on_loop(self.queries.find(caller, match_id))
        if not history.match.finished:
            raise Forbidden("A match can be forked once it is finished: a fork shows every hand.")
        caller.require_use_of(history.match.terms.pack)
        parent = position(history, request["at"])
        new = NewMatch.fork_of(parent, request["seats"], _clock(parent.terms.game, request), creator.id)
        new = replace(new, takebacks=request.get("takebacks", False))
        return on_loop(self._create(creator, new, request.get("title"), idempotency_key))

    async def join(
        self,
        caller: Caller,
        match_id: str,
        entropy: str | None,
        seat: int | None,
        signed: Signed = None,
        public_key: str | None = None,
        signed_only: bool = False,
    ) -> tuple[Match, Record]:
        player = caller.require(Role.PLAYER)

        def take_seat(draft: Draft, _: History) -> None:
            caller.require_sight(draft.match)
            self._require_welcome(draft.match, player.id)
            draft.authorship = signed_moves.authorship(signed, public_key, signed_only)
            commands.join(draft, player.id, entropy, seat)

        written = await self.run(caller, match_id, take_seat)
        joined_at = written.match.seats[caller.require_seat(written.match)].joined_at
        return written.match, written.history.records[joined_at - 1]

    async def answer(
        self, caller: Caller, match_id: str, prompt_id: str, answer: Answer, signed: Signed = None
    ) -> tuple[Match, Record]:
        """The match, and the record of this answer."""
        earlier: Record | None = None

        def act(draft: Draft, history: History) -> None:
            nonlocal earlier
            draft.authorship = signed_moves.authorship(signed)
            earlier = answer_prompt(draft, history, caller.require_seat(draft.match), prompt_id, answer)

        written = await self.run(caller, match_id, act)
        return written.match, earlier or written.records[0]

    def as_seat(
        self,
        caller: Caller,
        match_id: str,
        command: Callable[[Draft, int], None],
        signed: Signed = None,
        repeats: str | None = None,
        find_repeat: Callable[[History, int], Record | None] | None = None,
    ) -> Written:
        """Run a command of the caller's seat. A repeat writes nothing, and gets the first receipt.

        A command with no fields names its type of event in `repeats`, and a repeat is then recognised by its signature.
        Any other command gives `find_repeat`.
        """
        player = caller.require().id
        earlier: Record | None = None

        def give(draft: Draft, history: History) -> None:
            nonlocal earlier
            if earlier := (earlier_record(history, player, repeats, signed) if signed and repeats else None):
                return
            match, seat = draft.match, caller.require_seat(draft.match)
            if earlier := find_repeat and find_repeat(history, seat):
                return
            draft.authorship = signed_moves.authorship(signed)
            command(draft, seat)
            if repeats and not draft.players_event:  # There was nothing to do, which excuses no wrong signature.
                unwritten = {"match": match.id, "seq": match.seq + 1, "type": repeats, "seat": seat}
                signed_moves.admit(match, unwritten | {"data": draft.authorship}, history.records)

        written = on_loop(self.run(caller, match_id, give))
        if earlier is None:
            return written
        # One who has left a private match is shown no more of it than the first reply showed.
        shown = written.match if caller.may_see(written.match) else written.history.at(earlier.seq)
        return Written(written.history, shown, [earlier])

    def as_operator(self, caller: Caller, match_id: str, command: Callable[[Draft, str], None], reason: str) -> Written:
        """Pause, resume, cancel or rewind.

        If a pause, resume or cancel changes nothing, a new reason goes in the operators' log.
        """
        account = caller.require()

        def intervene(draft: Draft, _: History) -> None:
            match = draft.match
            caller.require_sight(match)
            never_started = match.status is Status.OPEN or (match.state is None and not match.hold)
            if not (caller.is_operator or (command is commands.cancel and caller.created(match) and never_started)):
                raise Forbidden("Only an operator may do this. A creator may cancel a match while it is open.")
            if reason and not caller.is_operator and match.status is Status.OPEN:
                self.titles.keep(reason_key(match_id), reason)  # A player's words must be erasable, and no log is.
            command(draft, reason if caller.is_operator else "")
            if draft.events and caller.is_operator:
                event = draft.events[0].event
                noted = {"account": account.id, "match": match_id, "seq": event["seq"]}
                draft.labels.append(label(Act(event["type"], noted | ({"reason": reason} if reason else {}))))

        with self.acts.in_another_log(caller.is_operator) as label:
            written = on_loop(self.run(caller, match_id, intervene))
        if caller.is_operator and not written.records and _is_new_reason(written, command, reason):
            noted = {"account": account.id, "match": match_id, "seq": written.match.seq, "reason": reason}
            repeat = Act("command_repeated", noted | {"command": command.__name__})
            self.acts.perform(lambda: [] if self.acts.log.has(repeat) else [repeat])
        if written.match.finished and caller.created(written.match):
            self.quota.give_back(account.id, match_id)
        return written

    async def run(self, caller: Caller, match_id: str, command: Command) -> Written:
        """Run a command, which must check the caller's rights itself."""
        try:
            return await self.writer.run(match_id, command)
        except UNREADABLE:
            await in_thread(self.queries.require_listed, caller, match_id)
            raise

    async def _create(self, creator: Account, new: NewMatch, title: str | None, idempotency_key: str | None) -> Match:
        # The key gives the id, so a repeat meets the first match in the store, however late it comes.
        match_id = id_from("m", f"{creator.id}\n{idempotency_key}") if idempotency_key else new_id("m")
        seed = secrets.token_bytes(32)
        new = replace(new, title_of=match_id if title else None)
        if not (idempotency_key and (await self.matches.current(match_id))):
            await try_on_loop(self._require_players, new)
            if history := (await self._store(creator, new, match_id, seed, title)):
                return history.match
        history = await self.matches.current(match_id)
        if history is None or not (await try_on_loop(self._is_as_asked, history.match, new.data(seed), title)):
            raise InvalidRequest.about("Idempotency-Key", "This key was used for a different match. Send a new one.")
        return history.match

    async def _store(
        self, payer: Account | None, new: NewMatch, match_id: str, seed: bytes, title: str | None = None
    ) -> History | None:
        """Store a new match, within the payer's quota. None if that id is taken."""

        async def store() -> History | None:
            if title:
                await in_thread(self.titles.keep, match_id, title)
            return await self.writer.create(new, match_id, seed)

        # Validate first: a refused match must leave no title behind, nor free the quota that a repeat of it holds.
        new.data(seed)
        if payer is None or payer.role is Role.OPERATOR:
            return await store()
        return await self.quota.within(payer.id, match_id, store)

    def _require_welcome(self, match: Match, player: str) -> None:
        """Refuse a seat to a player whom someone at the table has muted. The refusal does not say that anyone has."""
        if match.status is Status.OPEN and player not in (*match.players, *match.terms.reserved.values()):
            hosts = filter(None, (match.terms.creator, *match.players))
            if player != match.terms.creator and self.accounts.has_muted(hosts, player):
                raise MatchFull("There is no seat for you at this table. Join another match, or create one.")

    def _require_players(self, new: NewMatch) -> None:
        for player in filter(None, new.reserved):
            account = self.accounts.get(player)
            if account is None or account.role is not Role.PLAYER:
                raise InvalidRequest.about("seats", f"There is no player with the id {player[:40]!r}.")

    def _is_as_asked(self, match: Match, asked: dict[str, Any], title: str | None) -> bool:
        terms = match.terms
        return (
            all(terms.data.get(term) == asked.get(term) for term in _ASKED_FOR)
            and (terms.rated, terms.takebacks) == (asked.get("rated", False), asked.get("takebacks", False))
            and self.titles.fits(terms.title_of, title)
        )


def _is_new_reason(written: Written, command: Callable[[Draft, str], None], reason: str) -> bool:
    """Whether a command that changed nothing gives a new reason.

    One that was only sent again has the reason in the log.
    """
    event_type = _INTERVENTIONS.get(command)
    if not (reason and event_type):
        return False
    events = (record.event for record in reversed(written.history.records[: written.match.seq]))
    return reason != next((event["data"].get("reason") for event in events if event["type"] == event_type), None)


def _clock(game: Game[Any], request: dict[str, Any]) -> Clock | None:
    if "clock" not in request:
        return game.clock
    return Clock(**request["clock"]) if request["clock"] else None
