"""`scan`, `rehearse` on files, `from_log`, and older versions of the rules."""

import json
from dataclasses import replace

import pytest

from eonlog.games.kit import Sandbox
from eonlog.games.kit.conformance import Nonconformance, check_game
from eonlog.games.kit.conformance.trial import as_stored
from eonlog.referee.effects import RULINGS
from eonlog.testing import from_log
from tests.support import tally
from tests.support.command_line import run, saved
from tests.support.logs import GAME_IDS, GAMES, Play, short_log
from tests.support.tally import TALLY

HERE = __name__


def everyone_is_ready(state):
    return all(seat.ready for seat in state.seats)


def never(state):
    return False


@pytest.fixture
def logs(tmp_path):
    for game in ("epoch", "eons"):
        saved(short_log(game, seed=len(game)), tmp_path)
    return tmp_path


def test_scan_gives_the_first_event_after_which_the_function_is_true(tmp_path):
    play = Play.new("epoch").fill_seats()
    seq = play.play(until=lambda: everyone_is_ready(play.match.state)).match.seq
    saved(play.play(20).export(), tmp_path)
    saved(Play.new("epoch", seed=1).export(), tmp_path)
    found = run("scan", f"{HERE}:everyone_is_ready", tmp_path, "--json", status=1).stdout
    assert json.loads(found) == {"match": play.match.id, "seq": seq}
    assert run("scan", f"{HERE}:never", tmp_path).stdout == "Found in 0 of 2 matches.\n"


def test_scan_names_what_it_cannot_do(logs):
    assert "On a state of eons, operator:neg raises TypeError" in run("scan", "operator:neg", logs, status=2).stderr
    assert "1 of 1 match" in run("scan", "operator:truth", logs, "--game", "eons", status=1).stdout
    assert "no match of chess" in run("scan", "operator:truth", logs, "--game", "chess", status=2).stderr
    assert "No module named 'nowhere'" in run("scan", "nowhere:f", logs, status=2).stderr
    assert "not a function" in run("scan", "os:sep", logs, status=2).stderr


def test_a_file_that_cannot_be_read_is_named_and_the_rest_are_done(logs):
    assert "2 matches rehearsed, 0 of them unfinished: 2 passed, 0 failed." in run("rehearse", logs).stdout
    (logs / "bad.jsonl").write_text("{}")
    for command, done in ((["rehearse"], "2 passed"), (["scan", f"{HERE}:never"], "0 of 2")):
        result = run(*command, logs, status=2)
        assert "bad.jsonl is not an Eonlog export" in result.stderr
        assert done in result.stdout


@pytest.mark.parametrize("game", GAME_IDS)
def test_from_any_event_the_same_answers_give_the_same_effects(game, tmp_path):
    export = Play.new(game, rules=1).fill_seats().play(120).export()
    path = saved(export, tmp_path)
    for at in (4, len(export.records) // 2):
        box = from_log(path, at=at)
        assert box.setup.rules == 1
        for event in (record.event for record in export.records[at:] if record.event["type"] != "match_ended"):
            data = event["data"]
            given = box.act(event["seat"], data["action"], **data["args"]) if "action" in data else box.resolve()
            assert as_stored(given) == [each for each in event["effects"] if each["type"] not in RULINGS]
        assert box.state == from_log(path).state


def test_from_log_refuses_an_event_with_no_table_and_takes_another_version(tmp_path):
    path = saved(Play.new("epoch", rules=1).fill_seats().export(), tmp_path)
    for arguments, cause in (({"at": 2}, "had not started"), ({"at": 0}, "events 1 to 4"), ({"rules": 9}, "not 9")):
        with pytest.raises(ValueError, match=cause):
            from_log(path, **arguments)
    assert from_log(path, rules=2).state.setup.rules == 2


def test_an_older_version_is_played_in_a_sandbox_and_a_simulation():
    assert [Sandbox(GAMES["epoch"], 2, rules=rules).state.setup.rules for rules in (1, None)] == [1, 2]
    simulate = "simulate", "epoch", "--matches", 1, "--bots", "random", "--json"
    old, new = (json.loads(run(*simulate, *more).stdout) for more in (["--rules", 1], []))
    assert (old["rules"], new["rules"]) == (1, 2)
    assert old["length"] != new["length"]
    assert "the versions 1 to 2 of its rules, not 3" in run(*simulate, "--rules", 3, status=2).stderr


def test_check_game_finds_a_fault_that_only_an_older_version_has():
    def resolve(table):
        if table.state.setup.rules == 1:
            raise ZeroDivisionError
        tally.resolve(table)

    game = replace(TALLY, rules=3, resolve=resolve)
    assert check_game(game, 2, rules=2).matches
    with pytest.raises(Nonconformance, match=r"ZeroDivisionError.*rules 1"):
        check_game(game, 2)
