"""Replies skip marshmallow on their way out, so these hold them to the OpenAPI file."""

import json
import re

import pytest
from jsonschema import Draft202012Validator

from eonlog.games.registry import installed_games

pytestmark = pytest.mark.usefixtures("both_servers")


def validator(described, schema):
    return Draft202012Validator({**schema, "components": described["components"]})


def test_every_reference_in_the_file_resolves(world):
    response = world.spectator.get("/openapi.json")
    assert response.json["openapi"] == "3.1.0"
    for kind, name in re.findall(r'"#/components/(\w+)/([^"]+)"', response.text):
        assert name in response.json["components"][kind]


def test_a_route_lists_its_query_and_its_headers(world):
    operation = world.spectator.ok("GET", "/openapi.json")["paths"]["/v1/matches/{match_id}"]["get"]
    named = {each.get("name") or each["$ref"].rpartition("/")[2] for each in operation["parameters"]}
    assert named == {"at", "as", "after", "wait", "Eonlog-Invite"}


@pytest.mark.parametrize("game", installed_games().values(), ids=installed_games())
def test_matches_views_and_events_fit_their_schemas(real_world, game):
    described = real_world.spectator.ok("GET", "/openapi.json")
    match, events, view = (
        validator(described, {"$ref": f"#/components/schemas/{name}"})
        for name in ("Match", "EventPage", game.id.title().replace("-", "") + "View")
    )
    match_id, players = real_world.start(game.id, ["open", "bot:standard"], visibility="private")
    for seed in range(6):
        real_world.play(match_id, players, moves=4, seed=seed)
        shown = players[0].match(match_id)
        match.validate(shown)
        view.validate(shown["view"])
    if not shown["outcome"]:
        match.validate(players[0].ok("POST", f"/v1/matches/{match_id}/resign"))
    match.validate(players[0].match(match_id, "?at=1"))
    events.validate(players[0].ok("GET", f"/v1/matches/{match_id}/events?as=all"))


def test_a_field_that_may_be_left_out_gives_its_default_in_words(world):
    schemas = world.spectator.ok("GET", "/openapi.json")["components"]["schemas"]
    assert not [
        name for each in schemas.values() for name, field in each.get("properties", {}).items() if "default" in field
    ]
    assert schemas["NewMatch"]["properties"]["pack"]["description"] == 'Default: `"standard"`'


def test_a_finished_matchs_frames_and_files_are_as_described(world):
    described = world.spectator.ok("GET", "/openapi.json")
    match_id, players = world.start()
    players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    operator = world.staff("operator")
    frames = re.findall(r"event: (.*)\ndata: (.*)", operator.get(f"/v1/matches/{match_id}/stream").text)
    assert {event for event, _ in frames} == {"event", "end"}
    for event, data in frames:
        validator(described, {"$ref": "#/components/schemas/MatchFrame"}).validate(
            {"event": event, "data": json.loads(data)}
        )
    for last in ("export", "stored"):
        kinds = described["paths"][f"/v1/matches/{{match_id}}/{last}"]["get"]["responses"]["200"]["content"]
        replies = [operator.get(f"/v1/matches/{match_id}/{last}", headers={"Accept": kind}) for kind in kinds]
        assert [each.mimetype for each in replies] == [*kinds]
        assert replies[0].data == replies[1].data
