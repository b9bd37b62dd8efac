"""The commands of docs/reference/bots.md that use a trained policy, with one that needs no training."""

import ast

import pytest

from eonlog import rl
from tests.docs.examples import example, pointed_at, run_python
from tests.support.processes import eonlog

LEARNED = """
from eonlog import rl


def policy(observation, mask):
    with open("asked", "a") as asked:
        asked.write(".")
    return mask.argmax()


bot = rl.Encoding.load("encoding.json").bot(policy)
"""

pytestmark = pytest.mark.slow


@pytest.fixture
def folder(tmp_path):
    rl.Encoding.survey("age-of-eon", positions=100).save(tmp_path / "encoding.json")
    (tmp_path / "learned.py").write_text(LEARNED)
    return tmp_path


def test_a_policy_plays_in_the_simulator(folder):
    done = eonlog("simulate", "age-of-eon", "--bots", "learned:bot,random", "--matches", 2, cwd=folder)
    assert done.returncode == 0, done.stderr
    assert "learned:bot" in done.stdout
    assert len((folder / "asked").read_text()) > 10


def test_a_policy_plays_on_the_service(folder, server):
    code = pointed_at(server.url, example("reference/bots.md", "Training a policy"))
    outcome = ast.literal_eval(run_python(code, folder))
    assert outcome["reason"] == "rules"
    assert len((folder / "asked").read_text()) > 5
