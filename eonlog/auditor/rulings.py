"""The audit's check that the service shows the rulings which its operators' log holds, and no others."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from eonlog.auditor import fetching
from eonlog.auditor.fetching import Ruled
from eonlog.auditor.state import Fault, LoggedRuling, State
from eonlog.client import Client, errors
from eonlog.referee.winners import Ruling, is_void, winners_of


def faults_in_list(listed: Mapping[str, Ruled], state: State) -> list[Fault]:
    """The list was read before the log, so it may lack the newest rulings, but can have none that the log lacks."""
    logged = by_match(state.rulings or ())
    found = (_fault(match, shown, logged[match][: len(shown.rulings or ())]) for match, shown in listed.items())
    return list(filter(None, found))


def behind_in_list(listed: Mapping[str, Ruled], state: State) -> set[str]:
    logged = by_match(state.rulings or ())
    return {match for match, shown in listed.items() if len(shown.rulings or ()) < len(logged[match])}


def fetch(client: Client, match_ids: Iterable[str]) -> dict[str, Ruled]:
    """Without those that cannot be read, which are for the check of matches to report."""
    shown = {}
    for match in sorted(match_ids):
        try:
            shown[match] = fetching.ruled(client, match)
        except (errors.NotFound, errors.CorruptLog, errors.InternalError):
            continue
    return shown


def faults_in(shown: Mapping[str, Ruled], state: State) -> list[Fault]:
    logged = by_match(state.rulings or ())
    return list(filter(None, (_fault(match, each, logged[match]) for match, each in shown.items())))


def lost(saved: Iterable[LoggedRuling], state: State) -> list[str]:
    """What a restore has undone."""
    logged = by_match(state.rulings or ())
    gone = (each for each in saved if each.ruling not in logged[each.match])
    return [f"The restore has lost a ruling on {each.match}: {_named(each.ruling)}." for each in gone]


def by_match(rulings: Iterable[LoggedRuling]) -> dict[str, list[Ruling]]:
    found = defaultdict(list)
    for each in rulings:
        found[each.match].append(each.ruling)
    return found


def _fault(match: str, shown: Ruled, logged: list[Ruling]) -> Fault | None:
    if shown.rulings is None:  # Release 1.1 shows none.
        is_as_logged = not any(each.kind == "result" for each in logged)
        detail = None if is_as_logged else f"The service shows no rulings on {match}, and the operators' log has some."
    elif lacking := [each for each in shown.rulings if each not in logged]:
        detail = f"The service shows a ruling on {match} that the operators' log lacks: {_named(lacking[0])}."
    elif hidden := [each for each in logged if each not in shown.rulings]:
        detail = f"The operators' log has a ruling on {match} that the service does not show: {_named(hidden[0])}."
    elif shown.rulings != logged:
        detail = f"The service shows the rulings on {match} in another order than the operators' log."
    elif (shown.voided, shown.winners) != (
        is_void(logged),
        shown.outcome and winners_of(shown.outcome.winners, logged),
    ):
        detail = f"The service shows another result for {match} than its outcome and its rulings give."
    else:
        detail = None
    return Fault("rulings", detail, match) if detail else None


def _named(ruling: Ruling) -> str:
    return f"the {ruling.kind} of {ruling.at}"
