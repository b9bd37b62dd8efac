"""What the client's groups of methods need of it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from eonlog.client.errors import NotFound


class Calls(ABC):
    token: str | None

    @abstractmethod
    def request(self, method: str, path: str, *, json: Any = None) -> object: ...

    @abstractmethod
    def items(self, path: str, **params: Any) -> Iterator[Any]: ...

    @abstractmethod
    def _json(self, method: str, path: str, *fields: str, **arguments: Any) -> Any: ...

    @abstractmethod
    def _download(self, path: str) -> bytes: ...


def segment(name: str) -> str:
    if not name.strip(".") or "/" in name:  # These would name another route.
        raise NotFound(f"{name!r} is not an id.")
    return quote(name, safe="", errors="replace")
