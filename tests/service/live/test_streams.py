import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from types import SimpleNamespace

import pytest

from eonlog.loop import on_loop
from eonlog.projections.matches import views
from eonlog.service.live import waiting
from eonlog.service.live.watcher import Watcher
from tests.support.frames import events_of, frames_of
from tests.support.world import FakeClock, User

pytestmark = pytest.mark.usefixtures("both_servers")


def follow(user, path, **kwargs):
    return events_of(user.get(path, **kwargs).response)


def test_a_stream_cut_at_any_frame_resumes_with_no_gap_and_no_repeat(tally_world):
    match_id, players = tally_world.start("tally", options={"turns": 2})
    tally_world.play(match_id, players)
    path = f"/v1/matches/{match_id}/stream"
    *whole, end = follow(players[0], path)
    assert end["event"] == "end"
    assert [frame["data"]["event"] for frame in whole] == players[0].ok("GET", f"/v1/matches/{match_id}/events")[
        "items"
    ]
    assert whole[-1]["data"]["match"] == players[0].match(match_id)
    for cut, frame in enumerate(whole, 1):
        assert list(follow(players[0], f"{path}?after=0", headers={"Last-Event-ID": frame["id"]})) == [
            *whole[cut:],
            end,
        ]
        assert list(follow(players[0], f"{path}?after={cut}")) == [*whole[cut:], end]


def test_a_move_in_another_process_is_pushed(tally_world):
    match_id, (ada, bo) = tally_world.start("tally")
    frames = follow(bo, f"/v1/matches/{match_id}/stream?after=4")
    elsewhere = ada.through(tally_world.another_process())
    receipt = elsewhere.act(match_id, ada.match(match_id)["prompt"]).json["receipt"]
    frame = next(frames)
    assert (frame["id"], frame["event"], frame["data"]["event"]["hash"]) == ("5", "event", receipt["hash"])
    assert frame["data"]["match"] == bo.match(match_id)
    assert "data" not in frame["data"]["event"]


def test_a_spectator_who_joins_sees_their_seat_on_the_same_stream(tally_world):
    ada = tally_world.player()
    match_id = ada.ok("POST", "/v1/matches", {"game": "tally", "seats": ["open", "bot:random"]})["id"]
    frames = follow(ada, f"/v1/matches/{match_id}/stream")
    assert next(frames)["data"]["match"]["you"] is None
    ada.ok("POST", f"/v1/matches/{match_id}/join")
    assert list(islice(frames, 2))[-1]["data"]["match"]["prompt"]["text"] == "Add"


def test_the_public_frame_is_built_once_for_all_spectators(tally_world, monkeypatch):
    match_id, players = tally_world.start("tally")
    spectators = [follow(tally_world.spectator, f"/v1/matches/{match_id}/stream?after=4") for _ in range(50)]
    tally_world.play(match_id, players, moves=1)
    built, tell, describe = [], views.Telling.to, views.describe_for_viewer
    monkeypatch.setattr(views.Telling, "to", lambda *args: built.append("event") or tell(*args))
    monkeypatch.setattr(views, "describe_for_viewer", lambda *args: built.append("match") or describe(*args))
    assert {next(frames)["id"] for frames in spectators} == {"5"}
    assert built == ["event", "match"]


def test_an_idle_stream_sends_comments_and_a_shutdown_ends_it_without_an_end_frame(tally_world, monkeypatch):
    assert waiting.COMMENT_EVERY_SECONDS < 15
    monkeypatch.setattr(waiting, "COMMENT_EVERY_SECONDS", 0.001)
    match_id, (ada, _) = tally_world.start("tally")
    frames = frames_of(ada.get(f"/v1/matches/{match_id}/stream?after=4").response)
    assert list(islice(frames, 3)) == [{"": "waiting"}] * 3
    on_loop(tally_world.service.listener.close())
    assert list(frames) == []


