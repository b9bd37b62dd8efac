"""The web table's files. Its pages are one shell that uses the public API, so they are not in the OpenAPI file."""

from pathlib import Path

import flask
from flask import Response, request, send_from_directory
from werkzeug.exceptions import NotFound

from eonlog import service
from eonlog.service.api.bodies import reply
from eonlog.service.api.problems import problem_for
from eonlog.service.api.routing import Routes

routes = Routes("web", "The web table")

_ROOT = Path(service.__file__).parent / "web"
_PAGES = (
    "/",
    "/account",
    "/operations",
    "/matches/<match_id>",
    "/matches/<match_id>/replay",
    "/matches/<match_id>/audit",
)
# Named here, since the machine's own table of types may be wrong, and browsers refuse a module of another type.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)


def _guarded(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["Cache-Control"] = "no-cache"
    return response


def _page(**_: str) -> Response:
    return _guarded(Response((_ROOT / "index.html").read_bytes(), mimetype="text/html"))


def _static(name: str) -> Response:
    mimetype = _TYPES.get(Path(name).suffix)
    if mimetype is None:
        raise NotFound
    return _guarded(send_from_directory(_ROOT / "static", name, mimetype=mimetype))


def _boards() -> Response:
    """Each board's files, so that a page never asks for one that is not there."""
    folders = (folder for folder in (_ROOT / "static" / "boards").glob("*") if folder.is_dir())
    return reply({folder.name: sorted(file.name for file in folder.iterdir()) for folder in folders})


def _not_found(error: Exception) -> Response:
    """A person who mistypes an address gets a page, and a program the usual problem document."""
    wanted = request.accept_mimetypes.best_match(["application/problem+json", "text/html"])
    if wanted != "text/html" or request.path.startswith("/v1/"):
        return problem_for(error)
    page = _page()
    page.status_code = 404
    return page


for _rule in _PAGES:
    flask.Blueprint.add_url_rule(routes.blueprint, _rule, "page", _page)
flask.Blueprint.add_url_rule(routes.blueprint, "/static/<path:name>", "file", _static)
flask.Blueprint.add_url_rule(routes.blueprint, "/static/boards.json", "boards", _boards)
routes.blueprint.app_errorhandler(404)(_not_found)
