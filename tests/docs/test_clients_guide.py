"""The examples of docs/clients.md, against real servers."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from eonlog import client as package
from eonlog.client import Client
from eonlog.client.errors import ERRORS
from eonlog.client.session import Session
from tests.docs.examples import ROOT, blocks, example, pointed_at, run_python, run_shell
from tests.support.processes import Server, descendants, eventually

PAGE = "clients.md"
FIRST_BOT, BOT = example(PAGE, "In Python"), example(PAGE, "Play many matches at once")


def test_the_reference_names_every_method_and_error():
    named = set(re.findall(r"`(\w+)", (ROOT / "docs/reference/clients.md").read_text()))
    methods = {name for name in vars(Client) | vars(Session) if not name.startswith("_")} - {"close"}
    assert methods | {kind.__name__ for kind in ERRORS.values()} <= named
    assert {kind.__name__ for kind in ERRORS.values()} <= set(package.__all__)


def played(server, printed):
    """The match whose id a program printed first, and the actions of its seat 0."""
    with Client(server.url) as spectator:
        match = spectator.match(printed.split()[0])
        events = list(spectator.events(match, as_="all"))
    assert match["outcome"]["reason"] == "rules"
    return match, [each["data"] for each in events if (each["type"], each["seat"]) == ("action_taken", 0)]


@pytest.mark.slow
def test_the_first_bot_plays_a_whole_match(server, tmp_path):
    printed = run_python(pointed_at(server.url, FIRST_BOT), tmp_path)
    match, actions = played(server, printed)
    assert printed == f"{match['id']} {match['outcome']['scores']}\n"
    assert {each["by"] for each in actions} == {"player"}


@pytest.mark.slow
def test_the_second_bot_plays_its_weakest_card(server, tmp_path):
    second = example(PAGE, "Read a prompt and answer it")
    exec(second, names := {})
    prompt = json.loads(blocks(PAGE, "json", under="Read a prompt and answer it")[0])
    assert names["bot"]({}, prompt) == {"action": "play:land-1", "args": {"card": "infernia-2"}}
    code, replaced = re.subn(r"def bot.*\n.*\n", lambda _: second, FIRST_BOT)
    _, actions = played(server, run_python(pointed_at(server.url, code), tmp_path))
    assert replaced == 1
    assert any(each["action"].startswith("play:") for each in actions)


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("jq") or os.environ.get("CI")), reason="the script needs jq")
def test_the_match_over_plain_http(server, tmp_path):
    printed = run_shell(pointed_at(server.url, example(PAGE, "Do the same over plain HTTP", "sh")), tmp_path)
    assert json.loads(printed)["reason"] == "rules"


@pytest.mark.slow
def test_two_seekers_play_each_other(server, tmp_path):
    code = pointed_at(server.url, example(PAGE, "Find opponents"))
    with ThreadPoolExecutor() as pool:
        one, other = pool.map(run_python, [code] * 2, [tmp_path] * 2)
    assert one == other
    assert [seat["player"]["name"] for seat in played(server, one)[0]["seats"]] == ["Seeker"] * 2


@pytest.mark.slow
def test_a_backend_signs_the_same_player_in_twice(server, tmp_path):
    (tmp_path / "backend.py").write_text(pointed_at(server.url, example(PAGE, "From your own server")))
    script = example(PAGE, "From your own server", "sh") + "python backend.py\n" * 2
    assert re.fullmatch(r"(p_\w+\n)\1", run_shell(script, tmp_path, EONLOG_DATA=str(server.data)))


@pytest.mark.slow
def test_move_by_move(server, tmp_path):
    printed = run_python(pointed_at(server.url, example(PAGE, "Wait, act and read events")), tmp_path)
    assert printed.startswith("illegal_action {'action':")
    assert "Ada resigns." in printed


@pytest.mark.slow
def test_the_tournaments_page_plays_its_tables(server, tmp_path):
    with Client(server.url) as rival, ThreadPoolExecutor() as pool:
        rival.sign_up("Bo")
        cup = rival.create_tournament("Cup", "age-of-eon")["id"]
        rival.join_tournament(cup)
        code = re.sub(r'"t_\w+"', repr(cup), example("reference/tournaments.md", "In the API"))
        entrant = pool.submit(run_python, pointed_at(server.url, code), tmp_path)
        eventually(lambda: rival.tournament(cup)["entrants"] == 2)
        rival.start_tournament(cup)
        [table] = [rival.play(match, lambda view, prompt: None) for match in rival.my_tables(cup)]
        entrant.result()
    assert table["outcome"]["reason"] == "rules"


@pytest.mark.slow
def test_the_webhook_receiver(tmp_path):
    receiver = example(PAGE, "Get a webhook when it is your turn")
    with Server(tmp_path / "data", "--webhook-allow", "127.0.0.1") as server:
        printed = run_python(pointed_at(server.url, receiver), tmp_path)
    assert re.fullmatch(r"match\.your_turn (m_\w+)\nmatch\.ended \1\n", printed)


def kill(server):
    """The supervisor, the API, the workers and Redis, with no warning."""
    for pid in (server.process.pid, *descendants(server.process.pid)):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    server.stop()


@pytest.mark.slow
def test_the_bot_finishes_its_matches_through_kills_and_doubles_no_action(tmp_path):
    file = tmp_path / "receipts.jsonl"

    def receipts():
        return file.read_text().splitlines() if file.exists() else []

    with Server(tmp_path / "data") as server:
        line = [sys.executable, "-c", pointed_at(server.url, BOT)]
        with subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as bot:
            try:
                for _ in range(2):
                    before = len(receipts())
                    eventually(lambda before=before: len(receipts()) >= before + 8)
                    kill(server)
                    at_last_kill = len(receipts())
                    server.start()
                printed, _ = bot.communicate(timeout=200)
            finally:
                bot.kill()
        assert bot.returncode == 0
        assert len(receipts()) > at_last_kill
        with Client(server.url) as spectator:
            assert len(list(spectator.matches())) == 3
            logs = [spectator.export(each.split()[0]) for each in printed.splitlines()]

    records = [json.loads(each) for log in logs for each in log.splitlines()[1:]]
    mine = [each for each in records if each["event"]["seat"] == 0]
    prompts = [each["event"]["data"]["prompt"] for each in mine if each["event"]["type"] == "action_taken"]
    assert len(prompts) == len(set(prompts)) == len(mine) - 3
    assert sorted(each["hash"] for each in mine) == sorted(json.loads(each)["hash"] for each in receipts())
    assert [
        each["event"]["data"]["outcome"]["reason"] for each in records if each["event"]["type"] == "match_ended"
    ] == ["rules"] * 3
    verified = run_shell(example(PAGE, "Keep proof of your moves", "sh"), tmp_path, EONLOG_DATA=str(server.data))
    assert len(re.findall(r"passed: .*receipts", verified)) == 3
