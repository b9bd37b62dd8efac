"""All that the service holds on a player, as the other routes would show it to them.

Reports about them are left out, with the copies of talk in them, since even a report's match can name its author.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias

from eonlog.pacing import paced
from eonlog.projections.matches.views import timestamp
from eonlog.service.accounts.records import Account
from eonlog.service.api.routes.moderation import describe_report
from eonlog.service.api.routes.players import describe_account, describe_tokens
from eonlog.service.api.routes.ratings import rated_matches_of, ratings_of
from eonlog.service.api.routes.sign_in import describe_identity
from eonlog.service.api.routes.webhooks import describe_webhook
from eonlog.service.club.notices.inboxes import Kind
from eonlog.service.club.talk import said_in
from eonlog.service.matches.access import Caller
from eonlog.service.matches.titles import reason_key
from eonlog.service.wiring import Service

Page: TypeAlias = tuple[list[Any], str | None]
"""Rows, and the cursor from which more may follow."""

MOST_ROWS = 1000
MOST_OPENED = 100
"""How many tournaments, or matches' talk, one reply reads."""
MOST_ENTRIES_SEARCHED = 20_000

ACTS_SHOWN = (
    "player_renamed",
    "player_suspended",
    "player_reinstated",
    "token_given",
    "packs_allowed",
    "player_exported",
    "player_removed",
)

CURSOR = (
    r"^((matches|tournaments):[0-9]{15}\|[a-z0-9_]+|(rated_matches|reports):[0-9]{1,11}"
    r"|talk:[a-z0-9_]+|operators_acts:[0-9]{1,19}-[0-9]{1,19})\Z"
)


@dataclass(frozen=True)
class PlayerExport:
    service: Service
    account: Account
    is_for_operator: bool = False

    def page(self, cursor: str | None) -> dict[str, Any]:
        """One page of the export.

        It stops at the first list that has more. Each row of each list is in exactly one page.
        """
        service, account = self.service, self.account
        webhook, seek = service.subscriptions.get(account.id), service.seeks.peek(account.id)
        found: dict[str, Any] = {
            "exported_at": timestamp(service.now()),
            "account": describe_account(account),
            "webhook": webhook and describe_webhook(service.subscriptions, account.id, webhook),
            "seek": seek
            and {name: getattr(seek, name) for name in ("match", "game", "seats", "clock")}
            | {"since": timestamp(seek.since)},
        }
        lists: dict[str, Callable[[str | None], Page]] = {
            "tokens": lambda _: (describe_tokens(service.accounts, account), None),
            "identities": lambda _: ([*map(describe_identity, account.identities)], None),
            "muted": lambda _: (account.muted, None),
            "ratings": lambda _: (ratings_of(service, account.id), None),
            "notices": self._notices,
            "reports": self._reports,
            "operators_acts": self._operators_acts,
            "tournaments": self._tournaments,
            "talk": self._talk,
            "rated_matches": self._rated_matches,
            "matches": self._matches,
        }
        found |= {name: [] for name in lists}
        first, _, place = (cursor or "").partition(":")
        for name in [*lists][[*lists].index(first) if first else 0 :]:
            found[name], following = lists[name](place if name == first else None)
            if following:
                return found | {"next": f"{name}:{following}"}
        return found | {"next": None}

    def _notices(self, _: str | None) -> Page:
        """The player's notices.

        An operator gets none of an offer in an unfinished match, since that can be one of its secrets.
        """
        notices = self.service.inboxes.read(self.account.id, "0-0")["items"]
        secret = set(self.service.queries.unfinished_matches_of(self.account.id) if self.is_for_operator else ())
        return [each for each in notices if not (each["type"] == Kind.OFFER and each["match"] in secret)], None

    def _reports(self, place: str | None) -> Page:
        sent, start = self.service.reports.sent_by(self.account.id), int(place or 0)
        end = start + MOST_ROWS
        shown = [describe_report(self.service, each, is_operator=False) for each in paced(sent[start:end])]
        return shown, str(end) if end < len(sent) else None

    def _operators_acts(self, place: str | None) -> Page:
        log, player, acts = self.service.operators_log.check, self.account.id, []
        entries = log.stored(place)
        for entry_id, record in paced(islice(entries, MOST_ENTRIES_SEARCHED)):
            place = entry_id
            if player.encode() in record.body and log.is_ours(record):
                event = record.event
                if event["type"] in ACTS_SHOWN and event["data"]["player"] == player:
                    # Other reasons were written for staff, and may name a reporter.
                    # So were release 1.1's, which have no effects.
                    is_told = event["type"] == "player_removed" or (
                        event["type"] == "player_suspended" and event["effects"]
                    )
                    reason = event["data"]["reason"] if is_told else None
                    acts.append({"type": event["type"], "at": timestamp(event["at"]), "reason": reason})
                    if len(acts) == MOST_ROWS:
                        break
        return acts, place if next(entries, None) else None

    def _tournaments(self, place: str | None) -> Page:
        queries, player = self.service.tournament_queries, self.account.id

        def standing_in(tournament_id: str) -> dict[str, Any] | None:
            return next(
                (row for row in queries.find(tournament_id).row["standings"] if row["player"]["id"] == player), None
            )

        found = queries.search(limit=MOST_OPENED, cursor=place, player=player)
        return [{"tournament": each, "standing": standing_in(each["id"])} for each in paced(found["items"])], found[
            "next"
        ]

    def _talk(self, place: str | None) -> Page:
        player, said = self.account.id, list[dict[str, Any]]()
        matches = [each for each in self.service.talk.matches_of(player) if each > (place or "")]
        for opened, match_id in enumerate(paced(matches)):
            if opened == MOST_OPENED or len(said) >= MOST_ROWS:
                return said, matches[opened - 1]
            said += [
                {"match": match_id, "seq": each.seq, "seat": each.seat, "at": timestamp(each.at), "text": each.text}
                for each in paced(said_in(self.service.redis, match_id))
                if each.player == player
            ]
        return said, None

    def _rated_matches(self, place: str | None) -> Page:
        games = list(self.service.games)
        return rated_matches_of(self.service, self.account.id, games, int(place) if place else None, MOST_ROWS)

    def _matches(self, place: str | None) -> Page:
        player = self.account.id
        found = self.service.queries.search_matches(Caller(self.account), limit=MOST_ROWS, cursor=place, account=player)
        reasons = self.service.titles.of(reason_key(each["id"]) for each in found["items"] if each["creator"] == player)
        for each in found["items"]:
            if reason := reasons.get(reason_key(each["id"])):
                each["cancel_reason"] = reason
        return found["items"], found["next"]
