"""How the supervisor runs a module: `python -m eonlog.runtime.child FD MODULE ARGUMENT...`.

If the module fails, the cause goes to that pipe.
"""

import os
import runpy
import sys

import structlog
from redis.exceptions import RedisError

from eonlog.logs import configure_logs, fault, without_secrets

_MOST_CAUSE_BYTES = 500


def _run() -> None:
    _, pipe, *sys.argv = sys.argv
    try:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    except Exception as error:
        # Jobs and requests catch their own errors, so this is none of a rule's, and its message names no card.
        cause = without_secrets(f"{type(error).__name__}: {error}")
        os.write(int(pipe), cause.encode(errors="backslashreplace")[:_MOST_CAUSE_BYTES])
        if isinstance(error, RedisError):
            sys.exit(os.EX_TEMPFAIL)
        configure_logs()
        structlog.get_logger().error("process_failed", **fault(error))
        sys.exit(1)


if __name__ == "__main__":
    _run()
