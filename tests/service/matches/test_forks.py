import pytest

from eonlog.events.exports.reading import read_export
from eonlog.referee.verification import verify
from tests.support.logs import GAME_IDS, GAMES

pytestmark = pytest.mark.usefixtures("both_servers")


@pytest.fixture
def world(real_world):
    return real_world


def finished(world, game="age-of-eon", **request):
    match_id, players = world.start(game, **request)
    world.play(match_id, players, moves=10)
    players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    return match_id, players


def fork(user, match_id, at=8, seats=("open", "bot:random"), **request):
    return user.post(f"/v1/matches/{match_id}/forks", {"at": at, "seats": list(seats), **request})


def export_of(user, match_id):
    return user.get(f"/v1/matches/{match_id}/export").data


@pytest.mark.parametrize("game", GAME_IDS)
def test_a_fork_goes_on_from_its_parents_table_and_verifies_alone(world, game):
    parent_id, _ = finished(world, game)
    cleo = world.player("Cleo")
    for generation, at in enumerate((9, 5), 1):
        untouched = export_of(cleo, parent_id)
        response = fork(cleo, parent_id, at, clock={"seconds": 5})
        assert response.status_code == 201
        match = response.json
        assert match["parent"] == {"match": parent_id, "seq": at, "hash": read_export(untouched).records[at - 1].hash}
        assert (match["status"], match["seq"], match["clock"]["seconds"]) == ("open", 1, 5)
        assert match["commitment"] != cleo.match(parent_id)["commitment"]
        joined = cleo.ok("POST", f"/v1/matches/{match['id']}/join", {"entropy": "mine"})
        assert joined["view"] == cleo.match(parent_id, f"?at={at}&as=0")["view"]
        world.play(match["id"], [cleo, None], moves=6)
        cleo.post(f"/v1/matches/{match['id']}/resign")
        assert cleo.match(match["id"], "?at=3&as=all")["view"] == cleo.match(parent_id, f"?at={at}&as=all")["view"]
        assert export_of(cleo, parent_id) == untouched
        export = read_export(export_of(cleo.through(world.another_process()), match["id"]))
        assert len(export.parents) == generation
        assert verify(export, GAMES).ok
        assert cleo.ok("GET", f"/v1/matches/{match['id']}/audit")["ok"]
        parent_id = match["id"]


def test_a_fork_is_unrated(world):
    parent_id, players = finished(world)
    world.run_tasks()
    ratings = world.spectator.ok("GET", "/v1/games/age-of-eon/leaderboard")
    fork_id = fork(players[0], parent_id, seats=("open", "open")).json["id"]
    for player in players:
        player.ok("POST", f"/v1/matches/{fork_id}/join")
    world.play(fork_id, players)
    world.run_tasks()
    assert ratings["items"]
    assert world.spectator.ok("GET", "/v1/games/age-of-eon/leaderboard") == ratings


def test_a_fork_is_as_private_as_its_parent(world):
    parent_id, players = finished(world, visibility="private")
    stranger = world.player()
    assert fork(stranger, parent_id).status_code == 404
    match = fork(players[1], parent_id).json
    assert (match["visibility"], stranger.get(f"/v1/matches/{match['id']}").status_code) == ("private", 404)
    assert stranger.ok("POST", f"/v1/matches/{match['id']}/join", headers={"Eonlog-Invite": match["invite"]})


def test_what_cannot_be_forked(world):
    running_id, players = world.start()
    assert fork(players[0], running_id, 4).status_code == 403
    parent_id, _ = finished(world)
    last = players[0].match(parent_id)["seq"]
    for at in (0, 1, last, last + 1):
        assert list(fork(players[0], parent_id, at).json["errors"]) == ["at"]
    assert list(fork(players[0], parent_id, seats=["open"] * 3).json["errors"]) == ["seats"]
