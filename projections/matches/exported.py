"""A match's history from its export alone."""

from collections.abc import Mapping, Sequence
from typing import Any

from eonlog.events.canonical import digest
from eonlog.events.exports.writing import Ancestor, Export
from eonlog.events.records import CorruptLog
from eonlog.games.kit import Game, Pack
from eonlog.games.registry import Games
from eonlog.projections.matches.history import History, check_chain
from eonlog.referee.match import Match
from eonlog.referee.replay import match_before


def history_of(export: Export, games: Games) -> History:
    """It checks the chain and the pack, as a stored log's loading does. Signatures and rules are the verifier's."""
    check_chain(export.match, export.records)
    created = export.records[0].event
    game, forked_from = games[created["data"]["game"]], created["data"].get("parent")
    if digest(export.pack) != created["data"]["pack_hash"]:
        raise CorruptLog(export.match, 1, "the pack is not the one that it was played with")
    pack = Pack(game.pack, export.pack)
    parent = fork_point(export.match, forked_from, export.parents, game, pack) if forked_from else None
    return History(match_before(created, game, pack, parent), export.records)


def fork_point(
    fork: str, forked_from: Mapping[str, Any], ancestors: Sequence[Ancestor], game: Game[Any], pack: Pack[Any]
) -> Match:
    """A fork's parent, at the position from which the fork goes on."""
    missing = CorruptLog(fork, 1, "the match that it was forked from is missing, or has been changed")
    # Newest first: each log is pinned by its child's first event before anything in it is believed.
    logs = []
    named: Mapping[str, Any] | None = forked_from
    for ancestor in reversed(ancestors):
        try:
            check_chain(ancestor.match, records := ancestor.records)
        except CorruptLog:
            raise missing from None
        if not (named and records and records[-1].hash == named["hash"]):
            raise missing
        logs.append(records)
        named = records[0].event["data"].get("parent")
    if named:
        raise missing
    parent = None
    for records in reversed(logs):
        parent = History(match_before(records[0].event, game, pack, parent), records).match
    if parent is None:
        raise missing
    return parent
