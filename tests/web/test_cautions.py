"""Moves that can only hurt are not offered like the others, and what a move costs is said before it is sent."""

import re

import pytest
from playwright.sync_api import expect

from eonlog.games.epoch import GAME as EPOCH
from tests.games.age_of_eon.arranging import battle
from tests.games.eons.arranging import Universe
from tests.games.epoch.arranging import melding
from tests.games.eschaton.arranging import CITADEL, CITY, turn_with
from tests.web.board_checks import check_fit_for_touch, lay_out, snap
from tests.web.visitor import PHONE

pytestmark = pytest.mark.slow


def check_refused(visitor, words):
    expect(visitor.page.locator(".caution.harms")).to_contain_text(words)
    expect(visitor.page.locator("#confirm:enabled, .board .primary:enabled")).to_have_count(0)


def check_allowed(visitor, words=None):
    expect(visitor.page.locator("#confirm")).to_be_enabled()
    expect(visitor.page.locator(".caution")).to_have_text([words] if words else [])


def test_eons_warns_of_empty_orbits_and_of_a_card_aimed_at_ones_own_planet(visit):
    ada, universe = visit("Ada"), Universe()
    universe.place(0, "red-dwarf", "2 H")
    planets = [universe.place(0, card) for card in ("rocky-planet", "iron-planet", "gas-giant")]
    rivals = universe.place(1, "ice-giant")
    universe.give(0, hand=["cosmic-collision"], pool="1 Fe")
    lay_out(ada, universe)
    ada.lit(".card").click()
    ada.lit(f".body[data-option={planets[0]}]").click()
    check_refused(ada, "destroys your own Rocky Planet")
    ada.lit(f".body[data-option={rivals}]").click()
    check_allowed(ada, "This destroys their Ice Giant.")

    universe.begin("account")
    lay_out(ada, universe)
    check_refused(ada, "none will score")
    ada.inspect("eons-no-planet")
    ada.lit(f".body[data-option={planets[0]}]").click()
    check_allowed(ada, "This leaves 1 orbit empty.")
    ada.press("Pick the best")
    check_allowed(ada)


def test_an_epoch_offer_must_ask_for_something_and_outlasts_a_decline(visit):
    ada = visit("Ada")
    page, path = ada.page, f"/v1/matches/{ada.start('epoch', ['open', 'open'])}"
    with ada.server.player("Bea") as bea:
        match = bea.post(f"{path}/join", json={}).raise_for_status().json()
        gift = {"to": "0", "give": match["view"]["seats"][1]["hand"][:1]}
        bea.post(f"{path}/actions", json={"prompt": match["prompt"]["id"], "action": "gift", "args": gift})
    card = ada.my_turn()["view"]["seats"][0]["hand"][0]
    ada.open_list()
    page.click(".dock [data-action=offer]")
    page.click(f'.dock [data-name=give] [data-option="{card}"]')
    check_refused(ada, "asks for nothing")
    ada.lit(".mode[data-action=gift]").click()
    check_allowed(ada, "You get nothing in return.")
    ada.lit("[data-field=want_any][data-option=advances]").click()

    ada.lit("[data-action^=decline]").click()
    assert ada.confirm() == "decline:1"
    assert ada.confirm() == "offer"
    terms = ada.match()["view"]["offers"][-1]["terms"]
    assert (terms["give"], terms["want_any"]) == ([card], {"advances": 1})


def test_eschaton_lists_ones_own_cult_last_and_says_what_can_no_longer_be_sacrificed(visit):
    ada = visit("Ada")
    page = ada.page
    box = turn_with(
        "initiate", "initiate", "supplicant", "fanatic", seats=3, cubes={CITADEL: [3, 2, 2], CITY: [2, 0, 0]}
    )
    lay_out(ada, box)
    ada.lit("[data-action='recruit:initiate']").click()
    check_allowed(ada)
    expect(page.locator(".chosen")).to_contain_text("Bars 3 cards from sacrifice")
    expect(page.locator(".paying .card-head")).to_have_text(["Initiate", "Supplicant"])
    ada.inspect("eschaton-spending")

    ada.lit(".tool[data-verb=curse]").click()
    order = [re.compile(words) for words in ("bot 1", "bot 2", "your own")]
    expect(page.locator(".targets .tool")).to_have_text(order)
    ada.open_list()
    expect(page.locator(".dock [data-action^=curse]")).to_have_text(order)
    page.click("#all-moves")
    page.locator(".targets .tool").last.click()
    check_refused(ada, "your own cult")
    ada.inspect("eschaton-cursing")

    box.act(0, "pass")
    lay_out(ada, box)
    ada.lit(".tool[data-verb=slaughter]").click()
    glowing = (
        "(all) => all.filter((each) => getComputedStyle(each).boxShadow != 'none').map((each) => each.dataset.action)"
    )
    assert page.locator(".territory [data-lit]").evaluate_all(glowing) == [f"slaughter:{CITADEL}:1"]
    page.locator(f"[data-territory={CITADEL}] .cube").first.click()
    check_refused(ada, "your own cubes")
    ada.look("eschaton-slaughter")

    page.set_viewport_size(PHONE)
    page.locator(".victims").get_by_label("Random bot 2").click()
    expect(page.locator(".chosen")).to_contain_text("Slaughter 1 of Random bot 2's cubes in The Citadel")
    check_fit_for_touch(ada)
    snap(ada, "eschaton-victims")


def test_age_of_eon_warns_of_a_flip_that_helps_the_rival(visit):
    ada, match = visit("Ada"), battle(mine=[[8]], theirs=[[5, -7]], hand=[2, 4])
    match.play(2, land=1)
    lay_out(ada, match)
    ada.lit("[data-action='flip:land-1-0-1']").click()
    check_refused(ada, "your own card face down")
    ada.lit("[data-action='flip:land-1-1-2']").click()
    check_refused(ada, "rival's card face up")
    ada.lit("[data-action='flip:land-1-1-1']").click()
    check_allowed(ada)


def test_a_move_that_destroys_or_forfeits_something_asks_first(visit):
    ada, sent = visit("Ada"), []
    page = ada.page
    page.on("request", lambda request: request.url.endswith("/actions") and sent.append(request.post_data))

    lay_out(ada, turn_with("initiate", "fanatic"))
    ada.open_list()
    page.locator(".dock [data-action='sacrifice:initiate']").dispatch_event("click")  # Its group may be folded.
    check_allowed(ada, "This burns the card for good.")

    catalogue = EPOCH.standard_pack.catalogue
    age = next(card for card in catalogue if card["kind"] == "age")
    advances = [card["id"] for card in catalogue if card["kind"] == "advance"][: age["level"]]
    lay_out(ada, melding(" ".join([age["id"], *advances]), ""))
    page.click(".dock [data-action=pass]")
    check_allowed(ada, "This gives up your meld for this turn.")
    ada.lit("[data-action^=meld]").click()
    page.click(".dock [data-action=pass]")
    expect(page.locator(".caution")).to_contain_text("You have not sent “Meld")
    snap(ada, "epoch-passing")
    page.click("#clear")
    expect(page.locator(".chosen")).to_contain_text("Meld")
    check_allowed(ada)

    universe = Universe()
    universe.place(0, "red-dwarf", "4 H")
    universe.begin("fusion")
    default = universe.prompt(0).default
    universe.act(0, default.action, **default.args)
    universe.resolve()
    lay_out(ada, universe)
    check_refused(ada, "you will take none")
    ada.press("Take all")
    check_allowed(ada)
    assert sent == []
