"""One person's time at one match: it tells what happens, and asks them when it is their move."""

import math
import select
import sys
import termios
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

import click

from eonlog.cli.terminal import agreements, answers
from eonlog.cli.terminal.answers import Menu, Typo
from eonlog.cli.terminal.screen import WIDTH, Screen, say, seat_names, time_left
from eonlog.cli.terminal.signatures import Lookout
from eonlog.client import (
    Action,
    Answer,
    Client,
    Field,
    Forbidden,
    Frame,
    IllegalAction,
    Match,
    MatchNotRunning,
    Prompt,
    StalePrompt,
)
from eonlog.client.bots import is_asked
from eonlog.client.running import has_stand_in
from eonlog.games.kit import joined, plural
from eonlog.output import plain

Value = TypeVar("Value")

_LOOK_SECONDS = 0.1
_LULL_SECONDS = 1.5
"""Bots answer sooner than this, so waiting for them needs no announcement."""
_RECENT_EVENTS = 8
_HELP = f"""Type a choice's number or its name. Enter alone takes what is shown in [brackets].
  table      draw the table and the choices again      back      choose another action
  card NAME  say what a card does                      resign    give up the match
  quit       leave for now, and resume later           ?         this help
{agreements.HELP}"""


class Quit(Exception):
    pass


class _StartOver(Exception):
    """The question that is being asked no longer stands."""


