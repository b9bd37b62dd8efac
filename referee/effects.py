"""The referee's own effects. They are stored beside the game's, with names that no game's can collide with."""

import sys
from dataclasses import replace
from typing import Any

from eonlog.games.kit import Effect, Secret, Words, effects_in, joined
from eonlog.referee.match import Hold, Match, ProposalKind, Rewind, Status, Timeout
from eonlog.referee.past import RULING_PREFIX, lay_table


class _Ruling(Effect[Match]):
    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.stored_as = RULING_PREFIX + cls.stored_as


class SeedCommitted(_Ruling):
    seed: Secret[str]

    def apply(self, match: Match) -> None:
        """The seed is one of the match's terms, which are read before any effect."""

    def tell(self, words: Words) -> str:
        return "The match is created, and the server commits to its seed."


class SeatTaken(_Ruling):
    seat: int
    player: str
    entropy: str

    def apply(self, match: Match) -> None:
        seat = match.seats[self.seat]
        seat.player, seat.entropy, seat.joined_at = self.player, self.entropy, match.seq + 1

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} joins."


class SeatLeft(_Ruling):
    seat: int

    def apply(self, match: Match) -> None:
        seat = match.seats[self.seat]
        seat.player, seat.entropy, seat.joined_at, seat.key = None, "", 0, None

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} leaves."


class SeatDeclined(_Ruling):
    seat: int

    def apply(self, match: Match) -> None:
        """The `match_ended` that follows does the rest."""

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} declines."


class BotSeated(_Ruling):
    seat: int
    level: str

    def apply(self, match: Match) -> None:
        match.seats[self.seat].bot = self.level

    def tell(self, words: Words) -> str:
        return f"A bot takes seat {self.seat}."


class PlayBegan(_Ruling):
    def apply(self, match: Match) -> None:
        match.status = Status.RUNNING
        if match.state is None:
            match.state = match.terms.game.new_state(match.terms.setup)

    def tell(self, words: Words) -> str:
        return "The match begins."


class TimeRanOut(_Ruling):
    seat: int
    strike: bool

    def apply(self, match: Match) -> None:
        seat = match.seats[self.seat]
        if self.strike and seat.question:
            seat.strikes += 1
            seat.struck_in_turn = seat.question.turn
        if seat.question and (deadline := match.deadline(self.seat)) is not None:
            may_lapse = seat.question.urgency == "lapsing"
            timeout = Timeout(deadline, 0 if may_lapse else seat.timer.bank, may_lapse, self.strike, seat.strikes)
            match.timeouts = {**match.timeouts, match.seq + 1: timeout}

    def tell(self, words: Words) -> str:
        return f"Time runs out for {words.seat(self.seat)}."


class DeadlineExtended(_Ruling):
    seat: int

    def apply(self, match: Match) -> None:
        seat = match.seats[self.seat]
        if match.terms.clock and seat.question:
            seat.question = replace(seat.question, extended=True)
            seat.timer.restart(match.terms.clock, match.play_time)

    def tell(self, words: Words) -> str:
        return f"The service was away at the deadline, so {words.seat(self.seat)} gets a fresh one."


class OutageCredited(_Ruling):
    milliseconds: int

    def apply(self, match: Match) -> None:
        match.time_paused += self.milliseconds

    def tell(self, words: Words) -> str:
        return f"The service was away, so {self.milliseconds // 1000:,} s are not counted on any clock."


class ClockSetBack(_Ruling):
    milliseconds: int

    def apply(self, match: Match) -> None:
        match.ahead += self.milliseconds

    def tell(self, words: Words) -> str:
        return f"The service's clock was set back by {self.milliseconds // 1000:,} s. Nobody loses time by it."


class SecretsRead(_Ruling):
    def apply(self, match: Match) -> None:
        """A look changes nothing in play."""

    def tell(self, words: Words) -> str:
        return "An operator looks at this match's secrets."


class StandInSeated(_Ruling):
    seat: int
    level: str

    def apply(self, match: Match) -> None:
        match.seats[self.seat].bot = self.level

    def tell(self, words: Words) -> str:
        return f"A bot stands in for {words.seat(self.seat)}."


class PlayerReturned(_Ruling):
    seat: int

    def apply(self, match: Match) -> None:
        seat = match.seats[self.seat]
        seat.bot, seat.strikes, seat.struck_in_turn = None, 0, None
        if match.terms.clock:
            seat.timer.restart(match.terms.clock, match.play_time)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} takes the seat back."


class PlayerResigned(_Ruling):
    seat: int
    level: str

    def apply(self, match: Match) -> None:
        seat = match.seats[self.seat]
        seat.resigned, seat.bot = True, self.level

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} resigns."


def _count_agreed_pause(match: Match) -> None:
    """As it ends, or as an operator's takes its place."""
    if match.pause_is_agreed and match.paused_at is not None:
        match.time_paused_by_players += match.at - match.paused_at


class ClocksStopped(_Ruling):
    reason: str

    def apply(self, match: Match) -> None:
        _count_agreed_pause(match)
        if match.paused_at is None:
            match.status, match.paused_at = Status.PAUSED, match.at
        match.pause_is_agreed = False

    def tell(self, words: Words) -> str:
        return _with_reason("An operator pauses the match", self.reason)


