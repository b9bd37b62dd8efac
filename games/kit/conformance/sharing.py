"""Finds a list, dict, set or unfrozen dataclass that two values have in common."""

from collections.abc import Iterator
from typing import Any

from eonlog.games.kit.conformance.failure import parts
from eonlog.games.kit.game import Setup


def shared_part(value: object, state: object) -> str | None:
    """The path, in `value`, of a part through which it could change `state`."""
    owned = {id(part) for _, part in _mutable_parts(state, ())}
    for path, part in _mutable_parts(value, ()):
        if id(part) in owned:
            return "".join(f".{key}" for key in path) or "itself"
    return None


def _mutable_parts(value: Any, path: tuple[object, ...]) -> Iterator[tuple[tuple[object, ...], object]]:
    declared = getattr(value, "__dataclass_params__", None)
    if isinstance(value, Setup) or (declared and declared.frozen):
        return
    if declared or isinstance(value, list | dict | set):
        yield path, value
    for key, part in (parts(value) or {}).items():
        if not isinstance(part, str | int | None):
            yield from _mutable_parts(part, (*path, key))
