import pytest

pytestmark = pytest.mark.usefixtures("both_servers")

MATCH = {"game": "epoch", "seats": ["open", "open"]}


def everything_in(world):
    return {key: world.redis.dump(key) for key in world.redis.scan_iter() if b"{limits}" not in key}


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        (b"not json", 400, "malformed_request"),
        (b'{"prompt": "1", "action": ', 400, "malformed_request"),
        (b'{"name": NaN}', 400, "malformed_request"),
        (b'{"name": -Infinity}', 400, "malformed_request"),
        (b'{"name": "\\ud800"}', 400, "malformed_request"),
        (b'{"name": "\xff"}', 400, "malformed_request"),
        (b"[" * 30_000 + b"]" * 30_000, 400, "malformed_request"),
        (b'{"args": ' + b"[" * 500 + b"]" * 500 + b"}", 422, "invalid_request"),
        (b"[]", 422, "invalid_request"),
        (b"null", 422, "invalid_request"),
        (b'{"surprise": 1}', 422, "invalid_request"),
        (b'{"name": "' + b"a" * 65_536 + b'"}', 413, "too_large"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_body_is_refused_by_every_route_that_takes_one(tally_world, body, status, code):
    match_id, (ada, _) = tally_world.start("tally")
    operator, before = tally_world.staff("operator"), everything_in(tally_world)
    paths = tally_world.spectator.ok("GET", "/openapi.json")["paths"]
    routes = [(verb, path) for path in paths for verb, about in paths[path].items() if "requestBody" in about]
    assert len(routes) >= 13
    for verb, path in routes:
        is_operators = (
            path.endswith(("pause", "resume", "rewind", "void", "result", "close", "invitations", "title"))
            or "/players/" in path
        )
        user = operator if is_operators else ada
        response = user.request(verb.upper(), path.replace("{match_id}", match_id), data=body)
        assert (path, response.status_code, response.json["code"]) == (path, status, code)
    assert everything_in(tally_world) == before


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"game": "chess"}, "game"),
        ({"game": 7}, "game"),
        ({"seats": ["open"]}, "seats"),
        ({"seats": ["open"] * 9}, "seats"),
        ({"seats": ["open", "bot:genius"]}, "seats"),
        ({"seats": "open"}, "seats"),
        ({"seats": ["open", 1]}, "seats.1"),
        ({"options": {"speed": 1}}, "options"),
        ({"game": "eons", "options": {"extra_entropy": -1}}, "options"),
        ({"game": "eons", "options": {"extra_entropy": 1.5}}, "options"),
        ({"pack": "mine"}, "pack"),
        ({"visibility": "secret"}, "visibility"),
        ({"clock": {}}, "clock.seconds"),
        ({"clock": 5}, "clock"),
        *(({"clock": {"seconds": wrong}}, "clock.seconds") for wrong in (0, 1_209_601, "5", True, 1.5, 1e30)),
        ({"clock": {"seconds": 5, "bank": -1}}, "clock.bank"),
        ({"clock": {"seconds": 5, "per": "week"}}, "clock.per"),
    ],
)
def test_a_wrong_field_is_named(world, change, field):
    response = world.player().post("/v1/matches", MATCH | change)
    assert (response.status_code, response.json["code"], list(response.json["errors"])) == (
        422,
        "invalid_request",
        [field],
    )
    assert world.service.store.count() == 0


@pytest.mark.parametrize("args", [{}, {"number": 10}, {"number": "3"}, {"number": True}, {"number": 1, "x": 1}])
def test_args_that_do_not_fit_the_prompt_are_an_illegal_action(tally_world, args):
    match_id, (ada, _) = tally_world.start("tally")
    response = ada.act(match_id, ada.match(match_id)["prompt"], {"action": "add", "args": args})
    assert (response.status_code, response.json["code"]) == (422, "illegal_action")
    assert len(tally_world.events(match_id)) == 4


@pytest.mark.parametrize(
    "query", ["?at=0", "?at=5", "?at=x", "?as=2", "?as=me", "?wait=nan", "?wait=61", "/events?limit=0"]
)
def test_a_wrong_query_is_an_invalid_request(tally_world, query):
    match_id, (ada, _) = tally_world.start("tally")
    assert ada.get(f"/v1/matches/{match_id}{query}").json["code"] == "invalid_request"


@pytest.mark.parametrize(
    "name",
    ["Zoë", "Zoe\u0308", "王小明", "عائشة", "می\u200cخواهم", "👩\u200d🚀", " <b>&'\"", "=1+1"],  # noqa: RUF001
)
def test_names_in_any_script_are_kept_as_typed(tally_world, name):
    assert tally_world.player(name).ok("GET", "/v1/me")["name"] == name


@pytest.mark.parametrize("name", ["", "  ", "\u200b", "a\nb", "\x1b[2J", "a" * 65, None])
def test_a_name_that_could_not_be_shown_is_refused(tally_world, name):
    assert list(tally_world.spectator.post("/v1/players", {"name": name}).json["errors"]) == ["name"]


@pytest.mark.parametrize("content_type", [None, "application/x-www-form-urlencoded", "text/plain"])
def test_json_is_read_with_a_bom_and_any_content_type(tally_world, content_type):
    response = tally_world.spectator.post(
        "/v1/players", data=b'\xef\xbb\xbf{"name": "A&b=c"}', content_type=content_type
    )
    assert (response.status_code, response.json["name"]) == (201, "A&b=c")


def test_unknown_routes_and_methods_are_problems_too(tally_world):
    assert tally_world.spectator.get("/v1/nothing").json["code"] == "not_found"
    assert tally_world.spectator.get("/v1/matches/%7Bodd%7D%00").json["code"] == "not_found"
    response = tally_world.spectator.request("PUT", "/v1/matches")
    assert (response.json["code"], response.headers["Allow"]) == ("method_not_allowed", "GET, HEAD, OPTIONS, POST")
