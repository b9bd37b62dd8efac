"""One match under code that has changed since it was played."""

from dataclasses import replace
from pathlib import Path

import pytest

from eonlog.events.canonical import digest
from eonlog.events.exports.reading import read_export
from eonlog.events.records import CorruptLog
from eonlog.games.kit import Answer
from eonlog.games.registry import Games
from eonlog.referee import commands, holds
from eonlog.referee.new_match import NewMatch
from eonlog.rehearsal import matches
from eonlog.rehearsal.matches import Kind, rehearse
from tests.support import tally
from tests.support.logs import GAME_IDS, GAMES, Play, agreed_logs, eventful
from tests.support.tally import TALLY

FROZEN = Path(__file__).parents[1] / "frozen"


def played(events=100, game=TALLY, seats=("open", "open")):
    pack = game.standard_pack
    return Play(NewMatch(game, pack, digest(pack.document), seats)).fill_seats().play(events)


def first_resolution(export):
    return next(record.seq for record in export.records if record.event["type"] == "phase_resolved")


def failure_under(export, **changes):
    return rehearse(export, Games([replace(TALLY, **changes)])).failure


def raising_in_turn(turn, function):
    def changed(first, *rest):
        if getattr(first, "state", first).turn == turn:
            raise KeyError("the hidden card")
        return function(first, *rest)

    return changed


@pytest.mark.parametrize("game", GAME_IDS)
def test_a_running_match_of_each_game_passes_and_so_does_its_fork(game):
    export = eventful(game).export()
    fork = Play.fork(export, len(export.records) - 1).fill_seats().play(2)
    fork.run(commands.cancel, "")
    assert [(each.failure, each.finished) for each in (rehearse(export, GAMES), rehearse(fork.export(), GAMES))] == [
        (None, False),
        (None, True),
    ]


def test_what_players_agree_on_passes_and_so_does_a_log_of_the_first_release():
    old = read_export((FROZEN / "age-of-eon/rules-1/cancelled.jsonl.gz").read_bytes())
    assert [rehearse(export, GAMES).failure for export in (*agreed_logs(), old)] == [None] * 3


def test_a_changed_rule_is_named_at_its_first_event_unless_the_version_is_raised():
    def resolve(table):
        table.emit(tally.Moved(0, tally.DONE, 1))
        tally.resolve(table)

    def by_version(table):
        (resolve if table.state.setup.rules > 1 else tally.resolve)(table)

    export = played().export()
    failure = failure_under(export, resolve=resolve)
    assert (failure.kind, failure.seq, failure.playing_on) == (Kind.DIFFERS, first_resolution(export), False)
    found = rehearse(export, Games([replace(TALLY, resolve=by_version, rules=2)]))
    assert (found.failure, found.older_rules) == (None, True)


@pytest.mark.parametrize("part", ["prompt", "view", "phase"])
def test_a_part_that_now_raises_is_named_with_its_line(part):
    export = played().export()
    failure = failure_under(export, **{part: raising_in_turn(2, getattr(TALLY, part))})
    assert (failure.kind, failure.seq) == (Kind.RAISES, first_resolution(export))
    assert "KeyError: 'the hidden card' (test_matches.py, line " in failure.detail


@pytest.mark.parametrize("method", ["apply", "tell"])
def test_an_effect_that_now_raises_is_named(method, monkeypatch):
    export = played().export()
    monkeypatch.setattr(tally.Moved, method, lambda *_: 1 // 0)
    failure = failure_under(export)
    assert (failure.kind, export.records[failure.seq - 1].event["type"]) == (Kind.RAISES, "action_taken")


def test_an_effect_that_the_game_no_longer_lists_is_named():
    assert "has no effect 'moved'" in failure_under(played().export(), effects=[tally.TurnBegan]).detail


@pytest.mark.parametrize("status", ["open", "running", "paused"])
def test_a_fault_that_no_stored_event_meets_is_found_by_playing_on(status):
    play = Play(NewMatch(TALLY, TALLY.standard_pack, digest(TALLY.standard_pack.document), ["open", "bot:standard"]))
    if status != "open":
        play.fill_seats().play(2)
    if status == "paused":
        play.run(commands.pause, "")
    assert failure_under(play.export()) is None
    failure = failure_under(play.export(), resolve=raising_in_turn(4, tally.resolve))
    assert (failure.kind, failure.seq, failure.playing_on) == (Kind.RAISES, play.match.seq, True)


def test_a_held_match_gets_the_move_that_raised_until_it_is_mended():
    def rarely_raising(table, seat, answer):
        if table.state.turn == 1 and not any(table.state.totals) and (seat, answer.args) == (1, {"number": 7}):
            raise KeyError
        tally.decide(table, seat, answer)

    play = played(0, replace(TALLY, decide=rarely_raising))
    assert failure_under(play.export(), decide=rarely_raising) is None, "bots miss it"
    move = 1, play.match.seats[1].question.id, Answer("add", {"number": 7})
    play.run(lambda draft: holds.run_or_hold(draft, lambda: commands.act(draft, *move)))
    assert "KeyError" in failure_under(play.export(), decide=rarely_raising).detail
    mended = rehearse(play.export(), Games([TALLY]))
    assert (mended.failure, mended.held) == (None, True)


def test_a_bot_that_is_gone_or_raises_is_found():
    export = played(0, seats=["open", "bot:standard"]).export()
    assert failure_under(export, bots={}).kind is Kind.DIFFERS
    faulty = replace(TALLY, bots={"standard": lambda sight, _: 1 // 0})
    assert "ZeroDivisionError" in rehearse(export, Games([faulty])).failure.detail


def test_a_game_or_a_version_that_is_missing_is_named():
    export = played(game=replace(TALLY, rules=2)).export()
    for games, cause in (([TALLY], "needs version 2"), ([], "ImportError")):
        failure = rehearse(export, Games(games, {"tally": "ImportError"})).failure
        assert failure.kind is Kind.NOT_INSTALLED
        assert cause in failure.detail


def test_rules_that_loop_for_ever_are_named(monkeypatch):
    def resolve(table):
        while True:
            pass

    export = played().export()
    monkeypatch.setattr(matches, "MOST_CPU_SECONDS", 0.3)
    failure = failure_under(export, resolve=resolve)
    assert (failure.seq, "TooSlow" in failure.detail) == (first_resolution(export), True)


def test_a_damaged_log_is_not_blamed_on_the_code():
    export = played().export()
    with pytest.raises(CorruptLog, match="at event 4"):
        rehearse(replace(export, records=[*export.records[:3], *export.records[4:]]), Games([TALLY]))
