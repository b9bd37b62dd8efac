"""What the measure `doors` asks of a club. A name in braces is a field of `Club`, or one of `words_for`."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

from benchmarks.clubs import EVENTS_OF_THE_LONG_MATCH, MESSAGES, Club
from eonlog.client import Client


@dataclass(frozen=True)
class Read:
    path: str
    by: str | None = None
    """The field of `Club` that names the caller. None is a spectator."""
    grows: bool = False
    """What is asked for is itself about ten times as much, so the times are compared by the item."""
    is_late: bool = False
    """Ask for the list's last full page."""
    status: int = 200


def words_for(club: Club) -> dict[str, Any]:
    def days_ago(days: int) -> str:
        return f"{datetime.now(UTC) - timedelta(days):%Y-%m-%dT%H:%M:%SZ}"

    late = {"late_event": (EVENTS_OF_THE_LONG_MATCH - 5) * club.times, "late_message": MESSAGES * club.times - 20}
    return asdict(club) | late | {"spring": days_ago(270), "summer": days_ago(180)}


def _each(by: str | None, *paths: str, **how: Any) -> list[Read]:
    return [Read(path, by, **how) for path in paths]


_LONG, _RUNNING, _ARCHIVED = (f"/v1/matches/{{{name}_match}}" for name in ("long", "running", "archived"))
_FILTERS = (
    *("", "status=finished", "status=open&limit=5", "status=paused", "game=eschaton", "game=eons&status=paused"),
    *("player={regular}", "player={newcomer}", "player={regular}&game=epoch&limit=10"),
    *(
        "creator={regular}",
        "creator={newcomer}",
        "reserved_for={regular}",
        "reserved_for={regular}&status=open&limit=2",
    ),
    "creator={regular}&status=open",
    *("since={spring}&until={summer}", "ended_since={spring}&ended_until={summer}"),
    *("ended_since={summer}&until={spring}", "ended_until={spring}&since={summer}"),
)

