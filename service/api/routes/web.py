"""The web table's files. Its pages are one shell that uses the public API, so they are not in the OpenAPI file."""

import json
from contextlib import suppress
from pathlib import Path

import flask
from flask import Response, send_from_directory
from werkzeug.exceptions import NotFound

from eonlog.service.api.checker_file import checker_file, policy_source
from eonlog.service.api.editions import STATIC, current_edition
from eonlog.service.api.messages import Reply, Request, reply
from eonlog.service.api.problems import problem_for
from eonlog.service.api.routing import Limit, Routes

routes = Routes("web", "The web table")

_PAGES = {
    "/": "lobby",
    "/account": "account",
    "/sign-in": "sign-in",
    "/operations": "operations",
    "/players/<player_id>": "player",
    "/moderation": "moderation",
    "/tournaments": "tournaments",
    "/tournaments/<tournament_id>": "tournament",
    "/matches/<match_id>": "match",
    "/matches/<match_id>/replay": "replay",
    "/matches/<match_id>/audit": "audit",
}
"""Each page's module in static/pages/."""
_EDITIONS = "/static/v/"
_BOARDS = "boards.json"
# Named here, since the machine's own table of types may be wrong, and browsers refuse a module of another type.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}
_TYPES |= {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".webp": "image/webp"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)


def _guarded(response: Response, policy: str = _POLICY) -> Response:
    response.headers["Content-Security-Policy"] = policy
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["Cache-Control"] = "no-cache"
    return response


def _shell(request: Request, page: str | None, status: int = 200) -> Response:
    """It names every module that the page needs, or else the browser would find them one import after another."""
    edition = current_edition(_plug_ins_boards(request))
    base = f"{_EDITIONS}{edition.name}/"
    # A module that is imported by its plain address must not be loaded a second time.
    addresses = json.dumps({"imports": {"/static/": base, _EDITIONS: _EDITIONS}})
    modules = edition.needed_by("main.js", *([f"pages/{page}.js"] if page else []))
    links = "".join(f'<link rel="modulepreload" href="{base}{module}">' for module in modules)
    html = (STATIC.parent / "index.html").read_text("utf-8").replace('"/static/', f'"{base}')
    html = html.replace("<!-- modules -->", f'<script type="importmap">{addresses}</script>{links}')
    policy = _POLICY.replace("script-src 'self'", f"script-src 'self' {policy_source(addresses)}")
    return _guarded(Response(html, status, mimetype="text/html"), policy)


def _add_page(path: str, page: str) -> None:
    routes.route("GET", path, documented=False)(lambda request, **_: _shell(request, page))


for _path, _page in _PAGES.items():
    _add_page(_path, _page)


@routes.route("GET", "/static/<path:name>", limit=Limit.NONE, documented=False)
def get_file(request: Request, name: str) -> Response | Reply:
    if name == _BOARDS:
        return _list_boards(request)
    folder, within = STATIC, name
    for game, board in _plug_ins_boards(request).items():
        if name.startswith(address := f"boards/{game}/"):
            folder, within = board, name.removeprefix(address)
    with suppress(NotFound):
        if mimetype := _TYPES.get(Path(name).suffix):
            return _guarded(send_from_directory(folder, within, mimetype=mimetype))
    return page_for_lost_visitor() or problem_for(NotFound())


@routes.route("GET", f"{_EDITIONS}<edition>/<path:name>", limit=Limit.NONE, documented=False)
def get_file_of_edition(request: Request, edition: str, name: str) -> Response | Reply:
    """A page of another edition, as during an upgrade, gets this one's file, which must not be kept under that name."""
    file, current = get_file(request, name), current_edition(_plug_ins_boards(request))
    is_found = isinstance(file, Response) and file.status_code < 400
    if edition == current.name and (name == _BOARDS or (is_found and current.still_has(name))):
        file.headers["Cache-Control"] = "max-age=31536000, immutable"
    return file


def _plug_ins_boards(request: Request) -> dict[str, Path]:
    return {game.id: Path(game.board) for game in request.service.games.values() if game.board}


@routes.route("GET", "/static/eonlog-checker.html", documented=False)
def get_checker(_: Request) -> Response:
    html, policy = checker_file()
    return _guarded(Response(html, mimetype="text/html"), f"{policy}; frame-ancestors 'none'")


def _list_boards(request: Request) -> Reply:
    """Each board's files, so that a page never asks for one that is not there."""
    ours = {folder.name: folder for folder in (STATIC / "boards").glob("*") if folder.is_dir()}
    folders = ours | _plug_ins_boards(request)
    return reply({game: sorted(file.name for file in folder.iterdir()) for game, folder in folders.items()})


def page_for_lost_visitor() -> Response | None:
    """A person who mistypes an address gets a page, and a program the usual problem document."""
    wanted = flask.request.accept_mimetypes.best_match(["application/problem+json", "text/html"])
    is_person = wanted == "text/html" and not flask.request.path.startswith("/v1/")
    return _shell(flask.g.request, None, 404) if is_person else None
