"""The feed's long polls and streams."""

from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from unittest.mock import Mock

import pytest

from eonlog.events.redis.redis_keys import partition_of
from eonlog.projections.matches import views
from eonlog.service.feed import items, readers
from eonlog.service.feed.items import Items
from tests.support.frames import events_of

pytestmark = pytest.mark.usefixtures("both_servers")


@pytest.fixture
def world(real_world, monkeypatch):
    monkeypatch.setattr(readers, "BEAT_SECONDS", 0.01)
    return real_world


def until_caught_up(frames):
    taken = [next(frames)]
    while not taken[-1]["data"].get("caught_up"):
        taken.append(next(frames))
    return taken


def events_in(frames):
    return [(each["data"]["match"], each["data"]["event"]["seq"]) for each in frames if each["event"] == "event"]


def test_a_long_poll_returns_with_the_next_event_or_with_a_cursor_alone(world):
    auditor, ada = world.staff("auditor"), world.player()
    idle = auditor.ok("GET", "/v1/feed?wait=0.03")
    assert (idle["items"], idle["caught_up"]) == ([], True)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(auditor.ok, "GET", f"/v1/feed?wait=60&cursor={idle['cursor']}")
        created = ada.ok("POST", "/v1/matches", {"game": "epoch", "seats": ["open", "open"]})
        assert [item["event"]["hash"] for item in waiting.result(50)["items"]] == [created["hash"]]


def test_a_stream_that_is_cut_at_any_frame_goes_on_with_no_gap_and_no_repeat(world):
    auditor = world.staff("auditor")
    before = auditor.ok("GET", "/v1/feed")["cursor"]
    matches = [world.start()[0] for _ in range(2)]
    for query in ("from=start", f"cursor={before}"):
        with auditor.get(f"/v1/feed/stream?{query}") as response:
            frames = until_caught_up(events_of(response.response))
        assert sorted(events_in(frames)) == [(match, seq) for match in sorted(matches) for seq in (1, 2, 3, 4)]
        assert frames[-1]["data"] == {"cursor": frames[-1]["id"], "caught_up": True}
        for cut, frame in enumerate(frames, 1):
            with auditor.get(f"/v1/feed/stream?{query}", headers={"Last-Event-ID": frame["id"]}) as response:
                rest = until_caught_up(events_of(response.response))
            assert sorted(events_in(rest)) == sorted(events_in(frames[cut:]))


def test_live_readers_share_the_making_of_each_page(world, monkeypatch):
    auditor, made, make = world.staff("auditor"), [], Items.of
    monkeypatch.setattr(Items, "of", lambda *arguments: made.append(arguments[1]) or make(*arguments))
    responses = [auditor.get("/v1/feed/stream") for _ in range(3)]
    streams = [events_of(response.response) for response in responses]
    assert [next(stream)["event"] for stream in streams] == ["cursor"] * 3
    match_id, _ = world.start()
    for stream, response in zip(streams, responses, strict=True):
        assert events_in(islice(stream, 4)) == [(match_id, seq) for seq in (1, 2, 3, 4)]
        response.close()
    assert [note.seq for note in made] == [1, 2, 4]


def test_a_page_looks_up_a_matchs_names_once_however_many_notes_it_has(world, monkeypatch):
    auditor = world.staff("auditor")
    cursor = auditor.ok("GET", "/v1/feed")["cursor"]
    match_id, players = world.start("epoch")
    world.play(match_id, players, moves=10)
    public = auditor.ok("GET", f"/v1/matches/{match_id}/events")["items"]
    monkeypatch.setattr(views, "roster_of", roster_of := Mock(wraps=views.roster_of))
    assert [item["event"] for item in auditor.ok("GET", f"/v1/feed?cursor={cursor}")["items"]] == public
    assert roster_of.call_count == 1


@pytest.mark.parametrize(("most_events", "is_read_once"), [(items.MOST_EVENTS_OPEN, True), (0, False)])
def test_a_page_reads_each_match_once_while_it_has_room(world, monkeypatch, most_events, is_read_once):
    auditor, matches = world.staff("auditor"), world.service.matches
    cursor = auditor.ok("GET", "/v1/feed")["cursor"]
    by_partition = {}
    while (partition := partition_of((last := world.start())[0])) not in by_partition:
        by_partition[partition] = last
    for match_id, players in [by_partition[partition], last] * 2:
        world.play(match_id, players, moves=1)
    monkeypatch.setattr(items, "MOST_EVENTS_OPEN", most_events)
    monkeypatch.setattr(matches, "cached", lambda _: None)  # As when they are too long for the cache.
    monkeypatch.setattr(matches, "load", load := Mock(wraps=matches.load))
    assert auditor.ok("GET", f"/v1/feed?cursor={cursor}")["caught_up"]
    assert (load.call_count == len(by_partition) + 1) == is_read_once


def test_what_a_seats_stream_has_narrated_reaches_the_feed_without_its_secrets_or_an_old_name(world, monkeypatch):
    auditor = world.staff("auditor")
    cursor = auditor.ok("GET", "/v1/feed")["cursor"]
    match_id, players = world.start("epoch")
    cursor = auditor.ok("GET", f"/v1/feed?cursor={cursor}")["cursor"]
    for renames in (False, True):
        with players[0].get(f"/v1/matches/{match_id}/stream?after={players[0].match(match_id)['seq']}") as response:
            (receipt,) = world.play(match_id, players, moves=1)
            told = next(events_of(response.response))["data"]["event"]
        assert ("data" in told) == (told["seat"] == 0)
        if renames:
            players[told["seat"]].ok("PATCH", "/v1/me", {"name": "Grace"})
        with monkeypatch.context() as patch:
            if not renames:
                patch.delattr(views, "Telling")  # So it can only be the one that was made ahead.
            page = auditor.ok("GET", f"/v1/feed?cursor={cursor}")
        public = auditor.ok("GET", f"/v1/matches/{match_id}/events?after={receipt['seq'] - 1}")["items"]
        assert [item["event"] for item in page["items"]] == public
        assert ("Grace" in str(public)) == renames
        cursor = page["cursor"]


def test_an_idle_stream_moves_its_cursor_on_and_ends_when_its_token_is_revoked(world, monkeypatch):
    monkeypatch.setattr(readers, "_CURSOR_EVERY_SECONDS", 0)
    auditor = world.staff("auditor")
    with auditor.get("/v1/feed/stream") as response:
        frames = events_of(response.response)
        first = next(frames)["id"]
        world.clock.advance(60)
        assert next(frame for frame in islice(frames, 3) if frame["id"] != first)["event"] == "cursor"
        world.service.accounts.erase(auditor.id)
        assert len(list(islice(frames, 3))) < 3


def test_a_stream_says_that_its_cursor_has_expired_and_ends(world):
    auditor = world.staff("auditor")
    with auditor.get("/v1/feed/stream") as response:
        frames = events_of(response.response)
        cursor = next(frames)["id"]
        world.redis.delete(*world.redis.keys("*:feed:appends"))
        assert [frame["event"] for frame in frames] == ["expired"]
    with auditor.get(f"/v1/feed/stream?cursor={cursor}") as response:
        assert [frame["data"]["code"] for frame in events_of(response.response)] == ["cursor_expired"]
    assert auditor.get("/v1/feed/stream", headers={"Last-Event-ID": "12"}).status_code == 422
