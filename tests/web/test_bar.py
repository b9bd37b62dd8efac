"""The bar, the list of all moves and the rule for confirming, with boards such as a plug-in might bring."""

import pytest
from playwright.sync_api import expect

from tests.support.processes import eventually
from tests.web.board_checks import check_board_has_the_screen, snap
from tests.web.visitor import PHONE

pytestmark = pytest.mark.slow

_DRAW = """
import { h } from "../../kit/dom.js";
export function draw({ choice, view, you, name }) {
  const card = (id) => h("button.button", { "data-card": id }, choice.optionProps("card", id), name(id));
  const way = ({ id, label }) => h("button.button", choice.actionProps(id), label);
  const lands = view.lands.map(({ id }) => h("button.button", choice.actionProps("play-face-down", { land: id }), id));
  const pieces = [view.seats[you].hand.map(card), lands, choice.matching("play").map(way)];
  return h("div.zone", { style: { "min-height": "900px" } }, h("div.buttons", pieces));
}
"""
_OFFERS = """export const offers = () => ["play", "play-face-down", "force"];
"""
_CAUTION = """export const caution = (table, { id }) => id === "cast-seal" && { text: "This spends a Seal." };
"""
_LONG_CAUTION = """export const caution = () => ({ text: "This card scores next to nothing face down.", harms: true });
"""


def to_battle(visitor, board):
    visitor.page.route(
        "**/age-of-eon/board.js", lambda route: route.fulfill(body=board, content_type="text/javascript")
    )
    visitor.match_id = visitor.create("age-of-eon", ["open", "bot:random"], rated=False)
    visitor.http.post(f"/v1/matches/{visitor.match_id}/join", json={}).raise_for_status()
    to_a_free_turn(visitor)
    visitor.watch(visitor.match_id)


def to_a_free_turn(visitor):
    while "cast-seal" not in [each["id"] for each in eventually(lambda: visitor.match()["prompt"])["actions"]]:
        visitor.answer_by_default()


def test_the_list_is_folded_behind_the_board_and_remembered_once_opened(visit):
    ada = visit("Ada")
    page, moves, switch = ada.page, ada.page.locator(".dock [data-action]"), ada.page.locator("#all-moves")
    to_battle(ada, _DRAW + _OFFERS + _CAUTION)
    actions = ada.my_turn()["prompt"]["actions"]
    expect(moves).to_have_count(1)
    expect(moves).to_have_attribute("data-action", "cast-seal")
    card = ada.lit("[data-field=card]").first
    card.click()
    expect(page.locator(".chosen")).to_contain_text(card.inner_text())
    card.press("Tab")
    expect(page.locator(".card-note")).to_be_visible()
    ada.inspect("bar")

    page.click("#clear")
    switch.press("Enter")
    expect(moves).to_have_count(len(actions))
    expect(page.locator(".panel-body :is(.action, summary)").first).to_be_focused()
    page.reload()
    expect(switch).to_have_attribute("aria-expanded", "true")
    ada.inspect("bar-list")


@pytest.mark.parametrize(
    "board",
    [
        pytest.param(_DRAW, id="it-does-not-say"),
        pytest.param(_DRAW + "export const offers = () => [];", id="too-many-for-the-bar"),
        pytest.param(_OFFERS + "export function draw() { throw new Error('A broken board'); }", id="it-cannot-draw"),
        pytest.param("throw new Error('A broken board');", id="it-cannot-load"),
    ],
)
def test_the_list_opens_by_itself_for_moves_that_a_board_may_lack(visit, board):
    ada = visit("Ada")
    to_battle(ada, board)
    match = ada.my_turn()
    expect(ada.page.locator(".panel-body [data-action]")).to_have_count(len(match["prompt"]["actions"]))
    expect(ada.page.get_by_role("switch")).to_have_count(0)  # With no cautions, every move asks.
    ada.answer_in_panel(match["prompt"], match["prompt"]["default"])
    ada.errors[:] = [error for error in ada.errors if "A broken board" not in error]


def test_without_confirming_a_whole_move_goes_at_once_but_a_hint_or_a_forfeit_asks(visit):
    ada, sent = visit("Ada"), []
    page = ada.page
    page.on("request", lambda request: request.url.endswith("/actions") and sent.append(request))
    to_battle(ada, _DRAW + _OFFERS + _CAUTION)
    ada.stop_confirming()
    page.reload()
    expect(page.get_by_role("switch")).not_to_be_checked()

    page.get_by_role("button", name="Hint", exact=True).click()
    expect(page.locator(".hint-words")).to_contain_text("Confirm to play it")
    page.click("#clear")
    page.click(".dock [data-action=cast-seal]")
    for field in ("card", "land"):  # The board does not offer this move, so the bar has its fields.
        page.locator(f".dock [data-name={field}] .option").first.click()
    expect(page.locator(".caution")).to_be_visible()
    page.click("#clear")
    ada.lit("[data-field=card]").first.click()
    expect(page.locator("#confirm")).to_be_disabled()
    assert sent == []

    assert ada.sending(ada.lit("[data-action=play-face-down]").first.click) == "play-face-down"


def test_on_a_phone_the_shell_leaves_the_board_two_thirds_of_the_screen(visit):
    ada = visit("Ada", viewport=PHONE, has_touch=True, is_mobile=True)
    page = ada.page
    to_battle(ada, _DRAW + _OFFERS + _LONG_CAUTION)
    expect(page.locator(".coach")).to_be_visible()
    snap(ada, "bar-hint")
    ada.lit("[data-field=card]").first.tap()
    expect(page.locator(".card-note")).to_be_visible()
    snap(ada, "bar-note")
    check_board_has_the_screen(ada)
    page.keyboard.press("Escape")  # Closes the note.
    ada.lit("[data-action=play-face-down]").first.tap()
    expect(page.locator("#anyway")).to_be_visible()
    snap(ada, "bar-caution")
    check_board_has_the_screen(ada)

    page.tap("#all-moves")
    expect(page.locator(".panel-body .action").first).to_be_visible()
    snap(ada, "bar-list")
    with pytest.raises(AssertionError, match=r"'share': 0\.[0-6]"):
        check_board_has_the_screen(ada)

    ada.press("Match menu")
    snap(ada, "bar-menu")
    page.keyboard.press("Escape")
    expect(page.locator(".chosen")).to_contain_text("Play face down")
    ada.press_in_menu("How to play")
    expect(page.locator("dialog")).to_contain_text("Every move waits for Confirm")
    expect(page.locator(".match-menu")).to_be_hidden()


def test_pause_is_offered_until_its_allowance_is_spent(visit):
    ada = visit("Ada")
    path = f"/v1/matches/{ada.start('age-of-eon', ['open', 'bot:random'], clock={'seconds': 600})}"
    pause = ada.page.get_by_role("button", name="Pause")
    expect(pause).to_be_visible()
    spent = ada.match() | {"seq": 10**6, "pauses_spent": True}
    ada.page.route(f"**{path}", lambda route: route.fulfill(json=spent))
    ada.watch(ada.match_id)
    expect(ada.page.get_by_role("button", name="Resign")).to_be_visible()
    expect(pause).to_have_count(0)
