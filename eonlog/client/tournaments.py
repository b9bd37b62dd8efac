"""The routes of tournaments, as methods."""

import time
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NotRequired, TypeAlias, TypedDict, cast

from eonlog.client.calls import Calls, segment
from eonlog.client.errors import BadSetting
from eonlog.client.shapes import Account, Clock, Grounds, Player
from eonlog.client.signing import Signer

_LOOK_SECONDS = 1.0


class ReplacedTable(TypedDict):
    match: str
    players: list[str]
    absent: list[str]


class TournamentRuling(TypedDict):
    kind: str
    """`result`, with `match` and `winners`; `removal` or `disqualification`, with `player`."""
    by: str
    reason: str
    at: str
    match: NotRequired[str]
    winners: NotRequired[list[str]]
    player: NotRequired[Player]


class TournamentTable(TypedDict):
    match: str
    players: list[str]
    winners: list[str] | None
    """None until the table is decided."""
    absent: list[str]
    replaced: NotRequired[list[ReplacedTable]]
    """What it was before it was dealt again, after a no-show."""
    ruling: NotRequired[TournamentRuling]
    given_up: NotRequired[bool]


class Round(TypedDict):
    number: int
    check_in_until: str
    tables: list[TournamentTable]
    byes: list[str]


class Standing(TypedDict):
    rank: int | None
    player: Player
    points: float
    tiebreaks: dict[str, float]
    withdrawn: bool
    disqualified: NotRequired[bool]


class TournamentSummary(TypedDict):
    id: str
    title: str | None
    title_removed: NotRequired[Grounds]
    game: str
    system: Literal["swiss", "round_robin"]
    status: Literal["open", "running", "finished"]
    cancelled: bool
    expired: NotRequired[bool]
    creator: str
    table_size: int
    clock: Clock
    options: dict[str, Any]
    check_in_seconds: int
    strict: NotRequired[bool]
    version: NotRequired[int]
    pack: NotRequired[str]
    pack_hash: NotRequired[str | None]
    private_pack: NotRequired[bool]
    planned_rounds: int | None
    round: int
    entrants: int
    created_at: str
    ended_at: str | None


class Tournament(TournamentSummary):
    seq: int
    rounds: list[Round]
    standings: list[Standing]
    damaged: NotRequired[bool]
    rulings: NotRequired[list[TournamentRuling]]


TournamentOrId: TypeAlias = TournamentSummary | str


class TournamentCalls(Calls):
    signer: Signer | None

    @abstractmethod
    def me(self) -> Account: ...

    def create_tournament(
        self,
        title: str,
        game: str,
        system: Literal["swiss", "round_robin"] = "swiss",
        *,
        rounds: int | None = None,
        table_size: int | None = None,
        clock: Clock | None = None,
        options: Mapping[str, Any] | None = None,
        check_in_seconds: int | None = None,
        pack: str | None = None,
        strict: bool = False,
    ) -> Tournament:
        """What is None is left to the service. This enters nobody: `join_tournament` next."""
        terms = {"rounds": rounds, "table_size": table_size, "clock": clock, "check_in_seconds": check_in_seconds}
        body = {"title": title, "game": game, "system": system, "options": dict(options or {})}
        given = {name: value for name, value in (terms | {"pack": pack}).items() if value is not None}
        return self._tournament("POST", "/v1/tournaments", json=body | given | ({"strict": True} if strict else {}))

    def tournaments(self, *, status: str | None = None, player: str | None = None) -> Iterator[TournamentSummary]:
        """Newest first."""
        return self.items("/v1/tournaments", status=status, player=player)

    def tournament(self, tournament: TournamentOrId) -> Tournament:
        return self._tournament("GET", _path(tournament))

    def join_tournament(self, tournament: TournamentOrId) -> Tournament:
        """A strict one needs a `signing_key`, and the same one at each of its tables."""
        found, body = self.tournament(tournament) if isinstance(tournament, str) else tournament, {}
        if found.get("strict"):
            body = {"entry": self._strict_signer().entry(found["id"], self.me()["id"])}
        return self._tournament("POST", f"{_path(tournament)}/join", json=body)

    def withdraw(self, tournament: TournamentOrId) -> Tournament:
        """From the rounds to come."""
        return self._tournament("POST", f"{_path(tournament)}/withdraw", json={})

    def start_tournament(self, tournament: TournamentOrId) -> Tournament:
        return self._tournament("POST", f"{_path(tournament)}/start", json={})

    def cancel_tournament(self, tournament: TournamentOrId, reason: str = "") -> Tournament:
        return self._tournament("POST", f"{_path(tournament)}/cancel", json={"reason": reason})

    def remove_from_tournament(
        self, tournament: TournamentOrId, player: str, reason: str, *, disqualify: bool = False
    ) -> Tournament:
        """For its creator or an operator. One who is disqualified loses their points and their rank too."""
        body = {"reason": reason, "disqualify": disqualify}
        return self._tournament("POST", f"{_path(tournament)}/players/{segment(player)}/remove", json=body)

    def rule_on_table(self, tournament: TournamentOrId, match: str, winners: Sequence[str], reason: str) -> Tournament:
        """For its creator or an operator. The players with these ids share the point, and the match is ended."""
        body = {"winners": list(winners), "reason": reason}
        return self._tournament("POST", f"{_path(tournament)}/tables/{segment(match)}/result", json=body)

    def export_tournament(self, tournament: TournamentOrId) -> bytes:
        """Its signed log. `eonlog verify` takes it together with the exports of its matches."""
        return self._download(f"{_path(tournament)}/export")

    def my_tables(self, tournament: TournamentOrId) -> Iterator[str]:
        """The id of this player's match in each round, and of each that is dealt again, until they have no more."""
        player, given = self.me()["id"], set()
        while True:
            current = self.tournament(tournament)
            is_in = any(each["player"]["id"] == player and not each["withdrawn"] for each in current["standings"])
            if current["status"] == "finished" or not is_in:
                return
            match = table_of(current, player)
            if match and match not in given:
                given.add(match)
                yield match
            else:
                time.sleep(_LOOK_SECONDS)

    def _strict_signer(self) -> Signer:
        if self.signer is None:
            raise BadSetting("A strict tournament needs a `signing_key`. new_signing_key() makes one, which you keep.")
        return self.signer

    def _tournament(self, method: str, path: str, **arguments: Any) -> Tournament:
        return cast(Tournament, self._json(method, path, "id", "rounds", "standings", **arguments))


def table_of(tournament: Tournament, player: str) -> str | None:
    """The player's match in this round, until it is decided."""
    tables = tournament["rounds"][-1]["tables"] if tournament["rounds"] else []
    return next((table["match"] for table in tables if player in table["players"] and table["winners"] is None), None)


def _path(tournament: TournamentOrId) -> str:
    return f"/v1/tournaments/{segment(tournament if isinstance(tournament, str) else tournament['id'])}"
