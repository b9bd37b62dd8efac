"""Everything that can be done to a match. Each command writes events to a draft, or raises a `Refusal`."""

from typing import Any, Literal

from eonlog.games.kit import Answer, Effect, IllegalAnswer
from eonlog.referee import effects, lifecycle, proposals
from eonlog.referee.drafting import Attempt, Draft, Sources
from eonlog.referee.match import OPEN_SEAT, Match, Status
from eonlog.referee.new_match import NewMatch
from eonlog.referee.refusals import Forbidden, IllegalAction, InvalidRequest, MatchFull, MatchNotRunning, StalePrompt
from eonlog.referee.replay import blank_match
from eonlog.referee.signed_moves import BY_SERVICE
from eonlog.referee.strict import StrictSeat

STRIKES_FOR_A_STAND_IN = 3
MOST_EVENTS_BEFORE_LEAVING_STOPS = 200


def create(new: NewMatch, match_id: str, seed: bytes, now: int, sources: Sources) -> Draft:
    draft = announce(new, match_id, seed, now, sources)
    lifecycle.start_if_full(draft)
    return draft


def announce(new: NewMatch, match_id: str, seed: bytes, now: int, sources: Sources) -> Draft:
    """The first half of `create`, for a caller that needs the draft even if the deal fails."""
    data = new.data(seed)
    draft = Draft(blank_match(new.game, new.pack, match_id, now, seed, data, new.parent), now, sources)
    draft.write("match_created", None, data, [effects.SeedCommitted(seed.hex())])
    return draft


def join(draft: Draft, player: str, entropy: str | None = None, seat: int | None = None) -> None:
    match = draft.match
    if match.seat_of(player) is not None:
        return
    if seat is not None and not 0 <= seat < len(match.seats):
        raise InvalidRequest.about("seat", f"The seats are numbered 0 to {len(match.seats) - 1}.")
    vacant = [number for number, each in enumerate(match.seats) if each.vacant]
    if not vacant:
        raise MatchFull("Every seat is taken. Join another match, or create one.")
    lifecycle.require(match, Status.OPEN)
    if seat is not None and seat not in vacant:
        raise MatchFull(f"Seat {seat} is taken. Free seats: {', '.join(map(str, vacant))}.")
    seat = _seat_for(match, player, seat)
    if strict := match.terms.data.get("strict"):
        StrictSeat(**strict[seat]).admit(entropy, draft.authorship)
    data = {"player": player} if entropy is None else {"player": player, "entropy": entropy}
    draft.write("player_joined", seat, data, [effects.SeatTaken(seat, player, entropy or "")])
    lifecycle.start_if_full(draft)


def free_seats(match: Match) -> list[int]:
    """Those that anyone may take."""
    return [number for number, seat in enumerate(match.seats) if seat.vacant and number not in match.terms.reserved]


def _seat_for(match: Match, player: str, wanted: int | None) -> int:
    own = match.terms.seat_reserved_for(player)
    allowed = free_seats(match) if own is None else [own]
    if not allowed:
        raise MatchFull("The seats that are left are reserved for other players. Join another match, or create one.")
    if wanted is not None and wanted not in allowed:
        raise MatchFull(f"Seat {wanted} is not for you. You may take: {', '.join(map(str, allowed))}.")
    return allowed[0] if wanted is None else wanted


def leave(draft: Draft, seat: int) -> None:
    if draft.match.status is not Status.OPEN:
        raise MatchNotRunning("A seat can be left only before the match starts. Once it runs, resign instead.")
    if "strict" in draft.match.terms.data and draft.authorship != BY_SERVICE:
        raise MatchNotRunning("A seat at a strict table cannot be left. You can resign once the match starts.")
    # Or coming and going could grow a log without end.
    if draft.match.counted_events >= MOST_EVENTS_BEFORE_LEAVING_STOPS:
        raise Forbidden("Seats in this match have changed hands too often. Its creator can cancel it.")
    draft.write("player_left", seat, {"player": draft.match.seats[seat].player}, [effects.SeatLeft(seat)])


def decline(draft: Draft, seat: int) -> None:
    """By the player for whom the seat is reserved."""
    match = draft.match
    if match.terms.tournament:
        raise Forbidden("A tournament's table cannot be declined. Withdraw from the tournament instead.")
    if match.outcome and match.outcome["reason"] == "cancelled":
        return
    lifecycle.require(match, Status.OPEN)
    data = {"player": match.terms.reserved[seat]}
    draft.write("seat_declined", seat, data, [effects.SeatDeclined(seat)])
    lifecycle.end(draft, "cancelled")


def fill(draft: Draft, level: str) -> None:
    """Give the free seats to bots."""
    match = draft.match
    if match.terms.referee < 2:
        raise Forbidden("This match was created before seats could be given to bots. Create another.")
    if level not in match.terms.game.bot_levels:
        raise InvalidRequest.about("bot", f"The levels are: {', '.join(match.terms.game.bot_levels)}.")
    pairs = zip(match.terms.data["seats"], match.seats, strict=True)
    if any(kind == OPEN_SEAT and seat.bot and not seat.player for kind, seat in pairs) and not free_seats(match):
        return  # It has been done.
    lifecycle.require(match, Status.OPEN)
    if free := free_seats(match):
        data = {"bot": level, "seats": free}
        draft.write("seats_filled", None, data, [effects.BotSeated(seat, level) for seat in free])
        lifecycle.start_if_full(draft)


