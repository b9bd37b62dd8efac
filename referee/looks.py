"""An operator's looks at the secrets of an unfinished match. They are events, and count toward no timer or limit."""

from eonlog.referee import effects
from eonlog.referee.drafting import Draft
from eonlog.referee.match import Look, Match

FIRST_MARKING_REFEREE = 3
COVERS_MS = 10 * 60_000


def mark(draft: Draft, account: str) -> None:
    """Write the event, unless an earlier one still covers this operator."""
    match = draft.match
    if match.terms.referee < FIRST_MARKING_REFEREE or match.finished:
        return
    last = last_look_by(match, account)
    if last is None or draft.now >= last.at + COVERS_MS:
        draft.write("secrets_read", None, {"account": account}, [effects.SecretsRead()])


def last_look_by(match: Match, account: str) -> Look | None:
    return next((look for look in reversed(match.looks) if look.account == account), None)
