"""What callers can do to matches, other than answer a prompt."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from eonlog.events.records import Record
from eonlog.games.kit import Clock, Game
from eonlog.games.registry import UnknownGame
from eonlog.projections.matches.history import History
from eonlog.projections.matches.packs import MissingPack
from eonlog.referee import commands
from eonlog.referee.drafting import Draft
from eonlog.referee.match import Match, Status
from eonlog.referee.new_match import NewMatch
from eonlog.referee.refusals import Forbidden, InvalidRequest, Refusal
from eonlog.service.accounts.records import Role
from eonlog.service.admin.rebuilding import UNREADABLE
from eonlog.service.ids import id_from, new_id
from eonlog.service.matches import queries
from eonlog.service.matches.access import Caller
from eonlog.service.matches.writer import Written
from eonlog.service.wiring import Service

_ASKED_FOR = ("creator", "game", "seats", "options", "pack", "clock", "visibility", "parent")


def write(service: Service, caller: Caller, match_id: str, command: Callable[[Draft, History], None]) -> Written:
    try:
        return service.writer.run(match_id, command)
    except UNREADABLE:
        queries.require_listed(service, caller, match_id)
        raise


def create_match(service: Service, caller: Caller, request: dict[str, Any], idempotency_key: str | None) -> Match:
    creator = caller.require(Role.PLAYER, Role.OPERATOR)
    try:
        game = service.games[request["game"]]
        pack, pack_hash = service.packs.for_new_match(game, request["pack"])
    except UnknownGame as unknown:
        raise InvalidRequest.about("game", str(unknown)) from None
    except MissingPack as missing:
        raise InvalidRequest.about("pack", str(missing)) from None
    clock = _clock(game, request)
    new_match = NewMatch(
        game, pack, pack_hash, request["seats"], request["options"], clock, request["visibility"], creator.id
    )
    return _create(service, new_match, idempotency_key)


def fork_match(
    service: Service, caller: Caller, match_id: str, request: dict[str, Any], idempotency_key: str | None
) -> Match:
    creator = caller.require()
    history = queries.find(service, caller, match_id)
    if not history.match.finished:
        raise Forbidden("A match can be forked once it is finished: a fork shows every hand.")
    parent = queries.position(history, request["at"])
    new_match = NewMatch.fork_of(parent, request["seats"], _clock(parent.terms.game, request), creator.id)
    return _create(service, new_match, idempotency_key)


def _clock(game: Game[Any], request: dict[str, Any]) -> Clock | None:
    if "clock" not in request:
        return game.clock
    return Clock(**request["clock"]) if request["clock"] else None


def _create(service: Service, new_match: NewMatch, idempotency_key: str | None) -> Match:
    # The key gives the id, so a repeat meets the first match in the store, however late it comes.
    match_id = id_from("m", f"{new_match.creator}\n{idempotency_key}") if idempotency_key else new_id("m")
    seed = secrets.token_bytes(32)
    is_new = service.writer.create(new_match, match_id, seed)
    history = service.matches.current(match_id)
    asked = new_match.data(seed)
    if history is None or not (is_new or all(history.match.terms.data.get(k) == asked.get(k) for k in _ASKED_FOR)):
        raise InvalidRequest.about("Idempotency-Key", "This key was used for a different match. Send a new one.")
    return history.match


def join(
    service: Service, caller: Caller, match_id: str, entropy: str | None, seat: int | None
) -> tuple[Match, Record]:
    player = caller.require(Role.PLAYER)

    def take_seat(draft: Draft, _: History) -> None:
        caller.require_sight(draft.match)
        commands.join(draft, player.id, entropy, seat)

    written = write(service, caller, match_id, take_seat)
    joined_at = written.match.seats[caller.require_seat(written.match)].joined_at
    return written.match, written.history.records[joined_at - 1]


def as_seat(service: Service, caller: Caller, match_id: str, command: Callable[[Draft, int], None]) -> Written:
    """Leave, resign or take the seat back."""
    caller.require()
    return write(service, caller, match_id, lambda draft, _: command(draft, caller.require_seat(draft.match)))


def as_operator(
    service: Service, caller: Caller, match_id: str, command: Callable[[Draft, str], None], reason: str
) -> Written:
    """Pause, resume or cancel."""
    account = caller.require()

    def intervene(draft: Draft, _: History) -> None:
        match = draft.match
        caller.require_sight(match)
        never_started = match.status is Status.OPEN or match.state is None
        if not (caller.is_operator or (command is commands.cancel and caller.created(match) and never_started)):
            raise Forbidden("Only an operator may do this. A creator may cancel a match while it is open.")
        command(draft, reason)

    written = write(service, caller, match_id, intervene)
    if written.records and caller.is_operator:
        event = written.records[0].event
        service.operators_log.note(event["type"], {"account": account.id, "match": match_id, "seq": event["seq"]})
    return written


def erase_account(service: Service, caller: Caller) -> None:
    """Give up the caller's seats, so that nobody waits for them, and then forget the account."""
    account = caller.require()

    def give_up(draft: Draft, seat: int) -> None:
        (commands.leave if draft.match.status is Status.OPEN else commands.resign)(draft, seat)

    for match_id in queries.unfinished_matches_of(service, account.id):
        with suppress(Refusal, *UNREADABLE):  # It has just finished, is damaged, or has no seat of theirs.
            as_seat(service, caller, match_id, give_up)
    service.accounts.erase(account.id)
