"""A relay on loopback that cuts connections midway."""

import select
import socket
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class _Cutting(BaseRequestHandler):
    """It loses the reply to every third move, once that is stored, and cuts each stream in its fourth write."""

    def handle(self):
        relay, asked, writes = self.server, b"", 0
        with socket.create_connection(("127.0.0.1", relay.target)) as service, suppress(ConnectionError):
            while True:
                source = select.select([self.request, service], [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                if source is self.request:
                    if data.startswith((b"GET ", b"POST ", b"OPTIONS ")):
                        asked, writes = data.partition(b"\r\n")[0], 0
                        relay.seen["minimal"] += b"return=minimal" in data
                    service.sendall(data)
                    continue
                writes += 1
                if asked.startswith(b"GET ") and b"/stream" in asked:
                    relay.seen["compressed streams"] += b"content-encoding: gzip" in data.lower()
                    if writes == 4:
                        relay.seen["cut streams"] += 1
                        self.request.sendall(data[: len(data) // 2])
                        return
                elif asked.startswith(b"POST ") and b"/actions" in asked and writes == 1:
                    relay.seen["moves"] += 1
                    if relay.seen["moves"] % 3 == 0:
                        relay.seen["lost replies"] += 1
                        return
                self.request.sendall(data)


@contextmanager
def cutting_relay(port):
    """Gives its URL, and counts of what it has seen and done."""
    with ThreadingTCPServer(("127.0.0.1", 0), _Cutting) as relay:
        relay.target, relay.seen, relay.daemon_threads = port, Counter(), True
        threading.Thread(target=relay.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{relay.server_address[1]}", relay.seen
        finally:
            relay.shutdown()
