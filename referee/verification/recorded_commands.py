"""The command behind each type of event, and the conditions under which the service would have given it.

An entry of `MATCH_EVENTS` names its function here, which takes the draft and the recorded event.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from eonlog.events.records import Event
from eonlog.games.kit import Answer
from eonlog.referee import commands, duties, looks, outages, proposals, rewinds
from eonlog.referee.drafting import Draft
from eonlog.referee.match import ProposalKind, Status
from eonlog.referee.refusals import IllegalAction
from eonlog.referee.verification.seals import member
from eonlog.referee.verification.verdict import CheckName, Fault

T = TypeVar("T")


def _data(event: Event, name: str, kind: type[T]) -> T:
    value = member(event, "data", name)
    if not isinstance(value, kind):
        raise Fault(CheckName.ACTIONS, event["seq"], f"The event has no usable `data.{name}`.")
    return value


def _seat(draft: Draft, event: Event) -> int:
    seat = event.get("seat")
    if type(seat) is not int or not 0 <= seat < len(draft.match.seats):
        raise Fault(CheckName.ACTIONS, event["seq"], "The event names no seat of this match.")
    return seat


def join(draft: Draft, event: Event) -> None:
    entropy = None if member(event, "data", "entropy") is None else _data(event, "entropy", str)
    commands.join(draft, _data(event, "player", str), entropy, _seat(draft, event))


def _by_player(command: Callable[[Draft, int], None]) -> Callable[[Draft, Event], None]:
    def repeat(draft: Draft, event: Event) -> None:
        seat = _seat(draft, event)
        if draft.match.seats[seat].player is None:
            raise Fault(CheckName.ACTIONS, event["seq"], f"Only a player can do this, and seat {seat} had none.")
        command(draft, seat)

    return repeat


def _with_reason(command: Callable[[Draft, str], None]) -> Callable[[Draft, Event], None]:
    return lambda draft, event: command(draft, _data(event, "reason", str))


leave = _by_player(commands.leave)
resign = _by_player(commands.resign)
take_seat_back = _by_player(commands.take_seat_back)
cancel = _with_reason(commands.cancel)


def pause(draft: Draft, event: Event) -> None:
    (_give_held_command if member(event, "data", "held") else _with_reason(commands.pause))(draft, event)


def _give_held_command(draft: Draft, event: Event) -> None:
    """It must have been possible. Whether its move was legal is not asked, since mended rules may forbid it."""
    held = member(event, "effects", 0, "public")
    during, of_seat = member(held, "during"), {"seq": event["seq"], "seat": member(held, "seat")}
    if during == "action_taken":
        place = draft.match.seats[seat := _seat(draft, of_seat)]
        prompt_id = place.question.id if place.question else ""
        commands.act(draft, seat, prompt_id, Answer(""), "bot" if place.bot else "player")
    elif during == "timed_out":
        commands.time_out(draft, _seat(draft, of_seat))
    elif during == "phase_resolved":
        commands.resolve(draft)


def rewind(draft: Draft, event: Event) -> None:
    if type(to := member(event, "data", "to")) is not int:
        raise Fault(CheckName.ACTIONS, event["seq"], "The event has no usable `data.to`.")
    rewinds.rewind(draft, _data(event, "reason", str), to)


def resume(draft: Draft, event: Event) -> None:
    if event.get("seat") is not None:
        _by_player(proposals.resume)(draft, event)
    elif member(event, "data", "ran_out"):
        due = proposals.pause_runs_out_at(draft.match)
        if due is None or draft.now < due:
            raise Fault(CheckName.CLOCKS, event["seq"], "No agreed pause had run out.")
        proposals.end_pause(draft)
    else:
        _with_reason(commands.resume)(draft, event)


def decline(draft: Draft, event: Event) -> None:
    if (seat := _seat(draft, event)) not in draft.match.terms.reserved:
        raise Fault(CheckName.ACTIONS, event["seq"], f"Seat {seat} was reserved for nobody.")
    commands.decline(draft, seat)


def fill(draft: Draft, event: Event) -> None:
    commands.fill(draft, _data(event, "bot", str))


def propose(draft: Draft, event: Event) -> None:
    if (kind := _data(event, "kind", str)) not in list(ProposalKind):
        raise Fault(CheckName.ACTIONS, event["seq"], "The event has no usable `data.kind`.")
    _by_player(partial(proposals.propose, kind=ProposalKind(kind)))(draft, event)


def reply(draft: Draft, event: Event) -> None:
    proposals.reply(draft, _seat(draft, event), _data(event, "proposal", str), _data(event, "accept", bool))


def presume_consent(draft: Draft, event: Event) -> None:
    seat = _seat(draft, event)
    due = proposals.consents_due(draft.match).get(seat)
    if due is None or draft.now < due:
        raise Fault(CheckName.CLOCKS, event["seq"], f"The silence of seat {seat} did not count as consent.")
    proposals.conclude(draft)


def act(draft: Draft, event: Event) -> None:
    match, seq, seat = draft.match, event["seq"], _seat(draft, event)
    place = match.seats[seat]
    if place.question is None or match.prompt(seat) is None:
        raise Fault(CheckName.ACTIONS, seq, f"Seat {seat} acted without having been asked.")
    holder: Any = "bot" if place.bot else "player"
    if member(event, "data", "by") != holder:
        raise Fault(CheckName.ACTIONS, seq, f"Seat {seat} was played by a {holder}, and `data.by` says otherwise.")
    if member(event, "data", "prompt") != place.question.id:
        raise Fault(CheckName.ACTIONS, seq, f"The action answers a prompt that seat {seat} did not have.")
    answer = Answer(_data(event, "action", str), _data(event, "args", dict))
    try:
        commands.act(draft, seat, place.question.id, answer, holder)
    except IllegalAction as illegal:
        misfit = next(iter(illegal.errors or ()))
        cause = f"The action was not legal: its `{misfit}` does not fit seat {seat}'s prompt."
        raise Fault(CheckName.ACTIONS, seq, cause) from None


def _missed_deadline(draft: Draft, event: Event, stated_as: str) -> tuple[int, int]:
    """The seat, and by how many milliseconds its deadline had passed."""
    seq, seat = event["seq"], _seat(draft, event)
    deadline = draft.match.deadline(seat)
    if deadline is None:
        raise Fault(CheckName.CLOCKS, seq, f"Seat {seat} had no deadline.")
    if draft.now < deadline:
        raise Fault(CheckName.CLOCKS, seq, f"Seat {seat} still had {deadline - draft.now} ms before its deadline.")
    if member(event, "data", stated_as) != deadline:
        cause = f"`data.{stated_as}` is not seat {seat}'s deadline, which the clock, bank and pauses put at {deadline}."
        raise Fault(CheckName.CLOCKS, seq, cause)
    return seat, draft.now - deadline


def time_out(draft: Draft, event: Event) -> None:
    commands.time_out(draft, _missed_deadline(draft, event, "deadline")[0])


def extend_deadline(draft: Draft, event: Event) -> None:
    seat, overdue = _missed_deadline(draft, event, "missed")
    question = draft.match.seats[seat].question
    if overdue <= outages.OUTAGE_AFTER_MS or (question and question.extended):
        cause = f"Seat {seat} was due no fresh deadline: a prompt gets one, and only after an outage."
        raise Fault(CheckName.CLOCKS, event["seq"], cause)
    commands.extend_deadline(draft, seat)


def credit_outages(draft: Draft, event: Event) -> None:
    listed = _data(event, "outages", list)
    spans = [(member(each, "from"), member(each, "until")) for each in listed]
    times = [draft.match.terms.created_at, *(time for span in spans for time in span), draft.now]
    if any(type(time) is not int for time in times) or times != sorted(times):
        raise Fault(CheckName.CLOCKS, event["seq"], "The outages overlap, or do not lie within the match so far.")
    lost = outages.time_lost(spans, draft.match.active_at)
    outages.credit(draft, spans)
    if not draft.events or draft.events[0].event["data"]["outages"] != listed:
        cause = "No such credit was due: it is for outages since the event before, while a clock ran."
        raise Fault(CheckName.CLOCKS, event["seq"], cause)
    if member(event, "effects", 0, "public", "milliseconds") != lost:
        raise Fault(CheckName.CLOCKS, event["seq"], f"The credit is not the {lost} ms that these outages took.")


def set_clock_back(draft: Draft, event: Event) -> None:
    by, is_at_once = _data(event, "by", int), draft.now == draft.match.at
    if is_at_once and draft.match.ahead + by <= draft.now:
        outages.set_clock_back(draft, by)
    if not draft.events:
        cause = "No such correction was due: it is for a step back of over 10 s, and has the time of the event before."
        raise Fault(CheckName.CLOCKS, event["seq"], cause)


def look(draft: Draft, event: Event) -> None:
    looks.mark(draft, _data(event, "account", str))


def resolve(draft: Draft, event: Event) -> None:
    if draft.match.status is Status.RUNNING and (awaited := draft.match.waiting_for()):
        raise Fault(CheckName.RULES, event["seq"], f"The phase was resolved while it waited for seat {awaited[0]}.")
    commands.resolve(draft)


def abandon(draft: Draft, event: Event) -> None:
    """Every other end is written by the command that brings it about."""
    if member(event, "data", "outcome", "reason") != "abandoned":
        raise Fault(CheckName.RULES, event["seq"], "By the rules, the match was not over.")
    if draft.now < draft.match.active_at + duties.ABANDONED_AFTER_MS:
        raise Fault(CheckName.CLOCKS, event["seq"], "The match was declared abandoned before its time.")
    commands.abandon(draft)
