"""`eonlog seek`, `talk`, `mute` and `notices`, and the client's methods under them."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from eonlog.client import Client
from tests.support.command_line import run

pytestmark = pytest.mark.slow


def test_a_player_at_a_terminal_finds_an_opponent_and_talks(server, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    with Client(server.url) as ada, Client(server.url) as bo, ThreadPoolExecutor() as pool:
        ada.sign_up("Ada")
        rival = bo.sign_up("Ada")["id"]
        as_ada = "--url", server.url, "--token", ada.token
        joining = pool.submit(lambda: bo.join(bo.seek("eons")))
        match = run("seek", "eons", *as_ada).stdout.strip()
        assert (joining.result()["id"], ada.match(match)["status"]) == (match, "running")
        assert sum("public_key" in seat for seat in ada.match(match)["seats"]) == 1

        bo.say(match, "Good luck")
        assert run("talk", match, "You too", *as_ada).stdout.splitlines()[0] == f"Ada #{rival[-6:]}: Good luck"
        assert [each["text"] for each in bo.messages(match)] == ["Good luck", "You too"]
        assert f"message        eons  {match}" in run("notices", *as_ada).stdout
        run("mute", rival, *as_ada)
        assert "Good luck" not in run("talk", match, *as_ada).stdout
        assert ada.stop_seeking() == match
