"""A tournament's pack, its time to sit down, and its version."""

import json
from importlib import import_module

import pytest

from eonlog.events.exports.reading import read_export
from tests.support.command_line import run
from tests.support.cups import Cup
from tests.support.forgery import events_of, resigned

NEW = {"title": "The Cup", "game": "epoch", "system": "swiss"}


def add_pack(world, **changes):
    return world.service.packs.store.add(world.service.games["epoch"].standard_pack.document | changes)


def verified(world, cup, folder, status, **forged_terms):
    """The tournament's report, once its terms have been changed by someone who has the service's key."""
    file, key = cup.save(folder) / f"{cup.id}.jsonl", world.service.keyring.signing_key
    export = read_export(file.read_bytes())
    events = events_of(export)
    events[0]["data"] |= forged_terms
    file.write_bytes(resigned(export, events, key).to_bytes())
    return json.loads(run("verify", folder, "--json", "--key", key.public_key, status=status).stdout.splitlines()[-1])


@pytest.fixture(autouse=True)
def in_one_process(monkeypatch):
    monkeypatch.setattr("eonlog.cli.commands.verify.usable_cores", lambda: 1)


def test_tables_have_the_pack_as_it_was_at_creation_and_verify_holds_them_to_it(world, tmp_path):
    first = add_pack(world, name="house")
    cup = Cup(world, 2, game="epoch", pack="house")
    second = add_pack(world, name="house", private=True)
    (table,) = cup.tables()
    assert (cup.finish()["pack"], world.events(table["match"])[0]["data"]["pack_hash"]) == ("house", first)
    assert verified(world, cup, tmp_path / "logs", 0)["ok"]
    assert "tournament's pack" in verified(world, cup, tmp_path / "logs", 1, pack_hash=second)["fault"]["detail"]


def test_a_private_pack_is_only_for_those_who_have_the_right_to_it(world):
    add_pack(world, name="real", private=True)
    operator, ada, bo, stranger = world.staff("operator"), world.player(), world.player(), world.player()
    assert list(ada.post("/v1/tournaments", NEW | {"pack": "real"}).json["errors"]) == ["pack"]
    for owner in (ada, bo):
        operator.ok("PATCH", f"/v1/players/{owner.id}", {"packs": ["epoch/real"], "reason": "Owns the game"})
    path = "/v1/tournaments/" + ada.ok("POST", "/v1/tournaments", NEW | {"pack": "real"})["id"]
    assert [each.post(f"{path}/join").status_code for each in (ada, bo, stranger)] == [200, 200, 403]
    ada.ok("POST", f"{path}/start")
    world.run_tasks("standings", "tournaments")
    match = "/v1/matches/" + stranger.ok("GET", path)["rounds"][0]["tables"][0]["match"]
    for owner in (ada, bo):
        owner.ok("POST", f"{match}/join")
    bo.ok("POST", f"{match}/resign")
    assert [each.get(f"{match}/export").status_code for each in (ada, operator, stranger)] == [200, 200, 404]
    world.run_tasks("standings", "tournaments")
    assert [(each["player"]["id"], each["points"]) for each in stranger.ok("GET", path)["standings"]] == [
        (ada.id, 1),
        (bo.id, 0),
    ]


@pytest.mark.parametrize(
    ("terms", "seconds"),
    [
        ({"clock": {"seconds": 30}}, 300),
        ({"clock": {"seconds": 259_200}}, 259_200),
        ({"clock": {"seconds": 259_200}, "check_in_seconds": 60}, 60),
    ],
)
def test_the_time_to_sit_down_suits_the_clock(world, terms, seconds):
    assert world.player().ok("POST", "/v1/tournaments", NEW | terms)["check_in_seconds"] == seconds


def test_a_later_version_asks_for_an_upgrade(world, tmp_path):
    cup = Cup(world, 2, game="epoch")
    cup.finish()
    report = verified(world, cup, tmp_path / "logs", 2, version=3, system="knockout")
    assert report["needs_upgrade"] and "Upgrade Eonlog" in report["error"]
    assert verified(world, cup, tmp_path / "logs", 1, version=0)["fault"]["name"] == "rounds"


def test_a_table_under_a_later_referee_asks_for_an_upgrade_too(world, tmp_path, monkeypatch):
    cup = Cup(world, 2, game="epoch")
    cup.finish()
    monkeypatch.setattr(import_module("eonlog.referee.verification.rerun"), "REFEREE", 2)
    assert verified(world, cup, tmp_path / "logs", 2)["needs_upgrade"]