def act(draft: Draft, seat: int, prompt_id: str, answer: Answer, by: Literal["player", "bot"] = "player") -> None:
    match = draft.match
    lifecycle.require(match, Status.RUNNING)
    place = match.seats[seat]
    if by == "player" and place.resigned:
        raise Forbidden("You have resigned from this match.")
    if (by == "bot") != (place.bot is not None):
        raise StalePrompt("A bot stands in for you. Take your seat back with `return`, then answer your prompt.")
    prompt = None
    if place.question and place.question.id == prompt_id:
        with draft.running_rules(Attempt("action_taken", seat)):
            prompt = match.prompt(seat)
    if prompt is None:
        raise StalePrompt("That is not your current prompt. Fetch the match, and answer the prompt that it shows.")
    try:
        answer = prompt.fit(answer)
    except IllegalAnswer as illegal:
        raise IllegalAction(str(illegal), {name: [cause] for name, cause in illegal.errors.items()}) from None
    _play(draft, "action_taken", seat, {"by": by, "prompt": prompt_id}, answer, [])


def time_out(draft: Draft, seat: int) -> None:
    match = draft.match
    place, deadline = match.seats[seat], match.deadline(seat)
    if deadline is None or draft.now < deadline or place.question is None:
        raise StalePrompt(f"Seat {seat} has not reached a deadline.")
    with draft.running_rules(Attempt("timed_out", seat)):
        prompt = match.prompt(seat)
        if prompt is None or prompt.default is None:
            raise LookupError(f"The rules give seat {seat}, which is waited for, no prompt with a default.")
        default = prompt.fit(prompt.default)
    strike = not prompt.lapses and place.struck_in_turn != prompt.turn
    rulings: list[Effect[Match]] = [effects.TimeRanOut(seat, strike)]
    if strike and place.strikes + 1 >= STRIKES_FOR_A_STAND_IN:
        rulings.append(effects.StandInSeated(seat, draft.sources.stand_in_level(match)))
    data = {"prompt": place.question.id, "deadline": deadline}
    _play(draft, "timed_out", seat, data, default, rulings)
    if not draft.match.finished and not _has_a_player(draft.match):
        lifecycle.end(draft, "abandoned")


def extend_deadline(draft: Draft, seat: int) -> None:
    missed = draft.match.deadline(seat)
    draft.write("deadline_extended", seat, {"missed": missed}, [effects.DeadlineExtended(seat)])


def resolve(draft: Draft) -> None:
    match = draft.match
    lifecycle.require(match, Status.RUNNING)
    if match.waiting_for():
        raise StalePrompt("The phase still waits for a seat.")
    game = match.terms.game
    with draft.running_rules(Attempt("phase_resolved")):
        draft.write("phase_resolved", None, {"phase": game.phase(match.state)}, rule=game.resolve)
    lifecycle.end_if_over(draft)


def resign(draft: Draft, seat: int) -> None:
    match = draft.match
    if match.seats[seat].resigned:
        return
    lifecycle.require(match, Status.RUNNING, Status.PAUSED)
    if match.hold and match.hold.ending:
        raise MatchNotRunning("Play is over. The match gets its result when an operator resumes it.")
    draft.write("player_resigned", seat, {}, [effects.PlayerResigned(seat, draft.sources.stand_in_level(match))])
    if len(lifecycle.contenders_in(draft.match)) <= 1 or not _has_a_player(draft.match):
        lifecycle.end(draft, "resignation")
    proposals.conclude(draft)


def take_seat_back(draft: Draft, seat: int) -> None:
    match = draft.match
    lifecycle.require(match, Status.RUNNING, Status.PAUSED)
    if match.seats[seat].resigned:
        raise Forbidden("You have resigned from this match, and cannot return to it.")
    if match.seats[seat].has_stand_in:
        draft.write("player_returned", seat, {}, [effects.PlayerReturned(seat)])


def pause(draft: Draft, reason: str) -> None:
    """An operator's pause. It takes the place of one that the players agreed on, and could end themselves."""
    if draft.match.status is not Status.PAUSED or draft.match.pause_is_agreed:
        lifecycle.require(draft.match, Status.RUNNING, Status.PAUSED)
        draft.write("match_paused", None, {"reason": reason}, [effects.ClocksStopped(reason)])


def resume(draft: Draft, reason: str) -> None:
    """It also brings about the start or the end that a hold has put off."""
    if draft.match.status is Status.RUNNING:
        return
    lifecycle.require(draft.match, Status.PAUSED)
    hold = draft.match.hold
    draft.write("match_resumed", None, {"reason": reason}, [effects.ClocksRestarted(reason)])
    if hold and hold.during == "match_started":
        lifecycle.start_if_full(draft)
    elif hold and hold.ending:
        lifecycle.end(draft, hold.ending)


def cancel(draft: Draft, reason: str) -> None:
    if draft.match.outcome and draft.match.outcome["reason"] == "cancelled":
        return
    lifecycle.require(draft.match, Status.OPEN, Status.RUNNING, Status.PAUSED)
    draft.write("match_cancelled", None, {"reason": reason}, [effects.PlayCalledOff(reason)])
    lifecycle.end(draft, "cancelled")


def abandon(draft: Draft) -> None:
    if draft.match.hold:
        raise MatchNotRunning(lifecycle.HELD)
    lifecycle.require(draft.match, Status.OPEN, Status.RUNNING, Status.PAUSED)
    lifecycle.end(draft, "abandoned")


def _play(
    draft: Draft, event_type: str, seat: int, data: dict[str, Any], answer: Answer, rulings: list[Effect[Match]]
) -> None:
    decide, move = draft.match.terms.game.decide, answer.describe()
    with draft.running_rules(Attempt(event_type, seat, move)):
        draft.write(event_type, seat, data | move, rulings, lambda table: decide(table, seat, answer))
    lifecycle.end_if_over(draft)


def _has_a_player(match: Match) -> bool:
    return any(seat.player and not seat.bot for seat in match.seats)
