"""What `eonlog doctor` looks at. `serve` and `worker` make some of the same checks before they start."""

from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    name: str
    level: Level
    detail: str