READS = [
    *_each(None, "/healthz", "/readyz", "/metrics", "/v1/keys", "/v1/sign-in", "/v1/games", "/v1/games/epoch"),
    Read("/v1/sign-in/authorization", status=403),  # A club has no provider, no plug-in, no webhook and no seek.
    *_each(None, "/v1/read-models/none", "/v1/read-models/none/key", status=404),
    *_each("regular", "/v1/me/webhook", "/v1/me/seek", status=404),
    # Lists of matches
    *_each(None, *(f"/v1/matches?{each}" for each in _FILTERS)),
    *_each("regular", "/v1/matches", "/v1/matches?limit=500"),
    Read("/v1/matches", "operator"),
    *_each(None, "/v1/matches?status=finished", "/v1/matches?player={regular}", is_late=True),
    # One match
    *_each("regular", _RUNNING, _LONG, _ARCHIVED, f"{_LONG}/pack", f"{_ARCHIVED}/export", f"{_ARCHIVED}/audit"),
    *_each(None, f"{_LONG}?at=20", f"{_LONG}?at={{late_event}}&as=all", f"{_LONG}/advice?at=4&as=0"),
    *_each(None, f"{_LONG}/events?limit=50", f"{_LONG}/events?after={{late_event}}&limit=5"),
    Read(f"{_RUNNING}/stream?after={{late_event}}", "regular", grows=True),
    *_each(None, f"{_LONG}/events", f"{_LONG}/export", grows=True),
    *_each("operator", f"{_LONG}/stored", "/v1/logs/operators/stored", grows=True),
    Read(f"{_RUNNING}/messages?after={{late_message}}", "regular"),
    Read(f"{_RUNNING}/messages", "regular"),
    # Players
    *_each("regular", "/v1/me", "/v1/me/tokens", "/v1/me/identities", "/v1/me/mutes", "/v1/me/prompts?limit=3"),
    *_each("regular", "/v1/me/agenda", "/v1/me/prompts", "/v1/me/export", grows=True),
    *_each("regular", "/v1/me/stream", "/v1/me/notices"),
    Read("/v1/me/agenda", "rival"),
    *_each("newcomer", "/v1/me/agenda", "/v1/me/prompts", "/v1/me/notices", "/v1/me/export"),
    *_each(None, "/v1/players/{regular}", "/v1/players/{newcomer}/history", "/v1/games/epoch/statistics"),
    *_each(None, "/v1/players/{regular}/history?limit=50", "/v1/players/{regular}/history?game=eons&limit=10"),
    Read("/v1/players/{regular}/history?limit=20", is_late=True),
    *_each(None, *(f"/v1/games/age-of-eon/leaderboard?{x}" for x in ("limit=50", "provisional=false"))),
    Read("/v1/games/age-of-eon/leaderboard?limit=20", is_late=True),
    # Tournaments
    *_each(None, *(f"/v1/tournaments?{x}" for x in ("limit=25", "status=running", "player={regular}&limit=10"))),
    Read("/v1/tournaments?player={newcomer}"),
    Read("/v1/tournaments?limit=10", is_late=True),
    *_each("regular", "/v1/tournaments/{tournament}", "/v1/tournaments/{open_tournament}", grows=True),
    *_each(None, "/v1/tournaments/{tournament}", "/v1/tournaments/{tournament}/export", grows=True),
    # The ledger
    *_each(None, "/v1/ledger/checkpoint", "/v1/ledger/key", "/v1/ledger/consistency?from=7"),
    *_each(None, "/v1/ledger/inclusion/{archived_match}", "/v1/ledger/proof/{long_match}"),
    Read("/v1/ledger/entries", "operator"),
    Read("/v1/ledger/entries", "operator", is_late=True),
    # The staff
    *_each("operator", "/v1/status", "/v1/feed", "/v1/feed?from=start&limit=100", "/v1/feed/stream"),
    *_each("operator", *(f"/v1/players?{x}" for x in ("", "name=mar&limit=20", "name=nobody", "name={regular}"))),
    *_each("operator", *(f"/v1/reports?{x}" for x in ("limit=50", "status=closed&limit=5", "player={newcomer}"))),
    *_each("operator", "/v1/invitations?limit=5", "/v1/operators-log", "/v1/operators-log/rows"),
    *_each("operator", *(f"/v1/operators-log/rows?{x}" for x in ("type=token_created", "text=nowhere"))),
    *_each("operator", "/v1/players", "/v1/reports?limit=20", "/v1/operators-log", is_late=True),
    Read("/v1/operators-log/rows", "operator", is_late=True),
    Read("/v1/operators-log/check", "operator", grows=True),
    Read("/v1/players/{newcomer}/export", "operator"),  # Last, since each adds to the operators' log.
]

CLIENT_CALLS: dict[str, Callable[[Client, Club], object]] = {
    "50 matches": lambda client, _: [*islice(client.matches(), 50)],
    "a match": lambda client, club: client.match(club.running_match),
    "a position": lambda client, club: client.match(club.long_match, at=77),
    "the whole agenda": lambda client, _: client.agenda(),
    "the whole tournament": lambda client, club: client.tournament(club.tournament),
    "the whole talk": lambda client, club: [*client.messages(club.running_match)],
    "the whole list of events": lambda client, club: [*client.events(club.long_match)],
    "the whole log": lambda client, club: client.export(club.long_match),
    "the whole account": lambda client, _: client.export_me(),
}
"""As the regular. Those of the whole of something grow. node/calls.js has the same, in JavaScript."""

COMMANDS = [
    *_each("regular", "matches", "matches --player {regular}", "tournament list --limit 25", "notices"),
    *_each("regular", "replay {long_match} --at 77", "tournament table {tournament}", "account devices"),
    *_each("regular", "tournament show {tournament}", "log {long_match}", "export {long_match}", grows=True),
    *_each("regular", "talk {running_match}", "account export", grows=True),
    Read("matches --player Nobody", "regular"),
    *_each("operator", "matches --player Nobody", "moderate find nobody"),
    Read("moderate reports", "operator", grows=True),
]
"""Each `path` is a command line."""
