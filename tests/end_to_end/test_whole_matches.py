from concurrent.futures import ThreadPoolExecutor

import orjson
import pytest

from eonlog.games.registry import installed_games
from tests.support.processes import eonlog, play_to_the_end


@pytest.mark.parametrize("game", installed_games())
def test_two_clients_and_a_bot_play_to_the_end(server, game):
    seats = ["open", "open", "bot:standard"][: installed_games()[game].seats[-1]]
    players = [server.player("Ada"), server.player("Bo")]
    match_id = players[0].post("/v1/matches", json={"game": game, "seats": seats}).json()["id"]

    with ThreadPoolExecutor() as pool:
        results = list(pool.map(play_to_the_end, players, [match_id] * 2, range(2)))

    assert results[0][0]["outcome"]["reason"] in ("rules", "turn_limit")
    exported = eonlog("export", match_id, "--url", server.url)
    records = [orjson.loads(line) for line in exported.stdout.splitlines()[1:]]
    assert {"phase_resolved", "action_taken"} < {record["event"]["type"] for record in records}
    assert records[-1]["event"]["data"]["outcome"] == results[1][0]["outcome"]
    for _, receipts in results:
        assert all(records[receipt["seq"] - 1]["sig"] == receipt["sig"] for receipt in receipts)
