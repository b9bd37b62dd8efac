"""Reserved seats, titles, rematches and proposals, through the API."""

import orjson
import pytest
from jsonschema import Draft202012Validator

from eonlog.events.records import CorruptLog
from eonlog.events.redis import redis_keys
from eonlog.games.registry import Games
from eonlog.loop import in_thread, on_loop
from eonlog.projections.match_index import ROWS
from eonlog.service.admin.migrations import migrate
from eonlog.service.matches.titles import TITLES
from tests.support.tally import TALLY
from tests.support.world import World


@pytest.fixture
def club(real_redis, tmp_path):
    world = World(real_redis, tmp_path, games=Games([TALLY]))
    yield world, world.player("Ada"), world.player("Bo"), world.player("Eve")
    on_loop(world.service.listener.close())


def create(user, seats, headers=None, **terms):
    seats = [seat if isinstance(seat, str) else f"player:{seat.id}" for seat in seats]
    return user.post("/v1/matches", {"game": "tally", "seats": seats, **terms}, headers=headers)


def post(user, match_id, route, body=None):
    return user.post(f"/v1/matches/{match_id}/{route}", body)


def add(user, match_id, number):
    prompt = user.match(match_id)["prompt"]
    return prompt, user.act(match_id, prompt, {"action": "add", "args": {"number": number}}).json


def listed(user):
    return {match["id"]: match for match in user.ok("GET", "/v1/matches")["items"]}


def test_a_stranger_cannot_take_a_friends_seat(club):
    world, ada, bo, eve = club
    match_id = create(ada, [bo, "open"]).json["id"]
    assert post(eve, match_id, "join", {"seat": 0}).json["code"] == "match_full"
    assert post(bo, match_id, "join", {"seat": 1}).json["code"] == "match_full"
    assert post(ada, match_id, "join").json["you"] == 1
    assert post(eve, match_id, "join").json["code"] == "match_full"
    seat = {"seat": 0, "player": None, "bot": None, "reserved_for": bo.id, "reserved_name": "Bo"}
    assert eve.match(match_id)["seats"][0] == listed(eve)[match_id]["seats"][0] == seat
    assert post(bo, match_id, "join").json["status"] == "running"
    terms = world.events(match_id)[0]["data"]
    assert (terms["seats"], terms["reserved"]) == (["open", "open"], [bo.id, None])


def test_a_private_challenge_needs_no_invite_and_can_be_declined(club):
    _, ada, bo, eve = club
    match_id = create(ada, [bo, "open"], visibility="private").json["id"]
    assert (match_id in listed(bo), match_id in listed(eve)) == (True, False)
    challenges = [user.ok("GET", f"/v1/matches?reserved_for={bo.id}")["items"] for user in (bo, eve)]
    assert [[match["id"] for match in found] for found in challenges] == [[match_id], []]
    assert [post(user, match_id, "decline").status_code for user in (eve, ada, bo, bo)] == [404, 403, 200, 200]
    assert bo.match(match_id)["outcome"]["reason"] == "cancelled"
    assert ada.ok("GET", f"/v1/matches/{match_id}/events")["items"][1]["effects"][0]["text"] == "Bo declines."
    assert ada.ok("GET", f"/v1/matches/{match_id}/audit")["ok"]


def test_a_started_match_cannot_be_declined_and_an_erased_player_declines(club):
    _, ada, bo, _ = club
    started, waiting = (create(ada, [bo, other]).json["id"] for other in ("bot:random", "open"))
    post(bo, started, "join")
    assert post(bo, started, "decline").json["code"] == "match_not_running"
    bo.request("DELETE", "/v1/me")
    assert [ada.match(each)["outcome"]["reason"] for each in (started, waiting)] == ["resignation", "cancelled"]


def test_only_a_player_can_have_a_seat_reserved_and_only_one(club):
    world, ada, bo, _ = club
    for seats in ([bo, bo], ["player:p_nobody", "open"], ["player:", "open"], [world.staff("auditor"), "open"]):
        assert list(create(ada, seats).json["errors"]) == ["seats"]


