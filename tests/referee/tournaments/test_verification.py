"""`eonlog verify` on a tournament: an honest one, and forgeries by someone who has the signing key."""

import json
import shutil
from dataclasses import replace

import fakeredis
import pytest

from eonlog.events.exports.reading import read_export
from eonlog.games.registry import installed_games
from eonlog.referee.tournaments import pairing
from eonlog.referee.tournaments.results import PlayedTable
from eonlog.referee.tournaments.verification import verify_tournament
from eonlog.referee.verification import verify
from tests.support.command_line import run
from tests.support.cups import Cup
from tests.support.forgery import change, edited, events_of, failures, first, places, resigned
from tests.support.world import World


class Honest:
    """Three players and two rounds: a win, a no-show, and two byes."""

    def __init__(self, folder):
        world = World(fakeredis.FakeRedis(), folder)
        cup = Cup(world, 3, game="age-of-eon", check_in_seconds=60)
        (table,) = cup.tables()
        cup.let_win(table, table["players"][0])
        (table,) = cup.tables()
        cup.sit(table, table["players"][:1])
        world.clock.advance(60)
        self.shown, self.folder, self.key = cup.shown(), cup.save(folder / "logs"), world.service.keyring.signing_key
        self.file = self.folder / f"{cup.id}.jsonl"
        self.export = read_export(self.file.read_bytes())
        matches = [read_export(file.read_bytes()) for file in self.folder.glob("m_*")]
        self.played = {
            each.match: PlayedTable.of(verify(each, installed_games()).final, each.records) for each in matches
        }

    def failures(self, export, played=None):
        return failures(verify_tournament(export, played or self.played, keys=[self.key.public_key])[0].checks)

    def forged(self, edit):
        events = events_of(self.export)
        edit(events)
        return self.failures(resigned(self.export, events, self.key))


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    return Honest(tmp_path_factory.mktemp("cup"))


@pytest.fixture(autouse=True)
def in_one_process(monkeypatch):
    monkeypatch.setattr("eonlog.cli.commands.verify.usable_cores", lambda: 1)


def test_verify_works_out_the_standings_that_the_service_shows(honest, tmp_path):
    report = json.loads(run("verify", honest.folder, "--json", "--key", honest.key.public_key).stdout.splitlines()[-1])
    assert [check["name"] for check in report["checks"]] == ["chain", "signatures", "rounds", "results", "ending"]
    assert report["standings"] == [
        each | {"player": {"id": each["player"]["id"]}} for each in honest.shown["standings"]
    ]
    assert b"The Cup" not in honest.file.read_bytes()

    told = run("verify", honest.folder, "--key", honest.key.public_key, "--html", tmp_path / "page.html").stdout
    page = (tmp_path / "page.html").read_text()
    assert "3 of 3 logs pass" in told and "withdrawn" in told and "not checked" not in page
    assert all(each["player"]["id"] in text for each in honest.shown["standings"] for text in (told, page))


def test_a_result_is_not_believed_without_a_sound_log_of_its_match(honest, tmp_path):
    assert "fails the check `results`" in run("verify", honest.file, "--html", tmp_path / "page.html", status=1).stdout
    copy = shutil.copytree(honest.folder, tmp_path / "copy")
    match = next(copy.glob("m_*"))
    match.write_bytes(match.read_bytes().replace(b'"game":"age-of-eon"', b'"game":"epoch"'))
    assert f"{match.stem} decided this table" in run("verify", copy, status=1).stdout


def test_a_change_without_the_key_is_found(honest):
    event = first(events_of(honest.export), "table_decided")
    event["data"]["winners"] = []
    assert honest.failures(edited(honest.export, event)) == {"chain": event["seq"]}
    assert honest.failures(resigned(honest.export, events_of(honest.export))) == {"signatures": 1}


def decided(events, nth=0):
    return [event for event in events if event["type"] == "table_decided"][nth]["data"]


def paired(events):
    return first(events, "round_paired")["data"]


def stop_after_one_round(events):
    del events[events.index(first(events, "table_decided")) + 1 : -1]


FORGERIES = {
    "the loser wins": (
        "results",
        lambda events: decided(events).update(winners=paired(events)["tables"][0]["players"][1:]),
    ),
    "another ending": ("results", lambda events: decided(events).update(hash="0" * 64)),
    "the absent stays in": ("results", lambda events: decided(events, 1).update(absent=[])),
    "the seats are swapped": ("results", lambda events: paired(events)["tables"][0]["players"].reverse()),
    "another clock": ("results", lambda events: events[0]["data"]["clock"].update(seconds=1)),
    "closed too early": ("results", lambda events: events[0]["data"].update(check_in_seconds=61)),
    "a bye as well as a table": ("rounds", lambda events: paired(events)["byes"].extend(decided(events)["winners"])),
    "a player is left out": ("rounds", lambda events: paired(events)["byes"].clear()),
    "a result counts twice": ("rounds", lambda events: events.insert(-1, dict(events[-2]))),
    "it stops early": ("rounds", stop_after_one_round),
    "it is planned shorter": ("rounds", lambda events: first(events, "tournament_started")["data"].update(rounds=1)),
    "its tail is cut": ("ending", list.pop),
}


@pytest.mark.parametrize(("check", "edit"), FORGERIES.values(), ids=FORGERIES)
def test_a_forgery_with_the_key_is_found(honest, check, edit):
    assert list(honest.forged(edit)) == [check]


RIGGINGS = {
    "the seats": lambda table, byes: ([table[::-1]], byes),
    "the bye": lambda table, byes: ([[table[0], *byes]], table[1:]),
}


@pytest.mark.parametrize("rig", RIGGINGS.values(), ids=RIGGINGS)
def test_a_service_that_pairs_as_it_likes_is_found(rig, tmp_path, monkeypatch):
    def rigged(tournament, pair=pairing.pair):
        (table,), byes = pair(tournament)
        return pairing.Pairing(*rig(table, byes))

    with monkeypatch.context() as patch:
        patch.setattr(pairing, "pair", rigged)
        cup = Honest(tmp_path)
    assert cup.failures(cup.export) == {"rounds": first(events_of(cup.export), "round_paired")["seq"]}


def test_a_match_of_another_tournament_does_not_count(honest):
    played = {
        match: replace(each, terms=each.terms | {"tournament": "t_other"}) for match, each in honest.played.items()
    }
    assert (honest.failures(honest.export), list(honest.failures(honest.export, played))) == ({}, ["results"])


def test_nothing_in_a_log_can_make_the_check_raise(honest):
    paths = [path for path in places(events_of(honest.export)) if path[1:2] in (("data",), ("at",), ("type",))]
    outcomes = {
        check
        for path in paths
        for odd in (None, [{}])
        for check in honest.forged(lambda events, path=path, odd=odd: change(events, path, lambda _: odd))
    }
    assert outcomes == {"rounds", "results"}
