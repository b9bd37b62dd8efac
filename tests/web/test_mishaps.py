"""A plug-in's rules crash in a real service, which is restarted with mended ones. Then an operator rewinds."""

import os
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.cli.test_play import Terminal
from tests.support.faulty import plug_in
from tests.support.processes import EONLOG, clean_environment, eonlog, eventually
from tests.support.world import User
from tests.web.test_staff import browser_of
from tests.web.visitor import MARKUP

pytestmark = pytest.mark.slow

SEVEN = {"action": "add", "args": {"number": 7}}


def test_a_hold_and_a_rewind_as_players_and_operators_meet_them(visit, serve, tmp_path):
    plug_in(site := tmp_path / "site", "decide", "resolve")
    env = clean_environment(
        PYTHONPATH=os.pathsep.join(map(str, (site, Path(__file__).parents[2]))), XDG_STATE_HOME=str(tmp_path)
    )
    with serve(tmp_path / "data", env=env) as server:
        token = server.token("operator")
        env = env | {"EONLOG_URL": server.url}
        as_operator = env | {"EONLOG_TOKEN": token}
        ada = visit("Ada", at=server)
        ada.expected_errors += ["ERR_CONNECTION", "ERR_INCOMPLETE"]
        match_id = ada.start("tally", ["open", "bot:standard"])
        start = ada.my_turn()
        ada.answer_in_panel(start["prompt"], SEVEN)
        expect(ada.page.locator(".match")).to_contain_text("On hold")
        expect(ada.page.locator(".reason")).to_contain_text("nobody gets a strike")
        ada.inspect("held")

        with closing(Terminal([*EONLOG, "play", "tally", "--name", "Bo"], env)) as terminal:
            terminal.expect("0 to 9")
            terminal.type("7")
            terminal.expect("Your move was not played")
            terminal.expect("on hold, through no fault of yours")
        bots = ada.create("tally", ["bot:standard"] * 2)
        eventually(lambda: ada.http.get(f"/v1/matches/{bots}").json().get("held"))
        assert eonlog("matches", "--stuck", env=as_operator).stdout.count("held since") == 3
        assert "resume-held" in server.run("doctor").stdout

        def visit_here(name=None):
            return visit(name, at=server)

        operator = browser_of(visit_here, User(None, "o", token), "/operations")
        expect(operator.page.locator("main")).to_contain_text("Held: Phase resolved")
        operator.inspect("held-operations")
        operator.expected_errors = ada.expected_errors
        too_soon = eonlog("moderate", "resume-held", env=as_operator)
        assert (too_soon.returncode, too_soon.stdout.splitlines()) == (
            1,
            ["Resumed 3 matches.", f"{bots} is held again: KeyError during phase_resolved."],
        )

        server.stop()
        plug_in(site)
        server.start()
        assert eonlog("moderate", "resume-held", "--wait", 0, env=as_operator).stdout == "Resumed 1 match.\n"
        eventually(lambda: ada.http.get(f"/v1/matches/{bots}").json()["outcome"])
        before = ada.my_turn()
        ada.answer_in_panel(before["prompt"], SEVEN)
        eventually(lambda: ada.match()["view"]["totals"][0] == 7)

        operator.page.goto(f"/matches/{match_id}/audit")
        operator.press("Rewind")
        operator.page.get_by_label("As it was after event").fill(str(before["seq"]))
        operator.page.get_by_label("Reason").fill(MARKUP)
        operator.inspect("rewinding")
        operator.press("Rewind the match")
        expect(operator.page.locator(".facts").first).to_contain_text(MARKUP)
        expect(ada.page.locator(".rewinds")).to_contain_text(MARKUP)
        expect(ada.page.locator(".story del")).to_have_text("Ada adds 7.")
        assert ada.my_turn()["view"] == before["view"]
        ada.inspect("rewound")

        rewound = eonlog("moderate", "rewind", match_id, "--to", 3, "--reason", "From the top", env=as_operator)
        assert "is rewound to event 3, and is running" in rewound.stderr
        ada.http.post(f"/v1/matches/{match_id}/resign").raise_for_status()
        ada.page.goto(f"/matches/{match_id}/replay?at=3")
        expect(ada.page.locator(".rewound")).to_contain_text([MARKUP, "From the top"])
        ada.inspect("rewound-replay")
        ada.page.goto(f"/matches/{match_id}/audit")
        expect(ada.page.locator("main")).to_contain_text("the server held the match")
        ada.inspect("rewound-audit")
        (export := tmp_path / "match.jsonl").write_bytes(ada.http.get(f"/v1/matches/{match_id}/export").content)
        verified = server.run("verify", export)
        assert verified.returncode == 0
        assert "the rules raised KeyError during `action_taken`" in verified.stdout
        assert 'to event 3 by an operator: "From the top"' in verified.stdout
    assert server.log.read_text().count("match_held") == 4
