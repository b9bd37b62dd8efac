"""The prompt's id is the retry key, and 200 means that the event is stored."""

import asyncio

import pytest
from redis.exceptions import TimeoutError as RedisTimeout

from eonlog.events.store.streams import Store
from eonlog.games.kit import Answer
from eonlog.loop import on_loop
from eonlog.service.matches.access import Caller
from tests.support.metrics import samples

pytestmark = pytest.mark.usefixtures("both_servers")

ADD_3 = {"action": "add", "args": {"number": 3}}


def refusal(response):
    assert response.content_type == "application/problem+json"
    return response.status_code, response.json["code"]


def test_the_same_answer_again_gives_the_first_receipt_however_late_and_wherever(tally_world):
    match_id, players = tally_world.start("tally", options={"turns": 1})
    prompt = players[0].match(match_id)["prompt"]
    receipt = players[0].act(match_id, prompt, ADD_3).json["receipt"]
    tally_world.play(match_id, players)
    stored = tally_world.events(match_id)

    again = players[0].through(tally_world.another_process()).act(match_id, prompt, ADD_3)
    assert (again.status_code, again.json["receipt"], again.json["status"]) == (200, receipt, "finished")
    assert refusal(players[0].act(match_id, prompt)) == (409, "stale_prompt")
    assert tally_world.events(match_id) == stored


def test_a_retry_may_reorder_a_list_and_add_zero_counts(world):
    match_id, (ada, _) = world.start("epoch")
    prompt = ada.match(match_id)["prompt"]
    fields = {field["name"]: field for field in prompt["actions"][0]["fields"]}
    give = fields["give"]["options"][:2]

    def offer(**args):
        return ada.act(match_id, prompt, {"action": "offer", "args": {"to": "1", "want": [], **args}})

    first = offer(give=give, want_any={"advances": 1})
    assert offer(give=give[::-1], want_any={"advances": 1, "positive_ages": 0}).json["receipt"] == first.json["receipt"]
    assert refusal(offer(give=give[:1], want_any={"advances": 1})) == (409, "stale_prompt")


def test_an_answer_that_fitted_an_earlier_form_is_stale_and_leaves_the_id_unused(world):
    match_id, (ada, bo) = world.start("epoch")
    before, prompt = bo.match(match_id)["prompt"], ada.match(match_id)["prompt"]
    card = next(field for field in prompt["actions"][0]["fields"] if field["name"] == "give")["options"][0]
    prompt = ada.act(match_id, prompt, {"action": "gift", "args": {"to": "1", "give": [card]}}).json["prompt"]
    offered = bo.match(match_id)["prompt"]
    assert offered["id"] == before["id"]
    assert "accept:1" in [action["id"] for action in offered["actions"]]

    ada.act(match_id, prompt, {"action": "withdraw:1"})
    assert refusal(bo.act(match_id, offered, {"action": "accept:1"})) == (409, "stale_prompt")
    assert refusal(bo.act(match_id, offered, {"action": "accept:2"})) == (422, "illegal_action")
    assert bo.act(match_id, offered).status_code == 200


def test_someone_elses_prompt_and_one_that_timed_out_are_stale(tally_world):
    match_id, (ada, bo) = tally_world.start("tally")
    prompt = ada.match(match_id)["prompt"]
    assert refusal(bo.act(match_id, prompt)) == (409, "stale_prompt")
    tally_world.clock.advance(60)
    tally_world.work()
    stored = tally_world.events(match_id)
    assert [refusal(each.act(match_id, prompt)) for each in (ada, bo)] == [(409, "stale_prompt")] * 2
    assert tally_world.events(match_id) == stored


def test_an_error_does_not_tell_a_rivals_card_from_an_undealt_one(world):
    match_id, (ada, _) = world.start("epoch")
    effects = world.events(match_id)[-1]["effects"]
    (deck,) = effects[1]["secret"].values()
    (rivals,) = next(effect for effect in effects if effect.get("seen_by") == [1])["secret"].values()
    prompt = ada.match(match_id)["prompt"]
    gifts = [{"action": "gift", "args": {"to": "1", "give": [card]}} for card in (rivals[0], deck[-1])]
    first, second = (ada.act(match_id, prompt, gift) for gift in gifts)
    assert refusal(first) == (422, "illegal_action")
    assert first.data == second.data


def test_seats_that_move_at_once_through_stale_processes_are_all_accepted(tally_world):
    match_id, players = tally_world.start("tally", ["open"] * 4)
    apart = [player.through(tally_world.another_process()) for player in players]
    prompts = [player.match(match_id)["prompt"] for player in apart]
    for _ in range(2):
        prompts = [
            each.act(match_id, prompt, ADD_3).json["prompt"] for each, prompt in zip(apart, prompts, strict=True)
        ]
    for player in apart:
        player.world.work()
    assert [event["type"] for event in tally_world.events(match_id)[6:]] == ["action_taken"] * 8 + ["phase_resolved"]
    assert apart[0].match(match_id)["view"] == {"turn": 2, "totals": [6] * 4}


