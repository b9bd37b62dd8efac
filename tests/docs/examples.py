"""The code blocks of a docs page."""

import os
import subprocess
import sys
from pathlib import Path

from markdown_it import MarkdownIt

from eonlog.client import DEFAULT_URL
from tests.support.processes import clean_environment

ROOT = Path(__file__).parents[2]


def section(page, heading=None):
    """The tokens of a page under docs/, or of what stands under one of its headings, subheadings included."""
    tokens = MarkdownIt().parse((ROOT / "docs" / page).read_text())
    if heading is None:
        return tokens
    headings = [(at, each.tag) for at, each in enumerate(tokens) if each.type == "heading_open"]
    found = [(at, level) for at, level in headings if tokens[at + 1].content == heading]
    assert len(found) == 1, f"{page} has {len(found)} headings {heading!r}"
    [(start, level)] = found
    return tokens[start : next((at for at, other in headings if at > start and other <= level), None)]


def blocks(page, language="python", *, under=None):
    return [each.content for each in section(page, under) if each.type == "fence" and each.info == language]


def example(page, heading, language="python"):
    """The one block in that language under the heading."""
    found = blocks(page, language, under=heading)
    assert len(found) == 1, f"{page} has {len(found)} {language} blocks under {heading!r}"
    return found[0]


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


def run_shell(script, folder, **variables):
    """What it prints, with this environment's `python` and `eonlog` first on the path."""
    env = clean_environment(PATH=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]), **variables)
    line = ["bash", "-e", "-c", script]
    done = subprocess.run(line, cwd=folder, env=env, input="", capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def patched(source, diff):
    for hunk in diff.split("...\n"):
        lines = hunk.splitlines(keepends=True)
        before, after = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
        assert source.count(before) == 1, before
        source = source.replace(before, after)
    return source
