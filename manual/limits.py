"""The default limits."""

from marshmallow import Schema, validate

from eonlog.referee import commands, new_match, proposals, rewinds
from eonlog.referee.tournaments.pairing import MOST_PLAYERS, MOST_ROUNDS
from eonlog.service import limits
from eonlog.service.accounts.records import MOST_TOKENS
from eonlog.service.api import bodies, protocol, schemas, server
from eonlog.service.api.routes.club import MOST_MESSAGE_LETTERS
from eonlog.service.api.routes.moderation import NewReport
from eonlog.service.club import talk
from eonlog.service.club.tournaments.commands import MOST_ENTRIES
from eonlog.service.limits import Count, Rate
from manual.markdown import table

_PROCESS, _REDIS = "each process", "Redis"
_BY_CALLER = {
    "REQUESTS_BY_ACCOUNT": ("Requests", "account", _PROCESS, "account"),
    "REQUESTS_WITHOUT_TOKEN": ("Requests without a working token", "address", _PROCESS, "anonymous"),
    "REQUESTS_BY_ADDRESS": ("All requests", "address", _PROCESS, "address"),
    "WORK_MS_BY_CALLER": ("Milliseconds of CPU time", "player, or address without a token", _PROCESS, "work"),
    "WORK_MS_BY_ADDRESS": ("Milliseconds of CPU time", "address", _PROCESS, "work"),
    "SIGN_UPS": ("Sign-ups", "address", _REDIS, "sign_ups"),
    "ID_TOKENS": ("Requests that use the sign-in provider or its id tokens", "address", _REDIS, "sign_ins"),
    "WEBHOOK_CALLS": ("Setting or testing a webhook", "account", _REDIS, "webhooks"),
    "TOURNAMENTS": ("Tournaments created", "player", _REDIS, "tournaments"),
    "REPORTS_SENT": ("Reports sent", "player", _REDIS, "reports"),
    "MESSAGES_SENT": ("Messages at a table", "player", _REDIS, "messages"),
    "SEEKS_MADE": ("Seeks", "player", _REDIS, "seeks"),
    "ADVICE": ("Advice", "account, or address without one", _REDIS, "advice"),
    "MATCHES_BY_ACCOUNT": ("Matches created, with forks and rematches", "player", _REDIS, "creations"),
    "MATCHES_BY_ADDRESS": ("Matches created, with forks and rematches", "address", _REDIS, "creations"),
    "UNFINISHED_MATCHES": ("Created matches that are unfinished", "player", _REDIS, "matches"),
    "STREAMS_BY_ACCOUNT": ("Open streams and long polls", "account", _PROCESS, "streams"),
    "STREAMS_BY_ADDRESS": ("Open streams and long polls", "address", _PROCESS, "streams"),
    "HEAVY_BY_ACCOUNT": ("Heavy requests under way", "account", _PROCESS, "heavy"),
    "HEAVY_BY_ADDRESS": ("Heavy requests under way", "address", _PROCESS, "heavy"),
}
_NOT_FOR_LOCAL = ("WORK_MS_", "MATCHES_BY_")


def by_caller() -> str:
    declared = {name: each for name, each in vars(limits).items() if isinstance(each, Rate | Count)}
    assert declared.keys() == _BY_CALLER.keys(), "Describe each limit in _BY_CALLER"
    rows = []
    for name, (what, holder, counted_in, label) in _BY_CALLER.items():
        limit = declared[name]
        if isinstance(limit, Count):
            figures = [f"{limit.most:,} at a time", f"{limit.local:,} at a time"]
        else:
            figures = [_rate(limit), "No limit" if name.startswith(_NOT_FOR_LOCAL) else _rate(limit.local or limit)]
        rows.append([what, holder, *figures, counted_in, f"`{label}`"])
    return table(["Limit", "For each", "Allowed", "For a local caller", "Counted in", "Label"], rows)


def _rate(rate: Rate) -> str:
    units = (("a second", 1), ("a minute", 60), ("an hour", 3600))
    refills = ((round(rate.per_second * seconds, 6), unit) for unit, seconds in units)
    count, unit = next((count, unit) for count, unit in refills if count % 1 == 0)
    return f"{rate.burst:,}, then {count:,.0f} {unit}"


def sizes() -> str:
    invalid, forbidden, headers = "422 `invalid_request`", "403 `forbidden`", "431 `too_large`"
    rows = [
        ("Bytes in a request's body", bodies.MOST_BODY_BYTES, "413 `too_large`"),
        ("Levels of nesting in JSON", bodies._MOST_DEPTH, invalid),
        ("Bytes in the request line", protocol._MOST_URL_BYTES, "414 `too_large`"),
        ("Headers", protocol._MOST_HEADERS, headers),
        ("Bytes in one header, or in all trailers", protocol._MOST_HEADER_BYTES, headers),
        ("Bytes beside the body", protocol._MOST_BYTES_BESIDE_THE_BODY, f"{headers}, unless they all came at once"),
        ("Seconds to send a request", server._KEEP_ALIVE_SECONDS, "The connection is closed"),
        ("Items on a page (`limit`)", schemas.MOST_PAGE_ITEMS, invalid),
        ("Seconds of a long poll (`wait`)", schemas.MOST_WAIT_SECONDS, invalid),
        ("Characters in a name", _longest(schemas.Naming, "name"), invalid),
        ("Characters in `entropy`", _longest(schemas.Joining, "entropy"), invalid),
        ("Characters in a `reason`", _longest(schemas.Intervention, "reason"), invalid),
        ("Characters in a title", schemas.MOST_TITLE_LETTERS, invalid),
        ("Characters in a message", MOST_MESSAGE_LETTERS, invalid),
        ("Characters in a report", _longest(NewReport, "text"), invalid),
        ("Devices of one player", MOST_TOKENS, "The token that was used longest ago ends"),
        ("Muted players", talk.MOST_MUTED, invalid),
        ("Days on a clock (`seconds`, `bank`)", schemas.MOST_CLOCK_SECONDS // (24 * 3600), invalid),
        ("Messages in a match", talk.MOST_MESSAGES, forbidden),
        ("Proposals by one seat in a match", proposals.MOST_PROPOSALS_A_SEAT, forbidden),
        ("Rewinds of a match", rewinds.MOST_REWINDS, "The rewind is refused"),
        ("Events in a match", new_match.EVENT_LIMIT, "The match is scored, and ends as `turn_limit`"),
        ("Events before a match starts", commands.MOST_EVENTS_BEFORE_LEAVING_STOPS, f"Leaving gets {forbidden}"),
        ("Matches that a fork descends from", new_match.MOST_ANCESTORS, invalid),
        *((f"Players in a `{system}` tournament", most, "409 `match_full`") for system, most in MOST_PLAYERS.items()),
        ("Rounds of a tournament", MOST_ROUNDS, invalid),
        ("One player's entries into one tournament", MOST_ENTRIES, forbidden),
    ]
    return table(["Limit", "Most", "Beyond it"], ([what, f"{most:,}", beyond] for what, most, beyond in rows))


def _longest(schema: type[Schema], field: str) -> int:
    (most,) = (each.max for each in schema().fields[field].validators if isinstance(each, validate.Length))
    assert most
    return most