def test_seats_that_move_at_once_through_one_process_take_turns_and_lose_no_race(tally_world):
    match_id, players = tally_world.start("tally", ["open"] * 4)
    service = tally_world.service
    prompts = [player.match(match_id)["prompt"]["id"] for player in players]
    callers = [Caller(service.accounts.get(player.id)) for player in players]

    async def move_at_once():
        moves = zip(callers, prompts, strict=True)
        works = [service.commands.answer(caller, match_id, prompt, Answer(**ADD_3)) for caller, prompt in moves]
        return await asyncio.gather(*works)

    assert [record.seq for _, record in on_loop(move_at_once())] == [7, 8, 9, 10]
    service.metrics.flush()
    assert samples(tally_world.spectator.get("/metrics").text)["lost_races_total"] == 0


@pytest.mark.parametrize("lands", [False, True])
def test_a_write_whose_fate_is_unknown_is_503_and_safe_to_send_again(tally_world, monkeypatch, lands):
    match_id, (ada, _) = tally_world.start("tally")
    prompt, append = ada.match(match_id)["prompt"], Store.append

    async def time_out(store, *args):
        if lands:
            await append(store, *args)
        raise RedisTimeout

    with monkeypatch.context() as patch:
        patch.setattr(Store, "append", time_out)
        response = ada.act(match_id, prompt, ADD_3)
    assert (*refusal(response), response.headers["Retry-After"]) == (503, "unavailable", "1")
    assert tally_world.service.matches.cached(match_id).match.state.totals == [0, 0]

    again = ada.act(match_id, prompt, ADD_3).json
    assert (again["receipt"]["seq"], again["view"]["totals"], len(tally_world.events(match_id))) == (5, [3, 0], 5)


@pytest.mark.parametrize("prefer", ["return=minimal", 'wait=5, RETURN = "minimal"; x'])
def test_a_minimal_reply_has_the_receipt_and_where_the_match_stands(tally_world, prefer):
    match_id, (ada, _) = tally_world.start("tally")
    path, answer = f"/v1/matches/{match_id}/actions", {"prompt": ada.match(match_id)["prompt"]["id"], **ADD_3}
    minimal = ada.post(path, answer, headers={"Prefer": prefer})
    whole = ada.post(path, answer, headers={"Prefer": "return=representation, x-return=minimal"})
    assert minimal.json == {name: whole.json[name] for name in ("seq", "hash", "receipt")}
    assert [each.headers.get("Preference-Applied") for each in (minimal, whole)] == ["return=minimal", None]
    assert (minimal.json["seq"], whole.json["view"]["totals"]) == (5, [3, 0])
    assert refusal(ada.post(path, answer | {"prompt": "1-a"}, headers={"Prefer": prefer})) == (409, "stale_prompt")


def test_a_rule_that_raises_plays_nothing_and_tells_no_secret(tally_world, capsys):
    match_id, (ada, _) = tally_world.start("tally", options={"resolve_raises": True})
    before = ada.match(match_id)
    response = ada.act(match_id, before["prompt"], {"action": "cheat"})
    assert refusal(response) == (409, "match_not_running")
    assert "hidden card" not in response.text + "".join(capsys.readouterr())
    assert ada.match(match_id)["view"] == before["view"]


def test_creating_and_joining_again_change_nothing(world):
    ada, request, once = world.player(), {"game": "epoch", "seats": ["open"] * 2}, {"Idempotency-Key": "k"}
    first, again = (ada.post("/v1/matches", request, headers=once) for _ in range(2))
    assert (first.status_code, again.status_code, again.json) == (201, 201, first.json)
    assert world.player().ok("POST", "/v1/matches", request, headers=once)["id"] != first.json["id"]
    assert refusal(ada.post("/v1/matches", request | {"clock": None}, headers=once)) == (422, "invalid_request")

    join = f"/v1/matches/{first.json['id']}/join"
    receipt = ada.ok("POST", join, {"entropy": "a"})["receipt"]
    assert world.player().ok("POST", join)["status"] == "running"
    assert ada.ok("POST", join, {"entropy": "b"})["receipt"] == receipt
    assert refusal(world.player().post(join)) == (409, "match_full")


@pytest.mark.parametrize("is_cached", [True, False])
def test_accepting_an_offer_that_was_just_withdrawn_is_stale_and_one_never_made_is_illegal(real_world, is_cached):
    match_id, (ada, bo) = real_world.start("epoch")
    prompt = ada.match(match_id)["prompt"]
    card = next(action for action in prompt["actions"] if action["id"] == "gift")["fields"][1]["options"][0]
    prompt = ada.act(match_id, prompt, {"action": "gift", "args": {"to": "1", "give": [card]}}).json["prompt"]
    offered = bo.match(match_id)["prompt"]
    assert ada.act(match_id, prompt, {"action": "withdraw:1"}).status_code == 200

    bo = bo if is_cached else bo.through(real_world.another_process())
    assert refusal(bo.act(match_id, offered, {"action": "accept:1"})) == (409, "stale_prompt")
    assert refusal(bo.act(match_id, offered, {"action": "accept:2"})) == (422, "illegal_action")
