"""What an audit reads again and what it does not, and the logs that it and `export --all` keep."""

import gzip
import json

import pytest

from eonlog.auditor import fetching, listing, matches
from eonlog.auditor.keeping import KeptLogs
from eonlog.events.redis import redis_keys
from tests.support import ledgers
from tests.support.command_line import run
from tests.support.ledgers import entered, resigned_match
from tests.support.logs import short_log


@pytest.fixture
def rows_read(world, monkeypatch):
    """With pages of two rows."""
    counts, shaped = {}, fetching._shaped

    def counting(items, shape):
        rows = shaped(items, shape)
        name = shape.__name__
        counts[name] = counts.get(name, 0) + len(rows)
        return rows

    monkeypatch.setattr(listing, "time", lambda: world.clock() / 1000)
    monkeypatch.setattr(fetching, "PAGE", 2)
    monkeypatch.setattr(fetching, "_shaped", counting)
    return counts


def a_day_apart(world, count):
    found = []
    for _ in range(count):
        world.clock.advance(86_400)
        found += entered(world, 1)
    return found


def logs_in(folder):
    return {path.name: gzip.decompress(path.read_bytes()) for path in folder.iterdir()}


def test_a_later_run_reads_what_is_new_and_one_page_of_the_rest(world, auditor, rows_read):
    a_day_apart(world, 6)
    for _ in range(6):
        world.service.operators_log.note("secrets_read", {"match": "m_a"})
    auditor.run()
    a_day_apart(world, 1)
    rows_read.clear()
    assert auditor.run("--recheck", "0")["verified"] == 1
    assert rows_read == {
        "_ListedTournament": 0,
        "TournamentRuling": 0,
        "Key": 1,
        "_Entry": 1,
        "Listed": 2,
        "_ListPage": 1,
        "LogRecord": 1 + 2,
        "LookEntry": 0,
        "Rewind": 0,
    }
    rows_read.clear()
    auditor.run("--all")
    assert rows_read == {
        "Key": 1,
        "_Entry": 7,
        "Listed": 7,
        "LogRecord": 7,
        "LookEntry": 6,
        "Rewind": 0,
        "_ListedTournament": 0,
        "TournamentRuling": 0,
    }


def test_a_pass_through_the_list_finds_an_old_match_that_is_gone(world, auditor, rows_read):
    victim = a_day_apart(world, 5)[1]
    auditor.run()
    ledgers.delete_log(world, victim)
    ledgers.unlist(world, victim)
    auditor.run("--recheck", "0")
    assert auditor.faults("--recheck", "0") == [("deleted", victim, None)]


def test_a_pass_through_the_operators_log_finds_an_old_edit(world, auditor, rows_read):
    for number in range(2, 7):
        world.service.operators_log.note("secrets_read", {"match": f"m_{number}"})
    auditor.run()
    key = redis_keys.log(redis_keys.OPERATORS_LOG)
    entries = world.redis.xrange(key)
    world.redis.delete(key)
    for at, entry in entries:
        world.redis.xadd(key, entry | {b"event": entry[b"event"].replace(b"m_4", b"m_x")}, id=at)
    auditor.run(), auditor.run()
    assert auditor.faults() == [("operators_log", None, 4)]


def test_a_state_from_the_release_is_read_on_from(world, auditor):
    entered(world, 2)
    auditor.run()
    released = ("format", "keys", "checkpoint", "operators_log", "faults", "recheck_from", "unverified", "leaves")
    state = json.loads(auditor.state.read_text())
    auditor.state.write_text(json.dumps({name: state[name] for name in released}))
    entered(world, 1)
    assert auditor.run()["verified"] == 1


@pytest.mark.slow
def test_matches_are_judged_on_several_cores(world, auditor, monkeypatch):
    monkeypatch.setattr(matches, "MATCHES_A_PROCESS", 2)
    monkeypatch.setattr(matches, "usable_cores", lambda: 2)
    victim = entered(world, 12)[7]
    ledgers.delete_log(world, victim)
    report = auditor.run(status=1)
    assert (report["verified"], [fault["match"] for fault in report["faults"]]) == (12, [victim])


def test_an_operator_exports_unfinished_matches_until_their_finished_logs_take_their_place(world, auditor, tmp_path):
    match, players = world.start()
    operator, folder = world.staff("operator"), tmp_path / "exported"
    export = "export", "--all", folder, "--unfinished", "--token"
    assert "needs an operator's" in run(*export, auditor.token, status=2).stderr
    for _ in range(2):
        world.play(match, players, moves=1)
        assert "Unfinished matches: 1 fetched" in run(*export, operator.token).stdout
        assert logs_in(folder) == {f"{match}.unfinished.jsonl.gz": operator.get(f"/v1/matches/{match}/export").data}
    players[0].ok("POST", f"/v1/matches/{match}/resign")
    run(*export, operator.token)
    assert list(logs_in(folder)) == [f"{match}.jsonl.gz"]


def test_export_all_and_keep_fetch_the_same_and_only_what_is_lacking(world, auditor, tmp_path):
    imported = short_log("age-of-eon")
    world.service.importer.import_match(imported, imported.keys.values())
    private, _ = resigned_match(world, visibility="private")
    [public] = entered(world, 1)
    world.start()
    exported, kept = tmp_path / "exported", tmp_path / "kept"
    assert "2 fetched, 0 there already" in run("export", "--all", exported).stdout
    assert "1 fetched, 2 there already" in run("export", "--all", exported, "--token", auditor.token).stdout
    client = auditor.client(token=auditor.token)
    assert logs_in(exported) == {f"{each}.jsonl.gz": client.export(each) for each in (imported.match, private, public)}
    auditor.run()
    assert auditor.run("--keep", kept, "--recheck", "0")["kept"] == 3
    assert logs_in(kept) == logs_in(exported)
    (kept / f"{public}.jsonl.gz").write_bytes(b"evidence")
    assert auditor.run("--keep", kept)["kept"] == 0
    assert (kept / f"{public}.jsonl.gz").read_bytes() == b"evidence"


def test_export_all_names_a_match_that_it_cannot_fetch_and_goes_on(world, auditor, tmp_path):
    first, lost, last = entered(world, 3)
    world.run_tasks()
    ledgers.delete_log(world, lost)
    assert lost in run("export", "--all", tmp_path / "logs", status=2).stderr
    assert set(logs_in(tmp_path / "logs")) == {f"{first}.jsonl.gz", f"{last}.jsonl.gz"}
    for line in ([], [first, "--all", tmp_path / "logs"]):
        assert "either a MATCH, or --all" in run("export", *line, status=2).stderr


def test_a_matchs_id_cannot_lead_out_of_the_folder(tmp_path):
    KeptLogs(tmp_path / "logs").keep("../m_a", b"log")
    assert [path.parent for path in tmp_path.rglob("*.gz")] == [tmp_path / "logs"]
