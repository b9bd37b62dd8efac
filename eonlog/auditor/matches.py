"""The audit's check of finished matches: each is fetched here, and judged on any core."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from eonlog.auditor.state import Fault, Leaf
from eonlog.client import Client, errors
from eonlog.events.exports.reading import UnreadableExport, read_export
from eonlog.events.exports.writing import Export
from eonlog.games.registry import Games, installed_games
from eonlog.parallel import in_parallel, usable_cores
from eonlog.projections.matches.views import describe_looks
from eonlog.referee.looks import FIRST_MARKING_REFEREE
from eonlog.referee.match import REFEREE
from eonlog.referee.tournaments.results import PlayedTable
from eonlog.referee.verification import verify
from eonlog.referee.verification.seals import by_id, member

MATCHES_A_PROCESS = 8
"""For fewer, starting a process takes longer than it saves."""


@dataclass(frozen=True)
class Finding:
    leaf: Leaf
    fault: Fault | None = None
    unchecked: str | None = None
    """Why it could be neither passed nor failed."""
    log: bytes | None = None
    """The export, if it ends as the ledger says."""
    looks: list[dict[str, Any]] | None = None
    """Those that its log marks, if it is sound and new enough to mark them."""
    played: PlayedTable | None = None
    """If it is sound, and a tournament's table."""


@dataclass
class Judge:
    keys: Sequence[str]
    imported_keys: Sequence[str]
    """The ids of other installations' keys, under which the operators' log says that matches were imported."""
    games: Games | None = None
    """The installed ones, unless given. Games cannot be sent to another process."""

    def __call__(self, fetched: tuple[Leaf, bytes] | Finding) -> Finding:
        if isinstance(fetched, Finding):
            return fetched
        leaf, log = fetched
        match, games = leaf.match, installed_games() if self.games is None else self.games
        try:
            export = read_export(log)
        except UnreadableExport as error:
            return Finding(leaf, Fault("match", f"The export of {match} cannot be read: {error}", match))
        end = export.records[-1]
        if Leaf(export.match, end.seq, end.hash) != leaf:
            detail = f"The log of {match} does not end as the ledger says, with {leaf.hash} as event {leaf.seq}."
            return Finding(leaf, Fault("replaced", detail, match, leaf.seq))
        if seq := self._signed_elsewhere(export):
            detail = f"Event {seq} of {match} is not signed by a trusted key."
            return Finding(leaf, Fault("match", detail, match, seq), log=log)
        if cause := _beyond_this_release(export.records[0].event, games):
            return Finding(leaf, unchecked=f"Eonlog cannot check {match} here: {cause}.", log=log)
        verdict = verify(export, games, keys=self._keys_for(export))
        if failed := verdict.fault:
            return Finding(leaf, Fault("match", verdict.explain(), match, failed["seq"]), log=log)
        final = verdict.final
        looks = describe_looks(final) if final and final.terms.referee >= FIRST_MARKING_REFEREE else None
        played = PlayedTable.of(final, export.records) if final and final.terms.tournament else None
        return Finding(leaf, log=log, looks=looks, played=played)

    def _keys_for(self, export: Export) -> list[str]:
        """A fork of an imported match has ancestors signed elsewhere."""
        foreign = [key for name, key in by_id(export.keys.values()).items() if name in self.imported_keys]
        return [*self.keys, *foreign]

    def _signed_elsewhere(self, export: Export) -> int | None:
        """The first of the match's own events that names a key other than this service's."""
        trusted = by_id(self.keys)
        return next((seq for seq, record in enumerate(export.records, 1) if record.key not in trusted), None)


def findings(client: Client, judge: Judge, leaves: Sequence[Leaf]) -> Iterator[Finding]:
    processes = min(usable_cores(), len(leaves) // MATCHES_A_PROCESS) if judge.games is None else 1
    return in_parallel(judge, (_fetch(client, leaf) for leaf in leaves), processes)


def _fetch(client: Client, leaf: Leaf) -> tuple[Leaf, bytes] | Finding:
    match = leaf.match
    try:
        return leaf, client.export(match)
    except errors.NotFound:
        fault = Fault("deleted", f"{match} is in the ledger, and the service no longer has it.", match)
    except errors.Forbidden:
        fault = Fault("replaced", f"{match} is in the ledger, and the service has it as unfinished.", match)
    except errors.CorruptLog as error:
        fault = Fault("match", str(error), match)
    except errors.InternalError as error:
        return Finding(leaf, unchecked=f"{match} cannot be fetched: {error}")
    return Finding(leaf, fault)


def _beyond_this_release(created: dict[str, object], games: Games) -> str | None:
    """A match that needs a plug-in, newer rules or a newer referee is no fault of the service's. It stays due."""
    data = created.get("data")
    game, rules = (data.get("game"), data.get("rules")) if isinstance(data, dict) else (None, None)
    if not isinstance(game, str) or not isinstance(rules, int):
        return None
    if game not in games:
        return f"install the game {game!r}"
    if isinstance(referee := member(data, "referee"), int) and referee > REFEREE:
        return f"install a release with version {referee} of the referee"
    return f"install a release with version {rules} of the rules of {game}" if rules > games[game].rules else None
