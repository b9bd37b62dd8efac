"""A pack as it is stored, and as rules read it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

import msgspec

from eonlog.games.kit.packs.format import PackFormat

P = TypeVar("P")


@dataclass(frozen=True, eq=False)
class Pack(Generic[P]):
    """`document` is the JSON that is hashed, stored and exported: `{"game", "name", "contents"}`.

    A pack that is kept to private matches also has `"private": true`.
    """

    format: PackFormat[P]
    document: dict[str, Any]

    @classmethod
    def of(cls, format: PackFormat[P], game: str, name: str, contents: P, *, private: bool = False) -> Self:
        stored = msgspec.json.decode(msgspec.json.encode(contents))
        document = {"game": game, "name": name, "contents": stored}
        return cls(format, document | {"private": True} if private else document)

    @property
    def name(self) -> str:
        return str(self.document["name"])

    @property
    def private(self) -> bool:
        return bool(self.document.get("private"))

    @cached_property
    def contents(self) -> P:
        return msgspec.convert(self.document["contents"], self.format.contents)

    @cached_property
    def catalogue(self) -> list[dict[str, Any]]:
        return self.format.catalogue(self.contents)

    @cached_property
    def card_names(self) -> dict[str, str]:
        return {entry["id"]: entry["name"] for entry in self.catalogue}
