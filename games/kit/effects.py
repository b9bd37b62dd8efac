"""Effects: what can happen, what each does to the state, and how it is stored and told."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Annotated, Any, ClassVar, Generic, TypeAlias, TypeVar, cast, dataclass_transform, get_type_hints

import msgspec

from eonlog.games.kit.words import Words

S = TypeVar("S")
T = TypeVar("T")

_SECRET = "secret"
Secret: TypeAlias = Annotated[T, _SECRET]
"""Marks a field of an effect that only the seats in `seen_by` may see."""

StoredEffect: TypeAlias = dict[str, Any]


@dataclass_transform(frozen_default=True)
class Effect(Generic[S]):
    """One consequence inside an event. A subclass is a frozen dataclass, named in the past tense.

    Its `stored_as` name (`cards_drawn` for `CardsDrawn`, unless set) and its fields' names are in logs for good.
    Fields hold strings, integers, booleans, None, enums, and tuples, dicts and frozen dataclasses of these.
    """

    stored_as: ClassVar[str]

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        dataclass(frozen=True)(cls)
        if "stored_as" not in cls.__dict__:
            cls.stored_as = re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()

    def apply(self, state: S) -> None:
        """Change the state. Never validate and never draw: a replay runs this alone."""
        raise NotImplementedError

    def seen_by(self) -> Sequence[int]:
        """The seats that see the secret fields."""
        return ()

    def discloses(self) -> bool:
        """Whether a seat learns something from the secret fields. Not so if they only hold that seat's own choice."""
        return bool(self.seen_by())

    def tell(self, words: Words) -> str:
        """A sentence for everyone. The secret fields are absent here, so it cannot leak one."""
        raise NotImplementedError

    def confide(self, words: Words) -> str:
        """A sentence for those who see the secret fields."""
        return self.tell(words)


def effects_in(*modules: ModuleType) -> list[type[Effect[Any]]]:
    """The public effect classes that these modules define."""
    return [
        member
        for module in modules
        for name, member in vars(module).items()
        if isinstance(member, type)
        and issubclass(member, Effect)
        and member.__module__ == module.__name__
        and not name.startswith("_")
    ]


@cache
def _field_types(kind: type) -> dict[str, Any]:
    hints = get_type_hints(kind, include_extras=True)
    return {name: hint for name, hint in hints.items() if name != "stored_as"}


@cache
def secret_fields(kind: type) -> tuple[str, ...]:
    return tuple(name for name, hint in _field_types(kind).items() if _SECRET in getattr(hint, "__metadata__", ()))


def store(effect: Effect[Any]) -> StoredEffect:
    public = msgspec.to_builtins(effect, str_keys=True)
    stored = {"type": effect.stored_as, "public": public}
    kind: type = effect.__class__
    if secret := secret_fields(kind):
        stored["secret"] = {name: public.pop(name) for name in secret}
        stored["seen_by"] = sorted(effect.seen_by())
    return stored


def restore(kind: type[Effect[S]], stored: Mapping[str, Any]) -> Effect[S]:
    fields = stored["public"] | stored["secret"] if "secret" in stored else stored["public"]
    return msgspec.convert(fields, kind, str_keys=True)


def narrate(kind: type[Effect[Any]], stored: Mapping[str, Any], words: Words, *, with_secret: bool) -> str:
    if "secret" not in stored:
        return restore(kind, stored).tell(words)
    if with_secret:
        return restore(kind, stored).confide(words)
    public = object.__new__(kind)
    types = _field_types(cast(type, kind))
    for name, value in stored["public"].items():
        public.__dict__[name] = msgspec.convert(value, types[name], str_keys=True)
    return public.tell(words)
