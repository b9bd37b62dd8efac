import time
from dataclasses import replace

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from eonlog.events.redis import redis_keys
from eonlog.service.webhooks import outbox
from eonlog.workers.webhooks.retries import JITTER, PAUSES
from tests.service.webhooks.sending import QUEUEING, WEBHOOK, send, send_test, start, subscribe
from tests.support.processes import eventually


@pytest.fixture
def hooked(make_world):
    return make_world()


def queued_keys(world):
    return [key for key in world.redis.scan_iter("eonlog:{webhook*") if b":queue:" in key or key.endswith(b"players")]


def test_a_turn_and_an_ending_are_told_with_nothing_else(hooked, receiver):
    player = subscribe(hooked, receiver.url())
    match = start(hooked, player, visibility="private")
    send(hooked)
    ended = player.ok("POST", f"/v1/matches/{match['id']}/resign")
    send(hooked)
    send(hooked)
    turn, ending = (each.message for each in receiver.received)
    common = {"player": player.id, "match": match["id"], "game": "age-of-eon", "seat": 0}
    asked = {"prompt": match["prompt"]["id"], "deadline": match["prompt"]["deadline"]}
    assert 3 <= turn["data"].pop("seq") <= match["seq"]
    assert turn == {"type": "match.your_turn", "timestamp": "2027-01-01T00:00:00.000Z", "data": common | asked}
    assert (ending["type"], ending["data"]) == (
        "match.ended",
        common | {"seq": ended["seq"], "outcome": ended["outcome"]},
    )
    assert not queued_keys(hooked)


def test_an_operators_look_tells_nobody_that_it_is_their_turn(hooked, receiver):
    match = start(hooked, subscribe(hooked, receiver.url()))
    send(hooked)
    assert hooked.staff("operator").match(match["id"], "?as=all")["looks"] == 1
    send(hooked)
    assert len(receiver.received) == 1


def test_the_standardwebhooks_package_accepts_the_signature(hooked, receiver):
    hooked.clock.now = int(time.time() * 1000)
    player = subscribe(hooked, receiver.url())
    start(hooked, player)
    send(hooked)
    (request,) = receiver.received
    assert Webhook(player.secret).verify(request.body, request.headers)["type"] == "match.your_turn"
    newer = player.ok("PUT", WEBHOOK, {"url": receiver.url()})["secret"]
    for secret, body in ((newer, request.body), (player.secret, request.body + b" ")):
        with pytest.raises(WebhookVerificationError):
            Webhook(secret).verify(body, request.headers)


def test_the_secret_is_shown_once_and_only_players_have_webhooks(hooked, receiver):
    player = subscribe(hooked, receiver.url(), events=["match.ended"])
    shown = {"url": receiver.url(), "events": ["match.ended"], "active": True, "waiting": 0, "last_attempt": None}
    assert player.ok("GET", WEBHOOK) == shown | {"format": "standard", "site": None}
    assert player.secret not in player.get("/v1/me").text
    assert [who.get(WEBHOOK).status_code for who in (hooked.spectator, hooked.staff("auditor"))] == [401, 403]
    assert hooked.player().post(f"{WEBHOOK}/test").status_code == 404
    assert player.request("PUT", WEBHOOK, json={"url": receiver.url(), "events": ["other"]}).status_code == 422


def test_only_the_chosen_events_are_sent(hooked, receiver):
    player = subscribe(hooked, receiver.url(), events=["match.ended"])
    player.ok("POST", f"/v1/matches/{start(hooked, player)['id']}/resign")
    send(hooked)
    assert [each.message["type"] for each in receiver.received] == ["match.ended"]


def test_failures_back_off_under_one_id_and_are_given_up_at_last(hooked, receiver):
    player = subscribe(hooked, receiver.url())
    start(hooked, player, clock=None)
    receiver.statuses = [500] * 20
    send(hooked)
    for attempts, pause in enumerate(PAUSES, 1):
        hooked.clock.advance(pause - 1)
        send(hooked)
        assert len(receiver.received) == attempts
        hooked.clock.advance(1 + pause * JITTER)
        send(hooked)
    assert len(receiver.received) == len({each.headers["webhook-timestamp"] for each in receiver.received}) == 12
    assert len({(each.headers["webhook-id"], each.body) for each in receiver.received}) == 1
    assert player.ok("GET", WEBHOOK)["last_attempt"]["status"] == 500
    assert not queued_keys(hooked)


def test_a_receiver_that_asks_for_a_longer_pause_gets_it(hooked, receiver):
    receiver.statuses, receiver.reply_headers = [429], {"retry-AFTER": "600"}
    start(hooked, subscribe(hooked, receiver.url()))
    for seconds, attempts in ((0, 1), (599, 1), (121, 2)):
        hooked.clock.advance(seconds)
        send(hooked)
        assert len(receiver.received) == attempts