class MatchHeld(_Ruling):
    during: str
    seat: int | None
    ending: str | None
    error: Secret[str]
    answer: Secret[dict[str, Any] | None]
    """The move on which the rules failed, for whoever mends them."""

    def apply(self, match: Match) -> None:
        ClocksStopped("").apply(match)
        match.hold = Hold(match.seq + 1, match.at, self.during, self.seat, self.ending, self.error)
        match.holds = (*match.holds, match.hold)
        if match.proposal and not match.proposal.waiting_for:  # It could not be carried out.
            match.proposal = None

    def tell(self, words: Words) -> str:
        return "The game's rules run into a fault, so the match is held. No clock runs until an operator resumes it."


class ClocksRestarted(_Ruling):
    reason: str

    def apply(self, match: Match) -> None:
        _count_agreed_pause(match)
        match.time_paused = match.at - match.play_time
        match.status, match.paused_at, match.hold = Status.RUNNING, None, None

    def tell(self, words: Words) -> str:
        return _with_reason("An operator resumes the match", self.reason)


class PlayCalledOff(_Ruling):
    reason: str

    def apply(self, match: Match) -> None:
        """The `match_ended` that follows does the rest."""

    def tell(self, words: Words) -> str:
        return _with_reason("The match is cancelled", self.reason)


class ProposalMade(_Ruling):
    seat: int
    kind: ProposalKind

    def apply(self, match: Match) -> None:
        """The proposal itself opens once the event has its hash, from which its id comes."""
        match.seats[self.seat].proposals += 1

    def tell(self, words: Words) -> str:
        what = {
            ProposalKind.TAKE_BACK: "to take their last move back",
            ProposalKind.PAUSE: "a pause",
            ProposalKind.CALL_OFF: "to call the match off",
        }
        return f"{words.seat(self.seat)} proposes {what[self.kind]}."


class ProposalAccepted(_Ruling):
    seat: int

    def apply(self, match: Match) -> None:
        match.proposal = match.proposal and match.proposal.without(self.seat)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} agrees."


class ConsentPresumed(ProposalAccepted):
    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} has been waited for during three days, which counts as consent."


class ProposalDropped(_Ruling):
    seat: int
    withdrawn: bool

    def apply(self, match: Match) -> None:
        match.proposal = None

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} {'withdraws' if self.withdrawn else 'refuses'} the proposal."


class MoveTakenBack(_Ruling):
    seat: int
    to: int

    def apply(self, match: Match) -> None:
        assert match.trail is not None
        match.trail = match.trail.back_to(self.to)
        match.state = match.trail.table(match.terms.game)
        _drop_questions(match)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} takes a move back. The table is as it was after event {self.to}."


class TableRewound(_Ruling):
    to: int
    reason: str

    def apply(self, match: Match) -> None:
        lay_table(match, self.to)
        _drop_questions(match)
        match.rewinds = (*match.rewinds, Rewind(match.seq + 1, match.at, self.to, self.reason))
        if match.hold and match.hold.ending != "resignation":  # Play is no longer over, but a resignation stands.
            match.hold = match.hold._replace(ending=None)

    def tell(self, words: Words) -> str:
        return _with_reason(f"An operator rewinds the table to how it was after event {self.to}", self.reason)


class PauseAgreed(_Ruling):
    def apply(self, match: Match) -> None:
        ClocksStopped("").apply(match)
        match.proposal, match.pause_is_agreed = None, True

    def tell(self, words: Words) -> str:
        return "The match is paused by agreement."


class PauseEnded(_Ruling):
    seat: int

    def apply(self, match: Match) -> None:
        ClocksRestarted("").apply(match)

    def tell(self, words: Words) -> str:
        return f"{words.seat(self.seat)} resumes the match."


class PauseRanOut(_Ruling):
    def apply(self, match: Match) -> None:
        ClocksRestarted("").apply(match)

    def tell(self, words: Words) -> str:
        return "The table has used up its time for pauses, so the match goes on."


class CallingOffAgreed(_Ruling):
    def apply(self, match: Match) -> None:
        match.proposal = None

    def tell(self, words: Words) -> str:
        return "The match is called off by agreement."


class ResultDeclared(_Ruling):
    reason: str
    winners: tuple[int, ...]

    def apply(self, match: Match) -> None:
        match.status, match.proposal, match.trail = Status.FINISHED, None, None
        match.past = match.hold = None
        for seat in match.seats:
            seat.question = None

    def tell(self, words: Words) -> str:
        how = {
            "turn_limit": "The match ends at its limit",
            "resignation": "The match ends by resignation",
            "abandoned": "The match is abandoned",
        }.get(self.reason, "The match ends")
        if not self.winners:
            return f"{how}, with no winner."
        verb = "wins" if len(self.winners) == 1 else "share the win"
        return f"{how}. {joined(map(words.seat, self.winners))} {verb}."


def _drop_questions(match: Match) -> None:
    """So that each seat is asked anew, with a fresh allowance and at no cost to its bank."""
    match.proposal = None
    for seat in match.seats:
        seat.question, seat.timer.turn = None, None


def _with_reason(sentence: str, reason: str) -> str:
    return f"{sentence}: {reason}" if reason else f"{sentence}."


RULINGS = {kind.stored_as: kind for kind in effects_in(sys.modules[__name__])}
