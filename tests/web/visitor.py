"""One person's browser. It plays by clicking, and fails its test if the console shows an error."""

import json
import os
import re
from pathlib import Path
from random import Random
from urllib.parse import urlsplit

from tests.support.answers import random_answer
from tests.support.processes import eventually
from tests.web.seeded import FIXED_ENTROPY

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}
MARKUP = "<img src=x onerror=alert(1)>"

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]
# Each window would start renderers for an address bar that nobody sees, which costs more than most tests do.
_ADDRESS_BAR = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton"
_SPARES = "PreloadTopChromeWebUI,SpareRendererForSitePerProcess"
# The switch replaces Playwright's own, so what that turns off is named again.
_ONLINE = "AimEnabled,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints"
_ONLINE += ",PreconnectToSearch"
_UNSTEADY = "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding"
QUIET += [f"--disable-features={_ADDRESS_BAR},{_SPARES},{_ONLINE},{_UNSTEADY}"]

_UNREACHABLE = re.compile("net::ERR_|Failed to fetch")
_MY_TURN_OR_THE_END = ".match[data-prompt], .match[data-status=finished]"
_CUT_OFF = """() => {
  const cut = [...document.querySelectorAll("main *:not(svg *, .spoken, input, select), dialog *:not(svg *, input)")]
    .filter((element) => {
      const { overflowX, overflowY, textOverflow } = getComputedStyle(element);
      if (!element.textContent.trim() || textOverflow === "ellipsis") return false;
      return (overflowX === "hidden" && element.scrollWidth > element.clientWidth + 1)
        || (overflowY === "hidden" && element.scrollHeight > element.clientHeight + 1);
    })
    .map((element) => `${element.className}: ${element.textContent.slice(0, 40)}`);
  const { scrollWidth, clientWidth } = document.documentElement;
  return scrollWidth > clientWidth ? [`the page is ${scrollWidth} wide`, ...cut] : cut;
}"""
# The click guard would make each click wait. Playwright does wait for it, in the tests that ask for `guarded`.
_NO_GUARD = """new MutationObserver((_, observer) => {
  if (!document.documentElement) return;
  document.documentElement.style.setProperty("--settle", "0ms");
  observer.disconnect();
}).observe(document, { childList: true, subtree: true })"""


