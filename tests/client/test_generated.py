import json
import sys
import venv

import pytest

from tests.docs.examples import ROOT, run, run_python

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
print(match.outcome.reason.value, answers)
"""


@pytest.mark.slow
def test_a_client_from_a_stock_generator_plays_a_match(server, tmp_path):
    with server.http() as http:
        (tmp_path / "openapi.json").write_bytes(http.get("/openapi.json").content)
    # The hooks only format the code, and the generator knows no JSON Lines.
    config = {"post_hooks": [], "content_type_overrides": {"application/x-ndjson": "text/plain"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    # It needs an older httpx than ours, so it and the client that it makes get an environment of their own.
    venv.create(tmp_path / "venv", symlinks=True)
    python = tmp_path / "venv/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", GENERATOR)
    options = ["--meta", "none", "--fail-on-warning", "--path", "openapi.json", "--config", "config.json"]
    run(python, "-m", "openapi_python_client", "generate", *options, cwd=tmp_path)
    reason, answers = run_python(PLAY.format(url=server.url, root=str(ROOT)), tmp_path, python).split()
    assert reason == "rules"
    assert int(answers) > 5
