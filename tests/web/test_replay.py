"""A replay's advice, its address, and playing on from it."""

import re

import pytest
from playwright.sync_api import expect

from tests.web.test_staff import browser_of, server, store, token_holder, world  # noqa: F401 (fixtures)
from tests.web.visitor import DESKTOP, PHONE

pytestmark = pytest.mark.slow


def resigned_match(ada, world, moves=4, **terms):  # noqa: F811
    """Bo and then Ada sit down and play some moves, and Bo resigns. Gives the match as its creator, Ada, sees it."""
    bo = world.player("Bo")
    ada.match_id = ada.create("age-of-eon", ["open", "open"], **terms)
    bo.headers = {"Eonlog-Invite": ada.match().get("invite", "")}
    path = f"/v1/matches/{ada.match_id}"
    bo.ok("POST", f"{path}/join", {})
    ada.http.post(f"{path}/join", json={}).raise_for_status()
    for _ in range(moves):
        world.work()
        if prompt := bo.match(ada.match_id)["prompt"]:
            bo.act(ada.match_id, prompt)
        else:
            ada.answer_by_default()
    bo.ok("POST", f"{path}/resign")
    return ada.match()


def play_on(visitor):
    visitor.press("Play on from here")
    visitor.page.locator("dialog .primary").click()
    expect(visitor.page.locator(".match[data-status=running]")).to_be_visible()
    visitor.match_id = re.search(r"m_\w+", visitor.page.url)[0]
    return visitor.match()


def test_advice_is_in_sight_at_every_move(visit, world):  # noqa: F811
    ada = visit("Ada")
    match, page = resigned_match(ada, world), ada.page
    moves = [event["seq"] for event in ada.events() if event["type"] == "action_taken"]

    def advise(route):  # This server has no worker. The default is as good a move as any.
        query = dict(re.findall(r"(\w+)=(\w+)", route.request.url))
        route.fulfill(json=ada.http.get(f"/v1/matches/{match['id']}", params=query).json()["prompt"]["default"])

    page.route("**/advice?*", advise)
    page.goto(f"/matches/{match['id']}/replay?as=all")
    ada.press("Show expert's moves")
    for size in (DESKTOP, PHONE):
        page.set_viewport_size(size)
        for seq in moves:
            page.get_by_role("slider").fill(str(seq))
            expect(page.locator(".replay")).to_have_attribute("data-seq", str(seq))
            expect(page.locator(".advice b")).to_have_text("The same")
            expect(page.locator(".advice")).to_be_in_viewport(ratio=1)

    # Where her view has no move to show, it is for what Ada is asked next.
    page.get_by_label("Seen by").select_option("1")
    own_move = next(event["seq"] for event in ada.events() if event["seq"] in moves and event["seat"] == 1)
    page.get_by_role("slider").fill(str(own_move - 1))
    expect(page.locator(".advice")).to_contain_text("For Ada, the expert bot would now play")


def test_the_address_of_a_private_replay_stays_its_invitation(visit, world):  # noqa: F811
    ada, guest, stranger = visit("Ada"), visit(), visit()
    match = resigned_match(ada, world, visibility="private")
    path, fragment = f"/matches/{match['id']}", f"#invite={match['invite']}"
    for visitor, link in ((ada, f"{path}/replay?at=5"), (guest, f"{path}/replay?at=5{fragment}")):
        visitor.page.goto(link)
        expect(visitor.page.locator(".replay")).to_have_attribute("data-seq", "5")
        visitor.page.keyboard.press("ArrowRight")
        expect(visitor.page).to_have_url(re.compile(rf"\?at=6&as=\w+{fragment}$"))
    stranger.page.goto(guest.page.url)
    expect(stranger.page.locator(".replay")).to_have_attribute("data-seq", "6")
    guest.page.goto(f"{path}/audit")
    expect(guest.page).to_have_url(f"{path}/audit{fragment}")
    guest.expected_errors.append("status of 404")  # The ledger does not have it.


@pytest.mark.parametrize("eyes", ["0", "all"])
def test_playing_on_seats_me_in_my_own_place_through_any_eyes(visit, world, eyes):  # noqa: F811
    ada = visit("Ada")
    match = resigned_match(ada, world)
    bos_move = next(event for event in ada.events() if event["type"] == "action_taken" and event["seat"] == 0)
    ada.page.goto(f"/matches/{match['id']}/replay?at={bos_move['seq'] - 1}&as={eyes}")
    assert play_on(ada)["you"] == match["you"] == 1


def test_an_operator_plays_on_from_a_private_match(visit, world):  # noqa: F811
    match = resigned_match(visit("Ada"), world, visibility="private")
    olga = browser_of(
        visit, token_holder(world, "operator", "Olga"), f"/matches/{match['id']}/replay?at=5", name="Olga"
    )
    olga.expected_errors.append("status of 404")
    fork = play_on(olga)
    assert (fork["parent"]["match"], fork["visibility"]) == (match["id"], "private")
    assert fork["seats"][fork["you"]]["player"]["id"] == olga.player["id"]
