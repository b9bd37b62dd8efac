"""The code blocks of a docs page."""

import re
import subprocess
import sys
from pathlib import Path

from eonlog.client import DEFAULT_URL
from tests.support.processes import clean_environment

ROOT = Path(__file__).parents[2]


def blocks(page, language="python"):
    return re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)


def pointed_at(url, code):
    assert DEFAULT_URL in code, "the example would reach a service that the test did not start"
    return code.replace(DEFAULT_URL, url)


def run(*line, **arguments):
    done = subprocess.run(list(map(str, line)), capture_output=True, text=True, timeout=240, **arguments)
    assert done.returncode == 0, done.stdout + done.stderr


def run_python(code, folder, python=sys.executable):
    """What it prints."""
    line, env = [python, "-c", code], clean_environment()
    done = subprocess.run(line, cwd=folder, env=env, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    return done.stdout
