import pytest

from eonlog.events.redis import redis_keys
from tests.support.advising import adviser
from tests.support.world import User

pytestmark = pytest.mark.usefixtures("both_servers")

ROLES = ("nobody", "stranger", "seat 0", "auditor", "operator")
M = "/v1/matches/MATCH"
BODIES = {"actions": {"prompt": "none", "action": "add"}, "forks": {"at": 4, "seats": ["open", "open"]}}
BODIES |= {"fill": {"bot": "random"}, "proposals": {"kind": "pause"}, "9-none": {"accept": True}}
BODIES |= {"result": {"winners": [0], "reason": "A bug"}}
BODIES |= {"void": {"reason": "Collusion"}, "messages": {"text": "Hello"}, "seek": {"game": "tally", "seats": 2}}

# What each of ROLES gets while a public match runs.
RUNNING = {
    f"GET {M}": (200, 200, 200, 200, 200),
    f"GET {M}?as=public": (200, 200, 200, 200, 200),
    f"GET {M}?as=0&at=4": (403, 403, 200, 403, 200),
    f"GET {M}?as=1": (403, 403, 403, 403, 200),
    f"GET {M}?as=all&at=1": (403, 403, 403, 403, 200),
    f"GET {M}/events": (200, 200, 200, 200, 200),
    f"GET {M}/events?as=1": (403, 403, 403, 403, 200),
    f"GET {M}/stream": (200, 200, 200, 200, 200),
    f"GET {M}/stream?as=all": (403, 403, 403, 403, 200),
    f"GET {M}/pack": (200, 200, 200, 200, 200),
    f"GET {M}/advice": (403, 403, 403, 403, 403),
    f"GET {M}/advice?as=0&at=4": (403, 403, 403, 403, 403),
    f"GET {M}/export": (403, 403, 403, 403, 200),
    f"GET {M}/stored": (401, 403, 403, 403, 200),
    f"POST {M}/close": (401, 403, 403, 403, 403),
    "GET /v1/logs/MATCH/stored": (401, 403, 403, 403, 200),
    "POST /v1/logs/MATCH/close": (401, 403, 403, 403, 403),
    f"POST {M}/join": (401, 409, 200, 403, 403),
    f"POST {M}/actions": (401, 403, 409, 403, 403),
    f"POST {M}/leave": (401, 403, 409, 403, 403),
    f"POST {M}/return": (401, 403, 200, 403, 403),
    f"POST {M}/decline": (401, 403, 403, 403, 403),
    f"POST {M}/fill": (401, 403, 409, 403, 403),
    f"POST {M}/rematch": (401, 403, 409, 403, 403),
    f"POST {M}/proposals": (401, 403, 200, 403, 403),
    f"POST {M}/proposals/9-none": (401, 403, 409, 403, 403),
    f"POST {M}/forks": (401, 403, 403, 403, 403),
    f"POST {M}/pause": (401, 403, 403, 403, 200),
    f"POST {M}/resume": (401, 403, 403, 403, 200),
    f"POST {M}/cancel": (401, 403, 403, 403, 200),
    f"POST {M}/void": (401, 403, 403, 403, 409),
    f"POST {M}/result": (401, 403, 403, 403, 409),
    f"POST {M}/messages": (401, 403, 201, 403, 403),
    f"GET {M}/messages": (401, 403, 200, 403, 200),
    f"POST {M}/resign": (401, 403, 200, 403, 403),
    "GET /v1/me": (401, 200, 200, 200, 200),
    "GET /v1/me/export": (401, 200, 200, 200, 200),
    "GET /v1/players/p_0/export": (401, 403, 403, 403, 404),
    "GET /v1/me/prompts": (401, 200, 200, 200, 200),
    "GET /v1/me/notices": (401, 200, 200, 200, 200),
    "GET /v1/me/agenda": (401, 200, 200, 403, 403),
    "DELETE /v1/me/agenda/none": (401, 200, 200, 403, 403),
    "PUT /v1/me/seek": (401, 200, 200, 403, 403),
    "GET /v1/me/seek": (401, 404, 404, 403, 403),
    "DELETE /v1/me/seek": (401, 200, 200, 403, 403),
    "GET /v1/me/mutes": (401, 200, 200, 403, 403),
    "PUT /v1/me/mutes/p_0": (401, 422, 422, 403, 403),
    "DELETE /v1/me/mutes/p_0": (401, 200, 200, 403, 403),
    "GET /v1/me/stream": (401, 200, 200, 200, 200),
    "GET /v1/feed?from=start": (401, 403, 403, 200, 200),
    "GET /v1/feed/stream": (401, 403, 403, 200, 200),
    "GET /v1/ledger/proof/MATCH": (404, 404, 404, 404, 404),
    "GET /v1/status": (401, 403, 403, 200, 200),
    "GET /v1/operators-log/rows": (401, 403, 403, 200, 200),
    "GET /v1/operators-log/check": (401, 403, 403, 200, 200),
}