class Visitor:
    def __init__(self, browser, server, name=None, *, seed=0, guarded=False, **options):
        self.server, self.random, self.errors, self.match_id = server, Random(seed), [], None
        # Chromium logs each refused request itself. A 409 is normal: another seat's move overtook ours.
        self.expected_errors = ["status of 409"]
        self.http, stored = server.http(), []
        if name:
            self.player = self.http.post("/v1/players", json={"name": name}).raise_for_status().json()
            self.http.headers["Authorization"] = f"Bearer {self.player['token']}"
            stored = [
                {"origin": server.url, "localStorage": [{"name": "eonlog.player", "value": json.dumps(self.player)}]}
            ]
        options = {"viewport": DESKTOP, "reduced_motion": "reduce", "storage_state": {"origins": stored}} | options
        self.context = browser.new_context(base_url=server.url, **options)
        self.context.set_default_timeout(60_000)
        self.context.add_init_script(FIXED_ENTROPY)
        if not guarded:
            self.context.add_init_script(_NO_GUARD)
        self.page = self.context.new_page()
        self.page.on("console", self._note)
        self.page.on("pageerror", lambda error: self._keep(error.stack or str(error)))

    def _note(self, message):
        # Every page asks for this at times of its own, so it may be the first to meet a token that a test has ended.
        if message.location["url"].endswith("/v1/me/agenda") and "status of 401" in message.text:
            return
        if message.type == "error" and not any(expected in message.text for expected in self.expected_errors):
            self._keep(f"{message.text} ({message.location['url']})")

    def _keep(self, error):
        """A page goes on asking after its test has stopped the server."""
        if not (_UNREACHABLE.search(error) and self.server.is_stopping):
            self.errors.append(error)

    def close(self):
        self.context.close()
        self.http.close()

    def adopt(self):
        """From now on, `http` is the player that the page has made, and `match_id` the match that it shows."""
        token = json.loads(self.page.evaluate("localStorage['eonlog.player']"))["token"]
        self.http.headers["Authorization"] = f"Bearer {token}"
        self.match_id = urlsplit(self.page.url).path.rpartition("/")[2]

    def create(self, game, seats, **terms):
        """A match with no clock, made through the API. Gives its id."""
        body = {"game": game, "seats": seats, "clock": None} | terms
        return self.http.post("/v1/matches", json=body).raise_for_status().json()["id"]

    def watch(self, match_id):
        self.match_id = match_id
        self.page.goto(f"/matches/{match_id}")
        self.page.wait_for_selector(".match")
        return match_id

    def join(self, match_id):
        self.http.post(f"/v1/matches/{match_id}/join", json={}).raise_for_status()
        return self.watch(match_id)

    def start(self, game, seats, **terms):
        return self.join(self.create(game, seats, **terms))

    def finished_match(self, game, seats, level="standard"):
        """A match that this many bots have played to its end."""
        path = f"/v1/matches/{self.create(game, [f'bot:{level}'] * seats)}"
        return eventually(lambda: (match := self.http.get(path).json())["status"] == "finished" and match, 240)

    def take_over(self, finished, share):
        """Sit in seat 0 of a fork of that match, this share of the way through it."""
        seats = ["open"] + ["bot:standard"] * (len(finished["seats"]) - 1)
        body = {"at": int(finished["seq"] * share), "seats": seats, "clock": None}
        return self.join(
            self.http.post(f"/v1/matches/{finished['id']}/forks", json=body).raise_for_status().json()["id"]
        )

    def hide_boards(self):
        """From now on every game looks like one that has no board of its own."""
        self.page.route("**/boards.json", lambda route: route.fulfill(json={}))

    def press(self, name):
        self.page.get_by_role("button", name=name).last.click()

    def press_in_menu(self, name):
        """On a phone, a running match keeps its tools behind a menu."""
        self.press("Match menu")
        self.press(name)

    def download(self, name):
        with self.page.expect_download() as started:
            self.press(name)
        return started.value.path()

    def inspect(self, name):
        self.look(name)
        self.check_accessibility()

    def match(self):
        return self.http.get(f"/v1/matches/{self.match_id}").raise_for_status().json()

    def events(self):
        path, found = f"/v1/matches/{self.match_id}/events", []
        while items := self.http.get(path, params={"after": len(found)}).raise_for_status().json()["items"]:
            found += items
        return found

    def my_turn(self):
        """Wait until the page asks for a move, and give the match. None once it is finished."""
        while True:
            self.page.locator(_MY_TURN_OR_THE_END).wait_for()
            match = self.match()
            self.page.wait_for_function("seq => document.querySelector('.match').dataset.seq >= seq", arg=match["seq"])
            if match["status"] == "finished":
                return None
            if match["prompt"]:
                return match

    def lit(self, selector=""):
        """What is lit on the board."""
        return self.page.locator(f".board [data-lit]{selector}")

    def confirm(self):
        """Press Confirm, or "Do it anyway". Gives the id of the action that was sent."""
        return self.sending(self.page.locator("#confirm:enabled, #anyway").click)

    def sending(self, press):
        """Call `press`, which sends a move, and wait until the page has the reply. Gives the action's id."""
        with self.page.expect_response(lambda response: response.url.endswith("/actions")) as answered:
            press()
        assert answered.value.status in (200, 409), answered.value.text()
        self.page.locator(".match:not([data-sending])").wait_for()
        return answered.value.request.post_data_json["action"]

    def move(self, action):
        """Make a move that has a button in the bar, such as a pass."""
        self.page.click(f'.dock [data-action="{action}"]')
        return self.confirm()

    def open_list(self):
        """Unfold the list of all moves. Says whether it was folded."""
        switch = self.page.locator("#all-moves")
        if was_folded := switch.get_attribute("aria-expanded") == "false":
            switch.click()
        return was_folded

    def stop_confirming(self):
        if is_in_menu := self.page.viewport_size == PHONE:
            self.press("Match menu")
        self.page.get_by_role("switch", name="Confirm every move").click()
        if is_in_menu:
            self.press("Match menu")

    def answer_in_panel(self, prompt, answer=None):
        """Click this answer, or a random one, into the list of all moves, and send it."""
        answer = answer or random_answer(prompt, self.random)
        fields = next(action["fields"] for action in prompt["actions"] if action["id"] == answer["action"])
        was_folded = self.open_list()
        if self.page.locator("#clear:enabled").count():
            self.page.click("#clear")
        if len(prompt["actions"]) > 1 or not fields:
            selector = f'[data-action="{answer["action"]}"]'
            if (folded := self.page.locator(f".dock details:not([open]):has({selector}) summary")).count():
                folded.click()
            self.page.click(f".dock {selector}")
        for field in fields:
            self._fill(field, answer["args"][field["name"]])
        if was_folded:
            self.page.click("#all-moves")
        return self.confirm()

    def answer_by_default(self):
        """Through the API, to get past moves that a test is not about."""
        prompt = eventually(lambda: self.match()["prompt"])
        body = {"prompt": prompt["id"], **prompt["default"]}
        self.http.post(f"/v1/matches/{self.match_id}/actions", json=body).raise_for_status()

    def _fill(self, field, value):
        box = self.page.locator(f'.dock [data-name="{field["name"]}"]')
        if field["kind"] == "integer":
            if field["min"] < field["max"]:
                box.locator("input").fill(str(value))
        elif field["kind"] == "counts":
            for option, count in value.items():
                box.locator(f'[data-option="{option}"] [data-step="1"]').click(click_count=count)
        else:
            for option in [value] if field["kind"] == "one" else value:
                if (chip := box.locator(f'[data-option="{option}"][aria-pressed=false]')).count():
                    chip.click()

    def play_to_the_end(self, move=None):
        """`move(match)` makes each move; by default, a random one in the panel. Gives the finished match."""
        while match := self.my_turn():
            move(match) if move else self.answer_in_panel(match["prompt"])
        return self.match()

    def check_accessibility(self):
        """At both widths, axe-core must find nothing, however minor."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text())
        before, found = self.page.viewport_size, []
        for size in (DESKTOP, PHONE):
            self.page.set_viewport_size(size)
            for rule in self.page.evaluate("axe.run({resultTypes: ['violations']}).then((all) => all.violations)"):
                found += [(size["width"], rule["id"], node["html"], node["failureSummary"]) for node in rule["nodes"]]
        self.page.set_viewport_size(before)
        assert found == [], found

    def look(self, name):
        """At both widths, check that nothing is cut off. With SCREENSHOTS=DIR, save NAME-WIDTH.png there first."""
        before, cut_off = self.page.viewport_size, []
        for size in (DESKTOP, PHONE):
            self.page.set_viewport_size(size)
            cut_off += [(size["width"], what) for what in self.page.evaluate(_CUT_OFF)]
            if folder := os.environ.get("SCREENSHOTS"):
                self.page.mouse.move(0, 0)
                self.page.set_viewport_size(
                    size | {"height": self.page.evaluate("document.documentElement.scrollHeight")}
                )
                self.page.screenshot(path=Path(folder) / f"{name}-{size['width']}.png")
        self.page.set_viewport_size(before)
        assert cut_off == [], cut_off