def test_bots_fill_the_free_seats_and_no_reserved_one(club):
    world, ada, bo, _ = club
    match_id = create(ada, ["open", bo, "open", "open"]).json["id"]
    post(ada, match_id, "join")
    assert post(bo, match_id, "fill", {"bot": "standard"}).status_code == 403
    assert list(post(ada, match_id, "fill", {"bot": "genius"}).json["errors"]) == ["bot"]
    filled = post(ada, match_id, "fill", {"bot": "standard"}).json
    assert ([seat["bot"] for seat in filled["seats"]], filled["status"]) == (
        [None, None, "standard", "standard"],
        "open",
    )
    seq = post(bo, match_id, "join").json["seq"]
    assert post(ada, match_id, "fill", {"bot": "standard"}).json["seq"] == seq
    world.play(match_id, [ada, bo, None, None])
    world.run_tasks("ledger", "ratings")
    assert ada.ok("GET", f"/v1/matches/{match_id}/audit")["ok"]
    assert sorted(world.service.ratings.board("tally", 0, 9)) == sorted([ada.id, bo.id, "bot:standard"])


@pytest.mark.parametrize(
    ("terms", "rated"),
    [
        ({}, True),
        ({"rated": False}, False),
        ({"takebacks": True, "rated": True}, False),
        ({"visibility": "private"}, False),
    ],
)
def test_a_match_says_whether_it_is_rated(club, terms, rated):
    world, ada, *_ = club
    match = create(ada, ["open", "open"], **terms).json
    assert match["rated"] is listed(ada)[match["id"]]["rated"] is world.events(match["id"])[0]["data"]["rated"] is rated


def test_a_row_that_the_release_indexed_is_listed_with_the_new_terms(club):
    world, ada, *_ = club
    match_id = create(ada, ["open", "open"]).json["id"]
    before, row = listed(ada)[match_id], world.service.queries.summary(match_id)
    del row["rated"], row["takebacks"]
    world.redis.hset(ROWS, match_id, orjson.dumps(row))
    migrate(world.redis)
    assert listed(ada)[match_id] == before


def test_a_title_is_in_no_log_and_goes_with_its_author(club):
    world, ada, bo, _ = club
    title = "<b>Zoë's</b> =1+1 \U0001f3b2"
    match_id = create(ada, [bo, "bot:random"], title=title).json["id"]
    post(bo, match_id, "join"), post(bo, match_id, "resign")
    again = post(bo, match_id, "rematch").json["id"]
    elsewhere = bo.through(world.another_process())
    assert {elsewhere.match(each)["title"] for each in (match_id, again)} == {listed(bo)[again]["title"]} == {title}
    assert "Zo\u00eb" not in bo.get(f"/v1/matches/{match_id}/export").text
    ada.request("DELETE", "/v1/me")
    world.clock.advance(1)
    assert {elsewhere.match(each)["title"] for each in (match_id, again)} == {listed(bo)[again]["title"]} == {None}
    assert not world.redis.exists(TITLES)


@pytest.mark.parametrize(
    "terms",
    [
        {"title": "x" * 101},
        {"title": "a\x1b[2J"},
        {"title": "a\u202eb"},
        {"rated": "no"},
        {"takebacks": 1},
        {"options": {"x": 1}},
    ],
)
def test_bad_terms_are_named_and_leave_nothing(club, terms):
    world, ada, *_ = club
    assert list(create(ada, ["open", "open"], **{"title": "Kept?"} | terms).json["errors"]) == list(terms)
    assert not world.redis.exists(TITLES)


