"""Who may see and do what."""

import hmac
from dataclasses import dataclass
from functools import cache
from typing import Any

from eonlog.games.kit import ALL, PUBLIC, Pack, Viewer
from eonlog.projections.match_index import accounts_in
from eonlog.referee.match import Match
from eonlog.referee.refusals import Forbidden, InvalidRequest
from eonlog.referee.refusals import Unauthenticated as Unauthenticated
from eonlog.service.accounts.records import Account, Role
from eonlog.service.matches.writer import no_such_match

_viewer_at = cache(Viewer)


def invite_of(match: Match) -> str:
    return match.terms.derive("invite")[:16].hex()


@dataclass(slots=True)
class Caller:
    """Who is making a request. Without an account, it is a spectator of public matches."""

    account: Account | None = None
    invite: str | None = None

    @property
    def id(self) -> str | None:
        return self.account.id if self.account else None

    @property
    def is_operator(self) -> bool:
        return self.account is not None and self.account.role is Role.OPERATOR

    @property
    def is_staff(self) -> bool:
        return self.account is not None and self.account.role is not Role.PLAYER

    def require(self, *roles: Role) -> Account:
        """The caller's account, which must have one of these roles, if any are given."""
        if self.account is None:
            raise Unauthenticated("Send a token as `Authorization: Bearer TOKEN`. POST /v1/players gives you one.")
        if roles and self.account.role not in roles:
            raise Forbidden(f"This needs a token with the role {' or '.join(roles)}.")
        return self.account

    def created(self, match: Match) -> bool:
        return self.account is not None and match.terms.creator == self.account.id

    def may_see(self, match: Match) -> bool:
        return (
            not match.terms.private
            or self.is_staff
            or self.created(match)
            or match.seat_of(self.id) is not None
            or match.terms.seat_reserved_for(self.id) is not None
            or hmac.compare_digest((self.invite or "").encode(errors="replace"), invite_of(match).encode())
        )

    def may_list(self, summary: dict[str, Any]) -> bool:
        return summary["visibility"] == "public" or self.is_staff or self.id in accounts_in(summary)

    def may_use(self, pack: Pack[Any]) -> bool:
        """Whether the caller may create matches with a pack. Whoever does can read its cards, and invite others to."""
        allowed = self.account.packs if self.account else []
        return not pack.private or self.is_operator or f"{pack.document['game']}/{pack.name}" in allowed

    def require_use_of(self, pack: Pack[Any]) -> None:
        if not self.may_use(pack):
            raise Forbidden("This match's pack is private. An operator can let you create matches with it.")

    def require_sight(self, match: Match) -> None:
        if not self.may_see(match):
            raise no_such_match()

    def require_seat(self, match: Match) -> int:
        seat = match.seat_of(self.id)
        if seat is None:
            self.require_sight(match)
            raise Forbidden("You have no seat in this match.")
        return seat

    def own_viewer(self, match: Match) -> Viewer:
        seat = match.seat_of(self.id)
        return PUBLIC if seat is None else _viewer_at(seat)

    def viewer(self, match: Match, eyes: str | None) -> Viewer:
        """The viewer that `?as=` asks for, if allowed.

        `match` is at its newest event, whichever position is then shown.
        """
        if eyes is None:
            return self.own_viewer(match)
        viewer = parse_viewer(eyes, len(match.seats))
        if self.sees_beyond_own_seat(match, viewer) and not self.is_operator:
            raise Forbidden("Until the match is finished, you see only the public view and your own seat.")
        return viewer

    def sees_beyond_own_seat(self, match: Match, viewer: Viewer) -> bool:
        return not match.finished and viewer not in (PUBLIC, self.own_viewer(match))


def parse_viewer(eyes: str, seats: int) -> Viewer:
    viewers = {"public": PUBLIC, "all": ALL} | {str(seat): Viewer(seat) for seat in range(seats)}
    if eyes not in viewers:
        raise InvalidRequest.about("as", f"Give public, all, or a seat from 0 to {seats - 1}.")
    return viewers[eyes]
