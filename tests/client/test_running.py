import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from eonlog.client import Client, IllegalAction, Unauthenticated
from tests.client.wiring import answer_with, strike_out, wired
from tests.support.processes import eventually


def test_a_bot_that_thinks_too_long_is_asked_again_and_takes_its_seat_back(real_world):
    (client, _), rival, asked = wired(real_world), real_world.player("Bo"), []
    match_id = client.join(client.create_match("age-of-eon", ["open", "open"], clock={"seconds": 10}))["id"]
    rival.ok("POST", f"/v1/matches/{match_id}/join")
    if prompt := rival.match(match_id)["prompt"]:
        rival.act(match_id, prompt)

    def bot(view, prompt):
        asked.append(prompt["id"])
        if len(asked) > 1:
            rival.ok("POST", f"/v1/matches/{match_id}/resign")
        else:
            strike_out(real_world, match_id, rival)

    assert client.play(match_id, bot)["outcome"]["winners"] == [0]
    mine = [event["type"] for event in real_world.events(match_id) if event["seat"] == 0]
    assert set(mine[1:-1]) == {"timed_out"}
    assert mine[-1] == "player_returned"


@pytest.mark.slow
def test_run_takes_up_matches_that_are_joined_later_and_stops_when_told(server):
    stop = threading.Event()
    with Client(server.url) as client, ThreadPoolExecutor() as pool:
        client.sign_up("Ada")
        running = pool.submit(client.run, lambda view, prompt: None, stop=stop)
        try:
            match = client.join(client.create_match("age-of-eon", ["open", "bot:random"]))
            eventually(lambda: running.done() or len(client.receipts.of(match["id"])) > 4)
            assert not running.done()
        finally:
            stop.set()
        assert running.result(30) is None


@pytest.mark.slow
def test_run_ends_on_an_illegal_answer_or_a_bad_token(server):
    with Client(server.url) as client:
        client.sign_up("Ada")
        client.join(client.create_match("age-of-eon", ["open", "bot:random"]))
        with pytest.raises(IllegalAction):
            client.run(lambda view, prompt: "cheat")
        client.token = "eon_wrong"
        with pytest.raises(Unauthenticated):
            client.run(lambda view, prompt: None)


def test_run_answers_again_when_a_refused_prompt_still_stands(real_world):
    stop = threading.Event()
    client, line = wired(real_world)
    match = client.join(client.create_match("epoch", ["open", "bot:random"]))
    refusals = [answer_with(409, json={"code": "stale_prompt", "detail": "It has changed."})]
    deliver = line.deliver

    def refuse_the_first_answer(request):
        is_answer = request.url.path.endswith("/actions")
        if is_answer and refusals:
            return refusals.pop()(request, deliver)
        if is_answer:
            stop.set()
        return deliver(request)

    line.deliver = refuse_the_first_answer
    giving_up = threading.Timer(60, stop.set)
    giving_up.start()
    client.run(lambda view, prompt: None, stop=stop)
    giving_up.cancel()
    assert real_world.events(match["id"])[-1]["data"]["prompt"] == match["prompt"]["id"]
