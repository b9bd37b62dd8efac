"""What callers can do to tournaments. Each command is safe to repeat."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from eonlog.events.records import CorruptLog
from eonlog.events.store.operators_log import Act
from eonlog.games.kit import Clock
from eonlog.games.registry import Games
from eonlog.loop import on_loop
from eonlog.projections.matches.packs import MissingPack, Packs
from eonlog.projections.tournaments.logs import TournamentLogs
from eonlog.referee.match import OPEN_SEAT
from eonlog.referee.new_match import NewMatch
from eonlog.referee.refusals import Forbidden, InvalidRequest, MatchFull, MatchNotRunning, Refusal
from eonlog.referee.strict import Entry
from eonlog.referee.tournaments.pairing import MOST_PLAYERS, rounds_for
from eonlog.referee.tournaments.state import ID_PREFIX, VERSION, Stage, System, Terms, Tournament
from eonlog.service.accounts.records import Role
from eonlog.service.acts import Acts
from eonlog.service.club.tournaments.queries import TournamentQueries
from eonlog.service.club.tournaments.writer import Command, TournamentDraft, TournamentWriter
from eonlog.service.ids import id_from, new_id
from eonlog.service.limits import TOURNAMENTS
from eonlog.service.limits.allowances import Allowances
from eonlog.service.matches.access import Caller
from eonlog.service.matches.queries import game_asked_for
from eonlog.service.matches.titles import Titles

LEAST_DEFAULT_CHECK_IN_SECONDS = 300
MOST_ENTRIES = 10
"""How often one player may enter one tournament. Otherwise coming and going could grow its log without end."""


@dataclass(frozen=True)
class TournamentCommands:
    logs: TournamentLogs
    writer: TournamentWriter
    queries: TournamentQueries
    games: Games
    packs: Packs
    titles: Titles
    allowances: Allowances
    acts: Acts

    def create(self, caller: Caller, request: dict[str, Any], idempotency_key: str | None) -> Tournament:
        creator, title = caller.require(Role.PLAYER, Role.OPERATOR), request["title"]
        terms = self._terms(caller, request)
        new = id_from(ID_PREFIX, f"{creator.id}\n{idempotency_key}") if idempotency_key else new_id(ID_PREFIX)
        if self.logs.read(new) is None:
            if not caller.is_operator:
                self.allowances.take("tournaments", creator.id, TOURNAMENTS, "You have created too many tournaments.")
            self.titles.keep(new, title)
            on_loop(self.writer.create(new, terms))
        tournament = self.logs.read(new)
        if tournament is None or tournament.terms != terms or not self.titles.fits(new, title):
            raise InvalidRequest.about("Idempotency-Key", "This key was used for a different tournament.")
        return tournament

    def join(self, caller: Caller, tournament_id: str, entry: Entry | None = None) -> Tournament:
        player = caller.require(Role.PLAYER).id

        def enter(draft: TournamentDraft) -> None:
            tournament = draft.tournament
            _check_entry(tournament, player, entry)
            if player in tournament.active:
                return
            if removal := tournament.removed.get(player):
                raise Forbidden(f"You have been removed from this tournament. The reason given: {removal.reason}")
            _require_open(tournament)
            self._require_use_of_pack(caller, tournament.terms)
            if len(tournament.players) >= (most := MOST_PLAYERS[tournament.terms.system]):
                raise MatchFull(f"This tournament is full: it takes {most} players.")
            if tournament.entries[player] >= MOST_ENTRIES:
                raise Forbidden(f"You have entered this tournament and withdrawn {MOST_ENTRIES} times.")
            draft.write("player_entered", player=player, **(asdict(entry) if entry else {}))

        return self._change(tournament_id, enter)

    def withdraw(self, caller: Caller, tournament_id: str) -> Tournament:
        """Withdraw from the rounds to come. A match that has begun is still to be played, or resigned."""
        player = caller.require().id

        def leave(draft: TournamentDraft) -> None:
            tournament = draft.tournament
            if player not in tournament.entries:
                raise Forbidden("You have not entered this tournament.")
            if player in tournament.active:
                if tournament.stage is Stage.FINISHED:
                    raise MatchNotRunning("The tournament is finished.")
                draft.write("player_withdrew", player=player)

        return self._change(tournament_id, leave)

    def start(self, caller: Caller, tournament_id: str) -> Tournament:
        account = caller.require()

        def begin(draft: TournamentDraft) -> None:
            tournament = draft.tournament
            terms, players = tournament.terms, len(tournament.players)
            if account.id != terms.creator:
                raise Forbidden("Only its creator can start a tournament.")
            if tournament.lot and not tournament.cancelled:
                return
            _require_open(tournament)
            if players < terms.smallest_table:
                entered = {0: "nobody has", 1: "only one has"}.get(players, f"only {players} have")
                raise MatchNotRunning(f"It takes {terms.smallest_table} players to start, and {entered} entered.")
            draft.write("tournament_started", rounds=rounds_for(terms, players))

        return self._change(tournament_id, begin)

    def cancel(self, caller: Caller, tournament_id: str, reason: str) -> Tournament:
        account = caller.require()

        def call_off(draft: TournamentDraft) -> None:
            tournament = draft.tournament
            if not (caller.is_operator or account.id == tournament.terms.creator):
                raise Forbidden("Only its creator or an operator can cancel a tournament.")
            if tournament.cancelled:
                return
            if tournament.stage is Stage.FINISHED:
                raise MatchNotRunning("The tournament is finished.")
            draft.write("tournament_cancelled", by=account.id)
            if caller.is_operator:
                noted = {"account": account.id, "tournament": tournament_id, "reason": reason}
                draft.labels.append(label(Act("tournament_cancelled", noted)))

        with self.acts.in_another_log(caller.is_operator) as label:
            return self._change(tournament_id, call_off)

    def forget(self, caller: Caller) -> None:
        """Take an erased account out of its tournaments. Nobody else could start its open ones, so those end."""
        account = caller.require()
        for summary in self.queries.all_of(account.id):
            is_own = summary["creator"] == account.id
            if is_own:
                self.titles.erase([summary["id"]])
            with suppress(Refusal, CorruptLog):  # It has just finished, is damaged, or they only created it.
                if is_own and summary["status"] == Stage.OPEN:
                    self.cancel(caller, summary["id"], "Its creator's account was erased.")
                elif summary["status"] != Stage.FINISHED:
                    self.withdraw(caller, summary["id"])
        # A damaged tournament whose creator is unknown may be theirs, so its title is erased too.
        damaged = self.queries.damaged_without_row()
        self.titles.erase(each for each in damaged if self.logs.creator_of(each) in (account.id, None))

    def _change(self, tournament_id: str, command: Command) -> Tournament:
        return on_loop(self.writer.run(tournament_id, command)).tournament

    def _terms(self, creator: Caller, request: dict[str, Any]) -> Terms:
        game = game_asked_for(self.games, request["game"])
        fewest = max(2, game.seats[0])
        size = request["table_size"] or fewest
        if size not in game.seats:
            raise InvalidRequest.about("table_size", f"{game.title} seats from {fewest} to {game.seats[-1]}.")
        try:
            pack, pack_hash = self.packs.for_new_match(game, request["pack"], creator.may_use)
        except MissingPack as missing:
            raise InvalidRequest.about("pack", str(missing)) from None

        def options_for(seats: int, asked: dict[str, Any]) -> dict[str, Any]:
            """The options as a match's log would have them.

            What a table would refuse is refused now, not in the first round.
            """
            new = NewMatch(game, pack, pack_hash, [OPEN_SEAT] * seats, asked, visibility="private")
            return dict(new.data(b"")["options"])

        options, smallest = options_for(size, request["options"]), size
        with suppress(InvalidRequest):  # The options or the pack may rule smaller tables out.
            while smallest > fewest:
                options_for(smallest - 1, options)
                smallest -= 1
        clock = Clock(**request["clock"]) if "clock" in request else game.clock
        return Terms(
            creator.require().id,
            game.id,
            System(request["system"]),
            request["rounds"],
            size,
            smallest,
            asdict(clock),
            options,
            request["check_in_seconds"] or max(LEAST_DEFAULT_CHECK_IN_SECONDS, clock.seconds),
            VERSION,
            strict=request["strict"],
            pack=pack.name,
            pack_hash=pack_hash,
            private_pack=pack.private,
        )

    def _require_use_of_pack(self, caller: Caller, terms: Terms) -> None:
        """Require the right to a private pack.

        Nobody is invited to a tournament, so anyone could enter to read the cards.
        """
        if terms.private_pack and terms.pack_hash:
            pack = self.packs.by_hash(game_asked_for(self.games, terms.game), terms.pack_hash)
            if not caller.may_use(pack):
                raise Forbidden("This tournament's pack is private. An operator can let you play with it.")


def _check_entry(tournament: Tournament, player: str, entry: Entry | None) -> None:
    if not tournament.terms.strict:
        cause = entry and "This tournament is not strict. Enter it with an empty body."
    elif entry is None:
        cause = "This tournament is strict, so an entry must be signed. Enter with a client that has a signing key."
    else:
        cause, first = entry.flaw(tournament.id, player), tournament.signed_entries.get(player, entry)
        if player in tournament.active and (first.public_key, first.chain) != (entry.public_key, entry.chain):
            cause = cause or "You have entered with another key. Use that one, or withdraw and enter again."
    if cause:
        raise InvalidRequest.about("entry", cause)


def _require_open(tournament: Tournament) -> None:
    if tournament.stage is not Stage.OPEN:
        is_running = tournament.stage is Stage.RUNNING
        raise MatchNotRunning("The tournament has already started." if is_running else "The tournament is finished.")
