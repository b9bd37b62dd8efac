"""Receivers that ask for a pause, or say that they are gone."""

import pytest

from eonlog.service.webhooks.messages import EVENTS
from eonlog.workers.webhooks.retries import PAUSES
from tests.service.webhooks.sending import QUEUEING, WEBHOOK, send, send_test, start, subscribe
from tests.support.processes import eventually

EMPTY = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset-After": "90.5"}


@pytest.fixture
def hooked(make_world):
    return make_world()


def fill_each_queue(world, player):
    """A turn, an ending and a challenge."""
    start(world, player, clock=None)
    ended = player.ok("POST", "/v1/matches", {"game": "age-of-eon", "seats": ["open", "open"]})["id"]
    player.ok("POST", f"/v1/matches/{ended}/join")
    player.ok("POST", f"/v1/matches/{ended}/cancel")
    world.player("Bo").ok("POST", "/v1/matches", {"game": "age-of-eon", "seats": ["open", f"player:{player.id}"]})
    world.run_tasks(*QUEUEING, "notices")


def sent_after(seconds, receiver, *worlds):
    worlds[0].clock.advance(seconds)
    for world in worlds:
        send(world)
    return len(receiver.received)


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"Retry-After": "90"}, b"", 90),
        ({"Retry-After": "Fri, 01 Jan 2027 00:10:00 GMT"}, b"", 600),
        ({}, b'{"message": "You are being rate limited.", "retry_after": 64.57, "global": false}', 64.57),
        ({"Retry-After": "2"}, b'{"retry_after": 1500}', 2),
        ({"Retry-After": "2"} | EMPTY, b"", 90.5),
        ({"Retry-After": "9" * 400}, b"", 24 * 3600),
        ({"Retry-After": "nan"}, b'{"retry_after": [1]}', 1),
        ({}, b'{"retry_after": 90, "more": "' + b"x" * 5000 + b'"}', 1),
    ],
    ids=lambda value: str(value)[:30],
)
def test_after_a_429_no_queue_or_worker_sends_and_nothing_is_lost(hooked, make_world, receiver, headers, body, seconds):
    twin, player = make_world(), subscribe(hooked, receiver.url(), events=list(EVENTS))
    fill_each_queue(hooked, player)
    receiver.statuses, receiver.reply_headers, receiver.reply_body = [429], headers, body

    assert sent_after(0, receiver, hooked, twin) == 1
    receiver.reply_headers, receiver.reply_body = {}, b""
    player.ok("POST", f"{WEBHOOK}/test")
    assert sent_after(seconds - 0.01, receiver, twin, hooked) == 1
    shown = player.ok("GET", WEBHOOK)
    assert (shown["waiting"], "held_until" in shown, shown["last_attempt"]["status"]) == (4, True, 429)
    assert not hooked.workplace.courier.players_due()

    assert sent_after(0.01, receiver, twin, hooked) == 5
    types = [each.message["type"] for each in receiver.received]
    assert types == ["match.your_turn", "match.your_turn", "webhook.test", "match.ended", "match.challenge"]
    assert "held_until" not in player.ok("GET", WEBHOOK)


def test_refusals_use_up_no_attempt_and_are_heeded_for_longer_each_time(hooked, receiver):
    player = subscribe(hooked, receiver.url())
    player.ok("POST", f"{WEBHOOK}/test")
    start(hooked, player, clock=None)
    refusals = len(PAUSES) + 4
    receiver.statuses = [429] * refusals
    send(hooked)
    for before in range(1, refusals + 1):
        assert sent_after(min(2 ** (before - 1), 3600) - 0.01, receiver, hooked) == before
        sent_after(0.01, receiver, hooked)
    assert {each.message["type"] for each in receiver.received[refusals:]} == {"webhook.test", "match.your_turn"}

    receiver.statuses = [429]
    send_test(hooked, player)
    assert sent_after(1, receiver, hooked) == refusals + 4


def test_a_429_whose_body_never_ends_is_heeded(hooked, receiver):
    receiver.statuses, receiver.reply_headers = [429], {"Retry-After": "60"}
    player = subscribe(hooked, receiver.url("/endless"))
    assert send_test(hooked, player)["status"] == 429
    assert player.ok("GET", WEBHOOK)["held_until"] == "2027-01-01T00:01:00.000Z"


def test_discords_warning_spares_it_the_429(hooked, receiver):
    player = subscribe(hooked, receiver.url(), format="discord", events=list(EVENTS))
    fill_each_queue(hooked, player)
    receiver.reply_headers = EMPTY
    assert [sent_after(seconds, receiver, hooked) for seconds in (0, 90, 0.5)] == [1, 1, 2]
    receiver.reply_headers = EMPTY | {"X-RateLimit-Remaining": "4"}
    assert sent_after(90.5, receiver, hooked) == 3


def test_a_second_worker_sends_nothing_while_an_answer_is_awaited(hooked, make_world, receiver):
    twin, player = make_world(), subscribe(hooked, receiver.url("/silent"), events=list(EVENTS))
    fill_each_queue(hooked, player)
    receiver.statuses, receiver.reply_headers = [429], {"Retry-After": "60"}
    hooked.run_tasks("webhook-sending")
    eventually(lambda: receiver.received)
    assert sent_after(0, receiver, twin) == 1
    receiver.release.set()
    hooked.workplace.courier.wait()
    assert [sent_after(seconds, receiver, twin) for seconds in (59, 1)] == [1, 4]


@pytest.mark.parametrize(
    ("form", "is_global", "paths"),
    [("discord", True, []), ("discord", False, ["/other"]), ("standard", True, ["/other"])],
)
def test_a_hold_is_for_an_address_whoever_uses_it(hooked, receiver, form, is_global, paths):
    first, sharing, other = (subscribe(hooked, receiver.url(path), format=form) for path in ("/a", "/a", "/other"))
    receiver.statuses, receiver.reply_headers = [429], {"Retry-After": "600", "X-RateLimit-Global": str(is_global)}
    send_test(hooked, first)
    first.ok("PUT", WEBHOOK, {"url": receiver.url("/a"), "format": form})
    for player in (first, sharing, other):
        player.ok("POST", f"{WEBHOOK}/test")
    send(hooked)
    assert [each.path for each in receiver.received[1:]] == paths

    first.ok("PUT", WEBHOOK, {"url": receiver.url("/new")})
    sent_after(30, receiver, hooked)
    assert len(receiver.at("/new")) == 2


@pytest.mark.parametrize("form", ["discord", "slack", "ntfy", "standard"])
@pytest.mark.parametrize("status", [400, 401, 403, 404, 410, 500])
def test_an_answer_that_says_it_is_gone_switches_it_off_and_the_player_sees_why(hooked, receiver, form, status):
    player = subscribe(hooked, receiver.url(), format=form, events=list(EVENTS))
    fill_each_queue(hooked, player)
    receiver.statuses = [status]
    send(hooked)
    hooked.clock.advance(3600)
    send(hooked)

    shown = player.ok("GET", WEBHOOK)
    if status == 410 or (form != "standard" and status in (401, 403, 404)):
        assert (len(receiver.received), shown["active"], shown["waiting"]) == (1, False, 0)
        assert f"answered {status}" in shown["why_off"]
        assert shown["why_off"] in player.post(f"{WEBHOOK}/test").json["detail"]
    else:
        assert (len(receiver.received), shown["active"], "why_off" in shown) == (4, True, False)
    assert "why_off" not in player.ok("PUT", WEBHOOK, {"url": receiver.url(), "format": form})
