"""What the tests of the Epoch and Eons boards share."""

import re

from tests.web.visitor import MARKUP

_SLUG_OR_RAW_VALUE = re.compile(r"\b[a-z]+[-_][a-z0-9]+\b|[{}\[\]]|\b(?:undefined|null|NaN|true|false)\b")


def send(visitor, selector="[data-send]"):
    """Click a control of the board that sends an answer. Gives the action's verb."""
    with visitor.page.expect_response(lambda response: response.url.endswith("/actions")) as answered:
        visitor.page.locator(f".board {selector}").first.click()
    assert answered.value.status in (200, 409), answered.value.text()
    visitor.page.locator(".match:not([data-sending])").wait_for()
    return answered.value.request.post_data_json["action"].split(":")[0]


def inspect(visitor, name):
    """Nothing is cut off, nothing raw shows, and axe-core finds nothing serious."""
    visitor.look(name)
    assert _SLUG_OR_RAW_VALUE.findall(visitor.page.locator(".board").inner_text()) == []
    visitor.check_accessibility()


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
