"""Each player's webhook, which is part of their account, and how its last attempt went."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass, replace
from http import HTTPStatus

import msgspec

from eonlog.events.redis.connection import Redis
from eonlog.referee.refusals import InvalidRequest, NotFound
from eonlog.service.accounts.records import ACCOUNT_RECORDS, Account, Accounts
from eonlog.service.limits import WEBHOOK_CALLS
from eonlog.service.limits.allowances import Allowances
from eonlog.service.webhooks.addresses import AddressGuard
from eonlog.service.webhooks.forms import Form
from eonlog.service.webhooks.holds import Holds
from eonlog.service.webhooks.messages import Delivery, new_secret, trial_notice
from eonlog.service.webhooks.outbox import TURN_SPACE, Outbox, outboxes

_ATTEMPT_KEPT_SECONDS = 7 * 24 * 3600


def _last_attempt_key(player: str) -> str:
    return TURN_SPACE.key("last-attempt", player)


@dataclass(frozen=True)
class Webhook:
    url: str
    secret: str
    events: list[str]
    active: bool = True
    """False once the receiver has said that the address is gone."""
    format: Form = Form.STANDARD
    site: str | None = None
    gone_status: int = HTTPStatus.GONE.value
    """The HTTP status that switched it off, if it is off."""

    @property
    def why_off(self) -> str | None:
        return None if self.active else self.format.why_gone(self.gone_status)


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
    def __init__(
        self, redis: Redis, accounts: Accounts, guard: AddressGuard, allowances: Allowances, now: Callable[[], int]
    ) -> None:
        self._redis = redis
        self._accounts = accounts
        self._guard = guard
        self._allowances = allowances
        self._now = now

    def get(self, player: str) -> Webhook | None:
        return self.of([player]).get(player)

    def require(self, player: str) -> Webhook:
        webhook = self.get(player)
        if webhook is None:
            raise NotFound("You have no webhook. PUT /v1/me/webhook sets one.")
        return webhook

    def of(self, players: Collection[str]) -> dict[str, Webhook]:
        """The webhooks of those of these players who have one, in one round trip."""
        rows = self._redis.hmget(ACCOUNT_RECORDS, list(players)) if players else []
        found = ((player, _READ_SUBSCRIBER(row).webhook) for player, row in zip(players, rows, strict=True) if row)
        return {player: webhook for player, webhook in found if webhook}

    def save(self, player: Account, url: str, events: Sequence[str], form: Form, site: str | None) -> Webhook:
        """Set a player's webhook, with a new secret. Raises `RefusedAddress`."""
        self._count_call(player.id)
        self._guard.check(url)
        webhook = Webhook(url, new_secret(), list(dict.fromkeys(events)), format=form, site=site)
        self._accounts.change_own(player, lambda account: replace(account, webhook=asdict(webhook)))
        self._redis.delete(_last_attempt_key(player.id))
        return webhook

    def send_trial(self, player: str) -> Delivery:
        self._count_call(player)
        if why := self.require(player).why_off:
            raise InvalidRequest(f"Your webhook is off. {why} Set it again.")
        delivery = trial_notice(player, self._now())
        Outbox(self._redis, TURN_SPACE).add(delivery, self._now())
        return delivery

    def remove(self, player: str) -> None:
        self._accounts.change(player, lambda account: replace(account, webhook=None))
        self._redis.delete(_last_attempt_key(player))
        self.drop_waiting(player)

    def switch_off(self, player: str, webhook: Webhook, status: int) -> None:
        """Switch a webhook off, unless the player has saved another meanwhile."""

        def edit(account: Account) -> Account:
            is_same = account.webhook is not None and account.webhook["secret"] == webhook.secret
            return (
                replace(account, webhook=asdict(replace(webhook, active=False, gone_status=status)))
                if is_same
                else account
            )

        self._accounts.change(player, edit)

    def drop_waiting(self, player: str) -> None:
        for outbox in outboxes(self._redis):
            outbox.clear(player)

    def waiting(self, player: str) -> int:
        return sum(outbox.waiting(player) for outbox in outboxes(self._redis))

    def held_until(self, webhook: Webhook) -> int | None:
        return Holds(self._redis).until(webhook.url, webhook.format, self._now())

    def note(self, player: str, attempt: Attempt) -> None:
        self._redis.set(_last_attempt_key(player), msgspec.json.encode(attempt), ex=_ATTEMPT_KEPT_SECONDS)

    def last_attempt(self, player: str) -> Attempt | None:
        stored = self._redis.get(_last_attempt_key(player))
        return msgspec.json.decode(stored, type=Attempt) if stored else None

    def _count_call(self, player: str) -> None:
        """Limit the setting and testing of webhooks, since both make the server call out."""
        self._allowances.take("webhooks", player, WEBHOOK_CALLS, "You have set or tested your webhook too often.")
