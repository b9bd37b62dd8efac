"""Copies of a game's state, about ten times quicker than `deepcopy`, because type hints say what can change."""

import dataclasses
from collections import Counter
from collections.abc import Callable
from copy import deepcopy
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeAlias, TypeVar, Union, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")
Copier: TypeAlias = Callable[[Any], Any]

_IMMUTABLE = (int, str, bool, bytes, NoneType, frozenset, range)


def clone(state: T) -> T:
    """Copy the lists, dicts, sets and unfrozen dataclasses in a state. Frozen dataclasses are shared, not copied."""
    kind: type = state.__class__
    copier = _class_copier(kind)
    return state if copier is None else cast(T, copier(state))


@cache
def _class_copier(kind: type[Any]) -> Copier | None:
    if issubclass(kind, (*_IMMUTABLE, Enum)):
        return None
    if not dataclasses.is_dataclass(kind):
        return deepcopy
    if cast(Any, kind).__dataclass_params__.frozen:
        return None
    hints = get_type_hints(kind)
    copiers = {each.name: _copier(hints[each.name]) for each in dataclasses.fields(kind)}
    # Written out as `dataclasses` writes its methods, since a loop over the fields takes four times as long.
    lines = [f"copy.{name} = {f'copy_{name}' if copiers[name] else ''}(original.{name})" for name in copiers]
    names = {f"copy_{name}": copier for name, copier in copiers.items()} | {"new": object.__new__, "kind": kind}
    exec("\n    ".join(["def copier(original):", "copy = new(kind)", *lines, "return copy"]), names)
    return cast(Copier, names["copier"])


def _copier(hint: Any) -> Copier | None:
    """How to copy a value of this type, or None where it cannot change."""
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin is Literal or origin is Ellipsis:
        return None
    if origin is Annotated:
        return _copier(arguments[0])
    if origin in (Union, UnionType):
        copiers = [copier for copier in map(_copier, arguments) if copier]
        if len(copiers) == 1 and len(arguments) == 2 and NoneType in arguments:
            return lambda value: None if value is None else copiers[0](value)
        return clone if copiers else None
    if origin is tuple and arguments:
        return deepcopy if any(map(_copier, arguments)) else None
    if origin in (set, Counter):
        return cast(Copier, origin.copy)
    if origin is list and arguments:
        item = _copier(arguments[0])
        return list.copy if item is None else lambda items: list(map(item, items))
    if origin is dict and arguments:
        entry = _copier(arguments[1])
        return dict.copy if entry is None else lambda entries: {key: entry(value) for key, value in entries.items()}
    if isinstance(origin, type) and dataclasses.is_dataclass(origin):
        # By the value's own class, which may be a subclass, and which may refer to itself.
        return None if cast(Any, origin).__dataclass_params__.frozen else clone
    return _class_copier(origin) if isinstance(origin, type) else deepcopy
