"""Clients from stock generators, which are given no option that changes what they make."""

import json
import os
import shutil
import sys
import venv

import pytest

from tests.docs.examples import ROOT, run, run_python
from tests.frozen.release import RELEASE_1_1

pytestmark = pytest.mark.slow

GENERATOR = "openapi-python-client==0.29.1"

PLAY = """
import sys
from random import Random

from eonlog_client import AuthenticatedClient, Client
from eonlog_client.api.matches import get_match
from eonlog_client.api.play import create_match, join_match, take_action
from eonlog_client.api.players import create_player
from eonlog_client.models import Joining, Match, Naming, NewMatch, PromptAnswer

sys.path.append({root!r})
from tests.support.answers import random_answer

token = create_player.sync(client=Client({url!r}), body=Naming(name="Made")).token
client, random = AuthenticatedClient({url!r}, token), Random(0)
match = create_match.sync(client=client, body=NewMatch(game="age-of-eon", seats=["open", "bot:standard"]))
match, answers = join_match.sync(match.id, client=client, body=Joining(entropy="fresh")), 0
while match.status != "finished":
    if match.prompt:
        answer = PromptAnswer.from_dict(dict(prompt=match.prompt.id, **random_answer(match.prompt.to_dict(), random)))
        reply = take_action.sync(match.id, client=client, body=answer)
        if isinstance(reply, Match):
            match, answers = reply, answers + bool(reply.receipt.sig)
            continue
        assert reply.code == "stale_prompt", reply
    match = get_match.sync(match.id, client=client, after=match.seq, wait=5)
assert match.outcome.reason == "rules" and answers > 5
"""

TODAY = """
from eonlog_client.api.damage import download_log
from eonlog_client.api.matches import export_match, stream_match
from eonlog_client.models import AgeOfEonView, ManyField, OneField, PromptAction

assert isinstance(match.view, AgeOfEonView)
many = dict(name="a", kind="many", options=["x"], min=0, max=1)
action = PromptAction.from_dict(dict(id="a", label="A", fields=[many, dict(name="b", kind="one", options=["x"])]))
assert [type(field) for field in action.fields] == [ManyField, OneField]
assert stream_match.sync(match.id, client=client).endswith("event: end\\ndata: {{}}\\n\\n")
assert match.hash_ in export_match.sync(match.id, client=client)
stored = download_log.sync(match.id, client=AuthenticatedClient({url!r}, {operator!r}))
assert match.hash_.encode() in stored.payload.read()
"""

SINCE_1_1 = """
from eonlog_client.api.club import read_notices
from eonlog_client.api.health import get_status
from eonlog_client.api.matches import list_matches
from eonlog_client.api.players import get_me

operator, me = AuthenticatedClient({url!r}, {operator!r}), get_me.sync(client=client)
http = operator.get_httpx_client()
http.post(f"/v1/matches/{{match.id}}/result", json=dict(winners=[], reason="Why")).raise_for_status()
http.patch(f"/v1/players/{{me.id}}", json=dict(suspended=True, reason="Why")).raise_for_status()
kinds, cursor = set(), ""
while not kinds >= {{"ruling", "suspended"}}:
    page = read_notices.sync(client=client, cursor=cursor, wait=30)
    kinds, cursor = kinds | {{each.type_ for each in page.items}}, page.cursor
    assert page.items and all(each.match or each.tournament == "" for each in page.items)
assert get_match.sync(match.id, client=client)["winners"] == []
assert list_matches.sync(client=client, player=me.id).items[0]["rulings"]
assert get_me.sync(client=client).suspended and get_status.sync(client=operator).workers
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """The generator needs an older httpx than ours, so it and its clients get an environment of their own."""
    folder = tmp_path_factory.mktemp("generator")
    venv.create(folder, symlinks=True)
    run(sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--no-compile", GENERATOR)
    return folder / "bin/python"


def play_in_python(python, server, folder, then, *options):
    path = f"{python.parent}{os.pathsep}{os.environ['PATH']}"  # It formats the code with its own ruff.
    run(python, "-m", "openapi_python_client", "generate", *options, cwd=folder, env=os.environ | {"PATH": path})
    code = (PLAY + then).format(url=server.url, root=str(ROOT), operator=server.token("operator"))
    run_python(code, folder / "eonlog-client", python)


def test_a_client_from_openapi_python_client_plays_a_match(python, server, tmp_path):
    play_in_python(python, server, tmp_path, TODAY, "--url", f"{server.url}/openapi.json", "--fail-on-warning")


def test_a_client_generated_from_release_1_1_plays_and_reads_what_is_new(python, server, tmp_path):
    (tmp_path / "openapi.json").write_text(json.dumps(RELEASE_1_1.frozen("openapi.json")))
    play_in_python(python, server, tmp_path, SINCE_1_1, "--path", "openapi.json")


def test_a_client_from_openapi_typescript_plays_a_match(server, tmp_path):
    programs = ROOT / "node_modules/.bin"
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules")
    (tmp_path / "package.json").write_text('{"type": "module"}')
    shutil.copy(ROOT / "tests/client/generated/play.ts", tmp_path)
    run(programs / "openapi-typescript", f"{server.url}/openapi.json", "-o", "eonlog.d.ts", cwd=tmp_path)
    run(programs / "tsc", "--strict", "--module", "nodenext", "play.ts", cwd=tmp_path)
    (tmp_path / "main.js").write_text(
        'import { writeFileSync } from "node:fs"; import { play } from "./play.js";'
        'writeFileSync("played.json", JSON.stringify(await play(process.argv[2])));'
    )
    run("node", "main.js", server.url, cwd=tmp_path)
    played = json.loads((tmp_path / "played.json").read_text())
    assert (played["reason"], played["answers"] > 5, len(played["view"]["seats"])) == ("rules", True, 2)
    with server.http() as http:
        assert played["log"] == http.get(f"/v1/matches/{played['id']}/export").text
