"""The OpenAPI 3.1 file, and the page that shows it."""

from importlib.metadata import version
from typing import Any

import msgspec
from flask import Flask
from flask_smorest import Api

from eonlog.games.kit import Game
from eonlog.games.registry import Games
from eonlog.service.api.replies import COMPONENTS, PROBLEM, TEXT

_HEADERS = {
    "Eonlog-Invite": "A private match's invite",
    "Idempotency-Key": "The same key again gives the same match",
    "Last-Event-ID": "The last `seq` that you have",
}


class _Api(Api):  # type: ignore[misc]
    DEFAULT_ERROR_RESPONSE_NAME = "Problem"

    def _register_error_handlers(self) -> None:
        """The app has its own."""

    def _register_responses(self) -> None:
        content = {"application/problem+json": {"schema": PROBLEM}}
        for name in ("Problem", "UNPROCESSABLE_ENTITY", "UNPROCESSABLE_CONTENT"):  # 422's name depends on the Python.
            self.spec.components.response(name, {"description": "An error", "content": content}, lazy=True)


def build_api(app: Flask, games: Games) -> Any:
    app.config.update(API_TITLE="Eonlog", API_VERSION=version("eonlog"), OPENAPI_VERSION="3.1.0")
    description = "Tabletop games whose every match can be replayed and proved fair. Errors follow RFC 9457."
    api = _Api(app, spec_kwargs={"info": {"description": description}})
    components = api.spec.components
    components.security_scheme("token", {"type": "http", "scheme": "bearer"})
    for name, about in _HEADERS.items():
        components.parameter(name, "header", {"name": name, "description": about, "schema": TEXT})
    schemas = dict(COMPONENTS)
    for game in games.values():
        schemas |= view_schemas(game)
    for name, schema in schemas.items():
        components.schema(name, schema)
    return api


def view_schemas(game: Game[Any]) -> dict[str, dict[str, Any]]:
    """`EpochView`, and the parts that it refers to, each with the game's name in front."""
    prefix = "".join(word.capitalize() for word in game.id.split("-"))
    template = f"#/components/schemas/{prefix}{{name}}"
    (view,), parts = msgspec.json.schema_components([game.view_type], ref_template=template)
    root = view["$ref"].rpartition("/")[2].removeprefix(prefix)
    named = {prefix + ("View" if name == root else name): part for name, part in parts.items()}
    return {name: part | {"title": name} for name, part in named.items()}


def options_schema(game: Game[Any]) -> dict[str, Any]:
    """A JSON Schema whose root is the options' own object."""
    schema = msgspec.json.schema(game.options)
    parts = schema["$defs"]
    options = parts.pop(schema["$ref"].rpartition("/")[2])
    return {"type": "object", "properties": options["properties"], **({"$defs": parts} if parts else {})}