class Sitting:
    def __init__(self, client: Client, match: Match) -> None:
        self._client = client
        self._match = match
        self._screen = Screen(client.get(f"/v1/matches/{match['id']}/pack"))
        self._frames: SimpleQueue[Frame | Exception] = SimpleQueue()
        self._told = max(0, match["seq"] - _RECENT_EVENTS)
        self._lookout = Lookout(client, match)
        self._proposal: str | None = None
        self._is_live = sys.stdin.isatty()
        """At a terminal, news is told while the person thinks. Piped answers are read only when one is needed."""

    def play(self) -> None:
        """Until the match ends, or `Quit`."""
        self._lookout.look_back(self._told)
        threading.Thread(target=self._listen, args=(self._told,), daemon=True).start()
        self._catch_up(self._match)
        while self._match["status"] != "finished":
            try:
                if is_asked(self._match):
                    self._take_turn()
                else:
                    self._wait()
            except _StartOver:
                pass
            except (StalePrompt, MatchNotRunning, IllegalAction) as refusal:
                match = self._client.match(self._match)
                cause = "Your move was not played." if match.get("held") else "Too late: the match has moved on."
                say(str(refusal) if isinstance(refusal, IllegalAction) else cause)
                self._catch_up(match)
        self._draw()
        say(self._screen.outcome(self._match), bold=True)

    # Following the match

    def _listen(self, after: int) -> None:
        try:
            for frame in self._client.stream(self._match, after=after, retry_for=math.inf):
                self._frames.put(frame)
        except Exception as error:
            self._frames.put(error)

    def _tell_news(self, seconds: float, before: str = "") -> bool:
        """Tell the events that have come, or that come in this time. True if there were any."""
        told = self._told
        with suppress(Empty):
            while True:
                frame = self._frames.get(timeout=seconds if told == self._told else 0)
                if isinstance(frame, Exception):
                    raise frame
                click.echo(before if told == self._told else "", nl=False)
                self._told = frame["event"]["seq"]
                for effect in frame["event"]["effects"]:
                    if effect["text"]:
                        say(f"  {plain(effect['text'])}", dim=True)
                self._lookout.see(frame["event"])
                if self._told >= self._match["seq"]:
                    self._match = frame.get("match", self._match)
        if (
            self._told >= self._match["seq"]
            and (proposal := agreements.describe_proposal(self._match)) != self._proposal
        ):
            self._proposal = proposal
            if proposal:
                say(proposal, bold=True)
        return told != self._told

    def _catch_up(self, match: Match) -> None:
        if match["seq"] >= self._match["seq"]:
            self._match = match
        while self._told < self._match["seq"]:
            self._tell_news(_LOOK_SECONDS)

    def _draw(self) -> None:
        say(f"\n{'=' * WIDTH}\n{self._screen.table(self._match)}\n")

    # Waiting

    def _wait(self) -> None:
        if self._tell_news(_LULL_SECONDS):
            return None
        match = self._match
        situation = self._situation()
        say(situation)
        if not self._is_live:
            if has_stand_in(match):
                return self._catch_up(self._client.take_seat_back(match))
            while not self._tell_news(_LULL_SECONDS):
                pass
            return None
        while self._read("", lambda: is_asked(self._match) or self._situation() != situation, ()):
            say("It is not your move. Type ? for help.")
        if has_stand_in(self._match):
            self._catch_up(self._client.take_seat_back(match))
        elif self._match["prompt"] and self._match["status"] == "running":
            self._take_turn()
        return None

    def _situation(self) -> str:
        match = self._match
        if match["status"] == "open":
            vacant = sum(not (seat["player"] or seat["bot"]) for seat in match["seats"])
            return f"Waiting for {plural(vacant, 'more player')}."
        if match.get("held"):
            return "The match is on hold, through no fault of yours. It goes on from here once the rules are mended."
        if match.get("paused_by") == "players":
            return 'The match is paused by agreement. Type "resume" to go on.'
        if match["status"] != "running":
            return f"The match is {match['status']}."
        if has_stand_in(match):
            return "Your time ran out too often, and a bot stands in. Press Enter to take your seat back."
        names = joined((seat_names(match)[each["seat"]] for each in match["waiting_for"]), "the service")
        return f"Waiting for {names}." + (" You may still act: press Enter." if match["prompt"] else "")

    # Asking

    def _take_turn(self) -> None:
        match, prompt = self._match, self._match["prompt"]
        assert prompt is not None
        self._draw()
        say(self._screen.name(match, prompt["text"]) + time_left(prompt), bold=True)
        action = self._choose_action(match, prompt)
        default = prompt["default"]
        given = default.get("args", {}) if default and default["action"] == action["id"] else {}
        args = {each["name"]: self._fill(match, each, given.get(each["name"])) for each in action["fields"]}
        try:
            taken = self._client.submit(match, Answer(action=action["id"], args=args))
        except Forbidden as refusal:  # A suspended player stays, and can resign.
            say(str(refusal))
            return
        while self._match["seq"] < taken["seq"]:
            self._tell_news(_LOOK_SECONDS)

    def _choose_action(self, match: Match, prompt: Prompt) -> Action:
        actions = {action["id"]: action for action in prompt["actions"]}
        menu = Menu({name: self._screen.name(match, action["label"]) for name, action in actions.items()})
        first = prompt["actions"][0]
        if len(actions) == 1 and any(answers.only_value(field) is None for field in first["fields"]):
            say(menu.labels[first["id"]])
            return first
        say("\n".join(menu.lines()))
        default = prompt["default"]["action"] if prompt["default"] else None
        return actions[self._ask(match, "Action", menu, menu.choose, default)]

    def _fill(self, match: Match, field: Field, default: Any) -> Any:
        menu = answers.menu_of(field, lambda text: self._screen.name(match, text))
        title = field["name"].replace("_", " ").capitalize()
        if (value := answers.only_value(field)) is not None:
            say(f"{title}: {answers.spell_value(value, menu)}")
            return value
        say("\n".join([f"{title}: {answers.instruction(field)}", *menu.lines(lambda o: answers.note_on(field, o))]))
        if default is None and field["kind"] in ("many", "counts") and not field["min"]:
            default = [] if field["kind"] == "many" else {}
        return self._ask(match, title, menu, lambda text: answers.read_value(field, menu, text), default)

    def _ask(self, match: Match, title: str, menu: Menu, read: Callable[[str], Value], default: Value | None) -> Value:
        question = title if default is None else f"{title} [{answers.spell_value(default, menu)}]"
        shown = match["prompt"]

        def is_void() -> bool:
            nonlocal shown
            before, shown = shown, self._match["prompt"]
            if not (before and shown and shown["id"] == before["id"] and self._match["status"] == "running"):
                return True
            # The numbers on the screen keep their meaning: renumbering under someone's fingers would misplay.
            if shown["actions"] != before["actions"]:
                say('Your choices have changed. Type "table" to see them.')
            return False

        while True:
            text = self._read(question, is_void, tuple(menu.labels))
            if text:
                try:
                    return read(text)
                except Typo as typo:
                    say(str(typo))
            elif default is not None:
                return default
            else:
                say('Type your choice, "back", or ? for help.')

    def _read(self, question: str, is_void: Callable[[], bool], options: tuple[str, ...]) -> str:
        """A line that is no command. An option that is spelled like a command is an option."""
        while True:
            text = self._read_line(question, is_void)
            command, _, rest = text.casefold().partition(" ")
            if text in options:
                return text
            if command in ("card", "cards"):
                say(self._screen.cards(rest))
            elif rest:
                return text
            elif command in ("?", "help"):
                say(_HELP)
            elif command in ("quit", "exit"):
                raise Quit
            elif command in ("table", "back"):
                if not is_asked(self._match):
                    self._draw()
                raise _StartOver
            elif command == "resign":
                self._resign()
            elif command in agreements.COMMANDS:
                self._settle(command)
            else:
                return text

    def _settle(self, command: str) -> None:
        try:
            self._catch_up(agreements.COMMANDS[command](self._client, self._match))
        except (Forbidden, MatchNotRunning, StalePrompt) as refusal:
            say(str(refusal))
        else:
            raise _StartOver

    def _resign(self) -> None:
        if self._match["status"] == "open" and "strict" in self._match:
            say("A seat at a strict table cannot be left. You can resign once the match starts.")
            return
        if self._read_line("Give up this match for good? (yes/no)", lambda: False).casefold() not in ("y", "yes"):
            return
        if self._match["status"] == "open":
            self._client.leave(self._match)
            say("You have left the match.")
        else:
            self._catch_up(self._client.resign(self._match))
            if self._match["status"] == "finished":
                raise _StartOver
            say("You have resigned. A bot plays on in your seat.")
        raise click.exceptions.Exit

    def _read_line(self, question: str, is_void: Callable[[], bool]) -> str:
        cue = plain(f"{question}> ")
        click.echo(cue, nl=False)
        while self._is_live and not select.select([sys.stdin], [], [], _LOOK_SECONDS)[0]:
            if self._tell_news(0, before="\n"):
                if is_void():
                    termios.tcflush(sys.stdin, termios.TCIFLUSH)  # Half an answer must not go to the next question.
                    raise _StartOver
                click.echo(cue, nl=False)
        line = sys.stdin.buffer.readline().decode(sys.stdin.encoding, errors="replace")
        if not self._is_live:
            say(line.strip())
        if not line:
            raise Quit
        return line.strip()
