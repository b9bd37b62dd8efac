import re
from base64 import b64encode
from dataclasses import replace
from hashlib import sha256
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import fakeredis
import pytest

from eonlog import service
from eonlog.games.registry import Games, installed_games
from eonlog.service.api import editions
from eonlog.service.api.app import App
from tests.support.tally import TALLY
from tests.support.world import World

STATIC = Path(service.__file__).parent / "web" / "static"
BROWSER = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}


@pytest.fixture
def http(world):
    return App(world.service).test_client()


def test_pages_allow_no_inline_code_and_nothing_from_elsewhere(http):
    for path in (
        "/",
        "/account",
        "/operations",
        "/players/p_1",
        "/matches/m_1",
        "/matches/m_1/replay",
        "/matches/m_1/audit",
    ):
        page = http.get(path)
        policy = dict(part.strip().split(" ", 1) for part in page.headers["Content-Security-Policy"].split(";"))
        assert (page.status_code, page.mimetype) == (200, "text/html")
        assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
        assert policy["style-src"] == policy["connect-src"] == "'self'"
        (import_map,) = re.findall(r'<script type="importmap">(.*?)</script>', page.text)
        assert policy["script-src"] == f"'self' 'sha256-{b64encode(sha256(import_map.encode()).digest()).decode()}'"


def test_files_have_their_type_and_are_revalidated(http):
    with http.get("/static/main.js") as module:
        assert (module.mimetype, module.headers["Cache-Control"]) == ("text/javascript", "no-cache")
    with http.get("/static/main.js", headers={"If-None-Match": module.headers["ETag"]}) as again:
        assert again.status_code == 304


def test_a_file_is_kept_for_good_only_under_the_name_of_the_edition_that_it_is_from(tmp_path, monkeypatch):
    def edition():
        page = http.get("/")
        assert page.headers["Cache-Control"] == "no-cache"
        return re.search(r'src="(/static/v/\w+)/main.js"', page.text)[1]

    def get(base, name="boards/tally/board.js"):
        with http.get(f"{base}/{name}") as file:
            return file.text, "immutable" in file.headers["Cache-Control"]

    (board := tmp_path / "board").mkdir()
    (board / "board.js").write_text("old")
    http = World(fakeredis.FakeRedis(), tmp_path, games=Games([replace(TALLY, board=board)])).http
    monkeypatch.setattr(editions, "time", clock := SimpleNamespace(monotonic=lambda: 0))
    old = edition()
    assert get(old) == ("old", True)
    assert [get(old, name)[1] for name in ("eonlog/index.js", "boards.json", "nothing.js")] == [True, True, False]

    (board / "board.js").write_text("newer")
    assert get(old) == ("newer", False)
    clock.monotonic = count(1).__next__
    assert (get(old), get(edition())) == (("newer", False), ("newer", True))
    (board / "board.js").write_text("old")
    assert edition() == old


def test_what_is_not_there_is_404(http):
    for path in (
        "/nowhere",
        "/static/nothing.js",
        "/static/../index.html",
        "/static/boards",
        "/static/a%00.js",
        "/static/v/1/../index.html",
    ):
        assert (http.get(path).status_code, http.get(path).json["code"]) == (404, "not_found")
        page = http.get(path, headers=BROWSER)
        assert (page.status_code, page.mimetype) == (404, "text/html")
    assert http.get("/v1/nowhere", headers=BROWSER).json["code"] == "not_found"


def test_the_openapi_file_lists_no_page(http):
    paths = http.get("/openapi.json").json["paths"]
    assert "/v1/games" in paths
    assert [path for path in paths if path == "/" or path.startswith(("/static", "/matches", "/account"))] == []


def test_each_game_has_a_board_a_guide_and_a_cover(http):
    boards = http.get("/static/boards.json").json
    for game in installed_games():
        assert {"board.js", "board.css", "guide.js", "cover.svg"} <= set(boards[game]), game


def test_a_plug_ins_board_is_served_from_its_own_folder_and_nothing_beside_it(tmp_path):
    board = tmp_path / "package" / "board"
    (board / "art").mkdir(parents=True)
    for name in ("board.js", "art/back.png", "notes.py", "../rules.js"):
        (board / name).write_text(name)
    http = World(fakeredis.FakeRedis(), tmp_path, games=Games([replace(TALLY, board=board)])).http
    assert "board.js" in http.get("/static/boards.json").json["tally"]
    for name, kind in (("board.js", "text/javascript"), ("art/back.png", "image/png")):
        with http.get(f"/static/boards/tally/{name}") as file:
            assert (file.text, file.mimetype) == (name, kind)
            assert "default-src 'none'" in file.headers["Content-Security-Policy"]
    for name in ("notes.py", "../rules.js", "%2e%2e/rules.js", "guide.js"):
        assert http.get(f"/static/boards/tally/{name}").status_code == 404
    with pytest.raises(ValueError, match="is it in the package's data"):
        replace(TALLY, board=board / "missing")


def test_every_import_names_something_that_is_exported():
    for module in STATIC.rglob("*.js"):
        for names, source in re.findall(r'^import \{([^}]*)\} from "([^"]+)"', module.read_text(), re.MULTILINE):
            exported = re.findall(
                r"^export (?:async )?\w+\*? (\w+)", (module.parent / source).read_text(), re.MULTILINE
            )
            assert {name.split()[0] for name in names.split(",") if name.strip()} <= set(exported), module
