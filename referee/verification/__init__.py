"""Checks a log from its export alone. It needs no store, clock or network, and no file can make it raise."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from eonlog.events.exports.writing import Export
from eonlog.events.records import Record
from eonlog.games.registry import Games
from eonlog.referee.match import Match
from eonlog.referee.verification import seals
from eonlog.referee.verification.players import check_players
from eonlog.referee.verification.rerun import rerun
from eonlog.referee.verification.verdict import CheckName, Fault, NeedsUpgrade, Verdict

__all__ = ["CheckName", "Fault", "Verdict", "verify"]

_RERUN = (CheckName.ACTIONS, CheckName.RULES, CheckName.CLOCKS)


def verify(
    export: Export,
    games: Games,
    *,
    keys: Mapping[str, str] | Iterable[str] | None = None,
    receipts: Iterable[Mapping[str, Any]] = (),
    allow_unfinished: bool = False,
    player_keys: Mapping[str, str] | None = None,
) -> Verdict:
    """`keys` are the public keys to trust, in base64, alone or by id. Without them, the export's own are used.

    `player_keys` are the public keys with which these players must have joined, and signed every command.
    """
    given = export.keys if keys is None else keys
    trusted = seals.by_id(given.values() if isinstance(given, Mapping) else given)
    verdict = Verdict(export.match, len(export.records))
    parent = None
    for ancestor in export.parents:
        of_ancestor = Verdict(ancestor.match, len(ancestor.records))
        parent = _check_log(of_ancestor, ancestor.records, export.pack, parent, games, trusted, {})
        if of_ancestor.needs_upgrade:
            verdict.fail(NeedsUpgrade(CheckName.PARENTS, 1, of_ancestor.faults[CheckName.RULES].detail))
            break
        if fault := of_ancestor.first_fault:
            cause = f"The ancestor {ancestor.match} fails the check `{fault.check}` at its event {fault.seq}."
            verdict.fail(Fault(CheckName.PARENTS, 1, f"{cause} {fault.detail}"))
            break
    verdict.final = _check_log(verdict, export.records, export.pack, parent, games, trusted, player_keys or {})
    if CheckName.CHAIN in verdict.passed:
        _check_ending(verdict, export.records, allow_unfinished)
    if held := list(receipts):
        _run(verdict, CheckName.RECEIPTS, lambda: seals.check_receipts(export, held, trusted))
    if not verdict.needs_upgrade:  # Beside a real fault, what could not be checked is left out.
        verdict.faults = {name: each for name, each in verdict.faults.items() if not isinstance(each, NeedsUpgrade)}
    return verdict


def _check_log(
    verdict: Verdict,
    records: Sequence[Record],
    pack: dict[str, Any],
    parent: Match | None,
    games: Games,
    keys: Mapping[str, str],
    player_keys: Mapping[str, str],
) -> Match | None:
    """The match after its last event, if all is well. No check looks past an event that another has found bad."""
    _run(verdict, CheckName.CHAIN, lambda: seals.check_chain(verdict.match, records))
    chained = records[: verdict.sound_events]
    whole = len(chained) == len(records)
    _run(verdict, CheckName.SIGNATURES, lambda: seals.check_signatures(verdict.match, chained, keys), whole=whole)
    if not chained:
        return None
    created = chained[0].event
    _run(verdict, CheckName.PACK, lambda: seals.check_pack(created, pack))
    if CheckName.PARENTS not in verdict.faults and (parent or seals.member(created, "data", "parent") is not None):
        _run(verdict, CheckName.PARENTS, lambda: seals.check_parent(created, parent))
    _run(verdict, CheckName.SEED, lambda: seals.check_seed(chained), whole=whole)
    _check_players(verdict, records, player_keys)
    sound = records[: verdict.sound_events]
    if not sound:
        return None
    try:
        match = rerun(sound, games, pack, parent)
    except Fault as fault:
        verdict.fail(fault)
        return None
    if len(sound) < len(records):
        return None
    verdict.passed.update(_RERUN)
    return match


def _check_players(verdict: Verdict, records: Sequence[Record], player_keys: Mapping[str, str]) -> None:
    """In a log that no player signed, it does not apply."""
    sound = records[: verdict.sound_events]
    whole = len(sound) == len(records)
    try:
        if sound and check_players(sound, player_keys, whole=whole) and whole:
            verdict.passed.add(CheckName.PLAYERS)
    except Fault as fault:
        verdict.fail(fault)


def _check_ending(verdict: Verdict, records: Sequence[Record], allow_unfinished: bool) -> None:
    if records[-1].event.get("type") == "match_ended":
        verdict.passed.add(CheckName.ENDING)
    elif not allow_unfinished:
        cause = "The log stops here without `match_ended`: the match is unfinished, or the log's tail has been cut."
        verdict.fail(Fault(CheckName.ENDING, len(records), cause))


def _run(verdict: Verdict, name: CheckName, check: Callable[[], None], *, whole: bool = True) -> None:
    """A check passes only if it has seen the whole log."""
    try:
        check()
    except Fault as fault:
        verdict.fail(fault)
    else:
        if whole:
            verdict.passed.add(name)
