"""The shell's defences against a move that was not meant, and against losing one that was."""

import pytest
from playwright.sync_api import expect

from tests.support.processes import eventually
from tests.web.board_checks import snap
from tests.web.visitor import PHONE

pytestmark = pytest.mark.slow

_GUARD_CASES = """async () => {
  const { h, render } = await import("/static/kit/dom.js");
  const page = document.getElementById("page");
  const draw = (question, ...buttons) => render(page, h("div", { "data-question": question }, buttons));
  const button = (key, words = key) => h("button", { key, style: { display: "block", height: "40px" } }, words);
  const heldBy = (before, after) => {
    draw(...before);
    for (const each of page.querySelectorAll("button")) each.removeAttribute("data-settling");
    draw(...after);
    return Array.from(page.querySelectorAll("[data-settling]"), (each) => each.textContent);
  };
  return {
    unchanged: heldBy(["q", button("a")], ["q", button("a")]),
    appeared: heldBy(["q", button("a")], ["q", button("a"), button("b")]),
    moved: heldBy(["q", button("a"), button("b"), button("c")], ["q", button("a"), button("c")]),
    reworded: heldBy(["q", button("a", "Pass")], ["q", button("a", "Past")]),
    askedAnew: heldBy(["q", button("a")], ["r", button("a")]),
  };
}"""


def centre(control):
    box = control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def act(http, match_id, action, **args):
    path = f"/v1/matches/{match_id}"
    body = {"prompt": http.get(path).json()["prompt"]["id"], "action": action, "args": args}
    http.post(f"{path}/actions", json=body).raise_for_status()


def offer_gifts(giver, match_id, count):
    match = giver.get(f"/v1/matches/{match_id}").json()
    for card in match["view"]["seats"][match["you"]]["hand"][:count]:
        act(giver, match_id, "gift", to="0", give=[card])


def own_actions(visitor):
    own = (event for event in visitor.events() if event["seat"] == 0 and event["type"] == "action_taken")
    return [event["data"]["action"] for event in own]


@pytest.fixture
def rivals(server):
    with server.player("Bo") as bo, server.player("Cy") as cy:
        yield bo, cy


def sit_down_to_epoch(visitor, rivals):
    match_id = visitor.start("epoch", ["open"] * 3)
    for rival in rivals:
        rival.post(f"/v1/matches/{match_id}/join", json={}).raise_for_status()
    hand = visitor.my_turn()["view"]["seats"][0]["hand"]
    visitor.open_list()
    return hand


def test_a_control_that_has_just_come_under_the_pointer_takes_no_click(visit, rivals):
    ada, (bo, cy) = visit("Ada", guarded=True, has_touch=True), rivals
    page = ada.page
    sit_down_to_epoch(ada, rivals)
    for rival in rivals:
        offer_gifts(rival, ada.match_id, 1)
    first, second = (page.locator(f'.dock [data-action="accept:{number}"]') for number in (1, 2))
    expect(first).to_contain_text("Accept Bo's offer")
    expect(second).to_contain_text("Accept Cy's offer")
    expect(page.locator("[data-settling]")).to_have_count(0)
    aim = centre(first)

    page.evaluate("document.documentElement.style.setProperty('--settle', '3600000ms')")
    act(bo, ada.match_id, "withdraw:1")
    expect(first).to_have_count(0)
    box = second.bounding_box()
    assert box["y"] < aim[1] < box["y"] + box["height"]
    page.mouse.click(*aim)
    page.touchscreen.tap(*aim)
    assert page.locator(".chosen").count() == 0

    page.reload()
    second.click()  # Playwright waits, as a person would, until it takes a click.
    assert ada.confirm() == "accept:2"

    offer_gifts(cy, ada.match_id, 1)
    page.locator('.dock [data-action="decline:3"]').wait_for()
    page.locator(".dock [data-action=offer]").focus()
    page.keyboard.down("Enter")
    chip = page.locator(".dock [data-name=to] button").first
    expect(chip).to_be_focused()
    page.keyboard.down("Enter")  # The key is held down, and repeats.
    expect(chip).to_have_attribute("aria-pressed", "false")

    page.goto("/account")
    page.get_by_label("Your name").wait_for()
    assert page.evaluate(_GUARD_CASES) == {
        "unchanged": [],
        "appeared": ["b"],
        "moved": ["c"],
        "reworded": ["Past"],
        "askedAnew": ["a"],
    }


