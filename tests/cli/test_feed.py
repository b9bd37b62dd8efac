"""`eonlog feed`, and the client's methods under it."""

import json
from functools import partial
from itertools import islice

import httpx
import pytest
from structlog.testing import capture_logs

from eonlog.client import Client, CursorExpired
from eonlog.events.redis import redis_keys
from tests.client.wiring import Line, wired
from tests.support.command_line import run


@pytest.fixture
def world(real_world, monkeypatch):
    monkeypatch.setattr("eonlog.cli.remote.Client", partial(Client, transport=Line(real_world)))
    monkeypatch.setenv("EONLOG_TOKEN", real_world.staff("auditor").token)
    with capture_logs():  # The service shares this process's output.
        yield real_world


def printed(*options, status=0):
    items = map(json.loads, run("feed", *options, status=status).stdout.splitlines())
    return [item["event"] and item["event"]["seq"] for item in items]


def test_each_run_with_a_cursor_file_prints_what_is_new(world, tmp_path):
    (match_id, players), file = world.start(), tmp_path / "place"
    options = "--from", "start", "--cursor-file", file
    assert (printed(), printed(*options), printed(*options)) == ([], [1, 2, 3, 4], [])
    players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    file.write_text(f"\ufeff{file.read_text().strip()}\r\n")
    assert printed(*options) == [5, 6]

    world.clock.advance(8 * 24 * 3600)
    assert f"Delete {file}" in run("feed", *options, status=2).stderr


def test_a_file_that_holds_no_cursor_is_refused_and_left_as_it_is(world, tmp_path):
    file = tmp_path / "notes.txt"
    for contents in (b"two words", b"word", b"\xff\x00", b"x" * 10**6):
        file.write_bytes(contents)
        assert "holds no cursor" in run("feed", "--cursor-file", file, status=2).stderr
        assert file.read_bytes() == contents
    assert "cannot be written" in run("feed", "--cursor-file", tmp_path / "none" / "place", status=2).stderr
    assert "operator or auditor" in run("feed", "--token", world.player().token, status=2).stderr


def test_an_unreadable_match_is_printed_and_fails_the_run(world):
    match_id, _ = world.start()
    world.redis.xdel(redis_keys.log(match_id), "2-0")
    world.service.matches.forget(match_id)
    assert printed("--from", "start", status=1) == [None]


def cut_after(frames):
    def fault(request, deliver):
        response = deliver(request)
        *whole, torn = next(response.iter_bytes()).split(b"\n\n")[: frames + 2]  # A comment comes first.
        response.close()
        return httpx.Response(200, headers=response.headers, content=b"\n\n".join([*whole, torn[:-9]]))

    return fault


def test_following_goes_on_after_a_cut_and_from_an_items_cursor(world):
    client, line = wired(world, None, token=world.staff("auditor").token)
    world.start()
    line.faults = [cut_after(1), cut_after(2)]
    items = list(islice(client.follow_events(start=True), 4))
    assert [item["event"]["seq"] for item in items] == [1, 2, 3, 4]
    assert next(client.follow_events(cursor=items[1]["cursor"]))["event"]["seq"] == 3

    world.clock.advance(8 * 24 * 3600)
    with pytest.raises(CursorExpired):
        next(client.follow_events(cursor=items[-1]["cursor"]))


def test_following_from_now_misses_nothing_in_an_outage_before_the_first_event(world):
    client, line = wired(world, None, token=world.staff("auditor").token)
    told = []

    def start_a_match(cursor, caught_up):
        told.append((caught_up, world.start()[0]))

    def first_chunk_only(request, deliver):
        response = deliver(request)
        return httpx.Response(200, headers=response.headers, content=next(response.iter_bytes()))

    line.faults = [first_chunk_only]
    item = next(client.follow_events(on_cursor=start_a_match))
    assert (told, item["event"]["seq"], len(line.requests)) == ([(True, item["match"])], 1, 2)
