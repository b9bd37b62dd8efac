"""The tutorial's game, installed beside our wheel in an environment that cannot see this checkout."""

import json
import re
import shlex
import shutil
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest

from eonlog.client import Client, InvalidRequest, random_answer
from tests.docs.examples import ROOT, blocks, example, run, run_python
from tests.support.processes import Server, clean_environment, eonlog, eventually
from tests.web.conftest import browser, visit  # noqa: F401 (fixtures)

PACKAGE = ROOT / "docs/sealed-bid"
PAGE, TUTORIAL = "designers.md", "Write a game of your own"
PARTS = blocks(PAGE, under=TUTORIAL)
CHECKING, TESTING = example(PAGE, "Run the standard checks"), example(PAGE, "Test one rule")
ACHIEVEMENTS, FOLDING = blocks("reference/feed.md", under="An example with a test")


def test_the_page_shows_the_whole_game():
    _, _, source = (PACKAGE / "sealed_bid/__init__.py").read_text().partition("\n\n")
    assert "\n\n".join(PARTS) == source
    assert (PACKAGE / "sealed_bid/achievements.py").read_text().partition("\n\n")[2] == ACHIEVEMENTS
    for file, block in (
        ("pyproject.toml", example(PAGE, "Declare the game", "toml")),
        ("pyproject.toml", example("reference/game-kit.md", "A board", "toml")),
        ("sealed_bid/board/board.js", example("reference/game-kit.md", "A board", "js")),
    ):
        assert block in (PACKAGE / file).read_text()


def test_the_game_conforms_and_its_rule_is_tested():
    assert run_python(f"import sys; sys.dont_write_bytecode = True\n{CHECKING}{TESTING}print('ok')", PACKAGE) == "ok\n"


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """Its folder. Other people's packages are linked from this environment, which saves installing them again."""
    folder = tmp_path_factory.mktemp("plug-in")
    ignore = shutil.ignore_patterns("__pycache__", "build", "*.egg-info")
    shutil.copytree(ROOT / "eonlog", folder / "ours/eonlog", ignore=ignore)
    shutil.copytree(PACKAGE, folder / "theirs", ignore=ignore)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder / "ours")
    pip = (sys.executable, "-m", "pip", "--disable-pip-version-check")
    backend = tomllib.loads((ROOT / "pyproject.toml").read_text())["build-system"]["requires"]
    run(*pip, "install", "--no-compile", "--target", folder / "backend", *backend)
    build = f"from setuptools.build_meta import build_wheel; build_wheel({str(folder / 'wheels')!r})"
    for source in ("ours", "theirs"):
        run(
            sys.executable,
            "-S",
            "-c",
            build,
            cwd=folder / source,
            env=clean_environment(PYTHONPATH=str(folder / "backend")),
        )

    venv.create(folder / "venv", symlinks=True)
    (site,) = folder.glob("venv/lib/*/site-packages")
    run(*pip, "--python", folder / "venv/bin/python", "install", "--no-deps", *folder.glob("wheels/*.whl"))
    for each in Path(sysconfig.get_path("purelib")).iterdir():
        if not ("eonlog" in each.name or each.suffix == ".pth" or (site / each.name).exists()):
            (site / each.name).symlink_to(each)

    (site / "faulty.py").write_text("import a_module_that_is_missing\n")
    (site / "faulty-1.dist-info").mkdir()
    (site / "faulty-1.dist-info/METADATA").write_text("Name: faulty\nVersion: 1\n")
    (site / "faulty-1.dist-info/entry_points.txt").write_text("[eonlog.games]\nfaulty = faulty:GAME\n")
    found = run_python("import eonlog.games.kit as kit; print(kit.__file__)", folder, folder / "venv/bin/python")
    assert found.startswith(str(site))
    return folder


@pytest.fixture(scope="module")
def command(environment):
    return (str(environment / "venv/bin/eonlog"),)


@pytest.fixture(scope="module")
def host(environment, command):
    with Server(environment / "data", command=command) as running:
        yield running


