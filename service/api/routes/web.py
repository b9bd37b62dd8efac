"""The web table's files. Its pages are one shell that uses the public API, so they are not in the OpenAPI file."""

from pathlib import Path

import flask
from flask import Response, send_from_directory
from werkzeug.exceptions import NotFound

from eonlog import service
from eonlog.service.api.checker_file import checker_file
from eonlog.service.api.messages import Reply, Request, reply
from eonlog.service.api.problems import problem_for
from eonlog.service.api.routing import Limit, Routes

routes = Routes("web", "The web table")

_ROOT = Path(service.__file__).parent / "web"
_PAGES = (
    "/",
    "/account",
    "/sign-in",
    "/operations",
    "/players/<player_id>",
    "/moderation",
    "/tournaments",
    "/tournaments/<tournament_id>",
    "/matches/<match_id>",
    "/matches/<match_id>/replay",
    "/matches/<match_id>/audit",
)
# Named here, since the machine's own table of types may be wrong, and browsers refuse a module of another type.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}
_TYPES |= {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".webp": "image/webp"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)


def _guarded(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["Cache-Control"] = "no-cache"
    return response


def _shell(status: int = 200) -> Response:
    return _guarded(Response((_ROOT / "index.html").read_bytes(), status, mimetype="text/html"))


for _path in _PAGES:
    routes.route("GET", _path, documented=False)(lambda _, **__: _shell())


@routes.route("GET", "/static/<path:name>", limit=Limit.NONE, documented=False)
def get_file(_: Request, name: str) -> Response | Reply:
    return _file(_ROOT / "static", name)


@routes.route("GET", "/static/boards/<game>/<path:name>", limit=Limit.NONE, documented=False)
def get_board_file(request: Request, game: str, name: str) -> Response | Reply:
    folder = _plug_ins_boards(request).get(game)
    return _file(folder, name) if folder else get_file(request, f"boards/{game}/{name}")


def _plug_ins_boards(request: Request) -> dict[str, Path]:
    return {game.id: Path(game.board) for game in request.service.games.values() if game.board}


def _file(folder: Path, name: str) -> Response | Reply:
    try:
        if mimetype := _TYPES.get(Path(name).suffix):
            return _guarded(send_from_directory(folder, name, mimetype=mimetype))
    except NotFound:
        pass
    return page_for_lost_visitor() or problem_for(NotFound())


@routes.route("GET", "/static/eonlog-checker.html", documented=False)
def get_checker(_: Request) -> Response:
    html, policy = checker_file()
    response = _guarded(Response(html, mimetype="text/html"))
    response.headers["Content-Security-Policy"] = f"{policy}; frame-ancestors 'none'"
    return response


@routes.route("GET", "/static/boards.json", limit=Limit.NONE, documented=False)
def list_boards(request: Request) -> Reply:
    """Each board's files, so that a page never asks for one that is not there."""
    ours = {folder.name: folder for folder in (_ROOT / "static" / "boards").glob("*") if folder.is_dir()}
    folders = ours | _plug_ins_boards(request)
    return reply({game: sorted(file.name for file in folder.iterdir()) for game, folder in folders.items()})


def page_for_lost_visitor() -> Response | None:
    """A person who mistypes an address gets a page, and a program the usual problem document."""
    wanted = flask.request.accept_mimetypes.best_match(["application/problem+json", "text/html"])
    return _shell(404) if wanted == "text/html" and not flask.request.path.startswith("/v1/") else None
