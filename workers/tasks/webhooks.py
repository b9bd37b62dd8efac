"""Queues a webhook for each turn and each ending, and has the queued ones sent."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from eonlog.events.redis.redis_keys import Space
from eonlog.events.store import feeds
from eonlog.events.store.feeds import Follower
from eonlog.service.webhooks.messages import Delivery, ending_notices, turn_notices
from eonlog.service.webhooks.outbox import ENDING_SPACE, TURN_SPACE, Outbox
from eonlog.service.webhooks.subscriptions import Subscriptions
from eonlog.service.wiring import Service
from eonlog.workers.tasks import Chore
from eonlog.workers.webhooks.courier import Courier

LANE = "webhooks"

_ENTRIES_A_BATCH = 500


@dataclass(frozen=True)
class _News:
    """One feed, as a source of webhooks."""

    feed: str
    space: Space
    concerns: Callable[[dict[str, Any]], list[str]]
    notices: Callable[[dict[str, Any], int], Iterable[Delivery]]

    def follower(self, service: Service) -> Follower:
        return Follower(service.redis, self.feed, self.space)

    def queue(self, service: Service) -> bool:
        """One look-up finds the few players with a webhook. Nothing is built or stored for the others."""
        follower, outbox, now = self.follower(service), Outbox(service.redis, self.space), service.now()
        batches = follower.unread(_ENTRIES_A_BATCH)
        players = {player for batch in batches for entry in batch.entries for player in self.concerns(entry)}
        wanted = {
            player: each.events for player, each in service.part(Subscriptions).of(players).items() if each.active
        }
        has_more = False
        for batch in batches:
            entries = [entry for entry in batch.entries if wanted and wanted.keys() & self.concerns(entry)]
            deliveries = [
                each for e in entries for each in self.notices(e, now) if each.type in wanted.get(each.player, ())
            ]
            # A millisecond apart, so that a player's notices of one match go in their order.
            output = [
                command
                for place, each in enumerate(deliveries, -len(deliveries))
                for command in outbox.adding(each, now + place)
            ]
            has_more |= not follower.commit(batch, output) or len(batch.entries) == _ENTRIES_A_BATCH
        return has_more

    def chore(self, name: str) -> Chore:
        return Chore(
            name,
            run=self.queue,
            lane=LANE,
            every=1,
            is_pending=lambda service: self.follower(service).is_behind(),
            follower=self.follower,
        )


def _asked(entry: dict[str, Any]) -> list[str]:
    return [prompt["player"] for prompt in entry["prompts"]]


def _seated_at_the_end(summary: dict[str, Any]) -> list[str]:
    if not summary["end"] or summary.get("imported"):
        return []
    return [seat["player"] for seat in summary["seats"] if seat["player"]]


CHORES = [
    _News(feeds.TURNS, TURN_SPACE, _asked, turn_notices).chore("webhook-turns"),
    _News(feeds.CHANGES, ENDING_SPACE, _seated_at_the_end, ending_notices).chore("webhook-endings"),
    Chore(
        "webhook-sending",
        run=lambda service: service.part(Courier).send_off(),
        lane=LANE,
        is_pending=lambda service: bool(service.part(Courier).players_due()),
    ),
]
