"""A service's keys, as `GET /v1/keys` lists them."""

from typing import Annotated

import msgspec


class Endorsement(msgspec.Struct):
    key: str
    sig: str


class Key(msgspec.Struct):
    public_key: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9+/]{43}=\Z")]
    endorsement: Endorsement | None = None
