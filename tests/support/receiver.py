"""A webhook receiver on loopback. A request's path says how it is answered."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Received:
    path: str
    headers: dict
    body: bytes

    @property
    def message(self):
        return json.loads(self.body)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        receiver.received.append(Received(self.path, {k.lower(): v for k, v in self.headers.items()}, body))
        with suppress(OSError):
            if self.path == "/silent":
                receiver.release.wait(60)
            elif self.path == "/dripping":
                self.wfile.write(b"HTTP/1.1 200 OK\r\nDrip: ")
                while not receiver.release.wait(0.02):
                    self.wfile.write(b".")
            elif self.path == "/babbling":
                self.wfile.write(b"hello\r\n\r\n")
                return
            self.send_response(receiver.statuses.pop(0) if receiver.statuses else 204)
            self.send_header("Location", "/elsewhere")
            for header in receiver.reply_headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(receiver.reply_body)
            if self.path == "/endless":
                receiver.release.wait(60)

    do_GET = do_POST

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port = self.server_address[1]
        self.received, self.statuses, self.release = [], [], threading.Event()
        self.reply_headers, self.reply_body = {}, b""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.release.set()
        self.shutdown()
        self.server_close()

    def url(self, path="/hook", host="hooks.test", scheme="http"):
        return f"{scheme}://{host}:{self.port}{path}"

    def at(self, path):
        return [each for each in self.received if each.path == path]
