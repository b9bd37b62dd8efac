"""A match on a server and a match in a file, read alike: both give what the API gives."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeAlias, cast

import click

from eonlog.cli.remote import open_client
from eonlog.cli.saved_logs import read_file
from eonlog.client import Client
from eonlog.events.exports.reading import read_export
from eonlog.events.records import CorruptLog
from eonlog.games.kit import ALL, PUBLIC, Game, Pack, Viewer
from eonlog.games.kit.game import UnknownEffect
from eonlog.games.registry import GAMES_ON_DEMAND, UnknownGame
from eonlog.output import Unusable
from eonlog.projections.matches import views
from eonlog.projections.matches.exported import history_of
from eonlog.referee.replay import Unreplayable
from eonlog.referee.tournaments.state import is_tournament

Shown: TypeAlias = dict[str, Any]

eyes_option: Callable[[Callable[..., None]], Callable[..., None]] = click.option(
    "--as", "eyes", metavar="SEAT|public|all", help="Whose view to show.  [default: your own seat's, or else public]"
)


class MatchSource(Protocol):
    id: str
    has_accounts: bool

    def match(self, at: int | None, eyes: str | None) -> Shown: ...

    def events(self, after: int, eyes: str | None, *, follow: bool = False) -> Iterator[Shown]: ...

    def event(self, seq: int, eyes: str | None) -> Shown: ...

    def pack(self, game: Game[Any]) -> Pack[Any]: ...


@contextmanager
def open_source(name: str, url: str, token: str | None, invite: str | None) -> Iterator[MatchSource]:
    if re.fullmatch("m_[a-z0-9]+", name) and not os.path.isfile(name):  # noqa: PTH113 (it never raises)
        with open_client(url, token, invite) as client:
            yield _OnServer(client, name)
    else:
        yield _InFile(name)


class _OnServer:
    has_accounts = True

    def __init__(self, client: Client, match_id: str) -> None:
        self._client, self.id = client, match_id

    def match(self, at: int | None, eyes: str | None) -> Shown:
        return cast(Shown, self._client.get(f"/v1/matches/{self.id}", **{"at": at, "as": eyes}))

    def events(self, after: int, eyes: str | None, *, follow: bool = False) -> Iterator[Shown]:
        if follow:
            frames = self._client.stream(self.id, after=after, as_=cast(Any, eyes))
            return (cast(Shown, frame["event"]) for frame in frames)
        return self._client.items(f"/v1/matches/{self.id}/events", **{"after": after, "as": eyes})

    def event(self, seq: int, eyes: str | None) -> Shown:
        page = self._client.get(f"/v1/matches/{self.id}/events", **{"after": seq - 1, "limit": 1, "as": eyes})
        return cast(Shown, page["items"][0])

    def pack(self, game: Game[Any]) -> Pack[Any]:
        return Pack(game.pack, {"contents": self._client.get(f"/v1/matches/{self.id}/pack")["contents"]})


class _InFile:
    has_accounts = False

    def __init__(self, name: str) -> None:
        self._name = name
        export = read_file(name, read_export)
        if is_tournament(export.match):
            raise Unusable(f"{name} is a tournament's log, which `eonlog verify` reads. Give that of a match.")
        self.id = export.match
        with self._replaying():
            self._history = history_of(export, GAMES_ON_DEMAND)

    def match(self, at: int | None, eyes: str | None) -> Shown:
        last, viewer = self._history.match.seq, self._viewer(eyes)
        if at is not None and not 1 <= at <= last:
            raise Unusable(f"This match has the events 1 to {last}.")
        with self._replaying():
            return views.describe_match(self._history.at(at or last), viewer, {})

    def events(self, after: int, eyes: str | None, *, follow: bool = False) -> Iterator[Shown]:
        match, viewer = self._history.match, self._viewer(eyes)
        with self._replaying():
            roster = views.roster_of(match, {})
            for record in self._history.records[after:]:
                yield views.Telling(match, record, roster).to(viewer)

    def event(self, seq: int, eyes: str | None) -> Shown:
        return next(self.events(seq - 1, eyes))

    def pack(self, game: Game[Any]) -> Pack[Any]:
        return self._history.match.terms.pack

    def _viewer(self, eyes: str | None) -> Viewer:
        seats = len(self._history.match.seats)
        viewers = {None: PUBLIC, "public": PUBLIC, "all": ALL} | {str(seat): Viewer(seat) for seat in range(seats)}
        if eyes not in viewers:
            raise Unusable(f"--as takes public, all, or a seat from 0 to {seats - 1}.")
        return viewers[eyes]

    @contextmanager
    def _replaying(self) -> Iterator[None]:
        try:
            yield
        except (CorruptLog, UnknownGame, UnknownEffect, Unreplayable) as error:
            raise Unusable(f"{self._name} cannot be replayed. {error}") from None
        except Exception:  # The file chooses what the effects are given, so they may raise anything.
            raise Unusable(f"{self._name} cannot be replayed. `eonlog verify` names the bad event.") from None
