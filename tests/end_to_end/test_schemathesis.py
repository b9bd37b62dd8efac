"""No request gets a 5xx, and no reply is off its schema."""

import subprocess
import sys
from pathlib import Path

import orjson
import pytest

from tests.support.processes import Server, clean_environment, play_to_the_end

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.mark.slow
def test_schemathesis_finds_nothing(tmp_path):
    with Server(tmp_path / "data") as server:
        player, ids = server.player(), []
        for game in ("age-of-eon", "epoch"):
            ids.append(player.post("/v1/matches", json={"game": game, "seats": ["open", "bot:random"]}).json()["id"])
        play_to_the_end(player, ids[0])
        player.post(f"/v1/matches/{ids[1]}/join")
        # Real ids most of the time, or it would see little but 404.
        (tmp_path / "schemathesis.toml").write_text(
            f"[dictionaries.matches]\nvalues = {orjson.dumps(ids).decode()}\n"
            '[dictionaries.games]\nvalues = ["epoch", "age-of-eon"]\n'
            "[parameters]\n"
            '"path.match_id" = { dictionary = "matches", probability = 0.8 }\n'
            '"path.game" = { dictionary = "games", probability = 0.8 }\n'
            '"query.wait" = 0\n'
        )
        for token in (player.headers["Authorization"], f"Bearer {server.token('operator')}"):
            line = [
                *(Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"),
                *("--checks", CHECKS, "--header", f"Authorization: {token}", "--phases", "coverage,fuzzing"),
                *("--max-examples", "10", "--seed", "1", "--suppress-health-check", "all"),
                # Streams do not end, and erasing the account would end the run. No webhook may be sent anywhere.
                *("--exclude-operation-id-regex", "^stream_|^erase_me$|^replace_my_token$|webhook"),
            ]
            done = subprocess.run(
                line, cwd=tmp_path, env=clean_environment(), capture_output=True, text=True, timeout=400
            )
            assert done.returncode == 0, done.stdout[-8000:] + done.stderr
            assert "generated" in done.stdout
