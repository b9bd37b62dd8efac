"""`eonlog tournament`, `moderate`, `account` and `report`, and with them the client's methods."""

import json
from functools import partial
from pathlib import Path

import pytest

from eonlog.cli import remote
from eonlog.client import Client
from tests.client.wiring import Line
from tests.support.command_line import run
from tests.support.cups import Cup
from tests.support.ledgers import resigned_match
from tests.support.world import User, World

NASTY = "\x1b[2J\nRude"


@pytest.fixture
def open_club(real_redis, tmp_path, monkeypatch):
    def open_with(**settings):
        world = World(real_redis, tmp_path, settings=settings)
        monkeypatch.setattr(remote, "Client", partial(Client, transport=Line(world)))
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
        monkeypatch.setattr("eonlog.cli.commands.verify.usable_cores", lambda: 1)
        return world

    return open_with


def said(*arguments, **options):
    return run(*arguments, **options).stdout.strip()


def test_a_tournament_is_run_from_the_command_line(open_club, tmp_path):
    world = open_club()
    assert "account sign-up" in run("tournament", "create", "age-of-eon", "Cup", status=2).stderr
    ids = {name: said("account", "sign-up", name) for name in ("Ada", "Bo")}
    assert "these packs" in run("tournament", "create", "epoch", "Cup", "--pack", "x", "--name", "Ada", status=2).stderr
    cup = said("tournament", "create", "age-of-eon", "Winter Cup", "--clock", 30, "--name", "Ada")
    for name in ids:
        run("tournament", "join", cup, "--name", name)
    assert "Only its creator" in run("tournament", "start", cup, "--name", "Bo", status=2).stderr
    run("tournament", "start", cup, "--name", "Ada")
    world.run_tasks()
    assert "round 1 of 1" in said("tournament", "list", "--status", "running")
    (match,) = {said("tournament", "table", cup, "--name", name) for name in ids}

    users = [User(world, token=file.read_text().strip()) for file in (tmp_path / "state").rglob("players/*/*")]
    for user in users:
        user.ok("POST", f"/v1/matches/{match}/join")
    next(user for user in users if user.ok("GET", "/v1/me")["name"] == "Ada").ok("POST", f"/v1/matches/{match}/resign")
    world.run_tasks()
    shown = said("tournament", "show", cup)
    assert "point: Bo" in shown
    assert [line.split() for line in shown.splitlines()[-2:]] == [
        ["1", "Bo", "1", "0", "0"],
        ["2", "Ada", "0", "1", "0"],
    ]
    run("tournament", "table", cup, status=1)
    run("tournament", "export", cup, tmp_path / "logs")
    assert "2 of 2 logs pass" in said("verify", tmp_path / "logs", "--keyring", world.service.keyring.path)
    assert "is a tournament's log" in run("replay", tmp_path / "logs" / f"{cup}.jsonl", status=2).stderr
    assert json.loads(said("sql", "SELECT count(*) AS n FROM matches", tmp_path / "logs", "--json")) == {"n": 1}


def test_an_organiser_rules_from_the_command_line(open_club):
    cup = Cup(open_club(), 2, game="age-of-eon")
    [table], as_operator = cup.tables(), ("--reason", NASTY, "--token", cup.world.staff("operator").token)
    rule = partial(run, "tournament", "result", cup.id, table["match"], *as_operator)
    assert "--winner or --nobody" in rule(status=2).stderr
    assert "players of this table" in rule("--winner", "Eve", status=2).stderr
    rule("--winner", "Player 0")
    run("tournament", "remove", cup.id, cup.creator.id, "--disqualify", *as_operator)
    cup.shown()
    *_, first, last, _, _, result, removal = said("tournament", "show", cup.id).splitlines()
    assert (first.split()[:3], last.split()[:4]) == (["1", "Player", "1"], ["-", "Player", "0", "0"])
    assert last.endswith("disqualified")
    assert result.endswith(r"point: Player 0, by an operator: \x1b[2J\nRude")
    assert "disqualification of Player 0, by an operator" in removal


def test_a_report_ends_in_a_suspension(open_club):
    world = open_club()
    spammer, as_operator = world.player("Spam Bot"), ("--token", world.staff("operator").token)
    spammer.ok("POST", "/v1/matches", {"game": "age-of-eon", "seats": ["open", "open"]})
    run("account", "sign-up", "Ada")
    run("report", spammer.id, NASTY)

    def moderate(*arguments):
        return run("moderate", *arguments, *as_operator).output

    listed = moderate("reports")
    assert r"\x1b[2J\nRude" in listed and len(listed.splitlines()) == 2
    for command in (
        ["suspend", spammer.id],
        ["rename", spammer.id, "Sam"],
        ["close", listed.splitlines()[1].split()[0]],
    ):
        moderate(*command, "--reason", "Spam")
    assert "cancelled: 1" in moderate("cancel-open", spammer.id, "--reason", "Spam")
    assert moderate("find", "sam").splitlines()[1].split()[-2:] == ["suspended", "Sam"]
    assert "No report fits" in moderate("reports")
    moderate("reinstate", spammer.id, "--reason", "Appeal")
    back = User(world, token=moderate("new-token", spammer.id, "--reason", "Lost").strip())
    assert not back.ok("GET", "/v1/me")["suspended"]
    assert "--token" in run("moderate", "find", status=2).stderr


