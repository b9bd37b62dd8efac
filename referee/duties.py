"""What a match needs done without any player asking: when it is due, and doing it."""

from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple, TypeAlias

from eonlog.games.kit import Answer, Prompt, Searcher, Sight, Viewer
from eonlog.referee import commands, proposals
from eonlog.referee.drafting import Draft
from eonlog.referee.match import Match, Status
from eonlog.referee.outages import OUTAGE_AFTER_MS

ABANDONED_AFTER_MS = 30 * 24 * 3600 * 1000
EXPERT = "expert"


def clock_due(match: Match) -> int | None:
    """When the match next needs a resolution, a timeout, a presumed consent, a pause ended, or abandoning."""
    if match.finished or match.hold:
        return None
    if needs_resolving(match):
        return match.at
    deadlines = filter(None, (*map(match.deadline, range(len(match.seats))), proposals.pause_runs_out_at(match)))
    return min([match.active_at + ABANDONED_AFTER_MS, *deadlines, *proposals.consents_due(match).values()])


def has_deadline(match: Match) -> bool:
    return any(map(match.deadline, range(len(match.seats))))


def needs_resolving(match: Match) -> bool:
    return match.status is Status.RUNNING and not match.waiting_for()


def keep_time(draft: Draft) -> None:
    """Do the one thing that is due soonest, if anything is."""
    match = draft.match
    due = clock_due(match)
    if due is None or due > draft.now:
        return
    if needs_resolving(match):
        commands.resolve(draft)
        return
    for number, seat in enumerate(match.seats):
        if seat.question and match.deadline(number) == due:
            if draft.now - due > OUTAGE_AFTER_MS and not seat.question.extended:
                commands.extend_deadline(draft, number)
            else:
                commands.time_out(draft, number)
            return
    if due == proposals.pause_runs_out_at(match):
        proposals.end_pause(draft)
    elif due in proposals.consents_due(match).values():
        proposals.conclude(draft)
    else:
        commands.abandon(draft)


def asked_bots(match: Match) -> list[int]:
    if match.status is not Status.RUNNING:
        return []
    return [number for number, seat in enumerate(match.seats) if seat.bot and seat.question]


Ask: TypeAlias = Callable[[Match, int, Random], Answer | None]


def sight_of(match: Match, seat: int, prompt: Prompt) -> Sight[Any, Any]:
    return Sight(seat, match.terms.game.view(match.state, Viewer(seat)), prompt, match.terms.pack.contents)


def ask_bot(match: Match, seat: int, random: Random) -> Answer | None:
    level = match.seats[seat].bot
    return None if level is None else _ask_level(match, seat, level, random)


def advise(match: Match, seat: int, random: Random) -> Answer | None:
    """What `expert` would play in any seat, or else the game's strongest bot."""
    levels = match.terms.game.bot_levels
    return _ask_level(match, seat, EXPERT if EXPERT in levels else list(levels)[-1], random)


def thinks_long(match: Match, seat: int) -> bool:
    level = match.seats[seat].bot
    return level == EXPERT or isinstance(match.terms.game.bots.get(level or ""), Searcher)


def _ask_level(match: Match, seat: int, level: str, random: Random) -> Answer | None:
    if (prompt := match.prompt(seat)) is None:
        return None
    answer = match.terms.game.bot_levels[level](sight_of(match, seat, prompt), random) or prompt.default
    return answer and prompt.fit(answer)


class BotMove(NamedTuple):
    seat: int
    prompt_id: str
    answer: Answer

    def play(self, draft: Draft) -> None:
        commands.act(draft, *self, by="bot")


def play_bot(draft: Draft, ask: Ask = ask_bot) -> None:
    if move := choose_bot_move(draft.match, ask):
        move.play(draft)


def choose_bot_move(match: Match, ask: Ask = ask_bot) -> BotMove | None:
    """One answer, by the first bot that wants to give one."""
    seats = asked_bots(match)
    if not seats:
        return None
    # From the position, so that a doubled job chooses the same; from the seed, so that no player can foresee it.
    random = Random(match.terms.derive(f"bots {match.counted_events}"))
    random.shuffle(seats)
    # Optional prompts first: an offer to a bot that is ready would lapse if the others closed the phase.
    for seat in sorted(seats, key=match.waiting_for().__contains__):
        question = match.seats[seat].question
        if question and (answer := ask(match, seat, random)):
            return BotMove(seat, question.id, answer)
    return None
