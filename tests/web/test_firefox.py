"""The main flows in Firefox, with the click guard on. One player comes over plain HTTP, under a name of its own."""

import os
import re
import shutil
from pathlib import Path

import pytest

from tests.support.processes import eventually
from tests.web.conftest import missing

pytestmark = pytest.mark.slow

# Browsers trust loopback as they do HTTPS. This name leads there too, but gets no clipboard and no WebCrypto.
PLAIN_HOST = "table.test"
PREFERENCES = {"network.dns.localDomains": PLAIN_HOST, "network.proxy.type": 0, "dom.security.https_first": False}

_FIND = """const [selector, words] = arguments;
return [...document.querySelectorAll(selector)].findLast((each) => each.textContent.includes(words));"""
_AIM = """const [control] = arguments;
delete sessionStorage.taken;
control.addEventListener("click", () => (sessionStorage.taken = true), { once: true });
control.scrollIntoView({ block: "nearest" });"""


@pytest.fixture
def firefox():
    """Through Selenium, since Playwright drives only a build of its own."""
    program, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (program and driver):
        missing("firefox and geckodriver are not both on PATH.")
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    options.add_argument("-headless")
    for name, value in PREFERENCES.items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as launched:
        errors = []
        launched.script.add_javascript_error_handler(lambda error: errors.append(error.text))
        launched.set_window_size(1280, 900)
        yield launched
    assert errors == []


class Person:
    """One origin's window. Each origin has its own storage, and so its own player."""

    def __init__(self, firefox):
        self._firefox = firefox
        firefox.switch_to.new_window("window")
        self._window = firefox.current_window_handle

    @property
    def window(self):
        self._firefox.switch_to.window(self._window)
        return self._firefox

    def run(self, script, *arguments):
        return self.window.execute_script(script, *arguments)

    def sees(self, selector, words=""):
        return eventually(lambda: self.run(_FIND, selector, words))

    def press(self, words="", selector="button"):
        """Until the control takes the click, which it does not while it settles."""
        from selenium.common import ElementClickInterceptedException as Intercepted
        from selenium.common import ElementNotInteractableException as Settling
        from selenium.common import StaleElementReferenceException as Gone

        def is_taken():
            try:
                self.run(_AIM, control := self.sees(selector, words))
                control.click()
            except (Intercepted, Settling, Gone):
                return False
            return self.run("return sessionStorage.taken")

        eventually(is_taken)

    def look(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            self.window.save_screenshot(Path(folder) / f"{name}.png")


def test_two_newcomers_meet_play_and_look_back(firefox, server):
    ada, bo, plain = Person(firefox), Person(firefox), server.url.replace("127.0.0.1", PLAIN_HOST)
    ada.window.get(plain)
    assert ada.run("return [isSecureContext, 'clipboard' in navigator, 'subtle' in crypto]") == [False] * 3
    ada.sees("#name").send_keys("Ada")
    ada.press("New match of Age of EON")
    ada.press("Private", "dialog label")
    ada.press("Create the match")
    link = ada.sees(".waiting-room input").get_property("value")
    assert re.fullmatch(rf"{plain}/matches/\w+#invite=\w+", link)
    assert ada.window.current_url == link
    ada.press("Copy")
    assert ada.sees("dialog input").get_property("value") == link
    ada.press(selector="dialog .dismiss")

    link = link.replace(plain, server.url)
    bo.window.get(link.partition("#")[0])
    bo.sees("h1", "There is no such match")
    bo.run("location.assign(arguments[0])", link)
    bo.press("Join the match")
    bo.sees("dialog input").send_keys("Bo")
    bo.press("Go on")
    for player, words in ((bo, "Signed"), (ada, "Unsigned")):
        player.sees(".match[data-status=running] .you")
        player.press("Fair play")
        player.sees("dialog .signing", words)
        player.press(selector="dialog .dismiss")

    # A coin toss says who picks first.
    first = eventually(lambda: next((each for each in (ada, bo) if each.run(_FIND, ".match[data-prompt]", "")), None))
    for player in (first, bo if first is ada else ada):
        player.press(selector=".match[data-prompt] .board [data-action^=empire]")
        player.press(selector="#confirm:enabled")
        player.sees(".match:not([data-sending])")
    if ada.sees("#all-moves").get_attribute("aria-expanded") == "false":
        ada.press("All moves")
    ada.sees(".dock [data-name=characters]")
    ada.press("Default")
    picked = ada.sees(".dock .options").text
    ada.window.refresh()
    assert ada.sees(".dock .options:has([aria-pressed=true])").text == picked
    ada.look("firefox")

    bo.press("Resign")
    bo.press("Resign", "dialog button")
    ada.sees(".score-sheet h2", "You win")
    ada.sees(".check-mark", "cannot be checked here")
    bo.sees(".check-mark", "Fair play checked")
    bo.press("Audit", "a")
    bo.sees(".verdict", "These checks passed")
    ada.press("Replay", "a")
    ada.press(selector="[aria-label='Last step']")
    ada.sees(".score-sheet")
    ada.press("Lobby", "a")
    ada.sees("[data-list=mine]", "You won")
    ada.press(selector="#masthead [href='/account']")
    ada.press("Copy my key")
    assert re.fullmatch(r"\S+\.\S{44}", ada.sees("dialog input").get_property("value"))
