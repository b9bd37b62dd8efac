"""Builds the Flask app."""

import pkgutil
from importlib import import_module

import orjson
from flask import Flask, Response
from flask_swagger_ui import get_swaggerui_blueprint

from eonlog.service.api import routes
from eonlog.service.api.bodies import MOST_BODY_BYTES
from eonlog.service.api.gate import Gate
from eonlog.service.api.openapi import build_api
from eonlog.service.api.problems import problem_for
from eonlog.service.api.shortcut import ActionShortcut
from eonlog.service.wiring import Service


def build_app(service: Service) -> Flask:
    app = Flask("eonlog", static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MOST_BODY_BYTES + 1
    app.url_map.merge_slashes = False
    app.extensions["eonlog"] = service
    app.register_error_handler(Exception, problem_for)

    modules = [import_module(f"{routes.__name__}.{each.name}") for each in pkgutil.iter_modules(routes.__path__)]
    api = build_api(app, service.games)
    for module in modules:
        api.register_blueprint(module.routes.blueprint)
    described = orjson.dumps(api.spec.to_dict(), option=orjson.OPT_NON_STR_KEYS)
    app.add_url_rule("/openapi.json", "openapi", lambda: Response(described, content_type="application/json"))
    docs = get_swaggerui_blueprint("/docs", "/openapi.json", config={"app_name": "Eonlog API", "validatorUrl": None})
    app.register_blueprint(docs)
    app.add_url_rule("/docs", "swagger_ui.show")
    app.wsgi_app = Gate(ActionShortcut(app.wsgi_app, service), service)  # type: ignore[method-assign]
    return app
