"""`eonlog tables` and `eonlog sql`."""

import gzip
import json
import shutil
import sys
from dataclasses import replace

import pytest

from eonlog.analysis import tables
from eonlog.analysis.rows import rows_of
from eonlog.analysis.schema import TABLES, columns
from eonlog.events.exports.reading import UnreadableExport
from eonlog.referee import commands, proposals
from eonlog.referee.match import ProposalKind
from tests.docs.examples import ROOT
from tests.support.command_line import run, saved
from tests.support.forgery import change, edited, events_of, first, places, resigned
from tests.support.logs import GAME_IDS, Play, short_log


def test_the_files_have_the_documented_columns(ask):
    for table in TABLES:
        assert [row[:2] for row in ask(f"DESCRIBE {table}")] == [(each.name, each.type) for each in columns(table)]


def test_every_event_and_effect_is_there_as_the_log_has_it(ask, club_logs):
    events = sorted((event for log in club_logs for event in events_of(log)), key=lambda e: (e["match"], e["seq"]))
    assert ask("SELECT match, seq, epoch_ms(time), type, seat, data FROM events ORDER BY match, seq") == [
        (e["match"], e["seq"], e["at"], e["type"], e["seat"], e["data"]) for e in events
    ]
    assert ask("SELECT type, fields, secret_fields, seen_by FROM effects ORDER BY match, seq, number") == [
        (each["type"], each["public"] | each.get("secret", {}), sorted(each.get("secret", ())), each.get("seen_by"))
        for event in events
        for each in event["effects"]
    ]


@pytest.mark.parametrize("game", GAME_IDS)
def test_seats_follow_who_left_timed_out_returned_and_resigned(game):
    log = short_log(game)
    rows = rows_of(log.to_bytes())
    assert [(s.player, s.won, s.resigned, s.stand_in) for s in rows.seats] == [
        ("p_0", True, False, False),
        ("p_1", False, True, False),
    ]
    assert rows.seats[0].timeouts >= 3
    assert [row.player for row in rows.events if row.type == "player_left"] == ["p_early"]


def test_bots_forks_and_unfinished_matches(ask, club_logs, tmp_path):
    fork = Play.fork(club_logs[0], 10, ("open", "bot:random")).fill_seats().play(3).export()
    query = "SELECT parent, ended_at, reason, player, bot, won FROM matches JOIN seats USING (match) ORDER BY seat"
    assert ask(query, saved(fork, tmp_path)) == [
        (club_logs[0].match, None, None, "p_0", None, None),
        (club_logs[0].match, None, None, None, "random", None),
    ]


def test_a_filled_seat_and_a_move_that_was_taken_back():
    play = Play.new("age-of-eon", takebacks=True)
    play.run(commands.join, "p_0")
    play.run(commands.fill, "random")
    play.play(12).play(until=play.asked_players)
    kept = play.match.seq
    play.answer(0)
    undone = play.match.seq
    play.run(proposals.propose, 0, ProposalKind.TAKE_BACK)
    rows = rows_of(play.play(3).export().to_bytes())
    assert [seat.bot for seat in rows.seats] == [None, "random"]
    assert [row.seq for row in rows.events if row.taken_back] == [kept + 1] == [undone]
    assert {row.seq for row in rows.effects if row.taken_back} == {undone}


def test_the_released_logs_are_taken(ask):
    frozen = sorted((ROOT / "tests" / "frozen").glob("*/rules-1/rules.jsonl.gz"))
    assert len(frozen) == len(GAME_IDS)
    for path in frozen:
        events = gzip.decompress(path.read_bytes()).count(b"\n") - 1
        assert ask("SELECT referee, reason, events FROM matches", path) == [(1, "rules", events)]


def test_unknown_games_events_and_effects_are_taken(ask, club_logs, tmp_path):
    events = events_of(club_logs[1])
    events[0]["data"]["game"] = "go"
    first(events, "action_taken").update(
        type="winked", data={"at": 1}, effects=[{"type": "x", "public": {"seat": "N"}}]
    )
    query = (
        "SELECT e.game, e.type, data, f.seat, fields FROM events e JOIN effects f USING (match, seq) WHERE f.type = 'x'"
    )
    path = saved(resigned(club_logs[1], events), tmp_path)
    assert ask(query, path) == [("go", "winked", {"at": 1}, None, {"seat": "N"})]
    assert "'go' is not installed" in run("screen", path).stderr


def test_no_value_in_a_chained_log_raises_anything_else(club_logs):
    log = replace(club_logs[1], records=[*club_logs[1].records[:2], club_logs[1].records[-1]], pack={})
    refused = 0
    for path in places(events_of(log)):
        if len(path) > 1 and path[1] not in ("seq", "prev", "salt"):
            events = events_of(log)
            change(events, path, lambda value: 2**50 if isinstance(value, int | None) else [])
            try:
                rows_of(resigned(log, events).to_bytes())
            except UnreadableExport:
                refused += 1
    assert refused > 20


