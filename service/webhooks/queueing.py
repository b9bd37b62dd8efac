"""The projections that queue a webhook for each turn and each ending."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from eonlog.events.redis.connection import Command
from eonlog.events.redis.redis_keys import is_match
from eonlog.events.store.feed import ENDING_WAS_TOLD, Note
from eonlog.projections.matches.cache import Matches
from eonlog.projections.matches.history import History
from eonlog.projections.projection import Copy, Source
from eonlog.referee.match import Status
from eonlog.service.webhooks.messages import Delivery, ending_notices, turn_notices
from eonlog.service.webhooks.outbox import Outbox
from eonlog.service.webhooks.subscriptions import Subscriptions

_MOST_REMEMBERED = 50_000


class Seating:
    """Who plays in each match. It is read once, since seats do not change hands after the start."""

    def __init__(self, matches: Matches) -> None:
        self._matches = matches
        self._players: dict[str, list[str]] = {}

    def players_of(self, match_ids: Iterable[str]) -> dict[str, list[str]]:
        """The players of each match. A match that is still open has none."""
        if len(self._players) >= _MOST_REMEMBERED:
            self._players = {}
        seated = {match_id: self._players.get(match_id) for match_id in match_ids}
        for match_id, history in self._matches.all_readable([each for each in seated if seated[each] is None]):
            if history and history.match.status is not Status.OPEN:
                seated[match_id] = self._players[match_id] = history.match.players
        return {match_id: players or [] for match_id, players in seated.items()}


class _Queueing:
    keys: Sequence[str] | None = None  # A rebuild would send everything again.

    def __init__(
        self,
        feed: Source[Note],
        outbox: Outbox,
        matches: Matches,
        seating: Seating,
        subscriptions: Subscriptions,
        now: Callable[[], int],
    ) -> None:
        self.follows = feed
        self.space = outbox.space
        self._outbox = outbox
        self._matches = matches
        self._seating = seating
        self._subscriptions = subscriptions
        self._now = now

    def concerns(self, note: Note) -> bool:
        raise NotImplementedError

    def notices(self, note: Note, history: History, now: int) -> Iterable[Delivery]:
        raise NotImplementedError

    def fold(self, items: list[Note], into: Copy) -> Iterator[Command]:
        """Queue webhooks for these notes. Nothing is replayed or stored for players who have no webhook."""
        notes = [note for note in items if is_match(note.stream) and self.concerns(note)]
        seated = self._seating.players_of(note.stream for note in notes)
        webhooks = self._subscriptions.of({player for players in seated.values() for player in players})
        wanted = {player: webhook.events for player, webhook in webhooks.items() if webhook.active}
        watched = [match_id for match_id, players in seated.items() if wanted.keys() & players]
        histories = dict(self._matches.all_readable(watched, keep=True))
        now = self._now()
        deliveries = [
            delivery
            for note in notes
            if (history := histories.get(note.stream))
            for delivery in self.notices(note, history, now)
            if delivery.type in wanted.get(delivery.player, ())
        ]
        # A millisecond apart, so that a player's notices of one match go in their order.
        for place, delivery in enumerate(deliveries, -len(deliveries)):
            yield from self._outbox.adding(delivery, now + place)


class TurnWebhooks(_Queueing):
    name = "webhook-turns"

    def concerns(self, note: Note) -> bool:
        return note.after > 0 and not note.may_have("match_ended")  # No player has a seat before the first event.

    def notices(self, note: Note, history: History, now: int) -> Iterable[Delivery]:
        if not note.after < note.seq <= history.match.seq:  # A failover has taken those events back.
            return ()
        return turn_notices(history.at(note.after), history.at(note.seq), history.records[note.after].event, now)


class EndingWebhooks(_Queueing):
    name = "webhook-endings"

    def concerns(self, note: Note) -> bool:
        return note.may_have("match_ended") and not note.may_have(ENDING_WAS_TOLD)

    def notices(self, note: Note, history: History, now: int) -> Iterable[Delivery]:
        return ending_notices(history.match)