def test_an_operator_reads_the_evidence_removes_titles_and_erases_the_player(open_club):
    world = open_club()
    match, (ada, bo) = world.start(title="Buy gold")
    cup = bo.ok("POST", "/v1/tournaments", {"game": "epoch", "system": "swiss", "title": "Buy gold"})["id"]
    bo.ok("POST", f"/v1/matches/{match}/messages", {"text": "Cheap gold"})
    report = ada.ok("POST", "/v1/reports", {"player": bo.id, "match": match, "text": "Invented"})["id"]
    operator = world.staff("operator")

    def moderate(*arguments):
        return run("moderate", *arguments, "--token", operator.token).output

    for titled in (match, cup):
        assert "is removed" in moderate("remove-title", titled, "--reason", "Adverts")
    assert "title: Adverts" in said("tournament", "show", cup)
    moderate("suspend", bo.id, "--reason", "Adverts")
    world.run_tasks()
    assert "Adverts" in said("notices", "--token", bo.token)
    assert "Adverts" in run("talk", match, "More gold", "--token", bo.token, status=2).stderr
    moderate("erase", bo.id, "--reason", "Came back")
    assert "Came back" in run("notices", "--token", bo.token, status=2).stderr
    moderate("close", report, "--reason", "Erased")
    _, row, closed, heading, message = moderate("reports", "--status", "closed").splitlines()
    assert row.endswith("Invented") and operator.id in closed and closed.endswith(": Erased")
    assert "server's copy" in heading and message.endswith(f"{bo.id} (erased): Cheap gold")


def test_an_operator_voids_a_result(open_club):
    world = open_club()
    match, _ = resigned_match(world, moves=True)
    command = "moderate", "void", match, "--reason", "Collusion", "--token"
    run(*command, world.player().token, status=2)
    assert not world.spectator.match(match)["voided"]
    assert f"{match} no longer counts" in run(*command, world.staff("operator").token).stderr
    assert world.spectator.match(match)["voided"]


def test_a_second_machine_gets_the_signing_key_and_a_token_of_its_own(open_club, tmp_path, monkeypatch):
    world = open_club()
    run("account", "sign-up", "Ada")
    first = said("account", "key")
    first_token, signing_key = first.split(".")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "second"))
    assert "signing key is 32 bytes" in run("account", "sign-in", "--key", first[:-9], status=2).stderr
    run("account", "sign-in", "--key", first_token)
    own_key = said("account", "key").split(".")[1]
    aside = run("account", "sign-in", input=f"{first}\n").stderr.partition("is now in ")[2].splitlines()[0]
    token, carried = said("account", "key").split(".")
    assert (token != first_token, carried, Path(aside).read_text().strip()) == (True, signing_key, own_key)

    listed = said("account", "devices").splitlines()
    (other,) = (line.split()[0] for line in listed if "this one" not in line)
    run("account", "end-device", other)
    assert User(world, token=first_token).get("/v1/me").status_code == 401
    assert "no such token" in run("account", "end-device", other, status=2).stderr


def test_a_player_and_an_operator_export_the_players_data(open_club, tmp_path):
    as_operator = "--token", open_club().staff("operator").token
    ada = said("account", "sign-up", "Ada")
    run("moderate", "export", ada, "-o", tmp_path / "ada.json", *as_operator)
    assert (tmp_path / "ada.json").stat().st_mode & 0o777 == 0o600
    own = json.loads(said("account", "export"))
    assert json.loads((tmp_path / "ada.json").read_text())["account"] == own["account"]
    assert (own["account"]["id"], own["operators_acts"][0]["type"]) == (ada, "player_exported")
    assert "no such player" in run("moderate", "export", "p_0", *as_operator, status=2).stderr


def test_an_invited_player_loses_their_token_and_comes_back(open_club, tmp_path, monkeypatch):
    as_operator = "--token", open_club(sign_up="invite").staff("operator").token
    assert "--invitation CODE" in run("play", "age-of-eon", "--name", "Ada", status=2).stderr
    code = said("moderate", "invite", "--uses", 3, *as_operator)
    ada = said("account", "sign-up", "Ada", "--invitation", code)
    recovery_code = said("account", "recovery-code")

    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another machine"))
    namesake = said("account", "sign-up", "Ada", "--invitation", code)
    assert f"--name {ada}" in run("account", "recover", input=f"{recovery_code}\n").stderr
    for name, player in (("Ada", namesake), (ada, ada)):  # Neither token has taken the other's place.
        cup = said("tournament", "create", "epoch", "Cup", "--name", name)
        assert json.loads(said("tournament", "show", cup, "--json"))["creator"] == player
    assert "spent" in run("account", "recover", "--code", recovery_code, status=2).stderr

    (left,) = json.loads(said("moderate", "invitations", "--json", *as_operator))["items"]
    run("moderate", "revoke", left["id"], *as_operator)
    run("account", "sign-up", "Cy", "--invitation", code, status=2)
