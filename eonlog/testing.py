"""From a real match to a test of its rules, or of a read model."""

import os
from pathlib import Path
from typing import Any

from eonlog.events.exports.reading import read_export
from eonlog.games.kit import Sandbox
from eonlog.games.registry import GAMES_ON_DEMAND
from eonlog.projections.matches.exported import blank_of
from eonlog.projections.plug_ins.offline import fold_logs
from eonlog.referee.drafting import chance_of
from eonlog.referee.replay import replay

__all__ = ["fold_logs", "from_log"]


def from_log(path: str | os.PathLike[str], at: int | None = None, *, rules: int | None = None) -> Sandbox[Any]:
    """The table of an export after event `at`, or its last, with the match's pack, options, rules version and chance.

    The same answers then give the same effects as in the match. No later event is run. With `rules`, the stored
    effects are laid on a table of that version, to test a mend that old matches do not get.
    """
    export = read_export(Path(path).read_bytes())
    last = len(export.records)
    if at is not None and not 1 <= at <= last:
        raise ValueError(f"{export.match} has the events 1 to {last}, and no event {at}")
    match = replay(blank_of(export, GAMES_ON_DEMAND, rules), export.records[:at])
    if match.state is None:
        raise ValueError(f"{export.match} had not started at event {match.seq}, so it has no table yet")
    terms = match.terms
    return Sandbox(
        terms.game,
        len(match.seats),
        options=terms.data["options"],
        pack=terms.pack,
        chance=chance_of(match),
        rules=terms.setup.rules,
        state=match.state,
    )
