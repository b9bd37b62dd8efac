"""What waits for a player stays in sight, and rings if they wish."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.processes import eventually
from tests.web.board_checks import snap
from tests.web.visitor import MARKUP, PHONE

pytestmark = pytest.mark.slow

# A headless browser has no loudspeaker or desktop to watch, and its pages always have the focus.
LISTENING = """window.rung = { notes: 0, shown: [] };
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (when) { rung.notes++; start.call(this, when); };
window.Notification = class {
  static permission = "granted";
  static requestPermission = async () => "granted";
  constructor(words) { rung.shown.push(words.replace(/[\\u2068\\u2069]/g, "")); }
};
document.hasFocus = () => false;"""
HIDDEN = "Object.defineProperty(document, 'hidden', { value: true })"


def post(visitor, path, **body):
    return visitor.http.post(f"/v1{path}", json=body).raise_for_status().json()


def named(text):
    """Names are in braces. The page isolates them, so that their direction cannot spill."""
    return re.compile(re.escape(text).replace(r"\{", "\u2068").replace(r"\}", "\u2069"))


def waits(page, kind):
    return page.locator(f"#agenda [data-waits={kind}]")


def challenge(challenger, rival, **terms):
    match_id = challenger.create("epoch", ["open", f"player:{rival.player['id']}"], **terms)
    post(challenger, f"/matches/{match_id}/join")
    return match_id


def test_a_challenge_and_a_rematch_wait_in_every_tab_until_they_are_answered(visit):
    ada, bo = visit(MARKUP), visit("Bo")
    bo.page.goto("/account")
    match_id = challenge(ada, bo)
    words = named(f"{{{MARKUP}}} challenges you to Epoch")
    expect(waits(bo.page, "challenge")).to_contain_text(words)
    bo.inspect("agenda-challenge")
    hidden = bo.context.new_page()
    hidden.add_init_script(HIDDEN)
    hidden.goto("/tournaments")
    expect(hidden).to_have_title(words)
    bo.press("Accept")
    bo.page.wait_for_selector(".match[data-status=running]")
    expect(hidden).to_have_title(named(f"● Your move in Epoch against {{{MARKUP}}}"))
    expect(waits(hidden, "challenge")).to_have_count(0)
    hidden.close()

    post(ada, f"/matches/{match_id}/resign")
    ada.watch(match_id)
    ada.press("Rematch")
    ada.page.wait_for_selector(".waiting-room")
    declined = ada.page.url
    expect(waits(bo.page, "rematch")).to_contain_text("wants a rematch at Epoch")
    bo.inspect("agenda-rematch")
    bo.press("Decline")
    expect(bo.page).to_have_title("Epoch · Eonlog")
    ada.press("Rematch")  # On the page of the one that was declined.
    ada.page.wait_for_url(lambda url: url != declined)
    ada.page.wait_for_selector(".waiting-room")
    bo.press("Rematch")
    for visitor in (ada, bo):
        visitor.page.wait_for_selector(".match[data-status=running]")
    assert ada.page.url == bo.page.url


def test_on_a_phone_a_refusal_and_unread_talk_take_no_room_from_the_board(visit):
    ada, bo = visit("Ada", viewport=PHONE, has_touch=True), visit("Bo")
    path = f"/matches/{challenge(ada, bo, takebacks=True)}"
    post(bo, f"{path}/join")
    ada.watch(path.rpartition("/")[2])
    ada.answer_by_default()
    proposal = post(ada, f"{path}/proposals", kind="take_back")["proposal"]["id"]
    bo.page.goto("/")
    expect(waits(bo.page, "proposal")).to_contain_text(named("{Ada} proposes a take-back in Epoch"))
    bo.inspect("agenda-lobby")
    post(bo, f"{path}/proposals/{proposal}", accept=False)

    ada.watch(ada.match_id)  # A new page, which was not open when that happened.
    expect(waits(ada.page, "refused")).to_contain_text(named("{Bo} refused your take-back in Epoch"))
    ada.check_accessibility()
    post(bo, f"{path}/messages", text="No")  # Only now, since a wide window would show it, and so read it.
    expect(ada.page.get_by_role("button", name="1 more")).to_be_visible()
    strip, main = (ada.page.locator(each).bounding_box() for each in (".agenda", "main"))
    assert strip["y"] + strip["height"] <= main["y"] == ada.page.locator("#masthead").bounding_box()["height"]
    snap(ada, "agenda-phone")
    ada.press("Dismiss")
    with ada.page.expect_response(lambda response: response.request.method == "DELETE"):
        waits(ada.page, "message").get_by_role("link", name="wrote to you").tap()
    expect(ada.page.locator(".talk li")).to_be_in_viewport()
    expect(ada.page.locator(".agenda")).to_have_count(0)
    eventually(lambda: {each["type"] for each in ada.http.get("/v1/me/agenda").json()["items"]} <= {"turn"})


def test_a_round_calls_from_another_page_and_a_no_show_reads_as_a_win(visit):
    ada, bo = visit("Ada"), visit("Bo")
    path = "/tournaments/" + post(bo, "/tournaments", title="Cup", game="age-of-eon", system="swiss")["id"]
    for visitor in (ada, bo):
        post(visitor, f"{path}/join")
    ada.page.goto(path)
    expect(ada.page.locator(".cup-calling")).to_contain_text("to sit down")
    ada.inspect("agenda-entered")
    ada.page.goto("/")
    post(bo, f"{path}/start")
    expect(waits(ada.page, "round")).to_contain_text(named("Round 1 of {Cup}: your table waits"))
    clock = waits(ada.page, "round").get_by_role("timer")
    expect(clock).not_to_have_text(clock.inner_text())
    expect(ada.page).to_have_title(re.compile(r"^● \d+:\d\d Round 1"))
    ada.inspect("agenda-round")
    ada.press("Sit down")
    ada.page.wait_for_selector(".waiting-room")
    post(bo, f"{path}/withdraw")  # The table then closes at once, as it would when the time was up.
    expect(ada.page.locator(".score-sheet header")).to_have_text("Not everyone cameYou win")
    expect(ada.page.locator(".story li").first).to_have_text("The point goes to whoever came.")
    ada.inspect("no-show")
    ada.page.get_by_role("link", name="Replay").click()
    ada.press("Last step")
    expect(ada.page.locator(".replay .score-sheet header")).to_have_text("Not everyone cameYou win")
    expect(ada.page.locator(".story li").first).to_have_text("The point goes to whoever came.")
    for visitor, name, words in ((ada, "mine", "You won by no-show"), (bo, "finished", "You did not come")):
        visitor.page.goto("/")
        expect(visitor.page.locator(f"[data-list={name}]")).to_contain_text(words)


def test_the_sound_and_the_notification_are_chosen_kept_and_given_once(visit):
    ada, bo = visit("Ada"), visit("Bo")
    ada.context.add_init_script(LISTENING)
    ada.page.goto("/")
    match_id = challenge(bo, ada)
    expect(waits(ada.page, "challenge")).to_be_visible()
    assert ada.page.evaluate("rung") == {"notes": 0, "shown": []}
    ada.page.locator(".inbox").click()
    for label in ("Play a sound", "Notify me"):
        ada.page.get_by_label(label).check()

    ada.watch(match_id)
    ada.press("Join the match")
    ada.page.wait_for_function("() => rung.shown.length && rung.notes")
    assert ada.page.evaluate("rung") == {"notes": 2, "shown": ["It is your move"]}
    ada.page.goto("/")
    expect(waits(ada.page, "turn")).to_be_visible()
    challenge(bo, ada)
    expect(waits(ada.page, "challenge")).to_be_visible()
    assert ada.page.evaluate("rung.shown") == ["Bo challenges you to Epoch"]
