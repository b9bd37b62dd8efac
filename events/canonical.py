"""RFC 8785 bytes, for the subset of JSON that logs and packs may hold."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Any

import orjson

_OPTIONS = orjson.OPT_SORT_KEYS | orjson.OPT_STRICT_INTEGER
_SCALARS = frozenset({str, int, bool, type(None)})
_SEQUENCES = (list, tuple)


class NotCanonical(ValueError):
    """A value is outside that subset. Only within it are orjson's bytes those of RFC 8785."""


def canonical(value: Any, *, is_parsed: bool = False) -> bytes:
    """`is_parsed` says that the value came from JSON with no fraction, so that only a key can be outside the subset."""
    try:
        body = orjson.dumps(value, option=_OPTIONS)
    except orjson.JSONEncodeError as error:
        raise NotCanonical(str(error)) from None
    is_ascii = body.isascii()
    if not (is_parsed and is_ascii):
        _check_subset(value, is_ascii)
    return trimmed(body)


def is_spelled(value: Any, body: bytes) -> bool:
    """Whether these canonical bytes are the value's."""
    try:
        return orjson.dumps(value, option=_OPTIONS) == body
    except orjson.JSONEncodeError:
        return False


def trimmed(dumped: bytes) -> bytes:
    """A tight copy of bytes to be kept: orjson's hold a buffer of up to ten times their length, and 4 KiB at least."""
    return bytes(memoryview(dumped))


def digest(value: Any) -> str:
    return sha256(canonical(value)).hexdigest()


def _check_subset(value: Any, is_ascii: bool) -> None:
    pending = [value]
    for item in pending:
        children: Iterable[Any] = ()
        if isinstance(item, dict):
            if not (is_ascii or "".join(item).isascii()):
                raise NotCanonical("a key is not ASCII")
            children = item.values()
        elif isinstance(item, _SEQUENCES):
            children = item
        elif item is not None and not isinstance(item, str | int):
            raise NotCanonical(f"a value of type {type(item).__name__} is not allowed")
        for child in children:
            if type(child) not in _SCALARS:
                pending.append(child)
