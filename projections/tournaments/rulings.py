"""A tournament's rulings, as replies show them."""

from typing import Any

from eonlog.projections.matches.views import timestamp
from eonlog.referee.tournaments.state import Removal, TableRuling


def describe_ruling(ruling: Removal | TableRuling) -> dict[str, Any]:
    grounds = {"by": ruling.by, "reason": ruling.reason, "at": timestamp(ruling.at)}
    if isinstance(ruling, Removal):
        return {"kind": "disqualification" if ruling.disqualified else "removal", "player": ruling.player} | grounds
    return {"kind": "result", "match": ruling.match, "winners": ruling.winners} | grounds