def test_a_delivery_whose_sender_died_is_sent_by_another(hooked, make_world, receiver):
    player = subscribe(hooked, receiver.url())
    start(hooked, player)
    hooked.run_tasks(*QUEUEING)
    assert outbox.Outbox(hooked.redis, outbox.TURN_SPACE).take(player.id, hooked.clock())
    twin = make_world()
    send(twin)
    assert not receiver.received
    hooked.clock.advance(outbox.LEASE_MS / 1000)
    send(twin)
    assert len(receiver.received) == 1


def test_the_feeds_are_kept_until_their_news_is_queued(hooked, receiver, monkeypatch):
    match = start(hooked, subscribe(hooked, receiver.url()))
    turns = redis_keys.feed(redis_keys.partition_of(match["id"]))
    monkeypatch.setattr(hooked.service, "feed", replace(hooked.service.feed, keep_ms=0))
    hooked.run_tasks("archive", "ledger", "lobby", "tidying")
    send(hooked)
    assert len(receiver.received) == 1
    hooked.run_tasks(*hooked.service.followers, "tidying")
    assert hooked.redis.xlen(turns) == 1


def test_nothing_is_stored_or_sent_for_players_without_a_webhook(hooked, dialled):
    match_id, players = hooked.start()
    hooked.play(match_id, players, moves=10)
    hooked.run_tasks(*QUEUEING)
    assert not any(hooked.workplace.tasks[name].is_pending() for name in (*QUEUEING, "webhook-sending"))
    assert not queued_keys(hooked)


@pytest.mark.parametrize("path", [WEBHOOK, "/v1/me"])
def test_nothing_is_sent_after_removal_or_erasure(hooked, receiver, path):
    player = subscribe(hooked, receiver.url())
    start(hooked, player)
    hooked.run_tasks(*QUEUEING)
    assert player.request("DELETE", path).status_code == 204
    send(hooked)
    assert (receiver.received, queued_keys(hooked)) == ([], [])


def test_410_switches_the_webhook_off_until_it_is_set_again(hooked, receiver):
    player = subscribe(hooked, receiver.url())
    receiver.statuses = [410]
    send_test(hooked, player)
    start(hooked, player)
    send(hooked)
    assert (len(receiver.received), player.ok("GET", WEBHOOK)["active"]) == (1, False)
    player.ok("PUT", WEBHOOK, {"url": receiver.url()})
    assert send_test(hooked, player)["error"] is None


def test_a_queue_is_bounded(hooked, receiver, monkeypatch):
    monkeypatch.setattr(outbox, "MOST_WAITING", 2)
    player = subscribe(hooked, receiver.url())
    for _ in range(4):
        start(hooked, player)
    hooked.run_tasks(*QUEUEING)
    assert player.ok("GET", WEBHOOK)["waiting"] == 2


@pytest.mark.parametrize(("path", "cause"), [("/silent", "in time"), ("/dripping", "in time"), ("/babbling", "HTTP")])
def test_an_attempt_ends_whatever_the_receiver_does(hooked, receiver, path, cause):
    if cause == "in time":
        hooked.workplace.courier.attempt_seconds = 0.3
    attempt = send_test(hooked, subscribe(hooked, receiver.url(path)))
    assert attempt["status"] is None
    assert cause in attempt["error"] or "too long" in attempt["error"]


def test_a_slow_receiver_with_a_backlog_delays_no_other(hooked, receiver):
    hooked.workplace.courier.attempt_seconds = 120
    slow, quick = subscribe(hooked, receiver.url("/silent")), subscribe(hooked, receiver.url())
    for _ in range(3):
        start(hooked, slow)
    hooked.run_tasks(*QUEUEING, "webhook-sending")
    eventually(lambda: receiver.at("/silent"))
    start(hooked, quick)
    hooked.run_tasks(*QUEUEING, "webhook-sending")
    eventually(lambda: receiver.at("/hook"), seconds=30)
    assert len(receiver.at("/silent")) == 1
    assert slow.ok("GET", WEBHOOK)["waiting"] == 3


def test_receivers_known_to_be_slow_leave_threads_for_the_rest(hooked, receiver):
    courier = hooked.workplace.courier
    courier.most_threads, courier.slow_seconds, courier.attempt_seconds = 2, 0, 0.1
    slow = [subscribe(hooked, receiver.url("/silent")) for _ in range(2)]
    for player in slow:
        send_test(hooked, player)
    courier.attempt_seconds = 120
    for player in slow:
        player.ok("POST", f"{WEBHOOK}/test")
    hooked.run_tasks("webhook-sending")
    subscribe(hooked, receiver.url()).ok("POST", f"{WEBHOOK}/test")
    hooked.run_tasks("webhook-sending")
    assert eventually(lambda: receiver.at("/hook"), seconds=30)
