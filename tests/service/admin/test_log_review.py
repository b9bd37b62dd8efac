from dataclasses import replace
from hashlib import sha256

import pytest

from eonlog.events.redis import redis_keys
from eonlog.service.accounts.records import Role
from tests.support.planting import rewrite

KEY = redis_keys.log("operators")


def rows(user, query=""):
    return user.ok("GET", f"/v1/operators-log/rows?{query}")["items"]


def types(user, query=""):
    return [row["type"] for row in rows(user, query)]


def paused_match(world):
    """The log then has four entries: a token, a pause, a resumption and a pause."""
    operator, (match_id, _) = world.staff("operator"), world.start("tally")
    for command, reason in (("pause", "A Dispute"), ("resume", "Settled"), ("pause", "Again")):
        operator.ok("POST", f"/v1/matches/{match_id}/{command}", {"reason": reason})
    return operator, match_id


def test_rows_come_newest_first_with_names_and_can_be_filtered(tally_world):
    operator, match_id = paused_match(tally_world)
    other, _ = tally_world.service.accounts.create(Role.AUDITOR, "Grace")

    assert [row["seq"] for row in rows(operator)] == [5, 4, 3, 2, 1]
    assert rows(operator, f"account={other.id}")[0]["names"] == {other.id: "Grace"}
    assert [row["data"]["reason"] for row in rows(operator, "type=match_paused")] == ["Again", "A Dispute"]
    assert [row["seq"] for row in rows(operator, "text=a+dis")] == [2]
    assert [row["seq"] for row in rows(operator, f"text={match_id}")] == [4, 3, 2]
    tally_world.service.accounts.revoke(other.id)
    assert operator.ok("GET", "/v1/operators-log/check") == {
        "ok": True,
        "events": 6,
        "faulty": 0,
        "faults": [],
        "types": ["match_paused", "match_resumed", "token_created", "token_revoked"],
        "accounts": {operator.id: "operator", other.id: None},
    }


def test_a_run_of_steps_is_one_row_and_ends_at_an_export_another_match_or_a_long_gap(tally_world):
    operator = tally_world.staff("operator")
    one, other = (tally_world.start("tally")[0] for _ in range(2))
    for tail in ("/events?as=all", "?as=0&at=4", "?as=1&at=4", "/export", "?as=0"):
        assert operator.get(f"/v1/matches/{one}{tail}").status_code == 200
    operator.match(other, "?as=0")
    tally_world.clock.advance(601)
    operator.match(other, "?as=0")

    *singles, run, _ = rows(operator)

    assert [(row["seq"], "run" in row) for row in singles] == [(8, False), (7, False), (6, False), (5, False)]
    assert (run["seq"], run["run"]) == (4, {"count": 3, "from_seq": 2, "from_at": run["at"], "as": ["0", "1", "all"]})


@pytest.mark.parametrize(("limit", "most_read"), [(1, 100), (3, 100), (50, 1), (2, 3)])
def test_pages_hold_every_row_once_however_they_are_cut(tally_world, monkeypatch, limit, most_read):
    monkeypatch.setattr("eonlog.service.admin.log_review.MOST_ENTRIES_A_SEARCH", most_read)
    monkeypatch.setattr("eonlog.events.store.operators_check._PAGE", 2)
    operator, match_id = paused_match(tally_world)
    found, path = [], f"/v1/operators-log/rows?limit={limit}&text={match_id}"
    page = operator.ok("GET", path)
    while found.extend(page["items"]) or page["next"]:
        page = operator.ok("GET", f"{path}&cursor={page['next']}")
    assert [(row["seq"], row["fault"]) for row in found] == [(4, None), (3, None), (2, None)]


def edit(world, rehash=False):
    first, second, *rest = world.service.operators_log.read()
    body = second.body.replace(b"A Dispute", b"A Mistake")
    forged = replace(second, body=body, hash=sha256(body).hexdigest() if rehash else second.hash)
    rewrite(world, "operators", [first, forged, *rest])


HARMS = {
    "edited": (edit, {2: "recorded hash"}),
    "edited and hashed": (lambda world: edit(world, rehash=True), {2: "not signed", 3: "does not follow"}),
    "first deleted": (lambda world: world.redis.xdel(KEY, "1-0"), {2: "does not follow"}),
    "deleted": (lambda world: world.redis.xdel(KEY, "2-0"), {3: "does not follow"}),
    "cut": (lambda world: world.redis.xdel(KEY, "4-0"), {4: "cut off"}),
    "gone": (lambda world: world.redis.delete(KEY), {1: "cut off"}),
    "rubbish": (lambda world: world.redis.xadd(KEY, {b"\xff": b"{"}, id="9-7"), {9: "recorded hash"}),
    "misshapen": (
        lambda world: world.redis.xadd(KEY, {"event": '{"type":[],"at":1e99,"data":{"account":{}}}'}, id="5-0"),
        {5: "recorded hash"},
    ),
}


@pytest.mark.parametrize("harm", HARMS)
def test_tampering_is_named_by_the_check_and_on_its_row(tally_world, harm):
    operator, _ = paused_match(tally_world)
    tamper, expected = HARMS[harm]

    tamper(tally_world)

    check = operator.ok("GET", "/v1/operators-log/check")
    faults = {fault["seq"]: fault["detail"] for fault in check["faults"]}
    assert (check["ok"], list(faults)) == (False, list(expected))
    assert all(words in faults[seq] for seq, words in expected.items())
    on_rows = {row["seq"]: row["fault"] for row in rows(operator) if row["fault"]}
    assert on_rows == {seq: detail for seq, detail in faults.items() if "cut off" not in detail}


@pytest.mark.parametrize(("command", "state"), [("pause", "paused"), ("resume", "running"), ("cancel", "cancelled")])
def test_a_command_with_nothing_to_do_says_so_and_keeps_a_new_reason(tally_world, command, state):
    operator, match_id = paused_match(tally_world)
    if command == "pause":
        operator.ok("POST", f"/v1/matches/{match_id}/resume")
    path = f"/v1/matches/{match_id}/{command}"
    first = operator.ok("POST", path, {"reason": "First"})
    before = types(operator)

    again = [operator.ok("POST", path, {"reason": reason}) for reason in ("First", "", "Second")]

    assert "unchanged" not in first
    assert {(each["seq"], each["unchanged"]) for each in again} == {(first["seq"], f"The match is already {state}.")}
    assert types(operator) == ["command_repeated", *before]
    noted = {"account": operator.id, "match": match_id, "seq": first["seq"], "command": command, "reason": "Second"}
    assert rows(operator)[0]["data"] == noted
