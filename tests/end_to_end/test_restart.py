import time
from datetime import datetime

import pytest

from tests.support.processes import Server, eventually

pytestmark = pytest.mark.slow


def test_a_quick_restart_is_taken_off_the_clock(tmp_path):
    def deadline():
        return datetime.fromisoformat(ada.get(path).json()["waiting_for"][0]["deadline"]).timestamp()

    with Server(tmp_path / "data") as server:
        ada, bo = server.player(), server.player("Bo")
        table = {"game": "age-of-eon", "seats": ["open", "open"], "clock": {"seconds": 600}}
        path = ada.post("/v1/matches", json=table).headers["Location"]
        for player in (ada, bo):
            player.post(f"{path}/join").raise_for_status()
        before = deadline()
        server.stop()
        stopped_at = time.monotonic()
        time.sleep(0.3)
        away = time.monotonic() - stopped_at
        server.start()
        eventually(lambda: deadline() >= before + away)
        assert ada.get(f"{path}/events").json()["items"][-1]["type"] == "outage_credited"
