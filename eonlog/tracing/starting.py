"""Turns traces on, if OpenTelemetry's own variables ask for them."""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from eonlog import tracing
from eonlog.settings import SettingsError

if TYPE_CHECKING:
    from eonlog.tracing.spans import Tracer

_LAST_EXPORT_SECONDS = 1.0
_OR_NONE = "For no traces, set OTEL_TRACES_EXPORTER=none."


def is_asked_for(environment: Mapping[str, str]) -> bool:
    """Raises if what is asked for cannot be given."""

    def otlp(setting: str) -> tuple[str, str]:
        """The variable that counts, and its value."""
        name = f"OTEL_EXPORTER_OTLP_TRACES_{setting}"
        name = name if environment.get(name) else f"OTEL_EXPORTER_OTLP_{setting}"
        return name, environment.get(name, "").strip()

    exporter = environment.get("OTEL_TRACES_EXPORTER", "").strip().lower()
    is_disabled = environment.get("OTEL_SDK_DISABLED", "").strip().lower() == "true"
    (endpoint_name, endpoint), (protocol_name, protocol) = otlp("ENDPOINT"), otlp("PROTOCOL")
    if is_disabled or exporter == "none" or not (exporter or endpoint):
        return False
    if exporter not in ("", "otlp"):
        raise SettingsError(f"OTEL_TRACES_EXPORTER must be otlp or none, not {exporter!r}.")
    if protocol not in ("", "http/protobuf"):
        raise SettingsError(
            f"{protocol_name} must be http/protobuf, which collectors take on port 4318, not {protocol!r}. {_OR_NONE}"
        )
    if endpoint and not _is_http_url(endpoint):
        raise SettingsError(f"{endpoint_name} must be a URL such as http://collector:4318. {_OR_NONE}")
    return True


def _is_http_url(text: str) -> bool:
    try:
        url = urlsplit(text)
        return url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        return False


def check() -> None:
    """Raises what `start` would, but leaves no thread. So a process that is about to fork may call it."""
    if is_asked_for(os.environ):
        _tracer("check").provider.shutdown()


def start(process: str) -> None:
    if is_asked_for(os.environ) and not tracing.tracer:
        tracing.tracer = _tracer(process)


@contextmanager
def running(process: str) -> Iterator[None]:
    """For a forked child, which runs no `atexit`. A collector that is away does not hold up its end."""
    start(process)
    try:
        yield
    finally:
        if tracing.tracer:
            last_export = threading.Thread(target=tracing.tracer.provider.shutdown, daemon=True)
            last_export.start()
            last_export.join(_LAST_EXPORT_SECONDS)


def _tracer(process: str) -> "Tracer":
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

        from eonlog.tracing.spans import Tracer

        return Tracer(OTLPSpanExporter(), process)
    except ImportError:
        raise SettingsError(
            "The OTEL_ variables ask for traces, which need OpenTelemetry. "
            f"Install it with: pip install 'eonlog[tracing]'. {_OR_NONE}"
        ) from None
    except ValueError as error:  # OpenTelemetry reads some of them as it is imported.
        raise SettingsError(f"An OTEL_ variable is wrong: {error}") from None