def test_a_damaged_file_is_named_and_the_rest_go_on(ask, club_logs, tmp_path):
    sound, other = club_logs[1], club_logs[2]
    saved(sound, tmp_path)
    saved(edited(other, other.records[4].event | {"at": 1}), tmp_path, "edited.jsonl")
    (tmp_path / "cut.jsonl.gz").write_bytes(gzip.compress(other.to_bytes())[:-99])
    (tmp_path / "gone.jsonl").symlink_to("nowhere")
    result = run("tables", tmp_path, "--out", tmp_path / "out", "--json", status=2)
    assert len(json.loads(result.stdout)["left_out"]) == 3
    for cause in ("edited.jsonl is damaged at event 5", "cut.jsonl.gz is cut short", "gone.jsonl cannot be read"):
        assert cause in result.stderr
    assert ask("SELECT match FROM matches", tmp_path / "out") == [(sound.match,)]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == sorted(f"{name}.parquet" for name in TABLES)
    before = (tmp_path / "out" / "events.parquet").read_bytes()
    assert "no match" in run("tables", tmp_path / "cut.jsonl.gz", "--out", tmp_path / "out", status=2).stderr
    assert (tmp_path / "out" / "events.parquet").read_bytes() == before


@pytest.mark.parametrize("files_a_batch", [1, 50])
def test_a_match_counts_once_by_its_longest_log(ask, club_logs, tmp_path, monkeypatch, files_a_batch):
    monkeypatch.setattr(tables, "_FILES_A_BATCH", files_a_batch)
    log = club_logs[1]
    begun, whole = saved(replace(log, records=log.records[:5]), tmp_path, "a.jsonl"), saved(log, tmp_path, "b.jsonl")
    events = events_of(log)
    events[-1]["salt"] = "0" * 32
    result = run(
        "sql", "--csv", "SELECT hash FROM events", begun, whole, saved(resigned(log, events), tmp_path), status=2
    )
    assert result.stdout.split() == ["hash", *(record.hash for record in log.records)]
    assert f"has another log of {log.match} than {whole}" in result.stderr


def test_tables_take_in_new_logs_in_place(ask, club_logs, club_tables, tmp_path):
    folder = shutil.copytree(club_tables, tmp_path / "tables")
    new = Play.new("age-of-eon").export()
    run("tables", folder, saved(new, tmp_path), saved(club_logs[1], tmp_path), "--out", folder)
    assert dict(ask("SELECT match, count(*) FROM events GROUP BY ALL", folder)) == {
        log.match: len(log.records) for log in (*club_logs, new)
    }
    assert ask("SELECT count(*) FROM matches", folder, folder / ".." / "tables", club_tables) == [(5,)]
    (folder / "seats.parquet").write_bytes(b"PAR1")
    assert "seats.parquet is damaged" in run("sql", "SELECT 1", folder, status=2).stderr


@pytest.mark.slow
def test_many_files_are_converted_on_several_cores(ask, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_FILES_A_BATCH", 2)
    monkeypatch.setattr(tables, "usable_cores", lambda: 2)
    logs = [Play.new("age-of-eon", seed=seed).fill_seats().play(seed).export() for seed in range(9)]
    for log in logs:
        saved(log, tmp_path)
    counts = dict(ask("SELECT match, count(*) FROM events GROUP BY ALL", tmp_path))
    assert counts == {log.match: len(log.records) for log in logs}


def test_values_keep_their_types_and_text_stays_text(club_tables):
    query = """SELECT -2 AS n, 1.5 AS n, 'nan'::DOUBLE AS x, TIMESTAMPTZ '2027-01-02 04:04:05+01' AS t, [1] AS l,
        '=1' || chr(27) || chr(155) AS s, NULL AS z"""
    assert json.loads(as_json := run("sql", "--json", query, club_tables).stdout) == {
        "n": -2, "n_1": 1.5, "x": None, "t": "2027-01-02T03:04:05.000Z", "l": [1], "s": "=1\x1b\x9b", "z": None,
    }  # fmt: skip
    as_csv = run("sql", "--csv", "-", club_tables, input=b"\xef\xbb\xbf" + query.encode() + b";\r\n").stdout
    assert as_csv.splitlines() == ["n,n,x,t,l,s,z", r"-2,1.5,nan,2027-01-02 03:04:05+00,[1],'=1\x1b\x9b,"]
    assert (as_json + run("sql", query, club_tables, color=True).stdout).replace("\n", "").isprintable()
    lines = run("sql", "SELECT game, count(*) AS played FROM matches GROUP BY ALL ORDER BY ALL", club_tables).stdout
    assert lines.splitlines() == [
        "game        played",
        "----------  ------",
        "age-of-eon       3",
        "epoch            1",
    ]


def test_bad_usage_names_its_cause(club_tables, tmp_path):
    assert '"nonsense" not found' in run("sql", "SELECT nonsense FROM seats", club_tables, status=2).stderr
    assert "holds no tables" in run("sql", "SELECT 1", tmp_path, status=2).stderr
    assert "Give the folder" in run("sql", "SELECT 1", club_tables / "seats.parquet", status=2).stderr
    assert "not both" in run("sql", "SELECT 1", club_tables, "--csv", "--json", status=2).stderr


@pytest.mark.parametrize("line", [("tables", "x", "--out", "y"), ("sql", "SELECT 1", "x"), ("screen", "x")])
def test_without_the_extra_each_command_says_what_to_install(line, monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    assert "pip install 'eonlog[analysis]'" in run(*line, status=2).stderr
