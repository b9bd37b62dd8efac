"""Reading a request's JSON."""

from codecs import BOM_UTF8
from typing import Any

import orjson

from eonlog.referee.refusals import InvalidRequest, Refusal

MOST_BODY_BYTES = 64 * 1024
_MOST_DEPTH = 16


class MalformedRequest(Refusal):
    code = "malformed_request"


class TooLarge(Refusal):
    code = "too_large"


def parse_body(body: bytes) -> dict[str, Any]:
    """Parse a body as JSON whatever its content type, since curl sends a form's by default. No body counts as `{}`."""
    if len(body) > MOST_BODY_BYTES:
        raise TooLarge(f"A request's body may have {MOST_BODY_BYTES} bytes at most.")
    try:
        value = orjson.loads(body.removeprefix(BOM_UTF8) or b"{}")
    except orjson.JSONDecodeError as error:
        raise MalformedRequest(f"The body is not JSON in UTF-8: {error}.") from None
    if not isinstance(value, dict):
        raise InvalidRequest("The body must be a JSON object.")
    if body.count(b"{") + body.count(b"[") > _MOST_DEPTH and _is_too_deep(value):
        raise InvalidRequest(f"The body is nested more than {_MOST_DEPTH} levels deep.")
    return value


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(_MOST_DEPTH):
        children = (child for item in level for child in (item.values() if isinstance(item, dict) else item))
        level = [child for child in children if isinstance(child, dict | list)]
    return bool(level)
