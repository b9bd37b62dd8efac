"""A player's answer to a prompt. A repeat is recognised by the prompt's id, and gets the first receipt."""

from eonlog.events.records import Record
from eonlog.games.kit import Answer, IllegalAnswer, Prompt
from eonlog.loop import refuse_on_loop
from eonlog.projections.matches.history import History
from eonlog.referee import commands
from eonlog.referee.clocks import prompt_id as id_of_prompt
from eonlog.referee.drafting import Draft
from eonlog.referee.refusals import IllegalAction, StalePrompt
from eonlog.referee.replay import ANSWERS, replay

_MOST_EVENTS_ON_LOOP = 32


def answer_prompt(draft: Draft, history: History, seat: int, prompt_id: str, answer: Answer) -> Record | None:
    """Draft the answer. If it was given before, nothing is drafted, and its record is returned."""
    question = draft.match.seats[seat].question
    is_current = question is not None and question.id == prompt_id
    if not is_current and (earlier := _answer_to(history, seat, prompt_id)):
        _require_the_same(history, earlier, seat, answer)
        return earlier
    try:
        commands.act(draft, seat, prompt_id, answer)
    except IllegalAction:
        if question and _fitted_earlier(history, seat, question.since, answer):
            raise StalePrompt("The prompt has changed, and that answer no longer fits. Fetch it again.") from None
        raise
    return None


def _answer_to(history: History, seat: int, prompt_id: str) -> Record | None:
    """The event that used up one of this seat's prompts."""
    number = prompt_id.partition("-")[0]
    since = int(number) if number.isascii() and number.isdigit() and len(number) < 10 else 0
    if not 0 < since <= len(history.records) or id_of_prompt(seat, *history.records[since - 1].head) != prompt_id:
        return None
    if len(history.records) - since > _MOST_EVENTS_ON_LOOP:
        refuse_on_loop()
    for record in history.records[since:]:
        event = record.event
        if event["seat"] == seat and event["type"] in ANSWERS:
            return record if event["data"]["prompt"] == prompt_id else None
    return None


def _require_the_same(history: History, record: Record, seat: int, answer: Answer) -> None:
    event = record.event
    if event["type"] == "timed_out":
        raise StalePrompt("That prompt timed out, and its default was played. Fetch the match for the next one.")
    played = Answer(event["data"]["action"], event["data"]["args"])
    if event["data"]["by"] != "player" or _fitted(history.at(record.seq - 1).prompt(seat), answer) != played:
        raise StalePrompt("That prompt has already had another answer. Fetch the match for the next one.")


def _fitted_earlier(history: History, seat: int, since: int, answer: Answer) -> bool:
    """Whether the answer fitted a form that the seat's prompt had before other seats' moves changed it."""
    if _fitted(history.former_prompts.get(seat), answer):  # Nearly always, which spares the replay.
        return True
    match = history.at(since)
    for record in history.records[since:]:
        if _fitted(match.prompt(seat), answer):
            return True
        match = replay(match, [record])
    return False


def _fitted(prompt: Prompt | None, answer: Answer) -> Answer | None:
    try:
        return prompt.fit(answer) if prompt else None
    except IllegalAnswer:
        return None
