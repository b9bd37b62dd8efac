import orjson
import pytest

from tests.support.processes import Server, eonlog, eventually


@pytest.mark.slow
def test_workers_keep_the_ledger_and_ratings_through_a_rotation_and_a_rebuild(tmp_path):
    with Server(tmp_path / "data") as server, server.player() as http:
        line = ["audit", "--url", server.url, "--token", server.token("auditor"), "--state", tmp_path / "audit.json"]

        def play_and_audit():
            request = {"game": "age-of-eon", "seats": ["bot:random", "bot:standard"]}
            match_id = http.post("/v1/matches", json=request).json()["id"]
            eventually(lambda: http.get(f"/v1/matches/{match_id}").json()["status"] == "finished")
            audited = eonlog(*line, "--json")
            assert audited.returncode == 0, audited.stdout + audited.stderr
            return orjson.loads(audited.stdout)

        assert play_and_audit()["verified"] == 1
        assert server.run("key", "rotate").returncode == 0
        report = play_and_audit()
        assert (report["verified"], report["size"], "rotated" in report["notices"][0]) == (1, 2, True)
        eventually(lambda: http.get("/v1/games/age-of-eon/statistics").json()["matches"] == 2)
        paths = ("/v1/games/age-of-eon/leaderboard", "/v1/ledger/checkpoint")
        before = [http.get(path).text for path in paths]
        assert server.run("rebuild").returncode == 0
        assert http.get(paths[0]).text == before[0]
        assert http.get(paths[1]).text.split("\n\n")[0] == before[1].split("\n\n")[0]
    stopped = eonlog(*line)
    assert (stopped.returncode, "Traceback" in stopped.stderr) == (2, False)