def cast(world, **request):
    match_id, players = world.start("tally", **request)
    staff = [world.staff("auditor"), world.staff("operator")]
    return match_id, dict(zip(ROLES, [world.spectator, world.player("Eve"), players[0], *staff], strict=True))


def status(user, route, match_id):
    verb, path = route.replace("MATCH", match_id).split()
    with user.request(verb, path, json=BODIES.get(path.rpartition("/")[2])) as response:
        return response.status_code


@pytest.mark.parametrize("route", RUNNING)
def test_each_role_gets_what_it_may_of_a_running_match(tally_world, route):
    match_id, users = cast(tally_world)
    assert tuple(status(user, route, match_id) for user in users.values()) == RUNNING[route]


def test_a_finished_match_opens_to_whoever_may_see_it(tally_world):
    match_id, users = cast(tally_world)
    users["seat 0"].ok("POST", f"/v1/matches/{match_id}/resign")
    reads = [
        route
        for route in RUNNING
        if route.startswith(f"GET {M}") and not route.endswith(("/stored", "/messages", "/advice"))
    ]
    with adviser(tally_world):
        assert {status(user, route, match_id) for user in users.values() for route in reads} == {200}


def test_in_a_practice_match_only_its_player_gets_advice_and_only_for_their_own_seat(tally_world):
    match_id, users = cast(tally_world, seats=["open", "bot:standard"], rated=False)
    expected = {"": (403, 403, 200, 403, 403), "?as=0&at=3": (403, 403, 200, 403, 403), "?as=1": (403,) * 5}
    with adviser(tally_world):
        for query, codes in expected.items():
            assert tuple(status(user, f"GET {M}/advice{query}", match_id) for user in users.values()) == codes, query


def test_a_private_match_is_like_no_match_at_all_without_its_invite(tally_world):
    match_id, users = cast(tally_world, visibility="private")
    wrong_invite = User(tally_world, token=users["stranger"].token, headers={"Eonlog-Invite": "é"})
    for user in (users["nobody"], users["stranger"], wrong_invite):
        for route in RUNNING:
            assert status(user, route, match_id) == status(user, route, "m_000000000000"), route
    assert users["stranger"].get(f"/v1/matches/{match_id}").data == users["stranger"].get("/v1/matches/m_0").data

    guest = User(tally_world, headers={"Eonlog-Invite": users["seat 0"].match(match_id)["invite"]})
    assert guest.match(match_id) == users["auditor"].match(match_id)
    assert "invite" not in guest.match(match_id)


def test_a_private_matchs_proof_is_for_those_who_may_see_it_and_the_ledgers_key_for_all(tally_world):
    match_id, users = cast(tally_world, visibility="private")
    users["seat 0"].ok("POST", f"/v1/matches/{match_id}/resign")
    tally_world.run_tasks("ledger")
    assert [status(user, "GET /v1/ledger/proof/MATCH", match_id) for user in users.values()] == [404, 404, *[200] * 3]
    assert {status(user, "GET /v1/ledger/key", match_id) for user in users.values()} == {200}


