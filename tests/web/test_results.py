"""Rulings on results, by clicking."""

import pytest
from playwright.sync_api import expect

from tests.web.test_club import justify, open_moderation
from tests.web.visitor import MARKUP

pytestmark = pytest.mark.slow


def test_a_player_sees_a_result_corrected_and_then_voided(visit):
    ada, bo, operator = visit("Ada Ruled"), visit("Bo Ruled"), visit()
    match_id = ada.create("age-of-eon", ["open", "open"])
    for visitor, command in ((ada, "join"), (bo, "join"), (bo, "resign")):
        visitor.http.post(f"/v1/matches/{match_id}/{command}", json={}).raise_for_status()
    ada.watch(match_id)
    verdict = ada.page.locator(".score-sheet h2")
    expect(verdict).to_have_text("You win")

    open_moderation(operator)
    operator.page.goto(f"/matches/{match_id}/audit")
    operator.press("Correct the result")
    operator.page.get_by_label("Ada Ruled").uncheck()
    operator.page.get_by_label("Bo Ruled").check()
    operator.page.get_by_label("Reason").fill(f"A bug {MARKUP}")
    operator.inspect("result-correcting")
    operator.press("Correct it")
    expect(verdict).to_have_text("Bo Ruled wins")

    justify(operator, "Void the result", "Void it")
    expect(verdict).to_have_text("Voided")
    for visitor, name in ((ada, "result-voided"), (operator, "result-audit")):
        expect(visitor.page.locator(".rulings li")).to_contain_text(["voided this match", f"A bug {MARKUP}"])
        visitor.inspect(name)
    ada.page.goto(f"/matches/{match_id}/replay")
    expect(ada.page.locator(".rulings")).to_contain_text("Adverts")
    ada.look("result-replay")
