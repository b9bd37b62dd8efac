"""The web pages in Chromium: how soon each can be used, and how soon it answers a tap."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.clubs import Club, clubs
from benchmarks.rig import Figures, Plan, Rounds, eonlog
from tests.support.answers import random_answer
from tests.web.visitor import PHONE, QUIET, Visitor

SLOW_4G = {"offline": False, "latency": 150, "downloadThroughput": 1_600_000 / 8, "uploadThroughput": 750_000 / 8}
"""As Lighthouse has it, with a processor that is four times slower."""
CPU_SLOWED = 4
TOUCH: dict[str, Any] = {"viewport": PHONE, "has_touch": True, "is_mobile": True, "reduced_motion": "no-preference"}

PAGES = {
    "lobby": ("/", ".lobby .game"),
    "match": ("/matches/{running_match}", ".board"),
    "match's log": ("/matches/{running_match}", ".story li"),
    "score sheet": ("/matches/{long_match}", ".score-sheet"),
    "replay": ("/matches/{long_match}/replay", ".replay .board"),
    "audit": ("/matches/{long_match}/audit", ".verdict"),
    "player": ("/players/{regular}", ".match-row"),
    "tournaments": ("/tournaments", ".match-row"),
    "tournament": ("/tournaments/{tournament}", ".cup-table"),
    "account": ("/account", "#advanced"),
    "operations": ("/operations", ".service-verdict"),
    "moderation": ("/moderation", ".moderation"),
}
"""Each page's address, and what it shows once it can be used."""
EARLY = 6
LATE = {"age-of-eon": 60, "epoch": 600, "eons": 200, "eschaton": 50}
"""In events. That is about two thirds of a match of random moves."""

_PAINTED = """window.painted = (selector) => new Promise((done) => {
  const look = () =>
    document.querySelector(selector) ? setTimeout(() => done(performance.now())) : requestAnimationFrame(look);
  requestAnimationFrame(look);
});"""
_STOPWATCH = """(selector) => {
  let began;
  addEventListener("pointerdown", ({ timeStamp }) => (began = timeStamp), { capture: true, once: true });
  const clicked = new Promise((done) => addEventListener("click", done, { capture: true, once: true }));
  window.took = clicked.then(() => painted(selector)).then((time) => time - began);
}"""
_FETCHED = """() => performance.getEntries().map((each) => each.transferSize).filter(Boolean)"""


@contextmanager
def _chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@contextmanager
def _slowed(page: Page) -> Iterator[None]:
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.emulateNetworkConditions", SLOW_4G)
    session.send("Emulation.setCPUThrottlingRate", {"rate": CPU_SLOWED})
    yield
    session.send("Emulation.setCPUThrottlingRate", {"rate": 1})
    session.detach()


def _open(browser: Browser, url: str, club: Club, name: str) -> Page:
    """A phone with nothing in its cache. It is the regular's, with an operator's token where a page needs one."""
    path, ready = PAGES[name]
    context = browser.new_context(base_url=url + path.format(**vars(club)), **TOUCH)
    player = {"id": club.regular, "name": "Regular", "token": club.tokens[club.regular]}
    script = f"{_PAINTED} window.usable = painted({ready!r}); localStorage['eonlog.player'] ??= {json.dumps(player)!r};"
    if name in ("operations", "moderation"):
        staff = {"id": club.operator, "role": "operator", "token": club.tokens[club.operator]}
        script += f"sessionStorage['eonlog.staff'] = {json.dumps(staff)!r};"
    context.add_init_script(script)
    return context.new_page()


def _load(page: Page, *, is_slowed: bool) -> Figures:
    with _slowed(page) if is_slowed else ExitStack():
        page.goto("", wait_until="commit")
        took, sizes = page.evaluate("usable"), page.evaluate(_FETCHED)
    page.goto("/static/logo.svg")  # So that it asks for nothing while another is timed.
    return {"ms": took, "requests": len(sizes), "KiB": sum(sizes) / 1024}


