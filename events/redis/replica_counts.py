"""`--min-replicas auto`: how many replicas a primary has, and whether it has had any.

A key on the primary itself marks that it has had one, so the mark outlives restarts and is handed on in a failover.
"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Self, TypeAlias

MinReplicas: TypeAlias = int | Literal["auto"]

FORGET = "If they are gone for good, run `eonlog replicas forget`."


class ReplicaCount(NamedTuple):
    online: int
    loading: int = 0
    """Replicas that are still getting their first copy, and so cannot take over."""

    @classmethod
    def from_info(cls, info: Mapping[str, Any]) -> Self:
        connected = info.get("connected_slaves", 0)
        online = sum(info.get(f"slave{number}", {}).get("state") == "online" for number in range(connected))
        return cls(online, connected - online)

    def needed(self, has_had_any: bool) -> int:
        return max(self.online, int(has_had_any))
