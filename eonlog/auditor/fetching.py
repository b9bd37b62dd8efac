"""What the service says, in checked shapes. Whether it is true is for `audit` to find."""

from collections.abc import Iterable
from datetime import datetime
from itertools import islice
from typing import Annotated, Any, TypeVar

import msgspec

from eonlog.auditor.keys import Key
from eonlog.auditor.state import Leaf, LoggedRuling
from eonlog.client import Client
from eonlog.client.calls import segment
from eonlog.client.errors import NotEonlog, NotFound
from eonlog.projections.rulings import ruling_in
from eonlog.referee.tournaments.state import RULING_TYPES
from eonlog.referee.winners import Ruling

Shape = TypeVar("Shape")

PAGE = 1000


class LogRecord(msgspec.Struct):
    event: dict[str, Any]
    hash: str
    key: str
    sig: str


class _Entry(msgspec.Struct):
    match: str
    seq: int
    hash: str


class _Outcome(msgspec.Struct):
    winners: list[int]


class Ruled(msgspec.Struct, kw_only=True):
    """What a match, or its row in a list, says of its result."""

    outcome: _Outcome | None = None
    winners: list[int] | None = None
    voided: bool = False
    rulings: list[Ruling] | None = None


class Listed(Ruled):
    id: str
    ended_at: Annotated[datetime, msgspec.Meta(tz=True)]
    imported: bool = False


class _Named(msgspec.Struct):
    id: str


class _Standing(msgspec.Struct):
    player: _Named
    rank: int | None
    points: float


class ShownTournament(msgspec.Struct):
    seq: int
    standings: list[_Standing]

    @property
    def places(self) -> list[tuple[str, int | None, float]]:
        return [(each.player.id, each.rank, each.points) for each in self.standings]


class _ListedTournament(_Named):
    ended_at: str | None


class _ListPage(msgspec.Struct):
    items: list[Listed]
    next: str | None


class _Rewinding(msgspec.Struct):
    match: str
    account: str
    reason: str


class Rewind(msgspec.Struct):
    seq: int
    at: Annotated[int, msgspec.Meta(ge=0, lt=2**47)]
    data: _Rewinding


class TournamentRuling(msgspec.Struct):
    tournament: str
    seq: int
    account: str


class _Import(msgspec.Struct):
    keys: list[str]


class _Look(msgspec.Struct):
    match: str
    account: str = ""
    mark: int | None = None
    damaged: bool = False


class LookEntry(msgspec.Struct):
    seq: int
    at: Annotated[int, msgspec.Meta(ge=0, lt=2**47)]
    data: _Look


def keys(client: Client) -> list[Key]:
    return _shaped(client.items("/v1/keys", limit=PAGE), Key)


def operators_log(client: Client, after: int, most: int | None = None) -> list[LogRecord]:
    return _shaped(islice(client.items("/v1/operators-log", cursor=after, limit=most or PAGE), most), LogRecord)


def imported_keys(record: LogRecord) -> list[str]:
    """The key ids in a `match_imported`."""
    return _shaped([record.event.get("data")], _Import)[0].keys


def looks_in(records: Iterable[LogRecord]) -> list[LookEntry]:
    return _shaped((record.event for record in records if record.event.get("type") == "secrets_read"), LookEntry)


def rewinds_in(records: Iterable[LogRecord]) -> list[Rewind]:
    return _shaped((record.event for record in records if record.event.get("type") == "match_rewound"), Rewind)


def tournament_rulings_in(records: Iterable[LogRecord]) -> list[TournamentRuling]:
    return _shaped(
        (each.event.get("data") for each in records if each.event.get("type") in RULING_TYPES), TournamentRuling
    )


def logged_ruling(record: LogRecord) -> LoggedRuling:
    try:
        logged = record.event["data"] | {
            "seq": record.event["seq"],
            "ruling": msgspec.to_builtins(ruling_in(record.event)),
            "tournament": next((each["tournament"] for each in record.event["effects"] if "tournament" in each), None),
        }
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise NotEonlog(f"Event {record.event['seq']} of the operators' log is not in the form of a ruling.") from None
    return _shaped([logged], LoggedRuling)[0]


def ruled(client: Client, match: str) -> Ruled:
    return _shaped([client.get(f"/v1/matches/{segment(match)}")], Ruled)[0]


def finished_matches(client: Client, ended_since: datetime | None = None) -> list[Listed]:
    since = ended_since and ended_since.isoformat()
    return _shaped(client.items("/v1/matches", status="finished", ended_since=since, limit=PAGE), Listed)


def unfinished_matches(client: Client) -> list[str]:
    lists = (client.items("/v1/matches", status=status, limit=PAGE) for status in ("open", "running", "paused"))
    return list(dict.fromkeys(each.id for listed in lists for each in _shaped(listed, _Named)))


def page_of_finished_matches(client: Client, cursor: str | None) -> tuple[list[Listed], str | None]:
    [page] = _shaped([client.get("/v1/matches", status="finished", cursor=cursor, limit=PAGE)], _ListPage)
    return page.items, page.next


def finished_log(client: Client, match: str) -> bytes | None:
    """It asks first, since an operator's export of an unfinished match would be a look at its secrets."""
    return client.export(match) if ruled(client, match).outcome else None


def finished_tournaments(client: Client) -> list[str]:
    listed = _shaped(client.items("/v1/tournaments", status="finished", limit=PAGE), _ListedTournament)
    return [each.id for each in listed if each.ended_at]  # One that is cancelled ends once its tables are closed.


def shown_tournament(client: Client, tournament: str) -> ShownTournament:
    return _shaped([client.tournament(tournament)], ShownTournament)[0]


def proof(client: Client, stream: str, seq: int | None = None) -> bytes | None:
    try:
        return client.request("GET", f"/v1/ledger/proof/{segment(stream)}", params={"seq": seq}).content
    except NotFound:
        return None


def checkpoint(client: Client) -> str:
    return client.request("GET", "/v1/ledger/checkpoint").content.decode(errors="replace")


def leaves(client: Client, span: range) -> list[Leaf]:
    """Fewer, if the service has fewer."""
    found: list[Leaf] = []
    while len(found) < len(span):
        page = client.get("/v1/ledger/entries", cursor=span.start + len(found), limit=PAGE)
        entries = _shaped(page.get("items", ()) if isinstance(page, dict) else [page], _Entry)
        if not entries:
            break
        found += [Leaf(entry.match, entry.seq, entry.hash) for entry in entries]
    return found[: len(span)]


def _shaped(items: Iterable[Any], shape: type[Shape]) -> list[Shape]:
    try:
        return [msgspec.convert(item, shape) for item in items]
    except msgspec.ValidationError as error:
        raise NotEonlog(f"The service's reply is not in the form that the API gives: {error}.") from None
