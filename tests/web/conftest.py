import os
import shutil
import warnings
from functools import partial

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.processes import Server
from tests.web.seeded import Dealer
from tests.web.visitor import AXE, QUIET, Visitor

expect.set_options(timeout=60_000)


def missing(what):
    message = f"THE BROWSER TESTS DID NOT RUN: {what}"
    if os.environ.get("CI") == "true":
        pytest.fail(message)
    warnings.warn(message, stacklevel=1)
    pytest.skip(message)


@pytest.fixture(scope="session")
def dealer(tmp_path_factory):
    return Dealer(tmp_path_factory.mktemp("dealer") / "ids.sqlite")


@pytest.fixture(scope="module", autouse=True)
def module_deals(dealer, request):
    dealer.begin(request.node.nodeid)


@pytest.fixture(autouse=True)
def deals(dealer, request):
    dealer.begin(request.node.nodeid)
    yield
    dealer.begin(request.node.parent.nodeid)  # For a module's fixture that a later test is the first to use.


@pytest.fixture(scope="session")
def serve(dealer):
    """`Server`, with seeded deals."""
    return partial(Server, command=dealer.command)


@pytest.fixture(scope="session")
def server(serve, tmp_path_factory):
    with serve(tmp_path_factory.mktemp("server") / "data", processes=2) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    """By module, since Playwright keeps an event loop running, which other tests in the process must not meet."""
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        missing("there is no chromium on PATH.")
    if not AXE.exists():
        missing("axe-core is not installed. Run `npm install`.")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser, request):
    """`visit("Ada")` opens a browser of its own for a new player, and `visit()` one for a stranger."""
    visitors = []

    def open_browser(name=None, *, at=None, **options):
        visitors.append(Visitor(browser, at or request.getfixturevalue("server"), name, **options))
        return visitors[-1]

    yield open_browser
    errors = [error for visitor in visitors for error in visitor.errors]
    for visitor in visitors:
        visitor.close()
    assert errors == []