def test_a_creator_may_cancel_only_an_open_match(tally_world):
    ada, eve = tally_world.player(), tally_world.player("Eve")
    match_id = ada.ok("POST", "/v1/matches", {"game": "tally", "seats": ["open"] * 2})["id"]
    assert eve.post(f"/v1/matches/{match_id}/cancel").status_code == 403
    for _ in range(2):
        outcome = ada.ok("POST", f"/v1/matches/{match_id}/cancel", {"reason": "typo"})["outcome"]
        assert (outcome["reason"], outcome["winners"], outcome["scores"]) == ("cancelled", [], [0, 0])
    assert eve.post(f"/v1/matches/{match_id}/join").json["code"] == "match_not_running"


def test_an_operators_look_at_an_unfinished_match_is_logged(tally_world):
    match_id, users = cast(tally_world)
    seen = len(tally_world.service.operators_log.read())
    for query in ("", "?as=public", "?as=1", "/events?as=all", "/export"):
        users["operator"].get(f"/v1/matches/{match_id}{query}")
    users["seat 0"].ok("POST", f"/v1/matches/{match_id}/resign")
    users["operator"].get(f"/v1/matches/{match_id}/export")
    noted = [record.event["data"] for record in tally_world.service.operators_log.read(after=seen)]
    assert [(data["read"], data["as"]) for data in noted] == [("match", "1"), ("events", "all"), ("export", "all")]
    assert {(data["account"], data["match"]) for data in noted} == {(users["operator"].id, match_id)}


def test_a_replaced_token_works_until_the_new_one_is_used_and_then_fails_everywhere(tally_world):
    match_id, (old, _) = tally_world.start("tally")
    elsewhere = old.through(tally_world.another_process())
    lost, new = (User(tally_world, token=old.ok("POST", "/v1/me/token")["token"]) for _ in range(2))
    assert [each.get("/v1/me").status_code for each in (elsewhere, old, lost, new, old)] == [200, 200, 401, 200, 401]
    tally_world.clock.advance(1)
    assert {status(elsewhere, route, match_id) for route in RUNNING} == {401}


def test_an_erased_player_leaves_no_name_or_token_and_keeps_nobody_waiting(tally_world):
    match_id, (ada, bo) = tally_world.start("tally")
    ada.ok("PATCH", "/v1/me", {"name": "Augusta"})
    assert bo.match(match_id)["seats"][0]["player"] == {"id": ada.id, "name": "Augusta"}
    assert ada.request("DELETE", "/v1/me").status_code == 204
    assert ada.get("/v1/me").status_code == 401
    after = bo.match(match_id)
    assert (after["seats"][0]["player"], after["outcome"]["winners"]) == ({"id": ada.id, "name": None}, [1])
    stored = b"".join(tally_world.redis.dump(key) for key in tally_world.redis.scan_iter())
    assert b"Player 1" in stored
    assert not any(text.encode() in stored for text in ("Augusta", "Player 0", ada.token, bo.token))


def test_a_request_beside_an_idle_processs_check_does_not_get_the_old_cache(tally_world, monkeypatch):
    operator, idle = tally_world.staff("operator"), tally_world.another_process().service.accounts
    assert idle.authenticate(operator.token)
    tally_world.service.accounts.erase(operator.id)
    tally_world.clock.advance(3600)
    get, beside = tally_world.redis.get, []

    def get_slowly(key):
        monkeypatch.undo()
        beside.append(idle.authenticate(operator.token))
        return get(key)

    monkeypatch.setattr(tally_world.redis, "get", get_slowly)
    assert (idle.authenticate(operator.token), beside) == (None, [None])


def test_a_damaged_private_match_stays_private_and_lets_its_players_go(tally_world):
    match_id, users = cast(tally_world, visibility="private")
    tally_world.run_tasks("lobby")
    tally_world.redis.xdel(redis_keys.log(match_id), "2-0")
    cold = tally_world.another_process()
    for route in (f"GET {M}", f"POST {M}/actions", f"POST {M}/resign"):
        got = [status(users[role].through(cold), route, match_id) for role in ("stranger", "seat 0", "auditor")]
        assert got == [404, 500, 500]
    assert users["seat 0"].through(cold).request("DELETE", "/v1/me").status_code == 204