def test_picks_outlast_a_decline_and_a_reload_and_so_does_a_move_under_retry(visit, rivals):
    ada = visit("Ada")
    ada.expected_errors.append("net::ERR_")
    page, hand = ada.page, sit_down_to_epoch(ada, rivals)
    offer_gifts(rivals[0], ada.match_id, 2)
    page.locator('.dock [data-action="decline:2"]').wait_for()
    picked = build_gift(page, hand[0])
    built = picked.all_inner_texts()
    assert len(built) == 2

    for place, number in ((".dock", 1), (".board", 2)):
        page.click(f'{place} [data-action="decline:{number}"]')
        ada.confirm()
        expect(page.locator(f'[data-action="decline:{number}"]')).to_have_count(0)
        expect(picked).to_have_text(built)
    page.reload()
    expect(picked).to_have_text(built)

    page.route("**/actions", lambda route: route.abort())
    page.click("#confirm")
    expect(page.locator(".offline")).to_contain_text("Nothing is lost")
    page.goto("about:blank")
    page.unroute("**/actions")
    assert own_actions(ada) == ["decline:1", "decline:2"]
    ada.watch(ada.match_id)
    expect(page.locator(".dock [data-action^=withdraw]")).to_contain_text("Withdraw your offer to Cy")
    page.reload()
    ada.my_turn()
    expect(picked).to_have_count(0)
    assert own_actions(ada) == ["decline:1", "decline:2", "gift"]
    assert ada.match()["view"]["offers"][-1]["terms"]["give"] == [hand[0]]


_CAUTIOUS_BOARD = """
export { draw } from "../../table/plain-board.js";
export const caution = (table, { id }) =>
  ({ ready: { text: "You lose all.", harms: true }, gift: { text: "It is for nothing.", harms: false } })[id];
"""


def test_a_choice_that_only_harms_is_sent_only_on_purpose(visit, rivals):
    ada = visit("Ada")
    page = ada.page
    page.route("**/epoch/board.js", lambda route: route.fulfill(body=_CAUTIOUS_BOARD, content_type="text/javascript"))
    hand = sit_down_to_epoch(ada, rivals)

    page.click(".dock [data-action=gift]")
    page.click('.dock [data-name=to] [data-option="1"]')
    expect(page.locator(".caution")).to_have_count(0)
    page.click(f'.dock [data-name=give] [data-option="{hand[0]}"]')
    expect(page.locator(".caution")).to_have_text("It is for nothing.")
    expect(page.locator("#confirm")).to_be_enabled()

    page.click(".dock [data-action=ready]")
    expect(page.locator(".caution")).to_contain_text("You lose all.")
    expect(page.locator("#confirm")).to_be_disabled()
    page.keyboard.press("Control+Enter")
    ada.inspect("caution")
    assert own_actions(ada) == []
    ada.confirm()
    assert own_actions(ada) == ["ready"]


def build_gift(page, card):
    """Gives the panel's picked options."""
    page.click(".dock [data-action=gift]")
    page.click('.dock [data-name=to] [data-option="2"]')
    page.click(f'.dock [data-name=give] [data-option="{card}"]')
    return page.locator(".dock .option[aria-pressed=true]")


@pytest.mark.parametrize("key", ["Enter", "Control+Enter"])
def test_a_doubled_key_sends_no_second_move(visit, rivals, key):
    ada = visit("Ada")
    page = ada.page
    hand = sit_down_to_epoch(ada, rivals)
    offer_gifts(rivals[0], ada.match_id, 1)
    build_gift(page, hand[0])
    page.click('.dock [data-action="decline:1"]')
    page.evaluate("document.documentElement.style.setProperty('--settle', '3600000ms')")

    page.press("#confirm", key)
    expect(page.locator(".chosen")).to_contain_text("to Cy as a gift")
    page.press(".match:not([data-sending]) #confirm:enabled", key)
    assert (page.locator(".match[data-sending]").count(), own_actions(ada)) == (0, ["decline:1"])

    for each in ("Tab", "Shift+Tab", key):
        page.keyboard.press(each)
    eventually(lambda: own_actions(ada) == ["decline:1", "gift"])


