"""A match's history from its export alone."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from eonlog.events.canonical import digest
from eonlog.events.exports.writing import Ancestor, Export
from eonlog.events.records import CorruptLog, Record
from eonlog.games.kit import Game, Pack
from eonlog.games.registry import Games
from eonlog.projections.matches.history import History, check_chain
from eonlog.referee.match import Match
from eonlog.referee.replay import match_before


class _ForkedFrom(msgspec.Struct):
    match: str
    seq: int


class StoredTerms(msgspec.Struct):
    """The terms in a log's first event that say which game, pack and parent are needed to replay it."""

    game: str
    pack_hash: str
    parent: _ForkedFrom | None = None


class _Created(msgspec.Struct):
    data: StoredTerms


def terms_in(match: str, records: Sequence[Record]) -> StoredTerms:
    try:
        return msgspec.json.decode(records[0].body, type=_Created).data
    except (IndexError, ValueError):
        raise CorruptLog(match, 1, "it is not the creation of a match") from None


def check_export(export: Export) -> str:
    """Check an export's chain and pack, as loading a stored log does. Gives the game's id."""
    check_chain(export.match, export.records)
    terms = terms_in(export.match, export.records)
    if digest(export.pack) != terms.pack_hash:
        raise CorruptLog(export.match, 1, "the pack is not the one that it was played with")
    return terms.game


def history_of(export: Export, games: Games) -> History:
    """Replay an export. Its signatures, and whether it kept to the rules, are for the verifier to check."""
    return History(blank_of(export, games), export.records)


def blank_of(export: Export, games: Games, rules: int | None = None) -> Match:
    """The match before its first event. If `rules` is given, it replaces the match's own version of the rules."""
    game, created = games[check_export(export)], export.records[0].event
    pack, forked_from = Pack(game.pack, export.pack), created["data"].get("parent")
    if rules is not None and rules != created["data"]["rules"]:
        if forked_from:
            raise ValueError("a fork has its parent's table, and so its parent's version of the rules")
        created["data"]["rules"] = game.rules_version(rules)
    parent = fork_point(export.match, forked_from, export.parents, game, pack) if forked_from else None
    return match_before(created, game, pack, parent)


def fork_point(
    fork: str, forked_from: Mapping[str, Any], ancestors: Sequence[Ancestor], game: Game[Any], pack: Pack[Any]
) -> Match:
    """A fork's parent, at the position from which the fork goes on."""
    missing = CorruptLog(fork, 1, "the match that it was forked from is missing, or has been changed")
    # Newest first: a log is believed only once it ends in the hash that its child's first event names.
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
