import json

import pytest
from click.testing import CliRunner

from eonlog.cli.commands.verify import verify
from eonlog.events.redis import redis_keys
from eonlog.service.club.tournaments import director
from eonlog.service.club.tournaments.rulings import MOST_RULINGS
from tests.support.cups import Cup

WHY = {"reason": "Seen by the arbiter"}


@pytest.fixture
def operator(world):
    return world.staff("operator")


def new_cup(world, players, **terms):
    return Cup(world, players, game="age-of-eon", **terms)


def points(shown):
    return {each["player"]["id"]: each["points"] for each in shown["standings"] if each["points"]}


def removal(cup, player):
    return f"{cup.path}/players/{player}/remove"


def result(cup, table):
    return f"{cup.path}/tables/{table['match']}/result"


def others_table(cup):
    return next(table for table in cup.tables() if cup.creator.id not in table["players"])


def told(cup, player):
    cup.world.run_tasks("notices")
    notices = cup.players[player].ok("GET", "/v1/me/notices")["items"]
    return [each["reason"] for each in notices if each["type"] == "ruling" and "match" not in each]


def verified(cup, folder):
    """Holds that `verify` comes to the service's standings."""
    key = cup.world.service.keyring.signing_key.public_key
    ran = CliRunner().invoke(verify, [str(cup.save(folder)), "--key", key, "--json"])
    assert ran.exit_code == 0, ran.output
    again = json.loads(ran.stdout.splitlines()[-1])["standings"]
    return again == [each | {"player": {"id": each["player"]["id"]}} for each in cup.shown()["standings"]]


def test_a_removed_player_is_told_why_and_cannot_enter_again(world):
    cup = new_cup(world, 3, start=False)
    *_, eve = cup.players.values()
    first, again = (cup.creator.ok("POST", removal(cup, eve.id), WHY) for _ in range(2))
    assert first == again == cup.shown()
    assert (first["entrants"], [each["player"]["name"] for each in first["rulings"]]) == (2, ["Player 2"])
    assert told(cup, eve.id) == [WHY["reason"]]
    refused = eve.post(f"{cup.path}/join")
    assert (refused.status_code, WHY["reason"] in refused.json["detail"]) == (403, True)


@pytest.mark.parametrize("system", ["swiss", "round_robin"])
def test_a_player_who_is_disqualified_before_the_start_keeps_a_row_and_has_no_table(world, tmp_path, system):
    cup = new_cup(world, 3, start=False, system=system)
    *_, eve = cup.players
    cup.creator.ok("POST", removal(cup, eve), WHY | {"disqualify": True})
    cup.creator.ok("POST", f"{cup.path}/start")
    shown = cup.finish()
    assert [(each["rank"], each["withdrawn"]) for each in shown["standings"]] == [(1, False), (2, False), (None, True)]
    assert eve not in str(shown["rounds"])
    assert verified(cup, tmp_path)


def test_a_removed_player_keeps_their_points_and_is_paired_no_more(world, tmp_path):
    cup = new_cup(world, 4, rounds=2)
    table = others_table(cup)
    cup.let_win(table, winner := table["players"][0])
    cup.creator.ok("POST", removal(cup, winner), WHY)
    shown = cup.finish()
    last = shown["rounds"][1]
    assert points(shown)[winner] == 1
    assert winner not in last["byes"] + last["tables"][0]["players"]
    assert verified(cup, tmp_path)


def test_a_winner_who_is_disqualified_after_the_end_loses_the_points_and_the_place(world, operator, tmp_path):
    cup = new_cup(world, 4)
    winner, *rest = cup.finish()["standings"]
    path = removal(cup, winner["player"]["id"])
    assert operator.post(path, WHY).json["code"] == "match_not_running"
    first, again = (operator.ok("POST", path, WHY | {"disqualify": True}) for _ in range(2))
    assert first == again == cup.shown()
    *ranked, last = first["standings"]
    assert (last["player"], last["rank"], last["points"], last["disqualified"]) == (winner["player"], None, 0, True)
    assert ranked == [each | {"rank": each["rank"] - 1} for each in rest]
    assert verified(cup, tmp_path)