def test_a_half_built_move_outlasts_a_note_a_counter_a_withdrawal_and_a_rivals_done_trading(visit, rivals):
    ada, (bo, cy) = visit("Ada"), rivals
    page, hand = ada.page, sit_down_to_epoch(ada, rivals)
    offer_gifts(bo, ada.match_id, 2)
    page.locator('[data-counter="2"]').wait_for()
    picked = build_gift(page, hand[0])
    built = picked.all_inner_texts()

    page.locator(".hand .card").first.hover()
    expect(page.locator(".card-note")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".card-note")).to_be_hidden()
    expect(picked).to_have_text(built)

    page.click('[data-counter="1"]')
    ada.lit(f'.card[data-card="{hand[1]}"]').click()
    expect(page.locator(".caution")).to_contain_text("also sends “Decline Bo's offer 1”")
    snap(ada, "countering")
    ada.confirm()
    expect(picked).to_have_text(built)
    assert own_actions(ada) == ["offer", "decline:1"]

    theirs = bo.get(f"/v1/matches/{ada.match_id}").json()["view"]["seats"][1]["hand"]
    catalogue = ada.http.get(f"/v1/matches/{ada.match_id}/pack").json()["catalogue"]
    card = next(each for each in catalogue if each["id"] == hand[0])
    sort = f"{card['aspect']}_ages" if card["kind"] == "age" else "advances"
    act(bo, ada.match_id, "offer", to="0", give=theirs[:1], want=[], want_any={sort: 1})
    page.click('.dock [data-action="accept:4"]')
    expect(page.locator(".chosen")).to_contain_text("Accept")
    act(bo, ada.match_id, "withdraw:4")
    expect(picked).to_have_text(built)
    expect(page.locator("#confirm")).to_be_disabled()
    snap(ada, "displaced")
    page.click("#go-on")
    expect(page.locator("#confirm")).to_be_enabled()

    page.click("#clear")
    ada.move("ready")
    expect(page.locator(".dock h2")).to_contain_text("You are ready")
    build_gift(page, hand[0])
    for rival in (bo, cy):
        act(rival, ada.match_id, "ready")
    expect(page.locator(".dock h2")).to_contain_text("Everyone is ready")
    expect(picked).to_have_text(built)


_COVERED = """(selector) => {
  const note = document.querySelector(".card-note").getBoundingClientRect();
  const isUnder = ({ left, right, top, bottom }) =>
    left < note.right && note.left < right && top < note.bottom && note.top < bottom;
  return [...document.querySelectorAll(selector)].filter((each) => isUnder(each.getBoundingClientRect())).length;
}"""
_UNDER_THE_NOTE = """(control) => {
  const { left, top } = control.getBoundingClientRect();
  Object.assign(document.querySelector(".card-note").style, { left: `${left}px`, top: `${top}px` });
}"""
_SMALL_TARGETS = """() => [...document.querySelectorAll(":is(#masthead, .match-head, .side) :is(button, a, summary)")]
  .map((each) => [each.textContent, each.getBoundingClientRect()])
  .filter(([, { width, height }]) => width && Math.min(width, height) < 40)
  .map(([words, { width, height }]) => `${words}: ${width} by ${height}`)"""


def test_on_a_phone_a_note_takes_its_own_tap_and_the_page_stays_put(visit, rivals):
    ada = visit("Ada", viewport=PHONE, has_touch=True, is_mobile=True)
    page, note = ada.page, ada.page.locator(".card-note")
    sit_down_to_epoch(ada, rivals)

    page.evaluate("scrollTo(0, 120)")
    page.touchscreen.tap(*centre(page.locator(".dock [data-action=offer]")))
    expect(page.locator(".dock [data-name=to]")).to_be_visible()
    assert page.evaluate("scrollY") == 120
    assert page.evaluate(_SMALL_TARGETS) == []
    ada.look("phone-fields")

    page.click("#all-moves")
    ada.start("eschaton", ["open", "bot:standard"])
    while not any(action["id"].startswith("march") for action in ada.my_turn()["prompt"]["actions"]):
        ada.answer_by_default()
    ada.lit(".tool[data-verb=march]").tap()
    origin = ada.lit(".banner").first
    origin.evaluate("""(origin) => new Promise((done) => {
      origin.scrollIntoView({ block: "center" });
      requestAnimationFrame(() => requestAnimationFrame(done));
    })""")
    origin.tap()
    expect(note).to_be_visible()
    assert ada.lit(".banner").count() > 1
    assert page.evaluate(_COVERED, ".banner[data-lit], #confirm") == 0
    clear = page.locator("#clear")
    clear.evaluate(_UNDER_THE_NOTE)
    box = clear.bounding_box()
    page.touchscreen.tap(box["x"] + 15, box["y"] + 15)
    expect(note).to_be_hidden()
    expect(page.locator(".chosen")).to_contain_text("March")
