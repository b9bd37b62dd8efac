"""The OpenAPI 3.1 file."""

import inspect
import json
import re
from collections.abc import Sequence
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

import msgspec
from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin

from eonlog.games.kit import Game
from eonlog.games.registry import Games
from eonlog.service.api.downloads import BYTES
from eonlog.service.api.reply_schemas import COMPONENTS, PROBLEM, TEXT, JsonSchema, exactly, or_null, record
from eonlog.service.api.routing import Route, Routes

_HEADERS = {
    "Eonlog-Invite": "A private match's invite",
    "Idempotency-Key": "The same key again gives the same match",
    "Last-Event-ID": "The id of the last frame that you have",
}


_PATH_PART = re.compile(r"<(?:\w+:)?(\w+)>")


def describe_api(groups: Sequence[Routes], games: Games) -> dict[str, Any]:
    description = "Tabletop games whose every match can be replayed and proved fair. Errors follow RFC 9457."
    spec = APISpec("Eonlog", version("eonlog"), "3.1.0", [MarshmallowPlugin()], info={"description": description})
    components = spec.components
    components.security_scheme("token", {"type": "http", "scheme": "bearer"})
    for name in ("Problem", "UNPROCESSABLE_ENTITY"):
        components.response(
            name, {"description": "An error", "content": {"application/problem+json": {"schema": PROBLEM}}}
        )
    for name, about in _HEADERS.items():
        components.parameter(name, "header", {"name": name, "description": about, "schema": TEXT})
    schemas = COMPONENTS | {"Match": _with_views(COMPONENTS["Match"], games)}
    for game in games.values():
        schemas |= view_schemas(game)
    for name, schema in schemas.items():
        components.schema(name, schema)
    for group in groups:
        spec.tag({"name": group.name, "description": group.description})
        for route in group.declared:
            if route.documented:
                parts = [
                    {"in": "path", "name": name, "required": True, "schema": TEXT | {"minLength": 1}}
                    for name in _PATH_PART.findall(route.path)
                ]
                operations = {route.method.lower(): _operation(route, group.name)}
                spec.path(_PATH_PART.sub(r"{\1}", route.path), operations=operations, parameters=parts)
    described = spec.to_dict()
    for schema in described["components"]["schemas"].values():
        _reword_defaults(schema)
    return described


def _with_views(match: JsonSchema, games: Games) -> JsonSchema:
    """A match's schema, with its `view` chosen by `game`.

    The choice is under `allOf`, so a generator still makes one class.
    """
    views = {game.id: {"$ref": f"#/components/schemas/{_prefix(game)}View"} for game in games.values()}
    cases = [record({"game": exactly(game), "view": or_null(view)}) for game, view in views.items()]
    properties = match["properties"] | {"view": {"anyOf": [*views.values(), {"type": "null"}]}}
    return match | {"properties": properties, "allOf": [{"oneOf": cases}]}


def _reword_defaults(schema: JsonSchema) -> None:
    """Move each `default` into its description, since openapi-typescript takes a field with one to be required."""
    for name, field in schema.get("properties", {}).items():
        if "default" in field and name not in schema.get("required", ()):
            field["x-default"] = default = field.pop("default")
            if default is not None:
                about = field.get("description"), f"Default: `{json.dumps(default)}`"
                field["description"] = ". ".join(filter(None, about))


def _operation(route: Route, tag: str) -> dict[str, Any]:
    success: dict[str, Any] = {"description": HTTPStatus(route.status).phrase}
    if route.replies is not None:
        success["content"] = {route.content_type: {"schema": route.replies}}
    if route.or_as:
        success["content"][route.or_as] = {"schema": TEXT | {"format": "binary"} if route.or_as == BYTES else TEXT}
    operation: dict[str, Any] = {
        "operationId": route.view.__name__,
        "summary": inspect.getdoc(route.view),
        "tags": [tag],
        "security": [{"token": []}] if route.roles is not None else [{"token": []}, {}],
        "parameters": [*([{"in": "query", "schema": route.query}] if route.query else []), *route.headers],
        "responses": {str(route.status): success, "default": "Problem"},
    }
    for status, schema in route.problems.items():
        content = {"application/problem+json": {"schema": schema}}
        operation["responses"][str(status)] = {"description": HTTPStatus(status).phrase, "content": content}
    if route.body or route.query:
        operation["responses"]["422"] = "UNPROCESSABLE_ENTITY"
    if route.body:
        required = any(field.required for field in route.body().fields.values())
        operation["requestBody"] = {"required": required, "content": {"application/json": {"schema": route.body}}}
    return operation


def _prefix(game: Game[Any]) -> str:
    return "".join(word.capitalize() for word in game.id.split("-"))


def view_schemas(game: Game[Any]) -> dict[str, dict[str, Any]]:
    """The schemas of a game's view, such as `EpochView`, and of its parts, each with the game's name in front."""
    prefix = _prefix(game)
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