def _each_page(plan: Plan, *, is_slowed: bool) -> None:
    with clubs() as both, ExitStack() as held, _chromium() as browser:
        urls = {size: held.enter_context(eonlog(Path(club.data))).url for size, club in both.items()}
        for name in PAGES:
            pages = {size: _open(browser, urls[size], club, name) for size, club in both.items()}
            _load(pages["tenfold"], is_slowed=False)
            Rounds(1, {f"{name}, first visit": partial(_load, pages["usual"], is_slowed=is_slowed)})
            again = {f"{name}, {size}": partial(_load, page, is_slowed=is_slowed) for size, page in pages.items()}
            Rounds(plan.rounds, again).compare("ms", f"{name}, tenfold", f"{name}, usual", "at most 2")
            for page in pages.values():
                page.context.close()


def loads_on_a_slow_phone(plan: Plan) -> None:
    _each_page(plan, is_slowed=True)


def loads_at_full_speed(plan: Plan) -> None:
    _each_page(plan, is_slowed=False)


class _Timed(Visitor):  # type: ignore[misc]  # The tests have no types.
    """A player on a phone, which is slowed for the taps that are timed."""

    def __init__(self, browser: Browser, server: Any) -> None:
        super().__init__(browser, server, "Ada", guarded=True, **TOUCH)
        self.context.add_init_script(_PAINTED)

    def show(self, path: str) -> None:
        self.page.goto(path)
        self.page.wait_for_selector(".story li")
        # The click guard still does all of its work, but makes no tap wait.
        self.page.evaluate("document.documentElement.style.setProperty('--settle', '1ms')")

    def time_tap(self, control: str, shown: str) -> float:
        """Milliseconds from the finger's landing until something that matches `shown` is painted."""
        target = self.page.locator(control).first
        target.tap(trial=True)
        self.page.evaluate(_STOPWATCH, shown)
        with _slowed(self.page):
            target.tap()
            return float(self.page.evaluate("took"))

    def time_next_position(self, control: str) -> float:
        seq = self.page.get_attribute(".match", "data-seq")
        return self.time_tap(control, f".match:not([data-sending], [data-seq='{seq}'])")

    def confirm(self) -> float:
        return self.time_next_position("#confirm:enabled, #anyway")


def _play_until(ada: _Timed, rival: Any, is_far_enough: Callable[[Any], bool]) -> Any:
    """Random moves through the API, until Ada is asked at such a position. None if the match ends first."""
    path = f"/v1/matches/{ada.match_id}"
    while not (match := ada.match())["outcome"]:
        if match["prompt"] and is_far_enough(match):
            return match
        http = ada.http if match["prompt"] else rival
        if prompt := match["prompt"] or rival.get(path).json()["prompt"]:
            http.post(f"{path}/actions", json={"prompt": prompt["id"], **random_answer(prompt, ada.random)})
    return None


def _taps(ada: _Timed, rival: Any, game: str, seq: int) -> Figures:
    """In Ada's match, or in a new one if that ends before this event."""
    while not (ada.match_id and (match := _play_until(ada, rival, lambda match: match["seq"] >= seq))):
        ada.match_id = ada.create(game, ["open", "open"])
        for http in (ada.http, rival):
            http.post(f"/v1/matches/{ada.match_id}/join", json={}).raise_for_status()
    ada.show(f"/matches/{ada.match_id}")
    pick = ada.time_tap(".board [data-lit], .dock [data-action]", ".match")
    ada.page.keyboard.press("Escape")
    return {"ms to pick": pick, "ms to confirm": ada.answer_in_panel(match["prompt"])}


def _step(ada: _Timed) -> Figures:
    ada.page.wait_for_timeout(500)  # A person looks at each position.
    return {"ms to step": ada.time_next_position("[aria-label='Next step']")}


def taps_on_a_slow_phone(plan: Plan) -> None:
    with eonlog() as server, server.http() as rival, _chromium() as browser:
        rival.headers["Authorization"] = f"Bearer {rival.post('/v1/players', json={'name': 'Bo'}).json()['token']}"
        for game, late in LATE.items():
            with closing(_Timed(browser, server)) as ada:
                stages = {f"{game}, early": EARLY, f"{game}, late": late}
                for name, seq in stages.items():
                    Rounds(plan.rounds, {name: partial(_taps, ada, rival, game, seq)})
                rival.post(f"/v1/matches/{ada.match_id}/resign", json={})
                for name, seq in stages.items():
                    ada.show(f"/matches/{ada.match_id}/replay?at={seq - plan.rounds}")
                    Rounds(plan.rounds, {name: partial(_step, ada)})
