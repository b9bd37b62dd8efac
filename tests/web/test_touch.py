"""A newcomer's first match of each game, on a phone, by touch alone."""

from collections import Counter
from contextlib import nullcontext
from unittest.mock import patch

import pytest
from playwright.sync_api import Locator, Page, expect

from eonlog.games.epoch import GAME as EPOCH
from eonlog.games.eschaton import GAME as ESCHATON
from eonlog.games.kit import Sandbox
from tests.games.eons.arranging import Universe
from tests.games.eschaton.arranging import turn_with
from tests.web import test_age_of_eon, test_eons, test_epoch, test_eschaton
from tests.web.board_checks import check_board_has_the_screen, check_fit_for_touch, lay_out, snap
from tests.web.visitor import PHONE

pytestmark = pytest.mark.slow

_COVERED = """(cards) => cards.filter((card) => {
  const { left, right, top, bottom } = card.getBoundingClientRect();
  return [top + 3, bottom - 3].some((y) => !card.contains(document.elementFromPoint((left + right) / 2, y)));
}).length"""
# In one step, since a rival's move can change the hint, and the ring round what it points at soon fades.
_SHOW_ME = """() => {
  const button = [...document.querySelectorAll(".coach button")].find((each) => each.textContent === "Show me");
  if (!button) return null;
  button.click();
  const rings = document.getAnimations().filter((each) => each.effect.target.closest(".board"));
  rings.forEach((each) => each.finish());
  return { title: document.querySelector(".coach b").textContent, points: rings.length > 0 };
}"""


@pytest.fixture
def ada(visit, monkeypatch):
    """Each click of the other tests' moves becomes a tap. A note that is open is tapped away first."""
    monkeypatch.setattr(Locator, "click", Locator.tap)
    monkeypatch.setattr(Page, "click", Page.tap)
    ada = visit("Ada", viewport=PHONE, has_touch=True, is_mobile=True)
    ada.page.add_locator_handler(ada.page.locator(".card-note"), lambda note: note.tap())
    return ada


def checking_the_screen(ada):
    """After each tap on the board, it still has two thirds of the screen."""

    def tap(control):
        is_on_board = control.evaluate("(control) => Boolean(control.closest('.board'))")
        control.tap()
        if is_on_board:
            check_board_has_the_screen(ada)

    return patch.object(Locator, "click", tap)


def play_by_touch(ada, game, move):
    """Gives the titles of the hints that were shown. Each comes once, and points at something on the board."""
    page, hints, moves = ada.page, [], Counter()
    ada.start(game, ["open", "bot:standard"])

    def checked_move(match):
        # Measuring is dear, and one kind of prompt changes little from move to move.
        kind = frozenset(action["id"].split(":")[0] for action in match["prompt"]["actions"])
        if is_measured := moves[kind] % 5 == 0:
            check_fit_for_touch(ada)
        moves[kind] += 1
        if hint := page.evaluate(_SHOW_ME):
            assert hint["points"], hint
            hints.append(hint["title"])
            snap(ada, f"{game}-hint-{len(hints)}")
        with checking_the_screen(ada) if is_measured else nullcontext():
            move(match)
        expect(page.locator("#all-moves[aria-expanded=true]")).to_have_count(0)

    assert ada.play_to_the_end(checked_move)["outcome"]["reason"] in ("rules", "turn_limit")
    expect(page.locator(".score-sheet")).to_be_in_viewport()
    check_fit_for_touch(ada)
    snap(ada, f"{game}-over")
    # In Epoch, a bot's offer can lapse before its hint has been answered.
    assert game == "epoch" or len(hints) == len(set(hints))
    return set(hints)


def test_a_match_of_age_of_eon(ada):
    def move(match):
        if match["phase"] == "battle":
            ada.page.keyboard.press("Escape")  # Closes any note.
            ada.page.evaluate("scrollTo(0, 0)")
            assert ada.page.locator(".hand.own .card").evaluate_all(_COVERED) == 0
        test_age_of_eon.move_on_the_board(ada, match)

    assert {"Outlast your rival", "Line them up", "Fight for the Lands"} <= play_by_touch(ada, "age-of-eon", move)


def test_a_match_of_eons(ada):
    verbs = Counter()
    hints = play_by_touch(ada, "eons", lambda match: test_eons.move_on_the_board(ada, match, verbs))
    assert {"Plan your hand", "Watch the entropy"} <= hints


def test_a_match_of_epoch(ada):
    hints = play_by_touch(ada, "epoch", lambda match: test_epoch.move_on_the_board(ada, match))
    assert {"Gather a meld", "Make an offer", "Make a meld"} <= hints


def test_a_match_of_eschaton(ada):
    done = set()
    hints = play_by_touch(
        ada, "eschaton", lambda match: test_eschaton.act(ada, test_eschaton.something_new(match, done))
    )
    assert {"Gather the most Favor", "Recruit with Influence", "Burn weak cards"} <= hints


def test_no_name_in_a_standard_pack_breaks_on_its_card(ada):
    def ids(game, *kinds):
        return [each["id"] for each in game.standard_pack.catalogue if each["kind"] in kinds]

    universe = Universe()
    universe.give(0, hand=[card.id for card in universe.state.pack.cards])
    for card in ids(universe.game, "star", "planet", "nebula", "black-hole", "neutron-star"):
        universe.place(0, card)
    boxes, cards = [universe], ids(ESCHATON, "cultist", "fiend", "relic", "edict", "aura")
    # A card has less room when it stands for several, and in the box of a Divination.
    for copies in (1, 2):
        boxes.append(box := turn_with(*cards * copies))
        box.state.turn.divined = cards * copies
    # An Epoch hand's cards are as wide as its longest word needs.
    names = EPOCH.standard_pack.card_names
    for letters in (11, 12, 40):
        boxes.append(box := Sandbox(EPOCH, 2))
        cards = ids(EPOCH, "age", "advance")
        box.state.seats[0].hand = [card for card in cards if max(map(len, names[card].split())) <= letters]
    for box in boxes:
        lay_out(ada, box)
        check_fit_for_touch(ada)
