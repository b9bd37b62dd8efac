"""What the tests of the boards share."""

import os
import re
from pathlib import Path

from eonlog.games.kit import Viewer
from tests.web.visitor import MARKUP

_SLUG_OR_RAW_VALUE = re.compile(r"\b[a-z]+[-_][a-z0-9]+\b|[{}\[\]]|\b(?:undefined|null|NaN|true|false)\b")
# A keyword that is shown several times needs only one stop for Tab.
_UNFOCUSABLE = """(all) => {
  const reached = all.filter((it) => it.closest(".board :is([tabindex], button, summary)"));
  return [...new Set(all.map((it) => it.dataset.card))].filter((id) => !reached.some((it) => it.dataset.card === id));
}"""
_UNFIT_FOR_TOUCH = r"""() => {
  const faults = new Set();
  const isShown = (element) => !element.closest(".spoken") && element.checkVisibility();
  const fault = (element, what) => faults.add(`${element.parentNode.classList} > ${element.classList}: ${what}`);
  for (const root of document.querySelectorAll(".board, .coach")) {
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let text; (text = texts.nextNode()); ) {
      const element = text.parentElement;
      if (!text.data.trim() || !isShown(element)) continue;
      const size = parseFloat(getComputedStyle(element).fontSize) * (element.getScreenCTM?.().a ?? 1);
      if (size > 0 && size < 10.95) fault(element, `text of ${size} pixels`);
      for (const { 0: word, index } of size ? text.data.matchAll(/\p{L}{2,}/gu) : []) {
        const range = new Range();
        range.setStart(text, index);
        range.setEnd(text, index + word.length);
        if (new Set(Array.from(range.getClientRects(), ({ top }) => top)).size > 1) fault(element, `${word} is broken`);
      }
    }
    for (const target of root.querySelectorAll("[data-lit], button:not([aria-disabled=true]), summary")) {
      const { width, height } = target.getBoundingClientRect();
      const takesTaps = getComputedStyle(target).pointerEvents !== "none" && isShown(target);
      if (takesTaps && Math.min(width, height) < 35.95) fault(target, `a target of ${width} by ${height}`);
    }
  }
  return [...faults];
}"""

# Each point of a fine grid counts if the board is what is painted there. Things that take no taps cover it too.
_ON_SCREEN = """() => {
  const style = new CSSStyleSheet();
  style.replaceSync("html:root:root * { pointer-events: auto !important; }");
  document.adoptedStyleSheets = [style];
  const shareOf = (element, { left, top, width, height }, step) => {
    let [all, seen] = [0, 0];
    for (let y = top + step / 2; y < top + height; y += step)
      for (let x = left + step / 2; x < left + width; x += step, all++)
        seen += element.contains(document.elementFromPoint(x, y));
    return all && seen / all;
  };
  const isHidden = (element) => shareOf(element, element.getBoundingClientRect(), 12) < 1;
  const screen = { left: 0, top: 0, width: innerWidth, height: innerHeight };
  const found = {
    share: shareOf(document.querySelector(".board"), screen, 5),
    hidden: [...document.querySelectorAll(".chosen, .caution, #confirm")].filter(isHidden).map((it) => it.innerText),
    unsaid: Boolean(document.querySelector("#confirm:enabled") && !document.querySelector(".chosen")),
  };
  document.adoptedStyleSheets = [];
  return found;
}"""


def lay_out(visitor, box):
    """Shows a position that was arranged by hand, in place of a real match's."""
    path = f"/v1/matches/{visitor.create(box.game.id, ['open'] + ['bot:random'] * (box.setup.seats - 1))}"
    match = visitor.http.post(f"{path}/join", json={}).raise_for_status().json()
    prompt = box.prompt(0)
    actions, default = [action.describe() for action in prompt.actions], prompt.default.describe()
    match |= {"seq": 10**6, "view": box.view(Viewer(0)), "phase": box.game.phase(box.state)}
    match |= {"prompt": {"id": "1", "text": prompt.text, "actions": actions, "default": default}}
    visitor.page.route(f"**{path}", lambda route: route.fulfill(json=match))
    visitor.watch(match["id"])


def inspect(visitor, name):
    """Nothing is cut off, nothing raw shows, each keyword can be focused, and axe-core finds nothing."""
    visitor.look(name)
    assert _SLUG_OR_RAW_VALUE.findall(visitor.page.locator(".board").inner_text()) == []
    unfocusable = visitor.page.locator(".board [data-card^='keyword:']").evaluate_all(_UNFOCUSABLE)
    assert unfocusable == [], unfocusable
    visitor.check_accessibility()


def snap(visitor, name):
    """With SCREENSHOTS=DIR, save what the window shows there."""
    if folder := os.environ.get("SCREENSHOTS"):
        visitor.page.screenshot(path=Path(folder) / f"{name}-window.png")


def put_markup_in_cards(visitor):
    def rewrite(route):
        pack = route.fetch().json()
        for entry in pack["catalogue"]:
            entry.update(name=MARKUP, text=MARKUP)
            for play in entry.get("plays", []):
                play.update(text=f"Pay. {MARKUP}", way=play["way"] and MARKUP)
        route.fulfill(json=pack)

    visitor.page.route("**/v1/matches/*/pack*", rewrite)


def check_markup_stays_text(visitor):
    page = visitor.page
    card = page.locator(".board .card").first
    assert card.locator(".card-head").inner_text() == MARKUP
    assert page.locator(".board .seat-tag:has(.you) bdi").first.inner_text() == MARKUP
    card.hover()
    assert page.locator(".card-note:visible p").inner_text() == MARKUP
    assert page.locator("img[onerror]").count() == 0


def check_fit_for_touch(visitor):
    """On the board and in a hint, no text is under 11 pixels, no target under 36, and no word is broken."""
    faults = visitor.page.evaluate(_UNFIT_FOR_TOUCH)
    assert faults == [], faults


def check_board_has_the_screen(visitor):
    """Two thirds of the window show the board, and nothing hides Confirm or what it will send. Gives the share."""
    found = visitor.page.evaluate(_ON_SCREEN)
    assert (found["hidden"], found["unsaid"]) == ([], False), found
    assert found["share"] >= 2 / 3, found
    return found["share"]
