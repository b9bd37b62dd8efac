"""A program written against a release keeps working, and the comparisons that say so can fail."""

import re
from copy import deepcopy

import pytest

from tests.frozen import breaks, surface
from tests.frozen.allowed_breaks import CHANGELOG, not_allowed
from tests.frozen.release import RELEASE_1_0, RELEASES
from tests.support.processes import eonlog

GONE = object()

each_release = pytest.mark.parametrize("release", RELEASES, ids=str)


def doctored(document, path, value):
    """A copy with one change. A function is given the old value."""
    copy = node = deepcopy(document)
    for step in path[:-1]:
        node = node[step]
    if value is GONE:
        del node[path[-1]]
    else:
        node[path[-1]] = value(node[path[-1]]) if callable(value) else value
    return copy


def plus(item):
    return lambda items: [*items, item]


def assert_finds(compare, document, path, value, expected):
    found = list(compare(document, doctored(document, path, value)))
    if expected is None:
        assert found == []
    else:
        assert any(expected in line for line in found), found


@each_release
def test_the_api_keeps_its_routes_fields_and_closed_sets(release, server):
    with server.http() as http:
        today = http.get("/openapi.json").json()
    assert not_allowed(breaks.in_openapi(release.frozen("openapi.json"), today), release) == []


@each_release
def test_the_command_line_keeps_its_commands_flags_and_variables(release):
    assert not_allowed(breaks.in_commands(release.frozen("commands.json"), surface.commands()), release) == []


@each_release
def test_python_keeps_its_names_and_signatures(release):
    assert not_allowed(breaks.in_python(release.frozen("python-names.json"), surface.python_names()), release) == []


def test_the_command_and_the_api_give_the_changelogs_newest_version(server):
    newest = re.search(r"^## (.+)$", CHANGELOG.read_text(encoding="utf-8"), re.MULTILINE)[1]
    assert eonlog("--version").stdout.split()[-1] == newest
    with server.http() as http:
        assert http.get("/openapi.json").json()["info"]["version"] == newest


def schema(name, *rest):
    return ("components", "schemas", name, *rest)


LISTING = ("paths", "/v1/matches", "get")
CLOSED_SETS = [
    ("Match", "status"),
    ("Match", "visibility"),
    ("MatchSummary", "status"),
    ("Outcome", "reason"),
    ("Problem", "code"),
    ("Account", "role"),
    ("AccountWithToken", "role"),
    ("PromptField", "kind"),
    ("RatedMatch", "result"),
]


@each_release
@pytest.mark.parametrize(("name", "field"), CLOSED_SETS)
@pytest.mark.parametrize("change", [plus("new"), GONE], ids=["grown", "opened"])
def test_a_closed_set_may_not_grow(release, name, field, change):
    path = schema(name, "properties", field, "enum")
    assert_finds(breaks.in_openapi, release.frozen("openapi.json"), path, change, f".{field} is a closed set")


@pytest.mark.parametrize(
    ("path", "value", "expected"),
    [
        (("paths", "/v1/keys"), GONE, "GET /v1/keys is gone"),
        (("paths", "/v1/me", "patch"), GONE, "PATCH /v1/me is gone"),
        ((*LISTING, "parameters"), [], "query status is gone"),
        ((*LISTING, "parameters"), plus({"in": "query", "name": "x", "required": True}), "query x is now required"),
        ((*LISTING, "operationId"), "other", "another operationId"),
        ((*LISTING, "security"), [{"token": []}], "now needs a token"),
        ((*LISTING, "responses", "200"), GONE, "200 is gone"),
        (schema("Player", "properties", "name"), GONE, "seats[].player.name is gone"),
        (schema("Match", "required"), [], ".seq is no longer promised"),
        (schema("Match", "properties", "seq", "type"), ["integer", "null"], ".seq had the types"),
        (schema("EpochView", "properties", "turn"), GONE, "EpochView.turn is gone"),
        (schema("PromptAnswer", "required"), plus("signature"), "body.signature is now required"),
        (schema("ClockSetting", "required"), plus("bank"), "body.clock.bank is now required"),
        (schema("NewMatch", "properties", "visibility", "enum"), ["public"], "lost ['private']"),
        (schema("Naming", "properties", "name", "maxLength"), 10, "tighter maxLength"),
        (schema("NewMatch", "properties", "pack", "default"), "other", "another default"),
        (("paths", "/v1/feed"), {"get": {"responses": {}}}, None),
        ((*LISTING, "parameters"), plus({"in": "query", "name": "x"}), None),
        (schema("Match", "properties", "title"), {"type": "string"}, None),
        (schema("NewMatch", "properties", "title"), {"type": "string"}, None),
        (schema("NewWebhook", "properties", "events", "items", "enum"), plus("new"), None),
        (schema("Match", "properties", "you"), {"type": ["integer", "null"]}, None),
    ],
)
def test_changes_to_the_api(path, value, expected):
    assert_finds(breaks.in_openapi, RELEASE_1_0.frozen("openapi.json"), path, value, expected)


