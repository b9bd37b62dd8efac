"""gunicorn, as `eonlog serve` starts it: `python -m eonlog.service.api.server FD`, with settings in the environment."""

from gevent import monkey

if __name__ == "__main__":
    monkey.patch_all()  # Before anything else imports a socket or a lock.

import gc
import resource
import sys
from contextlib import suppress
from typing import Any

import gevent.socket
from gunicorn.app.base import BaseApplication
from gunicorn.workers.ggevent import GeventWorker

from eonlog.games.registry import installed_games
from eonlog.logs import configure_logs
from eonlog.service import express
from eonlog.service.api.app import build_app
from eonlog.service.api.protocol_errors import adopt_gunicorn_errors
from eonlog.service.live.listener import Listener
from eonlog.service.wiring import Service
from eonlog.settings import Settings

_MOST_CONNECTIONS = 20_000
_DRAIN_SECONDS = 2
_KEEP_ALIVE_SECONDS = 75
_READ_BYTES = 8192
_READABLE = 1
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


class _Connection(gevent.socket.socket):  # type: ignore[misc]
    def sendall(self, data: Any, flags: int = 0) -> None:
        """Nearly every write fits the kernel's buffer, and gevent's own method costs more than the write."""
        gevent.sleep(0)  # Whatever else is ready goes first, so that a client that answers at once starves no other.
        sent = self.send(data, flags)
        if sent < len(data):
            super().sendall(data[sent:], flags)


class ApiWorker(GeventWorker):  # type: ignore[misc]
    def handle(self, listener: Any, client: Any, addr: Any) -> None:
        super().handle(listener, _Connection(client.family, client.type, client.proto, client.detach()), addr)

    def handle_request(self, listener_name: Any, req: Any, sock: Any, addr: Any) -> None:
        super().handle_request(listener_name, req, sock, addr)
        if req.method == "POST" and not req.should_close() and not req.body.read(1):
            self._serve_actions(req.unreader, sock, addr[0])

    def _serve_actions(self, unreader: Any, sock: Any, address: str) -> None:
        """For as long as the connection brings nothing else."""
        unread, hub, app = unreader.take_buffered(), gevent.get_hub(), self.wsgi.wsgi_app

        def receive() -> bytes:
            # One timer for the connection, where the socket's own timeout would make one for each wait.
            idle.again(hub.cancel_wait, readable, TimeoutError, update=False)
            hub.wait(readable)
            return bytes(sock.recv(_READ_BYTES))

        sock.settimeout(_KEEP_ALIVE_SECONDS)
        with hub.loop.io(sock.fileno(), _READABLE) as readable, hub.loop.timer(0, _KEEP_ALIVE_SECONDS) as idle:
            try:
                while self.alive:
                    environ, unread = express.read_action(unread or receive(), receive)
                    if environ is None:
                        break
                    environ["REMOTE_ADDR"] = address
                    sock.sendall(express.answer(app, environ))
            except TimeoutError:
                raise StopIteration from None  # gunicorn's way to close a connection.
        sock.settimeout(None)
        unreader.unread(unread)

    def handle_exit(self, sig: int, frame: Any) -> None:
        """Streams would otherwise hold the worker until it is killed."""
        super().handle_exit(sig, frame)
        if app := getattr(self, "wsgi", None):
            gevent.spawn(app.extensions["eonlog"].part(Listener).close)


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings, listening_socket: int) -> None:
        self._settings = settings
        self._listening_socket = listening_socket
        super().__init__()

    def load_config(self) -> None:
        config = {
            "bind": f"fd://{self._listening_socket}",
            "workers": self._settings.processes,
            "worker_class": ApiWorker,
            "worker_connections": _MOST_CONNECTIONS,
            "keepalive": _KEEP_ALIVE_SECONDS,
            "graceful_timeout": _DRAIN_SECONDS,
            "control_socket_disable": True,
            "loglevel": "warning",
            "on_starting": lambda _: adopt_gunicorn_errors(),
        }
        for name, value in config.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        app = build_app(Service.open(self._settings))
        gc.freeze()  # What is loaded by now lives for good, so the collector need not walk it again and again.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        return app


def _raise_file_limit() -> None:
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_CONNECTIONS + 1024
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))


if __name__ == "__main__":
    configure_logs()
    _raise_file_limit()
    installed_games()  # Once, before the fork.
    Server(Settings.from_environment(), int(sys.argv[1])).run()
