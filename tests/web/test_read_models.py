"""A plug-in's read model on the operations page."""

import pytest
from playwright.sync_api import expect

from tests.support.plug_ins import install
from tests.support.processes import Server, clean_environment
from tests.web.visitor import MARKUP


@pytest.mark.slow
def test_the_verdict_says_why_a_read_model_has_stopped(visit, tmp_path):
    install(tmp_path / "site", "endings", f"def fold(item, rows):\n    raise ValueError({MARKUP!r})\n")
    with Server(tmp_path / "data", env=clean_environment(PYTHONPATH=str(tmp_path / "site"))) as server:
        auditor = visit(at=server)
        auditor.page.goto("/operations")
        auditor.page.get_by_label("Token").fill(server.token("auditor"))
        auditor.press("Open")
        verdict = auditor.page.locator(".service-verdict")
        cause = f"plug-in:endings is not kept up. It stopped at event 1 of operators: ValueError: {MARKUP}"
        expect(verdict).to_contain_text(cause)
        expect(verdict).not_to_contain_text("behind")
        auditor.inspect("operations-read-model")
        auditor.page.close()
