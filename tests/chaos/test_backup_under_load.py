from concurrent.futures import ThreadPoolExecutor
from random import Random

import orjson
import pytest

from eonlog.events.ledger.entries import Ledger
from eonlog.events.redis.connection import connect
from tests.chaos.clients import Crowd
from tests.support.processes import Server, eonlog, eventually
from tests.support.topologies import Cluster


@pytest.mark.slow
def test_a_backup_of_a_busy_private_redis_restores_into_a_cluster_and_plays_on(tmp_path):
    backup, keyring = tmp_path / "backup", ["--keyring", tmp_path / "old" / "keyring.json"]
    with Server(tmp_path / "old", "--archive-after", 0) as old, Crowd([old.url], seed=1) as crowd:
        bots_alone = {"game": "age-of-eon", "seats": ["bot:random"] * 2}
        archived = old.player().post("/v1/matches", json=bots_alone).json()["id"]
        eventually(lambda: list(old.data.glob(f"archive/*/{archived}.*")))
        crowd.start()
        eventually(lambda: len(crowd.players) >= 4 and len(crowd.evidence.receipts) > 40)
        receipts, players = [receipt for receipt, _ in crowd.evidence.receipts], dict(crowd.players)
        made = old.run("backup", backup, "--json")
        assert made.returncode == 0 and not orjson.loads(made.stdout)["stopped"], made.stderr
        assert len(crowd.evidence.receipts) > len(receipts)

    with Cluster(tmp_path, replicated=False) as cluster:
        ran = eonlog("restore", backup, "--json", "--data", tmp_path / "new", "--redis", cluster.url, *keyring)
        assert ran.returncode == 0, ran.stderr
        restored, ledger = orjson.loads(ran.stdout), Ledger(connect(cluster.url))
        assert restored["new_origin"] == ledger.checkpoint().origin and restored["unfinished"] >= 3

        no_queue = eonlog("worker", "--data", tmp_path / "new", "--redis", cluster.url, *keyring)
        assert no_queue.returncode == 2 and "--queue-redis" in no_queue.stderr

        with Server(tmp_path / "new", *cluster.arguments(), *keyring) as new, Crowd([new.url], seed=2) as crowd:
            http = new.http()
            unfinished = {each for each in players if http.get(f"/v1/matches/{each}").json()["status"] == "running"}
            crowd.players, crowd.last_round = players, True
            with ThreadPoolExecutor(len(players)) as pool:
                tables = [pool.submit(crowd.play, match_id, Random(1)) for match_id in players]
                try:
                    eventually(lambda: unfinished <= {receipt["match"] for receipt, _ in crowd.evidence.receipts})
                finally:
                    crowd.resigning = True
            assert [table.result() for table in tables] and not crowd.evidence.surprises

            for match_id in (archived, *players):
                assert http.get(f"/v1/matches/{match_id}/audit").json()["ok"]
                log = http.get(f"/v1/matches/{match_id}/export").text
                assert all(receipt["sig"] in log for receipt in receipts if receipt["match"] == match_id)
            eventually(lambda: None not in ledger.indexes(list(players)))
            unrated = {entry.match for entry in ledger.entries(range(ledger.tree().size)) if entry.unrated}
            assert unfinished <= unrated and archived not in unrated