@pytest.mark.parametrize("seated", [0, 2])
@pytest.mark.parametrize("crashes", [False, True])
def test_a_ruling_ends_the_match_and_the_round_goes_on(world, tmp_path, monkeypatch, seated, crashes):
    cup = new_cup(world, 4, rounds=2)
    table = others_table(cup)
    cup.sit(table, table["players"][:seated])
    body = WHY | {"winners": table["players"][1:]}
    with monkeypatch.context() as patch:
        if crashes:
            patch.setattr(director.Director, "end_ruled", lambda *_: None)
        assert cup.creator.ok("POST", result(cup, table), body) == cup.creator.ok("POST", result(cup, table), body)
    assert (world.spectator.match(table["match"])["status"] == "finished") != crashes
    assert points(cup.shown()) == {table["players"][1]: 1}
    assert world.spectator.match(table["match"])["outcome"]["reason"] == "cancelled"
    assert [told(cup, player) for player in table["players"]] == [[WHY["reason"]]] * 2
    shown = cup.finish()
    [ruled] = [each for each in shown["rounds"][0]["tables"] if "ruling" in each]
    assert (ruled["match"], ruled["absent"], [ruled["ruling"]]) == (table["match"], [], shown["rulings"])
    assert len(shown["rounds"][1]["tables"]) == 2
    assert verified(cup, tmp_path)


def test_what_is_refused(world, operator):
    cup = new_cup(world, 6)
    table = others_table(cup)
    own = next(each for each in cup.tables() if cup.creator.id in each["players"])
    player, nobody = cup.players[table["players"][0]], WHY | {"winners": []}
    for user, path, body, status in [
        (player, result(cup, own), nobody, 403),
        (player, removal(cup, cup.creator.id), WHY, 403),
        (world.staff("auditor"), removal(cup, player.id), WHY, 403),
        (cup.creator, result(cup, own), nobody, 403),
        (cup.creator, result(cup, {"match": "m_other"}), nobody, 404),
        (cup.creator, removal(cup, operator.id), WHY, 404),
        (cup.creator, removal(cup, player.id), {}, 422),
        (cup.creator, result(cup, table), WHY | {"winners": [cup.creator.id]}, 422),
        (cup.creator, result(cup, table), WHY | {"winners": [player.id] * 2}, 422),
    ]:
        assert user.post(path, body).status_code == status, (path, body)
    assert "rulings" not in cup.shown()

    sent = (cup.creator.post(result(cup, table), WHY | {"winners": [player.id][: n % 2]}) for n in range(11))
    assert [each.status_code for each in sent] == [200] * MOST_RULINGS + [403]
    operator.ok("POST", result(cup, table), nobody)
    assert "An operator has ruled" in cup.creator.post(result(cup, table), WHY | {"winners": [player.id]}).text
    cup.creator.ok("POST", f"{cup.path}/cancel")
    assert operator.post(result(cup, own), nobody).status_code == 409


@pytest.mark.parametrize("is_over", [False, True])
def test_a_ruling_on_a_match_reaches_the_standings_once(world, operator, tmp_path, is_over):
    cup = new_cup(world, 2)
    [table] = cup.tables()
    (one, other), path = table["players"], f"/v1/matches/{table['match']}"
    cup.let_win(table, one)
    if is_over:
        assert points(cup.shown()) == {one: 1}
    for route, body, expected in [
        (f"{path}/void", {}, {}),
        (f"{path}/result", {"winners": []}, {one: 0.5, other: 0.5}),
        (f"{path}/result", {"winners": [1]}, {other: 1}),
        (result(cup, table), {"winners": [one]}, {one: 1}),
    ]:
        for _ in range(2):
            operator.ok("POST", route, WHY | body)
            world.service.acts.apply_all()  # As a restore does.
            assert points(cup.shown()) == expected
    assert len(cup.shown()["rulings"]) == 4
    operator.ok("POST", f"{path}/result", WHY | {"winners": [1]})
    assert points(cup.shown()) == {other: 1}
    assert verified(cup, tmp_path)


@pytest.mark.parametrize("way_out", ["closing", "ruling", "waiting"])
def test_a_damaged_table_does_not_stall_its_round(world, operator, tmp_path, monkeypatch, way_out):
    cup = new_cup(world, 4, rounds=2)
    table = others_table(cup)
    cup.sit(table)
    world.redis.xdel(redis_keys.log(table["match"]), "2-0")
    world.service.matches.forget(table["match"])
    assert table in cup.tables()
    winners = table["players"][:1] if way_out == "ruling" else []
    if way_out == "closing":
        operator.ok("POST", f"/v1/matches/{table['match']}/close", WHY)
    elif way_out == "ruling":
        cup.creator.ok("POST", result(cup, table), WHY | {"winners": winners})
    else:
        monkeypatch.setattr(director, "MENDING_MS", 0)
    world.clock.advance(11)
    [lost] = [each for each in cup.finish()["rounds"][0]["tables"] if each.get("given_up")]
    assert (lost["match"], lost["winners"]) == (table["match"], winners)
    assert verified(cup, tmp_path)
