"""Process logs: one JSON object a line on stderr, or plain text on a terminal."""

import logging
import sys
import traceback
from pathlib import Path
from typing import Any

import structlog


def configure_logs() -> None:
    renderer: Any = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    stamp: list[Any] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", utc=True),
    ]
    structlog.configure(
        processors=[*stamp, renderer],
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler()
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(foreign_pre_chain=stamp, processor=renderer))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)


def fault(error: BaseException) -> dict[str, Any]:
    """An unexpected error's type and stack. Its message is left out, since a rule's may name a hidden card."""
    frames = traceback.extract_tb(error.__traceback__)
    stack = [f"{'/'.join(Path(frame.filename).parts[-3:])}:{frame.lineno} {frame.name}" for frame in frames]
    return {"error": type(error).__name__, "stack": stack[-12:]}
