"""Eonlog: an event-sourced server for tabletop games.

The public names are `eonlog.Client`, `eonlog.games.kit`, `eonlog.rl` and `eonlog.service.create_app`. The rest is
internal.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eonlog.client import Client

__all__ = ["Client"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the server's processes do not pay for httpx.
    if name == "Client":
        from eonlog.client import Client

        return Client
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
