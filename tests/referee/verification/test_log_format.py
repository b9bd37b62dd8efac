"""docs/reference/proof.md is true, and with the page of event types it is enough to work from."""

import json
import re
from itertools import pairwise
from pathlib import Path

import pytest

from eonlog.events.signing.signatures import SigningKey
from eonlog.games.kit import Clock
from eonlog.games.kit.chance import Chance, chance_key
from eonlog.referee.effects import RULINGS
from eonlog.referee.event_types import MATCH_EVENTS
from eonlog.referee.signed_moves import move_text
from eonlog.referee.verification import CheckName
from tests.support.forgery import events_of
from tests.support.logs import GAME_IDS, agreed_logs, eventful, short_log

REFERENCE = Path(__file__).parents[3] / "docs" / "reference"
PAGE = (REFERENCE / "proof.md").read_text()


def test_every_type_field_and_check_is_named():
    events = [event for log in (short_log("epoch"), *agreed_logs()) for event in events_of(log)]
    fields = {name for event in events for name in (*event, *event["data"])}
    rulings = {name.removeprefix("referee.") for name in RULINGS}
    types = (REFERENCE / "events.md").read_text().partition("## In a tournament")[0]
    assert fields | rulings | set(MATCH_EVENTS) <= set(re.findall(r"`(\w+)`", PAGE + types))
    checks = PAGE.partition("### The checks")[2].partition("###")[0]
    assert set(CheckName) <= set(re.findall(r"^\| `(\w+)` \|", checks, re.MULTILINE))


def test_the_vector():
    key = chance_key(bytes(32), "m_test", ["a", ""])
    chance = Chance(key)
    for value in (key.hex(), " ".join(chance.shuffle("abcde")), chance.below(1000)):
        assert f"| `{value}` |" in PAGE


def test_the_vectors_of_signed_moves():
    types = {kind.signed_as.command: name for name, kind in MATCH_EVENTS.items() if kind.signed_as}
    vectors = re.findall(r'^(\{.*"command":.*)\n(\S+==)$', PAGE, re.MULTILINE)
    assert len(vectors) == 3
    for text, sig in vectors:
        move = json.loads(text)
        event = {"type": types[move["command"]], "match": move["match"], "data": move}
        signed_text = move_text(event, move["player"], move["seq"], move["hash"])
        assert signed_text == f"eonlog-move/1\n{text}".encode()
        assert SigningKey(bytes(32)).sign(signed_text) == sig


def deadlines_by_the_page(events):
    """Each missed deadline, worked out by the section "Deadlines" alone."""
    clock, paused = events[0]["data"]["clock"], 0
    allowance = clock["seconds"] * 1000
    seats = [{"bank": clock["bank"] * 1000, "free": 0, "ask": None, "turn": None, "bot": False} for _ in range(2)]
    for before, event in pairwise(events):
        paused += event["at"] - before["at"] if event["type"] == "match_resumed" else 0
        paused += sum(each["until"] - max(each["from"], before["at"]) for each in event["data"].get("outages", ()))
        now, seat = event["at"] - paused, seats[event["seat"] or 0]
        if event["type"] in ("timed_out", "deadline_extended"):
            yield seat["free"] + seat["bank"] * (seat["ask"]["urgency"] == "required") + paused
        if event["type"] in ("deadline_extended", "player_returned"):
            seat |= {"free": now + allowance, "turn": None, "bot": False}
        seat["bot"] |= any(effect["type"] == "referee.stand_in_seated" for effect in event["effects"])
        for ask in event.get("asks", ()):
            seat = seats[ask["seat"]]
            old, seat["ask"] = seat["ask"], ask if "turn" in ask else None
            if old and not seat["bot"]:
                if old["urgency"] == "required":
                    seat["bank"] = max(0, seat["bank"] - max(0, now - seat["free"]))
                    seat |= {"turn": old["turn"], "left": max(0, seat["free"] - now)}
                seat["free"] = max(seat["free"], now)
            if seat["ask"] and not (old and (old["turn"], old["decision"]) == (ask["turn"], ask["decision"])):
                shares = clock["per"] == "turn" and ask["urgency"] == "required" and ask["turn"] == seat["turn"]
                seat["free"] = now + (seat["left"] if shares else allowance)


@pytest.mark.parametrize("game", GAME_IDS)
@pytest.mark.parametrize("per", ["decision", "turn"])
def test_deadlines_can_be_worked_out_from_the_page(game, per):
    play = eventful(game, clock=Clock(3, 20, per)).play(4)
    play.idle(1, until=lambda: play.match.seats[1].strikes)
    events = [sealed.event for sealed in play.events]
    recorded = [event["data"][name] for event in events for name in ("deadline", "missed") if name in event["data"]]
    assert list(deadlines_by_the_page(events)) == recorded
    assert len(recorded) >= 5
