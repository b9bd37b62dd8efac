"""The socket of a command that serves."""

import errno
import socket
import time
from typing import NamedTuple

from eonlog.output import Unusable

_PORT_WAIT_SECONDS = 4
"""The children of a `serve` that was killed hold its port for a moment."""


class Address(NamedTuple):
    host: str
    port: int

    @property
    def url(self) -> str:
        return f"http://[{self.host}]:{self.port}" if ":" in self.host else f"http://{self.host}:{self.port}"


def address_of(listening: socket.socket) -> Address:
    """As this machine can reach it."""
    host, port = listening.getsockname()[:2]
    return Address({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)


def listen(host: str, port: int) -> socket.socket:
    give_up_at = time.monotonic() + _PORT_WAIT_SECONDS
    while True:
        try:
            return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except (TypeError, UnicodeError):  # As the socket module reports a name that it cannot encode.
            raise Unusable(f"--host is no address or host name: {host}") from None
        except OSError as error:
            if error.errno != errno.EADDRINUSE or time.monotonic() > give_up_at:
                cause = str(error.strerror).partition(" (while")[0]
                raise Unusable(f"Cannot listen on {host}:{port}: {cause}. Try --port or --host.") from None
            time.sleep(0.1)
