"""The routes of devices, recovery, reports and moderation, as methods."""

from collections.abc import Iterator, Sequence
from typing import Any, cast

from eonlog.client.calls import Calls, segment
from eonlog.client.errors import EonlogError
from eonlog.client.shapes import Account, Match, MatchSummary


class ModerationCalls(Calls):
    # For players

    def tokens(self) -> list[dict[str, Any]]:
        """One for each device, with its `id`, `device`, `last_used_at`, and whether it is the `current` one."""
        return list(self.items("/v1/me/tokens"))

    def add_token(self) -> str:
        """For another device or program. This client keeps its own."""
        return cast(str, self._json("POST", "/v1/me/tokens", "token", json={})["token"])

    def end_token(self, token_id: str) -> None:
        self.request("DELETE", f"/v1/me/tokens/{segment(token_id)}")

    def recovery_code(self) -> str:
        """A new one, in place of any before it. Keep it apart from the token."""
        return cast(str, self._json("POST", "/v1/me/recovery-code", "code", json={})["code"])

    def recover(self, code: str) -> Account:
        """Become the player whose code this is. The next request spends the code, and retires their old token."""
        before, self.token = self.token, None  # A token that no longer works would have the request refused.
        try:
            account: Account = self._json("POST", "/v1/recover", "id", "token", json={"code": code})
        except EonlogError:
            self.token = before
            raise
        self.token = account["token"]
        return account

    def report(self, player: str, text: str, *, match: MatchSummary | str | None = None) -> dict[str, Any]:
        """Tell the operators about a player."""
        body = {"player": player, "text": text} | ({"match": _id(match)} if match else {})
        return self._object("POST", "/v1/reports", body)

    def export_me(self) -> dict[str, Any]:
        """All that the service holds on this account."""
        return self._whole_export("/v1/me/export")

    # For operators. Each reason is kept for good, in the operators' log.

    def find_players(self, name: str = "") -> Iterator[Account]:
        return self.items("/v1/players", name=name)

    def rename_player(self, player: str, name: str, reason: str) -> Account:
        return cast(Account, self._object("PATCH", _player(player), {"name": name, "reason": reason}))

    def suspend(self, player: str, reason: str) -> Account:
        """The player is shown the reason."""
        return cast(Account, self._object("PATCH", _player(player), {"suspended": True, "reason": reason}))

    def reinstate(self, player: str, reason: str) -> Account:
        return cast(Account, self._object("PATCH", _player(player), {"suspended": False, "reason": reason}))

    def allow_packs(self, player: str, packs: Sequence[str], reason: str) -> Account:
        """All the private packs that they may use, each as `GAME/NAME`."""
        return cast(Account, self._object("PATCH", _player(player), {"packs": list(packs), "reason": reason}))

    def erase_player(self, player: str, reason: str) -> None:
        """It cannot be undone. Their token is then refused with the reason."""
        self.request("DELETE", _player(player), json={"reason": reason})

    def export_player(self, player: str) -> dict[str, Any]:
        """As `export_me` would give it to them. It goes into the operators' log."""
        return self._whole_export(f"{_player(player)}/export")

    def remove_title(self, match: MatchSummary | str, reason: str) -> Match:
        """From its rematches too. Whoever sees the match sees the reason."""
        return cast(Match, self._object("DELETE", f"/v1/matches/{segment(_id(match))}/title", {"reason": reason}))

    def remove_tournament_title(self, tournament: str, reason: str) -> dict[str, Any]:
        return self._object("DELETE", f"/v1/tournaments/{segment(tournament)}/title", {"reason": reason})

    def give_token(self, player: str, reason: str) -> str:
        """Their old token, their recovery code and their webhook stop working."""
        return cast(str, self._json("POST", f"{_player(player)}/token", "token", json={"reason": reason})["token"])

    def cancel_open_matches(self, player: str, reason: str) -> list[str]:
        """Those that the player created. Gives their ids."""
        path = f"{_player(player)}/cancel-open-matches"
        return cast(list[str], self._json("POST", path, "cancelled", json={"reason": reason})["cancelled"])

    def void(self, match: MatchSummary | str, reason: str) -> Match:
        """Nobody wins this finished match, and it leaves the ratings."""
        return cast(Match, self._object("POST", f"/v1/matches/{segment(_id(match))}/void", {"reason": reason}))

    def rewind(self, match: MatchSummary | str, to: int, reason: str) -> Match:
        """Lay an unfinished match's table as it was after the event `to`. The match becomes unrated."""
        path = f"/v1/matches/{segment(_id(match))}/rewind"
        return cast(Match, self._object("POST", path, {"to": to, "reason": reason}))

    def held_matches(self) -> list[dict[str, Any]]:
        """The entries of `stuck` in the service's status for the matches whose rules have raised."""
        return [entry for entry in self._json("GET", "/v1/status", "stuck")["stuck"] if entry.get("held")]

    def lift_pause(self, match: MatchSummary | str, reason: str = "") -> Match:
        """Resume any paused match, also a held one."""
        return cast(Match, self._object("POST", f"/v1/matches/{segment(_id(match))}/resume", {"reason": reason}))

    def correct_result(self, match: MatchSummary | str, winners: Sequence[int], reason: str) -> Match:
        """Set who won a finished match, by seat. With none, it is a draw."""
        body = {"winners": list(winners), "reason": reason}
        return cast(Match, self._object("POST", f"/v1/matches/{segment(_id(match))}/result", body))

    def reports(self, *, status: str | None = None, player: str | None = None) -> Iterator[dict[str, Any]]:
        """Newest first. `status` is `open` or `closed`. `talk` is the server's copy, and `text` the reporter's."""
        return self.items("/v1/reports", status=status, player=player)

    def close_report(self, report: str, reason: str) -> dict[str, Any]:
        return self._object("POST", f"/v1/reports/{segment(report)}/close", {"reason": reason})

    def create_invitation(self, *, uses: int = 1, days: int = 14, reason: str = "") -> dict[str, Any]:
        """The reply holds the `code`, which is shown only this once."""
        return self._object("POST", "/v1/invitations", {"uses": uses, "days": days, "reason": reason})

    def invitations(self) -> Iterator[dict[str, Any]]:
        return self.items("/v1/invitations")

    def revoke_invitation(self, invitation: str) -> None:
        self.request("DELETE", f"/v1/invitations/{segment(invitation)}")

    def _whole_export(self, path: str) -> dict[str, Any]:
        whole: dict[str, Any] = self._json("GET", path, "account", "next")
        while whole["next"]:
            more = self._json("GET", path, "next", params={"cursor": whole["next"]})
            whole |= {name: whole[name] + rows for name, rows in more.items() if isinstance(rows, list)}
            whole["next"] = more["next"]
        return whole

    def _object(self, method: str, path: str, body: dict[str, Any]) -> dict[str, Any]:
        return cast(dict[str, Any], self._json(method, path, "id", json=body))


def _player(player: str) -> str:
    return f"/v1/players/{segment(player)}"


def _id(match: MatchSummary | str) -> str:
    return match if isinstance(match, str) else match["id"]
