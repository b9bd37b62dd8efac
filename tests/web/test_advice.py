"""The lobby's levels, the hint button, and advice in a replay."""

import pytest
from playwright.sync_api import expect

from tests.support.answers import random_answer

pytestmark = pytest.mark.slow


def test_practice_against_expert_with_hints_and_then_its_replay(visit):
    ada = visit("Ada")
    page = ada.page
    page.goto("/")
    expect(page.get_by_role("radio", name="Standard")).to_be_checked()
    page.get_by_role("radio", name="Expert").check()
    page.get_by_role("checkbox", name="Practice").check()
    page.reload()
    expect(page.get_by_role("radio", name="Expert")).to_be_checked()
    ada.inspect("lobby-levels")
    ada.press("Play a bot at Age of EON")
    page.wait_for_url("**/matches/*")
    ada.match_id = page.url.rpartition("/")[2]
    path = f"/v1/matches/{ada.match_id}"

    match = ada.my_turn()
    assert (match["seats"][1]["bot"], match["rated"]) == ("expert", False)
    page.get_by_role("button", name="Hint", exact=True).click()
    expect(page.locator(".hint-words")).to_contain_text("Confirm to play it")
    ada.inspect("hint")
    assert ada.match()["prompt"]["id"] == match["prompt"]["id"]
    hint = ada.http.get(f"{path}/advice").json()
    ada.confirm()
    [played] = [
        e for e in ada.http.get(f"{path}/events").json()["items"] if e["type"] == "action_taken" and e["seat"] == 0
    ]
    assert hint == {name: played["data"][name] for name in hint}

    def stored(answer):
        return answer["action"], {
            name: sorted(each) if isinstance(each, list) else each for name, each in answer["args"].items()
        }

    while True:  # Until there is a move other than expert's.
        match = ada.my_turn()
        hint = ada.http.get(f"{path}/advice").json()
        answers = (random_answer(match["prompt"], ada.random) for _ in range(100))
        if other := next((each for each in answers if stored(each) != stored(hint)), None):
            break
        ada.answer_in_panel(match["prompt"], hint)
    body = {"prompt": match["prompt"]["id"], **other}
    astray = ada.http.post(f"{path}/actions", json=body).raise_for_status().json()["seq"]
    ada.http.post(f"{path}/resign").raise_for_status()

    page.goto(f"/matches/{ada.match_id}/replay?at={played['seq']}")
    ada.press("Show expert's moves")
    expect(page.locator(".advice b")).to_have_text("The same")
    page.get_by_role("slider", name="Step").fill(str(astray))
    label = next(each["label"] for each in match["prompt"]["actions"] if each["id"] == hint["action"])
    expect(page.locator(".advice b").first).to_have_text(label)
    ada.inspect("replay-advice")

    ada.start("age-of-eon", ["open", "bot:random"])
    ada.my_turn()
    assert page.locator(".hint-button").count() == 0
