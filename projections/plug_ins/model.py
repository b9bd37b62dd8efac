"""What a plug-in declares, and what its fold may write. The fold's own process imports this, so it stays light."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from dataclasses import KW_ONLY, dataclass
from inspect import isasyncgenfunction, iscoroutinefunction, isgeneratorfunction
from typing import Any, TypeAlias

MOST_KEY_LETTERS = 200
MOST_VALUE_BYTES = 64 * 1024
MOST_ROWS_AN_EVENT = 1000
MOST_BYTES_AN_EVENT = 1024 * 1024

Item: TypeAlias = dict[str, Any]
Writes: TypeAlias = dict[str, str | None]
"""Each row's new JSON, or None if it is deleted."""

_DELETED = object()


@dataclass(frozen=True)
class ReadModel:
    """`fold(item, rows)` gets each event of the feed once, and changes `rows`, which maps strings to JSON values."""

    name: str
    version: int
    """Any other version than the stored one is rebuilt from the first event."""
    fold: Callable[[Item, MutableMapping[str, Any]], object]
    public: bool = False
    """If True, anyone may read the rows, and the fold is given only what anyone may know."""
    _: KW_ONLY
    most_mib: float = 64
    """The plug-in is stopped before its rows take more of Redis than this, since a full Redis stops play."""

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and re.fullmatch(r"[a-z][a-z0-9_-]{0,63}", self.name)):
            raise ValueError(f"A read model's name is a small letter and up to 63 of a-z, 0-9, - and _: {self.name!r}")
        if type(self.version) is not int or type(self.public) is not bool:
            raise TypeError("A read model's `version` is a whole number, and `public` is True or False.")
        if not (isinstance(self.most_mib, int | float) and 0 < self.most_mib < 2**30):
            raise ValueError("A read model's `most_mib` is a number above 0.")
        would_not_run = iscoroutinefunction, isgeneratorfunction, isasyncgenfunction
        if not callable(self.fold) or any(test(self.fold) for test in would_not_run):
            raise TypeError("A read model's `fold` is a plain function of an item and the rows.")


def is_key(key: object) -> bool:
    """Whether a row may have this key. A key must be usable as the end of a URL."""
    if not isinstance(key, str):
        return False
    return 0 < len(key) <= MOST_KEY_LETTERS and key.isprintable() and key[0] != "/" and key not in (".", "..")


class Rows(MutableMapping[str, Any]):
    """The rows during one event. As in a dict, a value may be changed in place."""

    def __init__(self, read: Callable[[str], str | None], read_keys: Callable[[], Iterable[str]]) -> None:
        self._read, self._read_keys = read, read_keys
        self._before: dict[str, str | None] = {}
        self._values: dict[str, Any] = {}

    def __getitem__(self, key: str) -> Any:
        if key not in self._values and is_key(key):
            text = self._before[key] = self._read(key)
            self._values[key] = _DELETED if text is None else json.loads(text)
        if (value := self._values.get(key, _DELETED)) is _DELETED:
            raise KeyError(key)
        return value

    def __setitem__(self, key: str, value: Any) -> None:
        if not is_key(key):
            raise ValueError(
                f"{key!r:.60} is no key. One is a string of 1 to {MOST_KEY_LETTERS} printable characters "
                "that is not . or .. and does not begin with /."
            )
        self._values[key] = value

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        self._values[key] = _DELETED

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(key for key in {*self._read_keys(), *self._values} if self._values.get(key) is not _DELETED))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def writes(self) -> Writes:
        texts = {key: None if value is _DELETED else _json_of(key, value) for key, value in self._values.items()}
        writes = {key: text for key, text in texts.items() if text != self._before.get(key, "")}
        size = sum(len(text.encode()) for text in writes.values() if text)
        if len(writes) > MOST_ROWS_AN_EVENT or size > MOST_BYTES_AN_EVENT:
            raise ValueError(
                f"One event may write {MOST_ROWS_AN_EVENT:,} rows and {MOST_BYTES_AN_EVENT:,} bytes. "
                f"This one wrote {len(writes):,} and {size:,}."
            )
        return writes


def _json_of(key: str, value: Any) -> str:
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        size = len(text.encode())
    except (TypeError, ValueError) as error:
        raise ValueError(f"The value of {key!r} is not JSON: {error}") from None
    if size > MOST_VALUE_BYTES:
        raise ValueError(f"The value of {key!r} has {size:,} bytes of JSON, and a row may have {MOST_VALUE_BYTES:,}.")
    return text
