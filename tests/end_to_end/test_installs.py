"""Installed, Eonlog runs outside its checkout; and a fresh checkout needs only `make`."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import httpx
import pytest

from tests.support.processes import (
    Server,
    clean_environment,
    descendants,
    eventually,
    free_port,
    play_to_the_end,
    process_table,
)

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def run(*line, cwd=None):
    done = subprocess.run(list(map(str, line)), cwd=cwd, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def checkout(tmp_path):
    """The tracked files as they are now, in a repository of their own."""
    copy = tmp_path / "checkout"
    for name in run("git", "ls-files", "-z", cwd=ROOT).split("\0")[:-1]:
        if os.path.lexists(ROOT / name):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, copy / name, follow_symlinks=False)
    run("git", "init", "-q", cwd=copy)
    run("git", "add", "-A", cwd=copy)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "Copy", cwd=copy)
    return copy


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_eonlog_plays_a_match(checkout, tmp_path, source):
    target = f"git+{checkout.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", checkout)  # By way of the sdist.
        (target,) = (tmp_path / "dist").glob("*.whl")
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = (sys.executable, "-m", "pip", "--python", venv / "bin" / "python")
    run(*pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", target)
    shutil.rmtree(checkout)
    site = Path(sysconfig.get_path("purelib", vars={"base": str(venv)}))
    assert not {"events", "service", "games", "tests"} & {each.name for each in site.iterdir()}

    with Server(tmp_path / "data", command=[venv / "bin" / "eonlog"]) as server:
        player = server.player()
        assert len(player.get("/v1/games").json()["items"]) == 4
        assert {player.get(page).status_code for page in ("/", "/docs", "/static/eonlog/index.js")} == {200}
        match_id = player.post("/v1/matches", json={"game": "age-of-eon", "seats": ["open", "bot:standard"]}).json()[
            "id"
        ]
        assert play_to_the_end(player, match_id)[0]["outcome"]["reason"] == "rules"


def without_redis(folder):
    """A PATH with every program of this one but the Redis servers."""
    folder.mkdir()
    for place in map(Path, os.get_exec_path()):
        for program in place.iterdir() if place.is_dir() else ():
            if not program.name.startswith(("redis-", "valkey-")) and not os.path.lexists(folder / program.name):
                (folder / program.name).symlink_to(program)
    return str(folder)


@pytest.mark.skipif(not shutil.which("micromamba"), reason="it would install Redis for the whole machine")
def test_make_run_sets_itself_up_with_no_redis_and_sigterm_leaves_nothing(checkout, tmp_path):
    port = free_port()
    environment = clean_environment(
        PATH=without_redis(tmp_path / "bin"),
        XDG_CACHE_HOME=str(tmp_path / "cache"),
        EONLOG_DATA=str(tmp_path / "data"),
        EONLOG_PORT=str(port),
        MAKEFLAGS="",
        ARGS="",
    )
    line = ["make", "run", f"PYTHON={sys.executable}"]
    with subprocess.Popen(line, cwd=checkout, env=environment, stdout=subprocess.PIPE, text=True) as make:
        try:
            assert any(f"http://127.0.0.1:{port}" in said for said in make.stdout)
            assert httpx.get(f"http://127.0.0.1:{port}/readyz", trust_env=False).status_code == 200
            started = descendants(make.pid)
            assert any(str(tmp_path / "cache") in command for command in started.values())
        finally:
            make.send_signal(signal.SIGTERM)
    eventually(lambda: not started.keys() & process_table().keys(), seconds=20)
