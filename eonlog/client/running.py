"""The loops that run a bot: over one match, or over all of a player's."""

import math
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from functools import cached_property
from queue import Empty, SimpleQueue
from random import Random
from typing import TYPE_CHECKING, TypeVar

from eonlog.client.bots import AnyBot, Bot, is_asked
from eonlog.client.errors import PASSING, Forbidden, MatchNotRunning, NotFound, StalePrompt, log
from eonlog.client.shapes import Answer, Frame, Match, MatchSummary

if TYPE_CHECKING:
    from eonlog.client.api import Client
    from eonlog.client.sights import Sights

Sent = TypeVar("Sent")

_LOOK_SECONDS = 0.25
_SURVEY_SECONDS = 30.0
_NOTICE_SECONDS = 20
_LONGEST_IDLE_SECONDS = 4.0


def has_stand_in(match: MatchSummary) -> bool:
    """Whether a bot plays the viewer's seat because their time ran out too often."""
    if match["you"] is None or match["status"] == "finished":
        return False
    seat = match["seats"][match["you"]]
    return bool(seat["bot"]) and not seat.get("resigned")


class Player:
    """A bot at a client. One of the kit's form also gets optional prompts, as the service's own bots do."""

    def __init__(self, client: "Client", bot: Bot) -> None:
        self._client = client
        self._bot = AnyBot(bot)
        self._random = Random()

    @property
    def takes_offers(self) -> bool:
        return self._bot.takes_sight

    def is_asked(self, match: Match) -> bool:
        return is_asked(match, optional=self.takes_offers)

    def move(self, match: Match, send: Callable[[Match, Answer | None], Sent]) -> Sent | None:
        """The reply to the bot's answer, or None if it leaves an optional prompt alone."""
        answer = self._bot.answer(lambda: match, lambda: self._sights.of(match), self._random)
        return send(match, answer) if answer or is_asked(match) else None

    @cached_property
    def _sights(self) -> "Sights":
        from eonlog.client.sights import Sights  # Here, since it loads the games.

        return Sights(self._client.get)


def play_match(client: "Client", match: Match, player: Player, frames: Generator[Frame, None, None]) -> Match | None:
    """The finished match, or None if the frames end first. They are those after `match`."""
    needed = match["seq"]
    with closing(frames):
        while match["status"] != "finished":
            try:
                if match["seq"] < needed:
                    if (frame := next(frames, None)) is None:
                        return None
                    if "match" in frame and frame["match"]["seq"] >= needed:
                        match = frame["match"]
                elif has_stand_in(match):
                    match = client.take_seat_back(match)
                elif not player.is_asked(match):
                    needed = match["seq"] + 1
                elif taken := player.move(match, client.submit):
                    needed = taken["seq"]
                else:  # Frames have piled up while the bot thought, and it must not think again for each.
                    match = client.wait(match)
            except (StalePrompt, MatchNotRunning):  # Another seat, the clock or an operator was first.
                match = client.match(match)
    return match


class Runner:
    """A thread reads the player's stream, so that a slow bot is always given the newest form of each prompt."""

    def __init__(self, client: "Client", bot: Bot, stop: threading.Event) -> None:
        self._client = client
        self._player = Player(client, bot)
        self._stop = stop
        self._ended = threading.Event()
        self._news: SimpleQueue[Match | Exception] = SimpleQueue()
        self._waiting: dict[str, Match] = {}
        self._answered_at: dict[str, int] = {}
        self._offers = threading.Thread(target=self._listen_for_offers, name="eonlog-offers", daemon=True)

    def run(self, until_done: bool) -> None:
        player = self._client.me()["id"]
        threading.Thread(target=self._listen, name="eonlog-prompts", daemon=True).start()
        try:
            self._work(player, until_done)
        finally:
            self._ended.set()

    def _work(self, player: str, until_done: bool) -> None:
        surveyed_at, busy_at, idle_seconds = -math.inf, time.monotonic(), _LOOK_SECONDS
        while not self._stop.is_set():
            if self._player.takes_offers and self._offers.ident is None:
                self._offers.start()
            self._read_news()
            try:
                if self._waiting:
                    self._answer(next(iter(self._waiting.values())))
                    busy_at, idle_seconds = time.monotonic(), _LOOK_SECONDS
                # The stream does not say when a match ends, so a lull is the time to ask.
                in_lull = until_done and time.monotonic() - max(busy_at, surveyed_at) >= idle_seconds
                if in_lull or time.monotonic() - surveyed_at >= _SURVEY_SECONDS:
                    if not self._survey(player) and until_done:
                        return
                    surveyed_at, idle_seconds = time.monotonic(), min(idle_seconds * 2, _LONGEST_IDLE_SECONDS)
            except PASSING as error:
                log.warning("%s The bot goes on trying.", error)
                self._stop.wait(error.retry_after or 1)

    def _listen(self) -> None:
        try:
            for match in self._client.follow_prompts(retry_for=math.inf, stop=self._ended):
                self._news.put(match)
        except Exception as error:
            self._news.put(error)

    def _listen_for_offers(self) -> None:
        """The player's stream has no optional prompts, but each brings a notice."""
        cursor = None
        while not self._ended.is_set():
            try:
                page = self._client.notices(cursor, wait=_NOTICE_SECONDS)
                for match_id in {each["match"] for each in page["items"] if each["type"] == "offer"}:
                    with suppress(NotFound):
                        self._news.put(self._client.match(match_id))
                cursor = page["cursor"]
            except PASSING as error:
                self._ended.wait(error.retry_after or 1)
            except Exception as error:
                self._news.put(error)
                return

    def _read_news(self) -> None:
        with suppress(Empty):
            while True:
                news = self._news.get(block=not self._waiting, timeout=_LOOK_SECONDS)
                if isinstance(news, Exception):
                    raise news
                known = max(self._answered_at.get(news["id"], 0), self._waiting.get(news["id"], news)["seq"])
                if news["seq"] >= known and self._player.is_asked(news):
                    self._waiting[news["id"]] = news

    def _answer(self, match: Match) -> None:
        # Sent to the back first: a match that the service cannot play must not hold up the others.
        self._waiting[match["id"]] = self._waiting.pop(match["id"])
        try:
            if not self._player.takes_offers:
                if taken := self._player.move(match, self._client.submit):
                    self._answered_at[match["id"]] = taken["receipt"]["seq"]
            elif moved := self._player.move(match, self._client.act):  # Only this reply shows an optional prompt.
                self._answered_at[match["id"]] = moved["receipt"]["seq"]
                if not is_asked(moved):  # The stream brings those that wait.
                    self._news.put(moved)
        except (StalePrompt, MatchNotRunning, Forbidden):
            # The stream says nothing of a prompt that has changed and changed back, so look.
            self._news.put(self._client.match(match))
        del self._waiting[match["id"]]

    def _survey(self, player: str) -> bool:
        """Take seats back from stand-ins. True if the player is still in any match."""
        # Running comes twice, so that a match that is resumed between two requests is not missed.
        playing = {
            match["id"]: match
            for status in ("open", "running", "paused", "running")
            for match in self._client.matches(player=player, status=status)
            if match["you"] is not None and not match["seats"][match["you"]].get("resigned")
        }
        self._answered_at = {match_id: seq for match_id, seq in self._answered_at.items() if match_id in playing}
        for match in filter(has_stand_in, playing.values()):
            with suppress(MatchNotRunning, Forbidden):
                self._client.take_seat_back(match)
        return bool(playing)
