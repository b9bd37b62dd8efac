"""The designers' guide on mending a game, from start to end, against a real service."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from eonlog.client import Client
from tests.docs.examples import ROOT, blocks, example, patched
from tests.support.processes import Server, clean_environment, eventually

PAGE = "designers.md"
BUG, OBVIOUS_MEND, MEND = blocks(PAGE, "diff", under="Mend a game that is live")
FETCH = example(PAGE, "Fetch the logs", "sh")
CHECKS, FIND = (example(PAGE, "Find the matches that went wrong", each) for each in ("python", "sh"))
TEST, FAIL = (example(PAGE, "Turn a match into a failing test", each) for each in ("python", "sh"))
REFUSED, REHEARSE = blocks(PAGE, "sh", under="Mend the rules, and rehearse")
RESUME = example(PAGE, "Deploy, and resume the held matches", "sh")
SCRIPT, PUT_RIGHT = (example(PAGE, "Correct the wrong results", each) for each in ("python", "sh"))


def installed(folder, *diffs):
    """The environment of a host that has the tutorial's game with these changes."""
    shutil.copytree(ROOT / "docs/sealed-bid/sealed_bid", folder / "sealed_bid")
    module = folder / "sealed_bid/__init__.py"
    for diff in diffs:
        module.write_text(patched(module.read_text(), diff))
    (info := folder / "sealed_bid-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: sealed-bid\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[eonlog.games]\nsealed-bid = sealed_bid:GAME\n")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return clean_environment(PYTHONPATH=str(folder), PATH=path)


def fair_winners(match):
    shown = [int(card) for card in match["view"]["shown"]]
    first = sum(prize for prize in (1, 2, 3, 4) if shown[2 * prize - 2] > shown[2 * prize - 1])
    return [seat for seat, points in enumerate((first, 10 - first)) if points >= 5]


def is_wrong(match):
    return match["status"] == "finished" and match["outcome"]["winners"] != fair_winners(match)


@pytest.mark.slow
def test_a_bug_goes_live_and_is_put_right(tmp_path):
    buggy = installed(tmp_path / "buggy", BUG)
    obvious = installed(tmp_path / "obvious", BUG, OBVIOUS_MEND)
    mended = installed(tmp_path / "mended", BUG, OBVIOUS_MEND, MEND)
    (desk := tmp_path / "desk").mkdir()
    for name, code in (("checks.py", CHECKS), ("test_prizes.py", TEST), ("put_right.py", SCRIPT)):
        (desk / name).write_text(code)

    def follow(block, code, server):
        """What its last command prints."""
        env = code | {"EONLOG_URL": server.url, "EONLOG_TOKEN": token, "EONLOG_DATA": str(server.data)}
        for line in block.splitlines():
            done = subprocess.run(line, shell=True, cwd=desk, env=env, capture_output=True, text=True, timeout=120)
            assert done.returncode == line.endswith("# exits with 1"), f"{line}\n{done.stdout}{done.stderr}"
        return done.stdout

    def settled(match_id):
        return eventually(lambda: (match := ada.match(match_id))["status"] != "running" and match)

    def checks(server):
        return {each["name"]: each for each in json.loads(server.run("doctor", "--json").stdout)["checks"]}

    with Server(tmp_path / "data", env=buggy) as live, Client(live.url) as ada:
        token, played = live.token("operator"), []
        ada.sign_up("Ada")
        while not (any(map(is_wrong, played)) and any(each.get("held") for each in played)):
            assert len(played) < 200
            played.append(settled(ada.create_match("sealed-bid", ["bot:random", "bot:random"])["id"]))
        held = {each["id"] for each in played if each.get("held")}
        assert not checks(live)["stuck_matches"]["ok"]

        assert f"Unfinished matches: {len(held)} fetched" in follow(FETCH, buggy, live)
        assert {ada.match(each)["looks"] for each in held} == {1}
        assert set(re.findall(r"FAILED  (\w+) .*held.*ValueError", follow(FIND, buggy, live))) == held
        found = [json.loads(line) for line in (desk / "found.jsonl").read_text().splitlines()]
        assert {each["match"] for each in found} >= {each["id"] for each in played if is_wrong(each)}
        assert "1 failed" in follow(FAIL, buggy, live)
        refused = re.findall(r"FAILED  (\w+) .* at event (\d+)", follow(REFUSED, obvious, live))
        assert sorted(refused) == sorted((each["match"], str(each["seq"])) for each in found)
        assert set(re.findall(r"HELD +(\w+)", follow(REHEARSE, mended, live))) == held
        ada_token = ada.token

    with Server(tmp_path / "data", env=mended) as live, Client(live.url, ada_token) as ada:
        eventually(lambda: f"sealed-bid {len(played)}" in checks(live)["rehearsal"]["detail"])
        follow(RESUME, mended, live)
        played = [settled(each["id"]) for each in played]
        assert {each["status"] for each in played} == {"finished"}
        follow(PUT_RIGHT, mended, live)
        assert not list(desk.glob("logs/*.unfinished.*"))
        for each in played:
            ruled = [ruling["winners"] for ruling in ada.match(each["id"])["rulings"]]
            assert ruled == ([fair_winners(each)] if is_wrong(each) else [])
        assert all(check["ok"] for check in checks(live).values())
