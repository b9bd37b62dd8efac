"""The examples of docs/designers.md on packs, bots and SQL. Writing and mending a game have tests of their own."""

import re

import pytest

from eonlog.client import Client
from tests.docs.examples import ROOT, blocks, example, patched, run_python, run_shell
from tests.support.processes import Server, eventually

PAGE = "designers.md"

pytestmark = pytest.mark.slow


def rows(report):
    return [line.split() for line in report.splitlines() if line]


def test_a_changed_card_has_the_effect_shown_and_can_be_played(tmp_path):
    heading = "Change a card, and see what it does"
    export, simulate, add = blocks(PAGE, "sh", under=heading)
    run_shell(export, tmp_path)
    cards = tmp_path / "my-cards/cards.csv"
    cards.write_text(patched(cards.read_text(), example(PAGE, heading, "diff")))
    printed = rows(run_shell(simulate, tmp_path))
    assert [row for row in rows(example(PAGE, heading, "text")) if row not in printed] == []

    with Server(tmp_path / "data") as server, Client(server.url) as client:
        run_shell(add, tmp_path, EONLOG_DATA=str(server.data))
        client.sign_up("Ada")
        match = client.join(client.create_match("eons", ["open", "bot:random"], pack="cheap-giants"))
        assert match["pack"] == "cheap-giants"

        client.resign(match)
        eventually(lambda: list(client.matches(status="finished")))
        asked = run_shell(example(PAGE, "Ask about real matches", "sh"), tmp_path, EONLOG_URL=server.url)
        assert rows(asked)[-1] == ["eons", "resignation", "1"]


def test_both_forms_of_bot_play_in_the_simulator(tmp_path):
    heading = "Try it in the simulator"
    (tmp_path / "mine.py").write_text(example(PAGE, heading))
    printed = run_shell(example(PAGE, heading, "sh"), tmp_path)
    assert re.findall(r"^ mine:(\w+) +[\d.]+%", printed, re.MULTILINE) == ["cautious", "reckless"]


def test_the_bot_that_searches_finishes_a_match(tmp_path):
    assert "3" in re.findall(r"\d+", run_python(example(PAGE, "Let it search"), tmp_path))


def test_the_query_gives_each_seats_highest_bid():
    printed = run_shell(example(PAGE, "Ask about one match", "sh"), ROOT)
    # The hands were 5, 6, 8, 13 and 1, 4, 11, 16.
    assert rows(printed)[2:] == [["0", "true", "13"], ["1", "false", "16"]]
