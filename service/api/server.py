"""One API process: `python -m eonlog.service.api.server FD`, with settings in the environment."""

import resource
import signal
import socket
import sys
from contextlib import suppress

import uvicorn

from eonlog.garbage import collect_steadily
from eonlog.logs import configure_logs
from eonlog.pacing import pacer
from eonlog.service.api.app import App
from eonlog.service.api.event_loop import LoopApp
from eonlog.service.api.protocol import BoundedProtocol
from eonlog.service.wiring import Service
from eonlog.settings import Settings

_MOST_FILES = 21_024
_DRAIN_SECONDS = 2
_KEEP_ALIVE_SECONDS = 75


class Server(uvicorn.Server):
    def __init__(self, app: App) -> None:
        config = uvicorn.Config(
            LoopApp(app),
            loop="uvloop",
            http=BoundedProtocol,
            ws="none",
            lifespan="off",
            interface="asgi3",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_DRAIN_SECONDS,
        )
        super().__init__(config)
        self._listener = app.service.listener

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._listener.close()  # Streams would otherwise hold the process until they are cut off.
        await super().shutdown(sockets)


def _raise_file_limit() -> None:
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (_MOST_FILES if hard < 0 else min(_MOST_FILES, hard), hard))


if __name__ == "__main__":
    configure_logs()
    _raise_file_limit()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # uvicorn raises it again at the end; metrics flush on exit.
    service = Service.open(Settings.from_environment())
    server = Server(App(service))
    pacer.is_on = True
    service.uptime.keep_beating()
    collect_steadily()
    server.run([socket.socket(fileno=int(sys.argv[1]))])
