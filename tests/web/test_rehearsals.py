"""The workers' rehearsals on the operations page."""

import pytest
from playwright.sync_api import expect

from eonlog.rehearsal.matches import Failure, Kind, Rehearsed
from tests.web.test_staff import browser_of, server, store, token_holder, world  # noqa: F401 (fixtures)
from tests.web.visitor import MARKUP


@pytest.mark.slow
def test_a_failed_rehearsal_is_in_the_verdict_with_its_matches(visit, world):  # noqa: F811
    (match, _), verdicts = world.start(), world.service.rehearsals
    verdicts.begin("age-of-eon", "", "new", [match, "m_other"], world.clock())
    verdicts.begin("epoch", "", "old", [], world.clock())
    auditor = browser_of(visit, token_holder(world, "auditor", "Grace"), "/operations", "auditor")
    part = auditor.page.locator("#rehearsals")
    expect(part.locator(".chip")).to_have_text(["Running", "Passed"])

    failure = Failure(Kind.RAISES, 4, f"Playing on raises {MARKUP}.", playing_on=True)
    verdicts.note("age-of-eon", "new", match, Rehearsed(match, "age-of-eon", False, failure=failure))
    expect(part.locator(".chip")).to_have_text(["Failed", "Passed"])
    expect(part.locator("tr", has_text=match)).to_contain_text(failure.detail)
    expect(auditor.page.locator(".service-verdict")).to_contain_text(f"such as {match} after event 4")
    auditor.inspect("operations-rehearsal")
