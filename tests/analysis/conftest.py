import gzip
import json

import pytest

from tests.support.club import Fixture, Sitter, played
from tests.support.command_line import run


@pytest.fixture(scope="session")
def club_logs():
    """Three matches of Age of EON: played out, resigned and walked away from. In Epoch, Bob gives Ada cards."""
    ada, bob = Sitter("p_ada"), Sitter("p_bob", 0.0)
    fixtures = [
        Fixture("age-of-eon", (ada, bob), "1"),
        Fixture("age-of-eon", (Sitter("p_bob", resigns_after=4), ada), "2"),
        Fixture("age-of-eon", (ada, Sitter("p_cy", vanishes_after=2)), "3"),
        Fixture("epoch", (ada, Sitter("p_bob", gives_to="p_ada"), Sitter("p_cy")), "4"),
    ]
    return [played(fixture) for fixture in fixtures]


@pytest.fixture(scope="session")
def club_tables(club_logs, tmp_path_factory):
    """A folder whose name means something to SQL, to a pattern and to Hive."""
    folder = tmp_path_factory.mktemp("analysis") / "it's [a] game=*"
    (folder / "logs" / "ab").mkdir(parents=True)
    for log in club_logs:
        (folder / "logs" / "ab" / f"{log.match}.jsonl.gz").write_bytes(gzip.compress(log.to_bytes()))
    run("tables", folder / "logs", "--out", folder / "tables")
    return folder / "tables"


@pytest.fixture
def ask(club_tables):
    def ask(query, *sources, status=0):
        result = run("sql", "--json", query, *(sources or [club_tables]), status=status)
        return [tuple(json.loads(line).values()) for line in result.stdout.splitlines()]

    return ask
