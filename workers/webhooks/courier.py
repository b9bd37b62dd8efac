"""Sends what is due. Each player's receiver is waited for on a thread of its own, which outlives the job."""

import ssl
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from http import HTTPStatus
from random import Random

import structlog

from eonlog.events.redis.connection import Redis
from eonlog.games.registry import Games
from eonlog.logs import fault
from eonlog.service.webhooks.addresses import AddressGuard, RefusedAddress
from eonlog.service.webhooks.forms import payload_of
from eonlog.service.webhooks.holds import Holds
from eonlog.service.webhooks.messages import TEST, Delivery, signed_headers
from eonlog.service.webhooks.outbox import LEASE_MS, TURN_SPACE, Outbox, Taken, outboxes
from eonlog.service.webhooks.subscriptions import Attempt, Subscriptions, Webhook
from eonlog.workers.webhooks.retries import PAUSES, Answer, next_attempt_at

log = structlog.get_logger()

_MOST_LOOKED_AT = 10_000
_LOOK_AGAIN_MS = 30_000
"""During a hold, since the player may give another address."""


class Courier:
    attempt_seconds = 15.0
    """For the look-up, the connection and the reply together. It is well within the outbox's lease."""
    slow_seconds = 2.0
    """A receiver that last took this long may use only half of the threads, so the rest stay free for quick ones."""
    most_threads = 256

    def __init__(
        self, redis: Redis, subscriptions: Subscriptions, guard: AddressGuard, now: Callable[[], int], games: Games
    ) -> None:
        self._titles = {game.id: game.title for game in games.values()}
        self._redis = redis
        self._holds = Holds(redis)
        self._subscriptions = subscriptions
        self._guard = guard
        self._now = now
        self._outboxes = outboxes(redis)
        self._threads: dict[str, threading.Thread] = {}
        self._slow: set[str] = set()
        self._random = Random()

    @cached_property
    def tls(self) -> ssl.SSLContext:
        import httpcore

        return httpcore.default_ssl_context()

    def players_due(self) -> list[str]:
        """Those with a delivery that is due, and no thread."""
        now = self._now()
        due = (player for outbox in self._outboxes for player in outbox.players_due(now, _MOST_LOOKED_AT))
        return [each for each in dict.fromkeys(due) if not ((thread := self._threads.get(each)) and thread.is_alive())]

    def send_off(self) -> None:
        """Start on what is due, and wait for none of it."""
        self._threads = {player: thread for player, thread in self._threads.items() if thread.is_alive()}
        for player in sorted(self.players_due(), key=self._slow.__contains__):
            if len(self._threads) < (self.most_threads // 2 if player in self._slow else self.most_threads):
                self._threads[player] = threading.Thread(target=self._serve, args=(player,), daemon=True)
                self._threads[player].start()

    def wait(self) -> None:
        for thread in list(self._threads.values()):
            thread.join()

    def _serve(self, player: str) -> None:
        """One delivery after another. It gives up its thread before long, so that all players get a turn."""
        stop_at = time.monotonic() + self.slow_seconds
        try:
            for outbox in self._outboxes:
                while self._deliver_next(player, outbox) and time.monotonic() < stop_at:
                    pass
        except Exception as error:  # The delivery comes due again when its lease ends.
            log.error("webhook_failed", player=player, **fault(error))

    def _deliver_next(self, player: str, outbox: Outbox) -> bool:
        """One worker at a time, so that none sends while another is being told to wait. False if nothing was sent."""
        sending = TURN_SPACE.key("sending", player)
        if not self._redis.set(sending, 1, nx=True, px=LEASE_MS):
            return False
        try:
            webhook, now = self._subscriptions.get(player), self._now()
            if webhook is None or not webhook.active:
                self._slow.discard(player)
                self._subscriptions.drop_waiting(player)
            elif until := self._subscriptions.held_until(webhook):
                outbox.put_off(player, min(until, now + _LOOK_AGAIN_MS))
                return False
            if (taken := outbox.take(player, now)) and webhook and webhook.active:
                self._deliver(outbox, taken, webhook)
                return True
            return False
        finally:
            self._redis.delete(sending)

    def _deliver(self, outbox: Outbox, taken: Taken, webhook: Webhook) -> None:
        delivery, player, started = taken.delivery, taken.delivery.player, time.monotonic()
        attempt, answer = self._attempt(delivery, webhook, started + self.attempt_seconds)
        (self._slow.add if time.monotonic() - started >= self.slow_seconds else self._slow.discard)(player)
        self._heed(player, webhook, answer)
        self._subscriptions.note(player, attempt)
        if answer.status == HTTPStatus.TOO_MANY_REQUESTS:
            outbox.give_back(taken)
        elif attempt.error is None or delivery.type == TEST:
            outbox.settle(taken)
        elif delivery.attempts < len(PAUSES):
            outbox.settle(taken, next_attempt_at(self._now(), delivery.attempts, answer.retry_after, self._random))
        else:
            log.warning("webhook_given_up", player=player, id=delivery.id, cause=attempt.error)
            outbox.settle(taken)

    def _heed(self, player: str, webhook: Webhook, answer: Answer) -> None:
        """What the answer says of the receiver, and so of every other message to it."""
        url, form, now = webhook.url, webhook.format, self._now()
        if answer.status == HTTPStatus.TOO_MANY_REQUESTS:
            self._holds.note_refusal(url, form, now, answer.seconds_asked(now), is_global=answer.is_global)
        elif answer.status and form.why_gone(answer.status):
            self._subscriptions.switch_off(player, webhook, answer.status)
        elif answer.status:
            self._holds.note_acceptance(url)
            if seconds := answer.seconds_until_refill:
                self._holds.hold(url, now, seconds)

    def _attempt(self, delivery: Delivery, webhook: Webhook, give_up_at: float) -> tuple[Attempt, Answer]:
        from eonlog.workers.webhooks.posting import Undelivered, post  # Here, since httpcore takes 6 MiB.

        now = self._now()
        try:
            target = self._guard.check(webhook.url, self.attempt_seconds)
            body, headers = payload_of(delivery, webhook.format, webhook.site, self._titles)
            headers |= signed_headers(replace(delivery, body=body), webhook.secret, now)
            answer = post(target, headers, body.encode(), give_up_at, self.tls)
        except (RefusedAddress, Undelivered) as failure:
            return Attempt(delivery.id, now, None, str(failure)), Answer()
        status = answer.status or 0
        hint = " Redirects are not followed." if 300 <= status < 400 else ""
        error = None if 200 <= status < 300 else f"The receiver answered {status}.{hint}"
        return Attempt(delivery.id, now, status, error), answer