PORT = ("eonlog serve", "flags", "--port")
FLAG = {"required": False, "repeats": False, "choices": [], "takes_value": True, "variables": []}


@pytest.mark.parametrize(
    ("path", "value", "expected"),
    [
        (("eonlog key rotate",), GONE, "eonlog key rotate is gone"),
        (PORT, GONE, "--port is gone"),
        ((*PORT, "variables"), [], "no longer reads EONLOG_PORT"),
        ((*PORT, "takes_value"), False, "another number of values"),
        ((*PORT, "required"), True, "--port is now required"),
        (("eonlog token create", "flags", "--role", "choices"), ["operator"], "now takes only"),
        (("eonlog backup", "arguments"), [], "argument 1 is gone"),
        (("eonlog backup", "arguments"), plus(FLAG | {"required": True}), "argument 2 is now required"),
        (("eonlog serve", "flags", "--new"), FLAG, None),
        (("eonlog token create", "flags", "--role", "choices"), plus("moderator"), None),
    ],
)
def test_changes_to_the_command_line(path, value, expected):
    assert_finds(breaks.in_commands, RELEASE_1_0.frozen("commands.json"), path, value, expected)


class Released:
    field: int

    def act(self, match, answer=None, *, wait=25): ...


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ({}, "C.act is gone"),
        ({}, "C.field is gone"),
        ({"act": 1}, "can no longer be called"),
        ({"act": lambda self, game, answer=None, *, wait=25: 0}, "(match) is gone"),
        ({"act": lambda self, match, new=1, answer=None, *, wait=25: 0}, "(answer) is passed in another way"),
        ({"act": lambda self, match, *, answer=None, wait=25: 0}, "(answer) is passed in another way"),
        ({"act": lambda self, match, answer, *, wait=25: 0}, "(answer) is now required"),
        ({"act": lambda self, match, answer=None, *, wait=25, key: 0}, "(key) is now required"),
        ({"act": lambda self, match, answer=None, *, wait=5: 0}, "(wait) has another default"),
        ({"act": lambda self, match, answer=None, new=1, wait=25: 0, "field": 1, "more": 2}, None),
    ],
)
def test_changes_to_a_class(members, expected):
    later = type("Later", (), members | {"__module__": __name__})
    found = list(breaks.in_python(surface.describe("C", Released), surface.describe("C", later)))
    assert found == [] if expected is None else any(expected in line for line in found), found


@pytest.mark.parametrize(
    ("path", "value", "expected"),
    [
        (("eonlog.service.create_app",), GONE, "create_app is gone"),
        (("eonlog.client.DEFAULT_URL", "value"), "other", "another value"),
        (("eonlog.client.NotFound", "bases"), ["Exception"], "no longer caught as EonlogError"),
        (("eonlog.games.kit.Game", "abstract"), plus("new"), "must now be written"),
    ],
)
def test_changes_to_python_names(path, value, expected):
    assert_finds(breaks.in_python, RELEASE_1_0.frozen("python-names.json"), path, value, expected)


@pytest.mark.parametrize(
    ("path", "value", "expected"),
    [
        (("status",), 500, ".status was 200"),
        (("body", "view"), GONE, ".view is gone"),
        (("body", "view"), None, ".view was"),
        (("body", "seats", 0, "seat"), False, "seats[0].seat was 0"),
        (("body", "seats"), plus({}), "had 2 items, and has 3"),
        (("body", "outcome", "reason"), "cancelled", ".reason was"),
        (("body", "seats", 0, "title"), "new", None),
    ],
)
def test_changes_to_an_answer(path, value, expected):
    answer = RELEASE_1_0.answered("logs")[f"nobody /v1/matches/{RELEASE_1_0.match_id('finished')}"]
    assert_finds(breaks.in_answer, answer, path, value, expected)
