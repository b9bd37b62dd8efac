"""Eonlog: an event-sourced server for tabletop games.

The public names are `eonlog.Client`, `eonlog.ReadModel`, `eonlog.games.kit`, `eonlog.rl`, `eonlog.testing` and
`eonlog.service.create_app`. The rest is internal.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eonlog.client import Client
    from eonlog.projections.plug_ins.model import ReadModel

__all__ = ["Client", "ReadModel"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the server's processes do not pay for httpx.
    if name == "Client":
        from eonlog.client import Client

        return Client
    if name == "ReadModel":
        from eonlog.projections.plug_ins.model import ReadModel

        return ReadModel
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
