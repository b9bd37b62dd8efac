"""OpenTelemetry traces. While they are off, this is the only part that a request meets, and it imports nothing."""

from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eonlog.tracing.spans import Tracer

tracer: "Tracer | None" = None
"""Like the log, it is the process's. Read it as `tracing.tracer`, since it is set after the imports."""

_UNTRACED = nullcontext()


def work(name: str, stream: str, after: int | None = None) -> AbstractContextManager[None]:
    """For one step of a worker. `after` is the event that called for it, if one did."""
    return tracer.work(name, stream, after) if tracer else _UNTRACED
