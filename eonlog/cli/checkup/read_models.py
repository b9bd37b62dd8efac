"""Whether the read models that plug-ins bring are being kept up."""

from collections.abc import Iterator, Mapping

from eonlog.cli.checkup import Finding, Level
from eonlog.projections.plug_ins.stored import Health


def examine_read_models(health: Mapping[str, Health]) -> Iterator[Finding]:
    if stopped := [f"{name}: {each.error}" for name, each in health.items() if each.error]:
        yield Finding("read_models", Level.FAILED, " ".join(stopped))
    elif doubts := [doubt for name, each in health.items() for doubt in _doubts(name, each)]:
        yield Finding("read_models", Level.WARNING, " ".join(doubts))
    elif health:
        yield Finding("read_models", Level.OK, f"{', '.join(health)}.")


def _doubts(name: str, health: Health) -> Iterator[str]:
    if health.building:
        yield f"{name} is not built yet. The workers build it if they were started after it was installed."
    if health.unread_logs:
        yield f"{name} waits for logs that cannot be read: {health.unread_logs}. The workers' log names them."
