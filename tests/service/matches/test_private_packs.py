import pytest

from eonlog.client import Client
from tests.client.wiring import Line

MATCH = {"game": "epoch", "seats": ["open", "open"], "pack": "real", "visibility": "private"}


@pytest.fixture
def operator(world):
    world.service.packs.store.add(
        world.service.games["epoch"].standard_pack.document | {"name": "real", "private": True}
    )
    return world.staff("operator")


def listed(user):
    (game,) = (each for each in user.ok("GET", "/v1/games")["items"] if each["id"] == "epoch")
    assert game["packs"] == user.ok("GET", "/v1/games/epoch")["packs"]
    return [pack["name"] for pack in game["packs"]]


def test_to_others_it_is_as_if_the_pack_were_not_there(world, operator):
    ada = world.player()
    assert [listed(each) for each in (ada, world.spectator, world.staff("auditor"))] == [["standard"]] * 3
    refused, unknown = (ada.post("/v1/matches", MATCH | {"pack": name}) for name in ("real", "unreal"))
    assert (refused.status_code, refused.json["errors"]) == (422, unknown.json["errors"])
    assert "real" not in refused.text
    assert (listed(operator), operator.post("/v1/matches", MATCH).status_code) == (["standard", "real"], 201)


def test_an_operator_names_a_player_and_can_take_that_back(world, operator):
    ada, staff = world.player(), Client("http://eonlog.test", operator.token, transport=Line(world))
    assert staff.allow_packs(ada.id, ["epoch/real"], "Owns the game")["packs"] == ["epoch/real"]
    assert (listed(ada), ada.post("/v1/matches", MATCH).status_code) == (["standard", "real"], 201)
    staff.allow_packs(ada.id, [], "Sold it")
    assert (listed(ada), ada.post("/v1/matches", MATCH).status_code) == (["standard"], 422)
    noted = [each["event"] for each in operator.ok("GET", "/v1/operators-log")["items"]]
    assert [each["data"]["packs"] for each in noted if each["type"] == "packs_allowed"] == [["epoch/real"], []]
    misspelt = operator.request("PATCH", f"/v1/players/{ada.id}", json={"packs": ["real"], "reason": "Typo"})
    assert list(misspelt.json["errors"]) == ["packs"]


def test_a_guest_makes_no_further_match_of_it(world, operator):
    created, (ada, bo) = operator.ok("POST", "/v1/matches", MATCH), (world.player(), world.player())
    path = f"/v1/matches/{created['id']}"
    for player in (ada, bo):
        player.ok("POST", f"{path}/join", headers={"Eonlog-Invite": created["invite"]})
    ada.ok("POST", f"{path}/resign")
    assert ada.post(f"{path}/forks", {"at": 4, "seats": ["open", "open"]}).status_code == 403
    assert ada.post(f"{path}/rematch").status_code == 403
    operator.ok("PATCH", f"/v1/players/{bo.id}", {"packs": ["epoch/real"], "reason": "Host"})
    assert bo.ok("POST", f"{path}/rematch")["id"] == ada.ok("POST", f"{path}/rematch")["id"]
