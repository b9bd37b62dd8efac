"""The witnesses of docs/auditors.md, with real processes."""

import subprocess

import pytest

from tests.support.processes import EONLOG, Server, clean_environment, eonlog, eventually

pytestmark = pytest.mark.slow


def test_a_witness_cosigns_a_served_ledger_and_its_absence_stops_nothing(tmp_path):
    listed = tmp_path / "witnesses.txt"
    listed.touch()
    with Server(tmp_path / "data", "--witnesses", listed) as server, server.player() as ada:

        def finish_match():
            body = {"game": "age-of-eon", "seats": ["open", "bot:random"]}
            match_id = ada.post("/v1/matches", json=body).raise_for_status().json()["id"]
            for command in ("join", "resign"):
                ada.post(f"/v1/matches/{match_id}/{command}", json={}).raise_for_status()
            eventually(lambda: ada.get(f"/v1/ledger/proof/{match_id}").is_success)
            return match_id

        token, state = server.token("auditor"), tmp_path / "witness"
        line = [*EONLOG, "witness", "--log", ada.get("/v1/ledger/key").text, "--state", state, "--port", "0"]
        with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=clean_environment()) as witness:
            try:
                listed.write_text(witness.stdout.readline())
                match_id = finish_match()
                auditing = ["--url", server.url, "--token", token, "--state", tmp_path / "audit.json"]
                audit = eonlog("audit", *auditing, "--witnesses", listed)
                assert audit.returncode == 0, audit.stdout + audit.stderr
            finally:
                witness.terminate()
        assert witness.returncode == 0
        (tmp_path / "log").write_bytes(ada.get(f"/v1/matches/{match_id}/export").content)
        (tmp_path / "proof").write_bytes(ada.get(f"/v1/ledger/proof/{match_id}").content)
        verified = server.run("verify", tmp_path / "log", "--proof", tmp_path / "proof", "--witnesses", listed)
        assert (verified.returncode, "cosigned by eonlog/witness/" in verified.stdout) == (0, True), verified

        finish_match()
        with server.http(token) as auditor:
            eventually(lambda: auditor.get("/v1/status").json()["witnesses"][0]["answer"] == "unreachable")
        assert "It cannot be reached" in server.run("doctor").stdout
