"""A command imports only what it runs."""

import subprocess
import sys
from pathlib import Path

import click
import pytest

from eonlog.cli import main

LOG = Path(__file__).parents[1] / "frozen" / "age-of-eon" / "rules-1" / "cancelled.jsonl.gz"
SERVICE = {"eonlog.service", "redis", "rq", "flask", "marshmallow", "uvicorn", "structlog"}
OTHER_GAMES = {"eonlog.games.epoch", "eonlog.games.eons", "eonlog.games.eschaton"}
UNUSED_OFFLINE = SERVICE | OTHER_GAMES | {"httpx", "httpcore", "rich.console"}


def modules_after(code, *args, cwd=None):
    script = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {code}"
    done = subprocess.run([sys.executable, "-c", script, *args], capture_output=True, text=True, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines()[-1].split())


@pytest.mark.parametrize(
    ("args", "unused"),
    [
        (["--help"], UNUSED_OFFLINE | {"eonlog.games", "eonlog.events", "eonlog.client", "msgspec"}),
        (["verify", LOG, "--any-key"], UNUSED_OFFLINE | {"eonlog.client", "cryptography"}),
        (["log", LOG], UNUSED_OFFLINE),
        (["replay", LOG], UNUSED_OFFLINE),
        (["pack", "export", "age-of-eon", "mine"], UNUSED_OFFLINE),
        (["simulate", "age-of-eon", "--matches", "1"], UNUSED_OFFLINE - {"rich.console"}),
        *(([name, "--help"], UNUSED_OFFLINE) for name in ("play", "tournament", "export", "matches", "moderate")),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_command_leaves_what_it_does_not_run_unloaded(args, unused, tmp_path):
    assert not unused & modules_after("from eonlog.cli import main; main()", *args, cwd=tmp_path)


def test_the_service_starts_without_what_it_seldom_needs():
    parts = "eonlog.cli.commands.serve, eonlog.service.api.routes.health, eonlog.workers.jobs"
    # redis-py imports the top of `cryptography`, which is small.
    seldom = {"cryptography.hazmat", "fsspec", "httpcore", "httpx", "prometheus_client", "rustworkx"}
    seldom.add("eonlog.projections.matches.confusables")
    assert not seldom & modules_after(f"import {parts}")


def test_the_list_of_commands_gives_each_ones_own_help():
    context = click.Context(main)
    listed, loaded = context.make_formatter(), context.make_formatter()
    main.format_commands(context, listed)
    click.Group.format_commands(main, context, loaded)
    assert listed.getvalue() == loaded.getvalue()
