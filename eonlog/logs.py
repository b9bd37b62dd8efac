"""Process logs: one JSON object a line on stderr, or plain text on a terminal."""

import logging
import re
import sys
import traceback
from collections.abc import MutableMapping
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import structlog

current_request: ContextVar[tuple[str, str] | None] = ContextVar("current_request", default=None)
"""The id of the request that is being answered, and the match that its path names."""

_MATCH_ID = re.compile("m_[a-z0-9]{1,32}")
_SECRETS = re.compile(r"(?<=eon_)[\w-]{20,}|(?<=://)[^/\s]+(?=@)|(?<=password=)[^&\s]+")


def without_secrets(text: str) -> str:
    """With tokens, and the passwords in URLs, blanked."""
    return _SECRETS.sub("***", text)


def _add_request(_: Any, __: str, entry: MutableMapping[str, Any]) -> MutableMapping[str, Any]:
    if request := current_request.get():
        entry["request"], match_id = request
        if _MATCH_ID.fullmatch(match_id):  # A caller may have put anything there.
            entry.setdefault("match", match_id)
    return entry


def _drop_secrets(_: Any, __: str, entry: MutableMapping[str, Any]) -> MutableMapping[str, Any]:
    """Libraries log what they like, such as a request's first line, or an error with its message."""
    error = entry.pop("exc_info", None)
    if isinstance(error, tuple) and error[1]:
        entry.update(fault(error[1]))
    return {name: without_secrets(value) if isinstance(value, str) else value for name, value in entry.items()}


class _Stderr:
    """A log that cannot be written, as on a full disk, must not stop play."""

    def write(self, text: str) -> None:
        with suppress(OSError):
            sys.stderr.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            sys.stderr.flush()


def configure_logs() -> None:
    renderer: Any = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    stderr: Any = _Stderr()
    stamp: list[Any] = [
        structlog.contextvars.merge_contextvars,
        _add_request,
        _drop_secrets,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", utc=True),
    ]
    structlog.configure(
        processors=[*stamp, renderer],
        logger_factory=structlog.WriteLoggerFactory(stderr),
    )
    handler = logging.StreamHandler(stderr)
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(foreign_pre_chain=stamp, processor=renderer))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)


def fault(error: BaseException) -> dict[str, Any]:
    """An unexpected error's type and stack. Its message is left out, since a rule's may name a hidden card."""
    frames = traceback.extract_tb(error.__traceback__)
    stack = [f"{'/'.join(Path(frame.filename).parts[-3:])}:{frame.lineno} {frame.name}" for frame in frames]
    return {"error": type(error).__name__, "frames": stack[-12:]}
