import pytest

from tests.service.admin.test_erasure import stored_text
from tests.support.backups import back_up, restored_copy


@pytest.fixture
def table(real_world):
    match_id, players = real_world.start("epoch", ["open"] * 3)
    return match_id, *players, real_world.staff("operator")


def say(player, match_id, *texts):
    for text in texts:
        player.world.clock.advance(5)
        player.ok("POST", f"/v1/matches/{match_id}/messages", {"text": text})


def report(by, about, match_id, text="Rude", **more):
    return by.ok("POST", "/v1/reports", {"player": about.id, "match": match_id, "text": text}, **more)


def copied(operator):
    talk = operator.ok("GET", "/v1/reports")["items"][0]["talk"]
    return talk and [each["text"] for each in talk]


def test_the_copy_is_what_was_said_and_not_what_the_reporter_claims(table):
    match_id, ada, bo, _, operator = table
    say(ada, match_id, "Hello")
    say(bo, match_id, "Good luck")
    heard = ada.ok("GET", f"/v1/matches/{match_id}/messages")["items"]
    ada.ok("PUT", f"/v1/me/mutes/{bo.id}")
    report(ada, bo, match_id, "They said: I hate you")
    say(bo, match_id, "Later")
    (shown,) = operator.ok("GET", "/v1/reports")["items"]
    assert (shown["text"], shown["talk"]) == ("They said: I hate you", heard)


def test_the_copy_outlives_the_offender_and_the_talk_but_no_bystander_and_not_the_report(real_world, table):
    match_id, ada, bo, cy, operator = table
    say(bo, match_id, "Zebulon insult")
    say(cy, match_id, "Calm down")
    once = {"headers": {"Idempotency-Key": "a"}}
    assert "talk" not in report(ada, bo, match_id, **once) | report(ada, bo, match_id, **once)
    for player in (bo, cy):
        assert player.request("DELETE", "/v1/me").status_code == 204
    real_world.clock.advance(179 * 24 * 3600)
    real_world.run_tasks("erasures", "old-reports")
    assert copied(operator) == ["Zebulon insult"]
    assert "Calm down" not in stored_text(real_world.redis)
    real_world.clock.advance(24 * 3600)
    real_world.run_tasks("old-reports")
    assert "Zebulon" not in stored_text(real_world.redis)


def test_the_copy_goes_with_the_reporters_account(real_world, table):
    match_id, ada, bo, _, _ = table
    say(bo, match_id, "Zebulon insult")
    report(ada, bo, match_id)
    for player in (bo, ada):
        player.request("DELETE", "/v1/me")
    assert "Zebulon" not in stored_text(real_world.redis)


def test_a_spectators_report_opens_no_talk(real_world, table):
    match_id, _, bo, _, operator = table
    say(bo, match_id, "Between us")
    report(real_world.player("Eve"), bo, match_id)
    assert copied(operator) is None


def test_the_copy_is_bounded_and_no_flood_pushes_out_what_is_quoted_or_newest(table):
    match_id, ada, bo, cy, operator = table
    say(bo, match_id, "You are a fool")
    say(ada, match_id, "Stop it")
    say(bo, match_id, *["a"] * 110)
    say(cy, match_id, *["noise"] * 110)
    say(bo, match_id, "One more insult")
    report(ada, bo, match_id, "They said: You are a fool")
    copy = copied(operator)
    assert len(copy) == 100 and copy[:2] == ["You are a fool", "Stop it"] and copy[-1] == "One more insult"


def test_a_restore_has_the_copy_although_it_erases_the_offender_again(real_world, table, tmp_path):
    match_id, ada, bo, _, _ = table
    say(bo, match_id, "An insult")
    back_up(real_world, tmp_path / "backup")
    report(ada, bo, match_id)
    bo.request("DELETE", "/v1/me")
    back_up(real_world, tmp_path / "backup")
    assert copied(restored_copy(real_world, tmp_path / "backup").staff("operator")) == ["An insult"]
