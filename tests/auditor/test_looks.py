"""`eonlog audit` lists looks, and holds each match's log to the operators'."""

import pytest

from eonlog.referee import looks
from tests.support import ledgers


def finish(world, match_id, player):
    player.ok("POST", f"/v1/matches/{match_id}/resign")
    world.run_tasks("ledger")


def test_a_look_is_listed_while_its_match_runs_and_when_it_is_verified(real_world, auditor, tmp_path):
    match_id, (ada, _) = real_world.start()
    operator = real_world.staff("operator")
    for eyes in ("all", "0"):
        operator.match(match_id, f"?as={eyes}")
    look = {"match": match_id, "seq": 5, "account": operator.id, "at": "2027-01-01T00:00:00.000Z"}
    assert [auditor.run()["looks"] for _ in range(2)] == [[look], []]
    finish(real_world, match_id, ada)
    told = auditor.invoke("--html", str(tmp_path / "audit.html")).stdout
    assert f"LOOK {operator.id} looked at the secrets of {match_id} at 2027-01-01 00:00:00 UTC (event 5)" in told
    assert f"<td>{match_id}</td><td>5</td><td>{operator.id}</td>" in (tmp_path / "audit.html").read_text()
    assert auditor.run()["looks"] == []


@pytest.mark.parametrize("audited_in_play", [True, False])
def test_a_look_that_the_service_kept_out_of_the_match_is_caught(real_world, auditor, monkeypatch, audited_in_play):
    match_id, (ada, _) = real_world.start()
    with monkeypatch.context() as patch:
        patch.setattr(looks, "mark", lambda *_: None)
        real_world.staff("operator").match(match_id, "?as=all")
    if audited_in_play:
        auditor.run()
    finish(real_world, match_id, ada)
    assert auditor.faults() == [("looks", match_id, None)]


def test_a_mark_that_is_no_look_is_caught_even_in_a_match_that_was_verified_before(real_world, auditor):
    match_id, (ada, _) = real_world.start()
    finish(real_world, match_id, ada)
    auditor.run()
    note = real_world.service.operators_log.note
    note("secrets_read", {"account": "o_1", "match": match_id, "damaged": True})
    assert [look["seq"] for look in auditor.run("--recheck", "0")["looks"]] == [None]
    note("secrets_read", {"account": "o_1", "match": match_id, "mark": 5})
    assert auditor.faults("--recheck", "0") == [("looks", match_id, 5)]


def test_the_looks_and_rulings_that_a_restore_has_lost_are_named(real_world, auditor):
    (kept, _), (lost, _), (ruled, (ada, _)) = (real_world.start() for _ in range(3))
    finish(real_world, ruled, ada)
    operator = real_world.staff("operator")
    operator.match(kept, "?as=all")
    operator.ok("POST", f"/v1/matches/{ruled}/result", {"winners": [0], "reason": "Before the backup"})
    auditor.run()
    backup = ledgers.snapshot(real_world.redis)
    operator.match(lost, "?as=all")
    operator.ok("POST", f"/v1/matches/{ruled}/void", {"reason": "After it"})
    auditor.run()
    ledgers.roll_back(real_world.redis, backup)
    notices = auditor.run("--accept-origin", real_world.service.notary.start_new_origin())["notices"]
    assert [notice for notice in notices if notice.startswith("The restore")] == [
        f"The restore has lost a ruling on {ruled}: the void of 2027-01-01T00:00:00.000Z.",
        f"The restore has lost the mark of a look by {operator.id} at {lost}.",
    ]


def test_a_restore_does_not_excuse_a_look_that_was_kept_out_of_its_match(real_world, auditor, monkeypatch):
    match_id, (ada, _) = real_world.start()
    with monkeypatch.context() as patch:
        patch.setattr(looks, "mark", lambda *_: None)
        real_world.staff("operator").match(match_id, "?as=all")
    auditor.run()
    auditor.run("--accept-origin", real_world.service.notary.start_new_origin())
    finish(real_world, match_id, ada)
    assert auditor.faults() == [("looks", match_id, None)]
