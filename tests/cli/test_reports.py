"""`verify --html` and `audit --html`."""

import json
from html.parser import HTMLParser

import pytest

from eonlog.cli import remote
from eonlog.cli.reports.auditing import audit_page
from eonlog.cli.reports.page import Result
from eonlog.cli.reports.verification import WORDINGS, verification_page
from eonlog.referee import commands
from eonlog.referee.verification import CheckName
from tests.support import ledgers
from tests.support.auditors import Auditor
from tests.support.command_line import run, saved
from tests.support.cups import Cup
from tests.support.forgery import edited
from tests.support.logs import KEY, Play, short_log


class Read(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.parts = set(), set(), []
        self.feed(path.read_text("utf-8"))
        self.text = " ".join(" ".join(self.parts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.parts.append(data)


@pytest.fixture
def page(tmp_path):
    return tmp_path / "report.html"


def test_a_sound_log(tmp_path, page):
    path = saved(short_log("age-of-eon"), tmp_path)
    run("verify", path, "--key", KEY.public_key, "--html", page)
    text = Read(page).text
    for said in ("passes every check", "Won by seat 0; ended by resignation", "What this does not prove"):
        assert said in text
    assert f"Passed {WORDINGS['rules'].claim}" in text
    assert not any(word in text for word in ("Failed", "Not checked", "anyone could have made the file"))
    run("verify", path, "--html", page, status=2)
    assert ("Anyone could have made this record" in Read(page).text, "Passed" in Read(page).text) == (True, False)
    run("verify", path, "--any-key", "--html", page)
    assert "anyone could have made the file" in Read(page).text


def test_a_failure_says_where_and_what_was_not_reached(tmp_path, page):
    log = short_log("age-of-eon")
    run("verify", saved(edited(log, log.records[8].event | {"seat": 7}), tmp_path), "--html", page, status=1)
    text = Read(page).text
    assert f"Event 9 of match {log.match}" in text
    assert WORDINGS["chain"].failure in text
    assert f"Not checked {WORDINGS['rules'].claim}" in text
    assert "passes" not in text


def test_a_tournament_with_its_matches(real_world, tmp_path, page):
    cup = Cup(real_world, 2, game="age-of-eon")
    cup.finish()
    folder = cup.save(tmp_path / "logs")
    run("verify", folder, "--keyring", real_world.service.keyring.path, "--html", page)
    text = Read(page).text
    assert "All 2 records pass" in text
    assert f"The standings of {cup.id} Rank Player Points Buchholz Sonneborn-Berger Note 1 {cup.creator.id} 1" in text
    assert "not checked" not in text.lower().replace("not checked 0", "")
    run("verify", folder / f"{cup.id}.jsonl", "--html", page, status=1)
    assert WORDINGS["results"].failure in Read(page).text
    assert run("sql", "--csv", "SELECT count(*) AS n FROM matches", folder).stdout.split() == ["n", "1"]


def test_a_look_at_a_tournaments_table_is_in_the_reports_of_both(real_world, tmp_path, page):
    cup, operator = Cup(real_world, 2, game="age-of-eon"), real_world.staff("operator")
    [table] = cup.tables()
    cup.sit(table)
    seq = operator.match(table["match"], "?as=all")["seq"]
    cup.finish()
    line = ["verify", cup.save(tmp_path / "logs"), "--keyring", real_world.service.keyring.path]
    reports = [json.loads(each) for each in run(*line, "--json").stdout.splitlines()]
    assert [(each["looks"], each["looked"][0]["seq"]) for each in reports] == [(1, seq)] * 2
    told = run(*line, "--html", page).stdout
    assert told.count(f"{operator.id} looked at the secrets of {table['match']}") == 2
    assert f"{table['match']} {seq} {operator.id}" in Read(page).text
    assert all("Someone who reads Redis or a backup leaves no mark" in text for text in (told, Read(page).text))


def test_a_match_that_is_too_old_to_mark_looks_is_not_said_to_have_had_none(tmp_path, page):
    path = saved(Play.new("age-of-eon", referee=2).fill_seats().export(), tmp_path)
    assert "looks: unknown" in run("verify", path, "--allow-unfinished", "--any-key", "--html", page).stdout
    assert "Looks by operators Unknown" in Read(page).text


def test_an_unreadable_file_or_a_stray_receipt_is_never_a_pass(tmp_path, page):
    run("verify", tmp_path / "none", "--html", page, status=2)
    assert "could not be checked" in Read(page).text
    other, receipt = Play.new("eons", seed=2).export(), tmp_path / "receipt"
    receipt.write_text(json.dumps(other.records[0].receipt(other.match)))
    run("verify", saved(short_log("age-of-eon"), tmp_path), "--receipt", receipt, "--html", page, status=1)
    assert "A record is missing" in Read(page).text


def test_players_text_stays_text_and_the_page_fetches_nothing(tmp_path, page):
    play = Play.new("age-of-eon")
    play.run(commands.join, "p_<i>", '</td><img src="x" onerror="y">\u202e')
    run("verify", saved(play.export(), tmp_path, "<script>.jsonl"), "--allow-unfinished", "--any-key", "--html", page)
    read = Read(page)
    assert '</td><img src="x" onerror="y">\\u202e' in read.text
    assert not read.tags & {"script", "img", "i", "link"}
    assert not read.attributes & {"src", "href"}


def test_the_page_cannot_take_a_logs_place(tmp_path):
    log = short_log("age-of-eon")
    one, other = saved(log, tmp_path, "a.jsonl"), saved(log, tmp_path, "b.jsonl")
    assert "not a name for a page" in run("verify", "--html", one, other, status=2).stderr
    assert one.read_bytes() == log.to_bytes()
    assert "folder is missing" in run("verify", one, "--html", tmp_path / "none" / "a.html", status=2).stderr


def test_every_check_has_plain_words_and_an_unknown_one_is_still_shown():
    assert set(CheckName) <= set(WORDINGS)
    fault = {"name": "new", "ok": False, "seq": 3, "detail": "Why."}
    report = {"file": "a", "match": "m_a", "ok": False, "checks": [fault], "fault": fault}
    page = verification_page([report, report], [], [], has_key=True)
    assert (page.headline, page.checks[-1].name, page.checks[-1].result) == (
        "2 of 2 records fail",
        "new",
        Result.FAILED,
    )


def test_an_audit_shows_what_passed_failed_and_was_not_reached(real_world, tmp_path, page, monkeypatch):
    auditor = Auditor(real_world, tmp_path / "audit.json")
    monkeypatch.setattr(remote, "Client", auditor.client)
    victim = ledgers.entered(real_world, 2)[0]
    auditor.run("--html", page)
    assert "found no fault" in Read(page).text
    assert "Not checked Since the last audit" in Read(page).text
    auditor.cut_at = "/export"
    auditor.run("--html", page, status=2)
    for said in ("could not be completed", "Passed Since the last audit", "Not checked Each match that"):
        assert said in Read(page).text
    auditor.cut_at = None
    ledgers.rewrite_ledger(real_world, ledgers.entries_of(real_world)[1:])
    auditor.run("--html", page, status=1)
    for said in (f"Match {victim}", "has been removed", "Failed Since the last audit", "What the service signed"):
        assert said in Read(page).text


def test_the_services_password_is_left_out():
    report = {name: [] for name in ("faults", "incomplete", "notices", "looks", "rewinds", "rulings")}
    report |= {"size": 0, "verified": 0, "rechecked": 0}
    assert audit_page(report, "https://ada:se@cret@eon.example/a", (), 0).facts["Service"] == "https://eon.example/a"