def test_a_stream_stops_when_its_token_does(tally_world):
    match_id, (ada, bo) = tally_world.start("tally")
    opened = [follow(bo, f"/v1/matches/{match_id}/stream?after=4"), follow(bo, "/v1/me/stream")]
    assert next(opened[1])["event"] == "prompt"
    User(tally_world, token=bo.ok("POST", "/v1/me/token")["token"]).ok("GET", "/v1/me")
    ada.act(match_id, ada.match(match_id)["prompt"])
    assert [list(frames) for frames in opened] == [[], []]


def test_a_long_poll_returns_at_the_next_event_or_when_its_time_is_up(tally_world, monkeypatch):
    match_id, (ada, bo) = tally_world.start("tally")
    assert bo.match(match_id, "?after=4&wait=0.01")["seq"] == 4
    asleep, wait = threading.Event(), Watcher.wait
    monkeypatch.setattr(Watcher, "wait", lambda *args: asleep.set() or wait(*args))
    with ThreadPoolExecutor() as pool:
        poll = pool.submit(bo.match, match_id, "?after=4&wait=60")
        assert asleep.wait(30)
        ada.act(match_id, ada.match(match_id)["prompt"])
        assert poll.result(30)["seq"] == 5


def test_my_prompts_are_the_matches_that_wait_for_me(tally_world):
    match_id, (ada, bo) = tally_world.start("tally")
    frames = follow(ada, "/v1/me/stream")
    for _ in range(2):
        assert ada.ok("GET", "/v1/me/prompts")["items"] == [next(frames)["data"]] == [ada.match(match_id)]
        ada.act(match_id, ada.match(match_id)["prompt"])
    assert ada.ok("GET", "/v1/me/prompts") == {"items": [], "next": None}
    tally_world.play(match_id, [ada, bo], moves=2)
    tally_world.work()
    assert next(frames)["data"]["view"]["turn"] == 2


def test_a_stream_through_a_seats_eyes_ends_when_that_seat_is_left(world):
    spy, rival = world.player("Spy"), world.player("Rival")
    path = spy.post("/v1/matches", {"game": "epoch", "seats": ["open"] * 2}).headers["Location"]
    spy.ok("POST", f"{path}/join", {"seat": 0})
    frames = follow(spy, f"{path}/stream?as=0&after=2")
    spy.ok("POST", f"{path}/leave")
    rival.ok("POST", f"{path}/join", {"seat": 0})
    spy.ok("POST", f"{path}/join")
    assert list(frames) == []


@pytest.mark.parametrize("path", ["/v1/me/stream", "/v1/matches/{}/stream"])
def test_a_busy_stream_sends_comments_too(tally_world, monkeypatch, path):
    clock = FakeClock(0)
    monkeypatch.setattr(waiting, "time", SimpleNamespace(monotonic=lambda: clock() / 1000))
    match_id, (ada, bo) = tally_world.start("tally")
    frames = frames_of(ada.get(path.format(match_id)).response)
    assert {"": "waiting"} in list(islice(frames, 2))
    clock.advance(waiting.COMMENT_EVERY_SECONDS)
    bo.act(match_id, bo.match(match_id)["prompt"])
    assert {"": "waiting"} in islice(frames, 5)


def test_news_that_outruns_the_reply_to_an_append_waits_for_it(tally_world, monkeypatch):
    match_id, (ada, bo) = tally_world.start("tally")
    store, prompt, reads = tally_world.service.store, ada.match(match_id)["prompt"], []
    frames, append, read_after = follow(bo, f"/v1/matches/{match_id}/stream?after=4"), store.append, store.read_after

    async def reply_late(what):
        stored = await append(what)
        await asyncio.sleep(0.3)
        return stored

    with ThreadPoolExecutor() as pool:
        frame = pool.submit(next, frames)
        time.sleep(0.3)  # For the subscription, whose start makes every stream ask the store.
        monkeypatch.setattr(store, "append", reply_late)
        monkeypatch.setattr(store, "read_after", lambda *args: reads.append(args) or read_after(*args))
        ada.act(match_id, prompt)
        assert (frame.result(30)["id"], reads) == ("5", [])
