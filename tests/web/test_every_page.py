"""A tour of each page's main states and dialogs. axe-core checks them all, and a player's must speak their language."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from eonlog import service
from eonlog.service.api.routes import web
from tests.support.processes import eventually

FOR_PROGRAMS = re.compile(
    r"""\b[Ss]eat\ \d | \bBot\ \d | \b[Ee]vent\ \d  # The API's numbers
    | \b1\ (have|are|players|seats|matches|tables|rounds|seconds|minutes)\b
    | \bUTC\b | \d:\d\d\.\d{3} | \d{4}-\d\d-\d\d
    | \b[a-z]+_\w+ | \b[0-9a-f]{16}  # Ids, fields and hashes
    | \b(?i:fetch|prompt|token|receipt|hash|commitment|fingerprint|operations|fork)s?\b | /v1/
    | \bundefined\b | \bnull\b | \bNaN\b | \[object""",
    re.VERBOSE,
)
_ALL_WORDS = """() => [
  document.title,
  document.body.innerText,
  ...[...document.querySelectorAll("[aria-label], [title]")].filter((each) => each.checkVisibility())
    .flatMap((each) => [each.ariaLabel, each.title]),
].join("\\n")"""

TOURS = {}


@pytest.fixture(scope="module")
def server(serve, tmp_path_factory):
    """Of its own, since lists would show the names and titles that other tests have typed."""
    with serve(tmp_path_factory.mktemp("tours") / "data") as running:
        yield running


class OneStepAway(str):
    """The name of a state that is for staff, or for a player who has asked for the details."""


def tour(route):
    """A tour gets a new player's browser, and yields the name of each state that it reaches."""
    return lambda walk: TOURS.setdefault(route, walk)


def dialog(visitor, button, name):
    visitor.press(button)
    expect(visitor.page.locator("dialog[open]")).to_be_visible()
    yield name
    visitor.page.locator("dialog .dismiss").click()
    expect(visitor.page.locator("dialog")).to_have_count(0)


def go(visitor, path, selector):
    visitor.page.goto(path)
    expect(visitor.page.locator(selector).first).to_be_visible()


def lost_match(ada):
    """A rated match in which Ada moved once against a bot, and resigned."""
    ada.match_id = ada.create("age-of-eon", ["open", "bot:standard"])
    ada.http.post(f"/v1/matches/{ada.match_id}/join", json={}).raise_for_status()
    ada.answer_by_default()
    ada.http.post(f"/v1/matches/{ada.match_id}/resign").raise_for_status()
    return eventually(lambda: ada.http.get(f"/v1/players/{ada.player['id']}").json()["ratings"])[0]


def open_door(visitor, path):
    go(visitor, path, "input[name=token]")
    yield OneStepAway("door")
    visitor.page.get_by_label("Token").fill(visitor.server.token("operator"))
    visitor.press("Open")
    expect(visitor.page.get_by_role("button", name="Forget the token")).to_be_visible()


@tour("/")
def lobby(ada):
    lost_match(ada)
    go(ada, "/", ".rankings")
    expect(ada.page.locator(".rankings .winner .figure").first).to_have_text(re.compile(r"^1[45]\d\d\?$"))
    yield "player"
    yield from dialog(ada, "New match of Eons", "new-match")
    yield from dialog(ada, "How to play Eons", "guide")
    ada.page.evaluate("localStorage.clear()")
    go(ada, "/", "#name")
    yield "stranger"


@tour("/account")
def account(ada):
    go(ada, "/account", "#devices")
    yield "player"
    yield from dialog(ada, "Make a recovery code", "recovery-code")
    yield from dialog(ada, "Erase my account", "erase")
    ada.page.get_by_text("Advanced").click()
    expect(ada.page.get_by_role("link", name="Operations")).to_be_visible()
    yield OneStepAway("advanced")
    ada.page.evaluate("localStorage.clear()")
    go(ada, "/account", ".advanced")
    yield "stranger"


@tour("/sign-in")
def sign_in(ada):
    go(ada, "/sign-in", ".empty-page")
    yield "failed"


@tour("/players/<player_id>")
def player(ada):
    rating = lost_match(ada)["rating"]
    go(ada, f"/players/{ada.player['id']}", ".match-row")
    expect(ada.page.locator("tr", has_text="Age of EON").locator("td").first).to_have_text(
        f"{int(1500 + 30 * rating + 0.5)}?"
    )
    yield "own"
    ada.page.evaluate("localStorage.clear()")
    ada.page.reload()
    yield from dialog(ada, "Challenge: Eons", "challenge")
    yield from dialog(ada, "Report", "choose-a-name")


def tournament_of(ada):
    body = {"game": "epoch", "system": "swiss", "title": "Cup"}
    path = "/tournaments/" + ada.http.post("/v1/tournaments", json=body).raise_for_status().json()["id"]
    ada.http.post(f"/v1{path}/join", json={}).raise_for_status()
    return path


@tour("/tournaments")
def tournaments(ada):
    tournament_of(ada)
    go(ada, "/tournaments", ".match-row")
    yield "list"
    yield from dialog(ada, "New tournament", "new")


@tour("/tournaments/<tournament_id>")
def tournament(ada):
    path = tournament_of(ada)
    go(ada, path, ".cup-now")
    yield "open"
    with ada.server.player("Bo") as bo:
        bo.post(f"/v1{path}/join", json={}).raise_for_status()
    ada.http.post(f"/v1{path}/start", json={}).raise_for_status()
    go(ada, path, ".cup-table")
    yield "round"
    yield from dialog(ada, "Withdraw", "withdraw")


@tour("/matches/<match_id>")
def match(ada):
    ada.watch(ada.create("eons", ["open", "open", "open"]))
    ada.press("Join the match")
    expect(ada.page.get_by_role("button", name="Leave my seat")).to_be_visible()
    yield "open"
    yield from dialog(ada, "Fill with bots", "fill")
    ada.http.post(f"/v1/matches/{ada.match_id}/fill", json={"bot": "random"}).raise_for_status()
    ada.my_turn()
    expect(ada.page.locator(".story")).to_contain_text(re.compile("Random bot 1 joins.*Random bot 2 joins"))
    yield "running"
    yield from dialog(ada, "Fair play", OneStepAway("fair-play"))
    yield from dialog(ada, "Resign", "resign")
    ada.press("Resign")
    ada.page.locator("dialog .danger").click()
    expect(ada.page.locator(".check-mark")).to_have_text("Fair play checked")
    yield "finished"
    ada.expected_errors.append("status of 404")
    go(ada, "/matches/m_none", ".empty-page")
    yield "missing"


@tour("/matches/<match_id>/replay")
def replay(ada):
    lost_match(ada)
    move = next(event for event in ada.events() if event["type"] == "action_taken")
    go(ada, f"/matches/{ada.match_id}/replay?at={move['seq']}&as=all", ".answered")
    ada.press("Show expert's moves")
    expect(ada.page.locator(".advice b").first).to_be_visible()
    yield "move"
    yield from dialog(ada, "Play on from here", "play-on")


@tour("/matches/<match_id>/audit")
def audit(ada):
    lost_match(ada)  # It is rated, so the ledger has it.
    go(ada, f"/matches/{ada.match_id}/audit", ".events")
    expect(ada.page.locator(".verdict")).to_have_count(2)
    ada.page.locator(".events summary").first.click()
    yield OneStepAway("finished")


@tour("/operations")
def operations(ada):
    yield from open_door(ada, "/operations")
    expect(ada.page.get_by_text("Workers alive")).to_be_visible()
    yield OneStepAway("operator")


@tour("/moderation")
def moderation(ada):
    yield from open_door(ada, f"/moderation?q=Ada&player={ada.player['id']}")
    expect(ada.page.locator("#chosen")).to_be_visible()
    yield OneStepAway("operator")
    yield from dialog(ada, "Suspend", OneStepAway("suspend"))


def test_every_page_has_a_tour():
    served = {route.path for route in web.routes.declared if not route.path.startswith("/static/")}
    assert set(TOURS) == served
    main = (Path(service.__file__).parent / "web" / "static" / "main.js").read_text()
    drawn = re.findall(r'^  \[/(\^.*\$)/, "[\w-]+"\],$', main, re.MULTILINE)
    assert [sum(bool(re.match(page, re.sub("<.*>", "x", path))) for path in served) for page in drawn] == [1] * len(
        served
    )


@pytest.mark.slow
@pytest.mark.parametrize("route", TOURS)
def test_a_page_is_accessible_and_speaks_a_players_language(visit, route):
    ada, states = visit("Ada"), []
    for state in TOURS[route](ada):
        assert re.fullmatch(re.sub("<.*>", r"\\w+", route), urlsplit(ada.page.url).path)
        ada.inspect(f"tour-{TOURS[route].__name__}-{state}")
        if not isinstance(state, OneStepAway):
            lines = ada.page.evaluate(_ALL_WORDS).splitlines()
            assert [line for line in lines if FOR_PROGRAMS.search(line)] == [], state
        states.append(state)
    assert states


@pytest.mark.slow
def test_axe_fails_a_minor_finding_that_only_a_phone_shows(visit):
    ada = visit("Ada")
    go(ada, "/tournaments", "h1")
    ada.page.evaluate("matchMedia('(max-width: 400px)').onchange = () => page.append(document.createElement('h2'))")
    with pytest.raises(AssertionError, match="empty-heading"):
        ada.check_accessibility()