def test_a_key_that_is_sent_again_must_come_with_the_same_terms(club):
    _, ada, bo, eve = club
    key, terms = {"Idempotency-Key": "once"}, {"title": "Friday"}
    assert len({create(ada, [bo, "open"], key, **terms).json["id"] for _ in range(2)}) == 1
    assert create(ada, [eve, "open"], key, **terms).status_code == 422
    for other in ({"title": "Monday"}, {"title": None}, {"rated": False}, {"takebacks": True}):
        assert create(ada, [bo, "open"], key, **terms | other).status_code == 422


def test_a_rematch_has_the_same_terms_and_the_seats_moved_on(club):
    world, *_, eve = club
    terms = {"visibility": "private", "takebacks": True, "clock": {"seconds": 9, "bank": 5, "per": "turn"}}
    match_id, (first, second, _) = world.start("tally", ["open", "open", "bot:standard"], options={"turns": 1}, **terms)
    assert post(first, match_id, "rematch").json["code"] == "match_not_running"
    world.play(match_id, [first, second])
    assert "rematch" not in first.match(match_id)
    assert post(eve, match_id, "rematch").status_code == 404
    asked = post(second, match_id, "rematch")
    again = asked.json
    assert (asked.status_code, again["rematch_of"], again["options"]["turns"]) == (200, match_id, 1)
    assert {name: again[name] for name in terms} == terms
    assert [seat.get("reserved_for") or seat["bot"] for seat in again["seats"]] == ["standard", first.id, second.id]
    assert not any(seat["player"] for seat in again["seats"])
    assert first.match(match_id)["rematch"] == post(first, match_id, "rematch").json["id"] == again["id"]
    assert [post(user, again["id"], "join").json["status"] for user in (first, second)] == ["open", "running"]


def test_a_declined_rematch_is_offered_anew_only_to_those_who_ask_for_that(club):
    match_id, (first, second) = club[0].start("tally")
    post(first, match_id, "resign")
    declined = []
    for _ in range(2):
        declined.append(post(first, match_id, "rematch", {"anew": True}).json["id"])
        post(second, declined[-1], "decline")
    offer, same = (post(user, match_id, "rematch", {"anew": True}).json for user in (second, first))
    assert (offer["status"], offer["rematch_of"], same["id"]) == ("open", match_id, offer["id"])
    assert [seat["reserved_for"] for seat in offer["seats"]] == [second.id, first.id]
    assert post(first, match_id, "rematch").json["id"] == declined[0] != declined[1]


def test_two_who_ask_for_a_rematch_at_the_same_moment_get_one(club, monkeypatch):
    world = club[0]
    match_id, (first, second) = world.start("tally")
    post(first, match_id, "resign")
    create_match, theirs = world.service.writer.create, []

    elsewhere = second.through(world.another_process())

    async def come_second(*arguments):
        theirs.append((await in_thread(post, elsewhere, match_id, "rematch")).json["id"])
        return await create_match(*arguments)

    monkeypatch.setattr(world.service.writer, "create", come_second)
    assert [post(first, match_id, "rematch").json["id"]] == theirs
    assert world.service.store.count() == 2


def test_the_services_own_table_is_made_once_and_cannot_be_got_out_of(club):
    world, ada, bo, eve = club
    request = {"game": "tally", "seats": [f"player:{ada.id}", f"player:{bo.id}"]}
    made = [each.service.commands.arrange("m_table", request, "t_cup") for each in (world, world.another_process())]
    assert made[0].head == made[1].head
    assert [ada.match("m_table")[name] for name in ("creator", "tournament", "rated")] == [None, "t_cup", True]
    assert [post(ada, "m_table", route).status_code for route in ("decline", "cancel", "join")] == [403, 403, 200]
    post(bo, "m_table", "join")
    assert post(ada, "m_table", "proposals", {"kind": "call_off"}).status_code == 403
    post(ada, "m_table", "resign")
    assert post(ada, "m_table", "rematch").status_code == 403
    fork = post(eve, "m_table", "forks", {"at": 4, "seats": [f"player:{eve.id}", "bot:random"]}).json
    assert "tournament" not in fork
    assert [post(eve, fork["id"], route).status_code for route in ("join", "resign", "rematch")] == [200, 200, 403]


