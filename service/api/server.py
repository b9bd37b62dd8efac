"""One API process."""

import resource
import signal
import socket
from contextlib import suppress

import uvicorn

from eonlog.garbage import collect_steadily
from eonlog.loop import in_background, in_thread, use_uvloop
from eonlog.pacing import pacer
from eonlog.service.api.app import App
from eonlog.service.api.event_loop import LoopApp
from eonlog.service.api.protocol import config_for
from eonlog.service.wiring import Service
from eonlog.settings import Settings

_MOST_FILES = 21_024
_KEEP_ALIVE_SECONDS = 75
_SAVE_USES_EVERY_TICKS = 100
"""Every ten seconds, since uvicorn ticks ten times a second."""


class Server(uvicorn.Server):
    def __init__(self, app: App) -> None:
        super().__init__(config_for(LoopApp(app), timeout_keep_alive=_KEEP_ALIVE_SECONDS))
        self._listener = app.service.listener
        self._uptime = app.service.uptime
        self._token_uses = app.service.accounts.uses

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        self._listener.follow_ended_tokens()
        await super().startup(sockets)

    async def on_tick(self, counter: int) -> bool:
        if counter % _SAVE_USES_EVERY_TICKS == 0:
            in_background(in_thread(self._token_uses.save))
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await in_thread(self._uptime.stop_beating)
        await self._listener.close()  # Streams would otherwise hold the process until they are cut off.
        await super().shutdown(sockets)


def _raise_file_limit() -> None:
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (_MOST_FILES if hard < 0 else min(_MOST_FILES, hard), hard))


def run_api(settings: Settings, listening: socket.socket) -> None:
    _raise_file_limit()
    use_uvloop()
    service = Service.open(settings)
    server = Server(App(service))
    pacer.turn_on()
    service.archivist.sharing.keep_reporting("API", str(settings.data_folder))
    service.uptime.keep_beating()
    collect_steadily()
    signal.signal(signal.SIGTERM, server.handle_exit)
    in_background(server.serve([listening])).result()
    service.metrics.try_to_flush()