def test_an_auditor_may_fork_and_a_line_of_forks_has_an_end(tally_world):
    match_id, users = cast(tally_world)
    users["seat 0"].ok("POST", f"/v1/matches/{match_id}/resign")
    auditor, request = users["auditor"], {"at": 4, "seats": ["open", "open"]}
    for _ in range(32):
        match_id, request["at"] = auditor.ok("POST", f"/v1/matches/{match_id}/forks", request)["id"], 1
        auditor.ok("POST", f"/v1/matches/{match_id}/cancel")
    assert auditor.post(f"/v1/matches/{match_id}/forks", request).json["code"] == "invalid_request"
    assert tally_world.another_process().spectator.ok("GET", f"/v1/matches/{match_id}/audit")["ok"]


CUP = "/v1/tournaments/CUP"
WHY = {"reason": "Spam"}
# What each of ROLES gets. Seat 0 has created the tournament, has entered it, and is the PLAYER.
CLUB = {
    "POST /v1/tournaments": ((401, 201, 201, 403, 201), {"title": "Cup", "game": "tally", "system": "swiss"}),
    "GET /v1/tournaments": ((200,) * 5, None),
    f"GET {CUP}": ((200,) * 5, None),
    f"GET {CUP}/export": ((200,) * 5, None),
    f"POST {CUP}/withdraw": ((401, 403, 200, 403, 403), None),
    f"POST {CUP}/join": ((401, 200, 200, 403, 403), None),
    f"POST {CUP}/start": ((401, 403, 200, 403, 403), None),
    f"POST {CUP}/cancel": ((401, 403, 200, 403, 200), None),
    "GET /v1/players": ((401, 403, 403, 200, 200), None),
    "PATCH /v1/players/PLAYER": ((401, 403, 403, 403, 200), {"name": "Bo"} | WHY),
    "POST /v1/players/PLAYER/cancel-open-matches": ((401, 403, 403, 403, 200), WHY),
    "POST /v1/reports": ((401, 201, 422, 403, 403), {"player": "PLAYER", "text": "Rude"}),
    "GET /v1/reports": ((401, 403, 403, 403, 200), None),
    "POST /v1/reports/r_0/close": ((401, 403, 403, 403, 404), WHY),
    "POST /v1/invitations": ((401, 403, 403, 403, 201), None),
    "GET /v1/invitations": ((401, 403, 403, 403, 200), None),
    "DELETE /v1/invitations/i_0": ((401, 403, 403, 403, 404), None),
    "POST /v1/me/recovery-code": ((401, 200, 200, 403, 403), None),
    "GET /v1/me/tokens": ((401, 200, 200, 200, 200), None),
    "POST /v1/me/tokens": ((401, 201, 201, 403, 403), None),
    "DELETE /v1/me/tokens/d_0": ((401, 404, 404, 403, 403), None),
    "POST /v1/recover": ((401,) * 5, {"code": "guess"}),
    "POST /v1/players/PLAYER/token": ((401, 403, 403, 403, 200), WHY),
}


def test_each_role_gets_what_it_may_of_tournaments_and_moderation(tally_world):
    _, users = cast(tally_world)
    owner = users["seat 0"]
    cup = owner.ok("POST", "/v1/tournaments", CLUB["POST /v1/tournaments"][1])["id"]
    owner.ok("POST", f"/v1/tournaments/{cup}/join")
    for route, (expected, body) in CLUB.items():
        verb, path = route.replace("CUP", cup).replace("PLAYER", owner.id).split()
        sent = body and {name: owner.id if value == "PLAYER" else value for name, value in body.items()}
        assert tuple(user.request(verb, path, json=sent).status_code for user in users.values()) == expected, route