def test_a_table_whose_head_is_lost_is_called_damaged_and_not_made_for_ever(club):
    world, request = club[0], {"game": "tally", "seats": ["open", "open"]}
    world.service.commands.arrange("m_table", request)
    world.service.redis.hdel(redis_keys.heads(redis_keys.partition_of("m_table")), "m_table")
    with pytest.raises(CorruptLog, match="no head"):
        world.another_process().service.commands.arrange("m_table", request)


def test_a_take_back_across_processes_and_what_is_sent_twice(club):
    world = club[0]
    match_id, (ada, bo) = world.start("tally", takebacks=True)
    bo, idle = bo.through(world.another_process()), bo.match(match_id)["prompt"]
    answered, played = add(ada, match_id, 7)
    proposed, resent = (post(ada, match_id, "proposals", {"kind": "take_back"}).json for _ in range(2))
    proposal = bo.match(match_id)["proposal"]
    assert proposed == resent
    said = {"kind": "take_back", "seat": 0, "waiting_for": [1], "to": 4, "undoes": [5], "cards_seen": False}
    assert proposal == {"id": proposal["id"], **said}
    components = ada.ok("GET", "/openapi.json")["components"]
    Draft202012Validator({"$ref": "#/components/schemas/Match", "components": components}).validate(proposed)

    route = f"proposals/{proposal['id']}"
    accepted, resent = (post(bo, match_id, route, {"accept": True}).json for _ in range(2))
    assert accepted == resent
    assert (accepted["proposal"], accepted["view"]) == (None, bo.match(match_id, "?at=4")["view"])
    assert [post(user, match_id, route, {"accept": False}).json["code"] for user in (ada, bo)] == ["stale_prompt"] * 2

    # The move that was undone, sent again, is the old one. An idle page's answer counts for no new prompt.
    again = ada.act(match_id, answered, {"action": "add", "args": {"number": 7}}).json
    assert (again["receipt"], again["seq"], again["view"]["totals"]) == (played["receipt"], accepted["seq"], [0, 0])
    assert bo.act(match_id, idle).json["code"] == "stale_prompt"
    assert add(ada, match_id, 2)[1]["view"]["totals"] == [2, 0]
    assert ada.through(world.another_process()).match(match_id) == ada.match(match_id)


def test_a_take_back_against_bots_that_is_sent_twice_counts_once(club):
    match_id, (ada, _) = club[0].start("tally", ["open", "bot:random"], takebacks=True)
    add(ada, match_id, 1)
    body = {"kind": "take_back", "after": add(ada, match_id, 2)[1]["seq"]}
    assert [post(ada, match_id, "proposals", body).json["view"]["totals"] for _ in range(2)] == [[1, 0]] * 2


def test_a_player_resumes_an_agreed_pause_and_not_an_operators(club):
    world, *_, eve = club
    match_id, (ada, bo) = world.start("tally")
    proposal = post(ada, match_id, "proposals", {"kind": "pause"}).json["proposal"]
    assert post(bo, match_id, f"proposals/{proposal['id']}", {"accept": True}).json["paused_by"] == "players"
    assert [post(user, match_id, "resume").status_code for user in (eve, bo, ada)] == [403, 200, 200]
    assert post(world.staff("operator"), match_id, "pause").json["paused_by"] == "operator"
    assert post(ada, match_id, "resume").status_code == 403


def test_a_worker_calls_a_deserted_match_off(club):
    world = club[0]
    match_id, (ada, _) = world.start("tally", clock=None)
    post(ada, match_id, "proposals", {"kind": "call_off"})
    world.clock.advance(3 * 24 * 3600)
    world.work()
    assert ada.match(match_id)["outcome"]["reason"] == "cancelled"
    assert ada.ok("GET", f"/v1/matches/{match_id}/audit")["ok"]
