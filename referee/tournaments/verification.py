"""Checks a tournament's log against those of its matches, and works out the standings again."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import msgspec

from eonlog.events.exports.writing import Export
from eonlog.referee.tournaments import pairing
from eonlog.referee.tournaments.deals import check_entries, is_as_entered
from eonlog.referee.tournaments.replay import apply_event, tournament_before
from eonlog.referee.tournaments.results import PlayedTable, may_close
from eonlog.referee.tournaments.state import EXPIRES_AFTER_MS, VERSION, OutOfOrder, Round, Table, Tournament
from eonlog.referee.verification import seals
from eonlog.referee.verification.verdict import CheckName, Fault, NeedsUpgrade, Verdict


def verify_tournament(
    export: Export,
    played: Mapping[str, PlayedTable],
    *,
    keys: Iterable[str] | None = None,
    allow_unfinished: bool = False,
    player_keys: Mapping[str, str] | None = None,
) -> tuple[Verdict, Tournament | None]:
    """`played` has the matches that passed their own checks. The tournament is given only if all is well."""
    verdict, records = Verdict(export.match, len(export.records)), export.records
    try:
        seals.check_chain(export.match, records)
        verdict.passed.add(CheckName.CHAIN)
        seals.check_signatures(export.match, records, seals.by_id(export.keys.values() if keys is None else keys))
        verdict.passed.add(CheckName.SIGNATURES)
        tournament = _refold(export)
        verdict.passed.add(CheckName.ROUNDS)
        if tournament.terms.strict:
            check_entries(tournament.id, records, player_keys or {})
            verdict.passed.add(CheckName.PLAYERS)
        for each in tournament.rounds:
            for table in (deal for last in each.tables for deal in (*last.replaced, last)):
                is_played = table.result and not table.is_given_up
                if is_played and (cause := _against_match(tournament, each, table, played.get(table.match))):
                    raise Fault(CheckName.RESULTS, table.decided_at, f"{table.match} {cause}.")
        verdict.passed.add(CheckName.RESULTS)
        if tournament.terms.version >= 2:  # After the results, since a false one makes later pairings look wrong.
            _refold(export, pairs_again=True)
        if tournament.ended_at is not None:
            verdict.passed.add(CheckName.ENDING)
        elif not allow_unfinished:
            cause = "The log stops here: the tournament is unfinished, or the log's tail has been cut."
            raise Fault(CheckName.ENDING, len(records), cause)
    except Fault as fault:
        verdict.fail(fault)
        return verdict, None
    return verdict, tournament


def _refold(export: Export, *, pairs_again: bool = False) -> Tournament:
    seq = 1
    try:
        _check_version(export.records[0].event["data"])
        tournament = tournament_before(export.records[0].event)
        for record in export.records:
            seq, event = record.seq, record.event
            at = msgspec.convert(event["at"], int)
            if event["type"] == "tournament_expired" and at < tournament.at + EXPIRES_AFTER_MS:
                raise OutOfOrder("The tournament was declared expired before its time.")
            _check_length(tournament, event["type"], event["data"])
            apply_event(tournament, event, record.hash)
            if pairs_again and event["type"] == "round_paired":
                _check_pairing(tournament)
    except OutOfOrder as error:
        raise Fault(CheckName.ROUNDS, seq, str(error)) from None
    except (ValueError, LookupError, TypeError, ArithmeticError):
        raise Fault(CheckName.ROUNDS, seq, "The event does not hold what one of its type must.") from None
    return tournament


def _check_version(terms: object) -> None:
    """Before the other terms are read, since a later version may have changed them."""
    version = msgspec.convert(msgspec.convert(terms, dict[str, object]).get("version", 1), int)
    if not 1 <= version <= VERSION:
        cause = f"The tournament is of version {version}. This Eonlog has 1 to {VERSION}."
        raise (NeedsUpgrade if version > 0 else Fault)(CheckName.ROUNDS, 1, cause)


def _check_length(tournament: Tournament, event_type: str, data: dict[str, object]) -> None:
    """Or whoever signs the log could stop it, or play on, until their favourite led."""
    if event_type == "tournament_started":
        if data["rounds"] != pairing.rounds_for(tournament.terms, len(tournament.players)):
            raise OutOfOrder("The number of rounds is not the one that follows from the terms and the players.")
    elif event_type == "round_paired" and not pairing.has_another_round(tournament):
        raise OutOfOrder("The tournament should have ended before this round.")
    elif event_type == "tournament_ended" and not tournament.cancelled and pairing.has_another_round(tournament):
        raise OutOfOrder("The tournament has a round left to play.")


def _check_pairing(tournament: Tournament) -> None:
    """Or whoever signs the log could choose their favourite's opponents, seats and byes."""
    if len(tournament.players) > pairing.MOST_PLAYERS[tournament.terms.system]:
        raise OutOfOrder("The tournament has more players than its system allows.")
    *before, paired = tournament.rounds
    if pairing.pair(replace(tournament, rounds=before)) != ([table.players for table in paired.tables], paired.byes):
        raise OutOfOrder("The tables, seats or byes are not those that the rules of pairing give.")


def _against_match(tournament: Tournament, played_in: Round, table: Table, match: PlayedTable | None) -> str | None:
    if match is None:
        return "decided this table, and no finished log of it that passes is among the files"
    terms, asked = match.terms, tournament.terms
    if (terms.get("tournament"), terms.get("reserved")) != (tournament.id, table.players):
        return "was not created for this table's players"
    if (terms["game"], terms["clock"], terms["options"]) != (asked.game, asked.clock, asked.options):
        return "was not played on the tournament's terms"
    if asked.version >= 2 and (terms["pack"], terms["pack_hash"]) != (asked.pack, asked.pack_hash):
        return "was not played with the tournament's pack"
    if not is_as_entered(tournament, table, terms):
        return "was not dealt from the keys and links that its players' entries make due"
    result = match.result(table.players, asked.version)
    if tournament.must_deal_again(table, result.absent):
        if any(table is last for last in played_in.tables):
            return "had enough players to be dealt again, and was not"
        result = replace(result, winners=[])
    if result != table.result:
        return "did not end as the tournament's log says"
    withdrawn = [player for player, seq in tournament.withdrawn.items() if seq < table.decided_at]
    deadline = (table.dealt_again_at or played_in.started_at or 0) + 1000 * asked.check_in_seconds
    if not may_close(result.absent, withdrawn, match.ended_at, deadline):
        return "was closed while its players still had time to sit down"
    return None
