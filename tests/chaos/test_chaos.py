import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from eonlog.games.registry import installed_games
from eonlog.projections import match_index
from tests.chaos import checks
from tests.chaos.clients import Evidence
from tests.chaos.run import run_chaos
from tests.support.network import can_have_own_network
from tests.support.surroundings import OWN_MOUNTS


@pytest.mark.slow
@pytest.mark.parametrize("topology", ["single", "sentinel", "cluster"])
def test_nothing_is_lost(topology, tmp_path):
    report = run_chaos(topology, tmp_path, seed=1, short=True)

    assert report.problems == []
    assert set(report.evidence.matches.values()) == set(installed_games())
    assert report.evidence.retries["503"], "no fault reached a client"


@pytest.mark.slow
def test_a_split_brain_loses_nothing(monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:/usr/sbin")
    if not can_have_own_network([*OWN_MOUNTS, "--net"]):
        pytest.skip("partitions need ip, nft, and network namespaces from unshare")
    line = [sys.executable, "-m", "tests.chaos", "--topology", "sentinel", "--short", "--fault", "split_the_brain"]
    ran = subprocess.run(line, capture_output=True, text=True, cwd=Path(__file__).parents[2])

    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "split the brain: played on" in ran.stdout


class Played:
    """One match as the checker gets it."""

    def __init__(self, world):
        self.world = world
        self.id, players = world.start()
        receipts = world.play(self.id, players, moves=6)
        players[0].ok("POST", f"/v1/matches/{self.id}/resign")
        world.run_tasks()
        self.export = world.service.matches.export(world.service.matches.load(self.id))
        self.evidence = Evidence({self.id: "age-of-eon"}, [(receipt, None) for receipt in receipts])
        self.evidence.frames[self.id] = [tuple(record.head) for record in self.export.records]

    def problems(self, records=None):
        exports = {self.id: replace(self.export, records=records or self.export.records)}
        found = checks.check_logs(self.evidence, exports, self.world.service.games, self.export.keys)
        return "\n".join([*found, *checks.check_ledger(self.world.redis, exports)])


@pytest.fixture
def played(real_world):
    played = Played(real_world)
    assert played.problems() == ""
    return played


def test_the_checker_fails_when_any_one_event_is_taken_away(played):
    records, with_receipts = played.export.records, {receipt["seq"] for receipt, _ in played.evidence.receipts}
    for gone in records:
        problems = played.problems([record for record in records if record is not gone])

        assert "does not verify" in problems and "its stream was not its log" in problems
        assert (f"the receipt for event {gone.seq} is not in the log" in problems) == (gone.seq in with_receipts)
        assert ("the ledger" in problems) == (gone is records[-1])


def test_the_checker_fails_on_a_second_answer_and_on_a_gap_in_a_stream(played):
    answer = played.export.records[played.evidence.receipts[0][0]["seq"] - 1]
    assert "answered twice" in played.problems([*played.export.records, answer])

    del played.evidence.frames[played.id][3]
    assert played.problems() == f"{played.id}: its stream was not its log"


def test_the_checker_fails_when_a_read_model_differs(played):
    redis = played.world.redis
    live = checks.read_models(redis)
    assert [key for key, contents in live.items() if not contents] == [match_index.INDEX]  # No match is unfinished.

    redis.zpopmin(match_index.FINISHED)

    assert list(checks.check_rebuilt(live, checks.read_models(redis))) == [
        f"{match_index.FINISHED} was rebuilt otherwise"
    ]
