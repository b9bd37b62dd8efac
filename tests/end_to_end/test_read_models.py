"""Plug-ins' read models under `eonlog serve`, beside ones that are as bad as can be."""

import json

import pytest

from eonlog.client import Client, NotFound
from tests.docs.examples import example
from tests.support.plug_ins import install
from tests.support.processes import Server, clean_environment, descendants, eonlog, eventually, process_table


@pytest.mark.slow
def test_bad_read_models_stop_only_themselves(tmp_path):
    site = tmp_path / "site"
    install(site, "endings", example("clients.md", "Let the service keep the table") + "fold = count\n", public=True)
    install(site, "spins", "import re\ndef fold(item, rows):\n    re.match('(a+)+b', 'a' * 99)\n")
    install(site, "sleeps", "import time\ntime.sleep(999)\n")
    install(site, "broken", "import nothing_of_the_kind\n")
    with Server(tmp_path / "data", env=clean_environment(PYTHONPATH=str(site))) as server:
        token = server.token("auditor")
        with Client(server.url) as ada, Client(server.url, token) as auditor:

            def errors():
                return {each["name"]: each.get("error") for each in auditor.get("/v1/status")["read_models"]}

            ada.sign_up("Ada")
            ada.play(ada.create_match("age-of-eon", ["open", "bot:random"]), lambda *_: None)
            eventually(lambda: list(ada.read_model_rows("endings")) == [("age-of-eon", 1)])
            assert ada.read_model("endings", "age-of-eon") == 1
            with pytest.raises(NotFound, match="no such key"):
                ada.read_model("endings", "a/b?")
            assert "took more than 10 s" in eventually(lambda: errors()["plug-in:spins"])
        checks = {each["name"]: each for each in json.loads(server.run("doctor", "--json").stdout)["checks"]}
        assert [name for name, each in checks.items() if not each["ok"]] == ["read_models"]
        assert "plug-in:broken: It failed to load: ModuleNotFoundError" in checks["read_models"]["detail"]

        feed = "feed", "--url", server.url, "--token", token, "--cursor-file", tmp_path / "place"
        assert json.loads(eonlog(*feed, "--from", "start", "--logs", "all").stdout.splitlines()[-1])["log"]
        assert "other --logs" in eonlog(*feed, "--logs", "matches").stderr
        children = descendants(server.process.pid)
    assert any("plug_ins.guest" in command for command in children.values())
    eventually(lambda: not children.keys() & process_table().keys(), 10)