@pytest.mark.slow
def test_the_installed_game_has_everything(environment, command, host, request):
    """One test, so that the environment is built once however the tests are shared out."""
    with Client(host.url, receipt_file=environment / "receipts.jsonl") as client:
        client.sign_up("Ada")
        is_played_and_verified(client, environment, command)
        has_achievements(client, environment)
        has_clocks(client)
        is_played_in_a_terminal_that_lacks_it(host, environment)
        a_faulty_plug_in_is_reported_and_left_out(client, host)
    install, simulate = map(shlex.split, example(PAGE, TUTORIAL, "sh").splitlines())
    assert ROOT / install[-1] == PACKAGE
    run(*command, *simulate[1:], "--processes", 1, cwd=environment)
    is_played_on_the_web(request.getfixturevalue("visit")("Bo", at=host))  # Last: with no browser, it skips.


def is_played_and_verified(client, folder, command):
    hands = []

    def bot(view, prompt):
        hands.append(view["hands"])
        return random_answer(prompt)

    match = client.play(client.create_match("sealed-bid", ["open", "bot:random", "bot:standard"]), bot)
    assert [(len(mine), *others) for mine, *others in hands] == [(size, None, None) for size in (4, 3, 2, 1)]
    assert (match["outcome"]["reason"], sum(match["outcome"]["scores"])) == ("rules", 1 + 2 + 3 + 4)
    assert client.get(f"/v1/matches/{match['id']}/audit")["ok"]
    assert "SealedBidView" in client.get("/openapi.json")["components"]["schemas"]
    (folder / "match.jsonl").write_bytes(client.export(match))
    run(*command, "verify", "match.jsonl", "--key", *client.public_keys(), "--receipt", "receipts.jsonl", cwd=folder)
    replayed = eonlog("replay", "match.jsonl", "--at", 3, "--as", "all", "--json", command=command, cwd=folder)
    assert json.loads(replayed.stdout)["view"] == client.match(match, at=3, as_="all")["view"]


def has_achievements(client, folder):
    run_python(FOLDING, folder / "theirs", folder / "venv/bin/python")
    bargains = 0
    while not bargains:
        match = client.play(client.create_match("sealed-bid", ["open", "bot:standard"]), lambda *_: None)
        told = [effect["text"] for event in client.events(match) for effect in event["effects"]]
        bargains = sum(bool(re.match(r"The bids are (\d|10) and .*Ada takes", text)) for text in told)
    mine = f"bargains/{match['seats'][0]['player']['id']}"
    eventually(lambda: dict(client.read_model_rows("achievements", "bargains/")).get(mine, 0) >= bargains)
    eventually(lambda: [key for key, _ in client.read_model_rows("achievements")] == [mine])


def has_clocks(client):
    match = client.join(client.create_match("sealed-bid", ["open", "bot:random"], clock={"seconds": 1}))
    timeout = next(frame["event"] for frame in client.stream(match) if frame["event"]["type"] == "timed_out")
    assert timeout["data"]["args"] == {"card": min(match["view"]["hands"][0], key=int)}


def is_played_in_a_terminal_that_lacks_it(host, folder):
    env = clean_environment(XDG_STATE_HOME=str(folder / "state"))
    played = eonlog("play", "sealed-bid", "--url", host.url, input="\n" * 4, env=env)
    assert "Round: 4" in played.stdout
    assert "The match is over." in played.stdout


def is_played_on_the_web(visitor):
    """On the board that came in its wheel, and for one move without it."""
    visitor.start("sealed-bid", ["open", "bot:standard", "bot:random"])
    for _ in range(3):
        hand = visitor.my_turn()["view"]["hands"][0]
        assert visitor.lit().all_text_contents() == hand
        if len(hand) == 2:
            visitor.inspect("sealed-bid")
        visitor.lit().last.click()
        visitor.confirm()
    visitor.hide_boards()
    visitor.watch(visitor.match_id)
    while match := visitor.my_turn():
        assert "Hands" in visitor.page.locator(".plain").text_content()
        visitor.answer_in_panel(match["prompt"])
    assert visitor.match()["outcome"]["reason"] == "rules"


def a_faulty_plug_in_is_reported_and_left_out(client, host):
    assert "The game faulty failed to load, and is left out: ModuleNotFoundError" in host.log.read_text()
    with Client(host.url, host.token("operator")) as operator:
        assert list(operator.get("/v1/status")["broken_games"]) == ["faulty"]
    assert {game["id"] for game in client.games()} == {"epoch", "age-of-eon", "eons", "eschaton", "sealed-bid"}
    with pytest.raises(InvalidRequest, match="failed to load"):
        client.create_match("faulty", ["open", "open"])
    assert client.play(client.create_match("age-of-eon", ["open", "bot:random"]), lambda *_: None)["outcome"]
