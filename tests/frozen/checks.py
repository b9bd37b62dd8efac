"""Steps that the tests of the releases' data share."""

import json
import shutil
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from random import Random

from eonlog.client import random_answer
from tests.frozen import breaks
from tests.frozen.allowed_breaks import not_allowed
from tests.support.processes import eonlog, eventually


def changes(release, old, new):
    return not_allowed(breaks.in_answer(old, new), release)


def differences(release, server, expected):
    """How the server's answers differ from those that the release gave."""
    return changes(release, expected, release.ask(server, expected))


def assert_catches_up(release, server, new_origin=None):
    expected = deepcopy(release.answered("caught_up"))
    if new_origin:  # The same leaves and proofs, in a checkpoint of another name.
        tree = expected.pop("auditor /v1/ledger/checkpoint")["body"].splitlines()[1:3]
    for question, answer in expected.items():
        if new_origin and " /v1/ledger/" in question:
            answer["body"].pop("checkpoint", None)
        for match in answer["body"]["items"] if " /v1/matches?" in question else ():
            if match["status"] != "finished":
                match.pop("seq", None)  # Workers credit the time since the release as an outage, which is an event.
    with suppress(AssertionError):  # The next line says what differs.
        eventually(lambda: not differences(release, server, expected), 30)
    found = differences(release, server, expected)
    assert not found, "\n".join(found)
    if new_origin:
        with server.http(release.token("auditor")) as http:
            assert http.get("/v1/ledger/checkpoint").text.splitlines()[:3] == [new_origin, *tree]


def report(result):
    assert result.returncode == 0, result.stdout + result.stderr
    return json.loads(result.stdout)


def audit(release, server, state, *arguments):
    options = ["--url", server.url, "--token", release.token("auditor"), "--state", state, "--json"]
    return report(eonlog("audit", *options, *arguments))


def verify(release, *arguments):
    """Each log's report."""
    trusted = [word for key in (*release.public_keys(), release.contents["import_key"]) for word in ("--key", key)]
    result = eonlog("verify", *arguments, *trusted, "--json")
    assert result.returncode == 0, result.stdout + result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def restore(release, parent):
    """A data folder that has only the release's keyring and what its backup holds; and the command's report."""
    restored = parent / "restored"
    restored.mkdir()
    shutil.copy(release.unpack("data", parent / "lost") / "keyring.json", restored)
    return restored, report(eonlog("restore", release.unpack("backup", parent), "--data", restored, "--json"))


def with_new_staff(release, data):
    """A restore of an earlier format ends every staff token."""
    made = {role: eonlog("token", "create", "--role", role, "--data", data) for role in ("operator", "auditor")}
    return replace(release, new_tokens={role: result.stdout.strip() for role, result in made.items()})


def play_on(release, server, name, match_id):
    """At random, to the match's end."""
    random = Random(f"{match_id} {name}")
    with release.client(server, name) as player:
        return player.play(match_id, lambda view, prompt: random_answer(prompt, random))
