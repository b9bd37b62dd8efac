"""One seat's question and clock. Times here are play time: milliseconds that stand still during a pause."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from eonlog.games.kit import Clock, Prompt

Urgency: TypeAlias = Literal["required", "lapsing", "optional"]


@dataclass(slots=True)
class Question:
    """What a replay knows of a prompt without working it out. It is never changed once made."""

    id: str
    since: int
    """The event that opened it."""
    turn: int
    decision: str
    urgency: Urgency
    extended: bool = False
    awaited_since: int = 0
    """From when the match has waited for the answer, in play time."""

    @property
    def awaited(self) -> bool:
        return self.urgency != "optional"


def urgency_of(prompt: Prompt) -> Urgency:
    return "optional" if prompt.optional else "lapsing" if prompt.lapses else "required"


def ask_of(seat: int, prompt: Prompt | None) -> dict[str, Any]:
    """An entry of an event's `asks`: what the seat is asked from now on, if anything."""
    if prompt is None:
        return {"seat": seat}
    return {"seat": seat, "turn": prompt.turn, "decision": prompt.decision, "urgency": urgency_of(prompt)}


def prompt_id(seat: int, seq: int, event_hash: str) -> str:
    return f"{seq}-{seat}-{event_hash[:16]}"


@dataclass(slots=True)
class Timer:
    bank: int
    free_until: int = 0
    """When the allowance for the current decision runs out, and the bank starts to be spent."""
    turn: int | None = None
    left_in_turn: int = 0

    def copy(self) -> "Timer":
        return Timer(self.bank, self.free_until, self.turn, self.left_in_turn)

    def deadline(self, question: Question) -> int:
        return self.free_until + (self.bank if question.urgency == "required" else 0)

    def stop(self, question: Question, now: int) -> None:
        if question.urgency == "required":
            self.bank -= min(self.bank, max(0, now - self.free_until))
            self.turn, self.left_in_turn = question.turn, max(0, self.free_until - now)
        self.free_until = max(self.free_until, now)

    def start(self, clock: Clock, question: Question, now: int) -> None:
        # A decision that may lapse has an allowance of its own, or letting it lapse would cost the rest of the turn.
        shares_turn = clock.per == "turn" and question.turn == self.turn and question.urgency == "required"
        self.free_until = now + (self.left_in_turn if shares_turn else clock.seconds * 1000)

    def restart(self, clock: Clock, now: int) -> None:
        self.turn = None
        self.free_until = now + clock.seconds * 1000
