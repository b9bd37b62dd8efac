"""Which link of their chain a player may reveal at a strict tournament's table."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from eonlog.client.errors import BadReceipt, BadSetting
from eonlog.client.shapes import Match
from eonlog.client.signing import LINKS, Signer
from eonlog.client.tournaments import Tournament, table_of


@dataclass
class Revealed:
    """For each chain, the last link that was sent and the hash of the event that created its match.

    Nothing is lost with it but this guard, against a service that learns a link and then makes the match again.
    """

    folder: Path | None = None
    """Where it outlasts the process."""
    _last: dict[str, tuple[int, str]] = field(default_factory=dict)

    def note(self, chain: str, link: int, created: Match) -> None:
        last, sent_to = self._last.get(chain, (0, ""))
        file = self.folder and self.folder / chain
        try:
            if file and file.exists():
                last, sent_to = json.loads(file.read_bytes())
            if link < last or (link == last and created["hash"] != sent_to):
                raise BadReceipt(
                    f"{created['id']} asks for a link that the service has seen. Its deal could be picked."
                )
            if file:
                from eonlog.files import write_whole  # Here, so that the client alone loads nothing else of ours.

                write_whole(file, json.dumps([link, created["hash"]]).encode())
        except (OSError, ValueError, TypeError) as error:
            raise BadSetting(f"The last link that you revealed cannot be kept in {file}: {error}") from None
        self._last[chain] = link, created["hash"]


def due_link(signer: Signer, player: str, created: Match, tournament: Tournament, revealed: Revealed) -> str:
    """`created` is the match as of its first event. A link gives away all before it, so the service is not believed."""
    tables = [table for each in tournament["rounds"] for table in each["tables"]]
    mine = [deal for table in tables for deal in (*table.get("replaced", []), table) if player in deal["players"]]
    if table_of(tournament, player) != created["id"] or len(mine) > LINKS:
        raise BadReceipt(f"{created['id']} is not the table that waits for you in its tournament. Nothing is revealed.")
    chain, seat = signer.link(created["tournament"], player, 0), mine[-1]["players"].index(player)
    asked = created["strict"][seat : seat + 1]
    if [(each["public_key"], each["chain"]) for each in asked] != [(signer.public_key, chain)]:
        raise BadSetting(
            "This table is strict, and your seat has another signing key. Use the one that you entered with."
        )
    if asked[0]["link"] != len(mine):
        raise BadReceipt(f"{created['id']} asks for a link that is not due. Nothing is revealed.")
    revealed.note(chain, len(mine), created)
    return signer.link(created["tournament"], player, len(mine))
