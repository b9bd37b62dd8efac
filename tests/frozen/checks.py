"""Steps that the tests of the releases' data share."""

import json
import shutil
from contextlib import suppress
from copy import deepcopy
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


def assert_catches_up(release, server):
    expected = deepcopy(release.answered("caught_up"))
    for question, answer in expected.items():
        for match in answer["body"]["items"] if " /v1/matches?" in question else ():
            if match["status"] != "finished":
                match.pop("seq", None)  # Workers credit the time since the release as an outage, which is an event.
    with suppress(AssertionError):  # The next line says what differs.
        eventually(lambda: not differences(release, server, expected), 30)
    found = differences(release, server, expected)
    assert not found, "\n".join(found)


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


def play_on(release, server, name, match_id):
    """At random, to the match's end."""
    random = Random(f"{match_id} {name}")
    with release.client(server, name) as player:
        return player.play(match_id, lambda view, prompt: random_answer(prompt, random))
