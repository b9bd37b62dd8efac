"""The npm package, as it is packed and installed: its quick starts, its types and its methods."""

import json
import runpy
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from eonlog.events.exports.reading import read_export
from eonlog.referee.verification import verify
from tests.docs.examples import ROOT, example, pointed_at, run
from tests.support.cutting import cutting_relay
from tests.support.logs import GAMES

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A user's folder, with the package installed and tour.ts compiled against it."""
    folder = tmp_path_factory.mktemp("project")
    (folder / "package.json").write_text('{"type": "module"}')
    run("npm", "pack", "./clients/js", "--pack-destination", folder, cwd=ROOT)
    run("npm", "install", "--offline", "--no-audit", *folder.glob("eonlog-*.tgz"), cwd=folder)
    shutil.copy(ROOT / "tests/client/javascript/tour.ts", folder)
    run(ROOT / "node_modules/.bin/tsc", "--strict", "--module", "nodenext", "tour.ts", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def site(project):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=project)) as files:
        threading.Thread(target=files.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{files.server_port}"
        files.shutdown()


@pytest.fixture(scope="module")
def server(serve, site, tmp_path_factory):
    with serve(tmp_path_factory.mktemp("server") / "data", "--cors-origins", site) as running:
        yield running


def quick_start(heading, language, url):
    code = example("clients.md", heading, language)
    assert len(code.splitlines()) < 20
    return pointed_at(url, code)


def assert_signed_through_cuts(server, match_id, seen):
    with server.http() as http:
        match, exported = (http.get(f"/v1/matches/{match_id}{route}") for route in ("", "/export"))
    seat = match.json()["seats"][0]
    verdict = verify(read_export(exported.content), GAMES, player_keys={seat["player"]["id"]: seat["public_key"]})
    assert verdict.ok, verdict.explain()
    assert match.json()["outcome"]["reason"] == "rules"
    assert all(seen[each] for each in ("cut streams", "lost replies", "compressed streams", "minimal")), seen


def test_the_node_bot_plays_a_signed_match_through_cuts(project, server):
    with cutting_relay(server.port) as (url, seen):
        (project / "bot.mjs").write_text(quick_start("In JavaScript", "js", url))
        run("node", "bot.mjs", cwd=project)
    [log] = project.glob("m_*.jsonl")
    assert_signed_through_cuts(server, read_export(log.read_bytes()).match, seen)
    checked = server.run("verify", log, "--receipt", project / "receipts.jsonl")
    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_the_web_page_plays_a_signed_match_through_cuts(project, site, server, browser):
    with cutting_relay(server.port) as (url, seen), browser.new_page() as page:
        (project / "index.html").write_text(quick_start("Play from a web page", "html", url))
        page.goto(site)
        while page.wait_for_selector("#move:enabled, #status:has-text(' ended ')").get_attribute("id") == "move":
            page.click("#move")
        assert_signed_through_cuts(server, page.inner_text("#status").split()[0], seen)
        served = "async (url) => new (await import(`${url}/static/eonlog/index.js`)).Client(url).game('epoch')"
        assert page.evaluate(served, server.url)["id"] == "epoch"


@pytest.mark.parametrize("tour", ["account", "sign_in", "mistakes", "every_game", "together", "tournament"])
def test_its_methods_work(project, server, tour):
    token = server.run("token", "create", "--for", "sign-in").stdout.strip() if tour == "sign_in" else ""
    code = f"import {{ tours }} from './tour.js'; await tours.{tour}(...{json.dumps([server.url, token])});"
    run("node", "--input-type=module", "--eval", code, cwd=project)


def test_its_types_and_version_are_the_services(project, server):
    writer = runpy.run_path(str(ROOT / "clients/js/write_types.py"))
    is_current = writer["TYPES"].read_text("utf-8") == writer["current_types"]()
    assert is_current, "clients/js/openapi.d.ts is stale. Run `make types`."
    with server.http() as http:
        version = http.get("/openapi.json").json()["info"]["version"]
    assert json.loads((project / "node_modules/eonlog/package.json").read_text())["version"] == version
