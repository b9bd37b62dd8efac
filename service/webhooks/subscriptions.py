"""Each player's webhook, which is part of their account, and how its last attempt went."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import msgspec

from eonlog.events.redis.redis_keys import ACCOUNT_RECORDS, WEBHOOKS
from eonlog.service.accounts.records import Account
from eonlog.service.webhooks.addresses import AddressGuard
from eonlog.service.webhooks.messages import new_secret
from eonlog.service.webhooks.outbox import outboxes
from eonlog.service.wiring import Service

_ATTEMPT_KEPT_SECONDS = 7 * 24 * 3600


def _last_attempt_key(player: str) -> str:
    return WEBHOOKS.key("last-attempt", player)


@dataclass(frozen=True)
class Webhook:
    url: str
    secret: str
    events: list[str]
    active: bool = True
    """False once its receiver has answered 410 Gone."""


@dataclass(frozen=True)
class Attempt:
    id: str
    at: int
    status: int | None
    error: str | None


class _Subscriber(msgspec.Struct):
    """All that is needed of an account record."""

    webhook: Webhook | None = None


_READ_SUBSCRIBER = msgspec.json.Decoder(_Subscriber).decode


class Subscriptions:
    def __init__(self, service: Service) -> None:
        self._service = service

    def get(self, player: str) -> Webhook | None:
        return self.of([player]).get(player)

    def of(self, players: Collection[str]) -> dict[str, Webhook]:
        """In one round trip, however many are asked about."""
        rows = self._service.redis.hmget(ACCOUNT_RECORDS, list(players)) if players else []
        found = ((player, _READ_SUBSCRIBER(row).webhook) for player, row in zip(players, rows, strict=True) if row)
        return {player: webhook for player, webhook in found if webhook}

    def save(self, player: str, url: str, events: Sequence[str]) -> Webhook:
        """With a new secret. Raises `RefusedAddress`."""
        self._service.part(AddressGuard).check(url)
        webhook = Webhook(url, new_secret(), list(dict.fromkeys(events)))
        self._store(player, asdict(webhook))
        return webhook

    def remove(self, player: str) -> None:
        self._store(player, None)
        self.drop_waiting(player)

    def switch_off(self, player: str, webhook: Webhook) -> None:
        """Unless the player has saved another meanwhile."""

        def edit(account: Account) -> Account:
            is_same = account.webhook is not None and account.webhook["secret"] == webhook.secret
            return replace(account, webhook=asdict(replace(webhook, active=False))) if is_same else account

        self._service.accounts.change(player, edit)

    def drop_waiting(self, player: str) -> None:
        for outbox in outboxes(self._service.redis):
            outbox.clear(player)

    def waiting(self, player: str) -> int:
        return sum(outbox.waiting(player) for outbox in outboxes(self._service.redis))

    def note(self, player: str, attempt: Attempt) -> None:
        self._service.redis.set(_last_attempt_key(player), msgspec.json.encode(attempt), ex=_ATTEMPT_KEPT_SECONDS)

    def last_attempt(self, player: str) -> Attempt | None:
        stored = self._service.redis.get(_last_attempt_key(player))
        return msgspec.json.decode(stored, type=Attempt) if stored else None

    def _store(self, player: str, webhook: dict[str, Any] | None) -> None:
        self._service.accounts.change(player, lambda account: replace(account, webhook=webhook))
        self._service.redis.delete(_last_attempt_key(player))
