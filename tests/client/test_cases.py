"""The Python and JavaScript clients, held to one set of cases over a real socket."""

import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from eonlog.client import Client, EonlogError
from tests.client.cases import CASES, PLAYER, RESTORES, STANDING_REPLIES, Exchange, answers, base64
from tests.support.processes import eventually


class ByScript(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        if standing := STANDING_REPLIES.get(self.path.partition("?")[0]):
            return self.send(answers("", None, standing))
        self.server.heard.append((f"{self.command} {self.path}", body))
        return self.send(next(self.server.script, Exchange("", status=400)))

    do_GET = do_POST = answer

    def send(self, exchange):
        if exchange.status:
            self.send_response_only(exchange.status)
            for name, value in (exchange.headers | {"Transfer-Encoding": "chunked"}).items():
                self.send_header(name, value)
            self.end_headers()
        for chunk in exchange.chunks if exchange.cut else [*exchange.chunks, b""]:
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        if exchange.cut and "/stream" in exchange.request:
            eventually(lambda: self.server.gives)  # When a connection breaks, `fetch` drops what is not yet read.
        self.close_connection = exchange.cut


def in_python(url, key, calls):
    with Client(url, "token", signing_key=key) as client:
        try:
            for name, *arguments in calls:
                named = arguments[-1] if name == "join" else {}
                given = getattr(client, name)(*arguments[: -1 if named else None], **named)
                for each in given if name == "stream" else [given]:
                    yield each.get("event", each)["seq"]
        except EonlogError as error:
            yield error.code


def in_javascript(url, key, calls):
    line = ["node", Path(__file__).parent / "javascript/calls.js", json.dumps([url, key, calls])]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as node:
        yield from map(json.loads, node.stdout)
    assert node.returncode == 0


@pytest.mark.parametrize("client", [in_python, pytest.param(in_javascript, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", CASES)
def test_a_client_does_as_the_case_says(client, name):
    hold_to(client, CASES[name])


@pytest.mark.slow
@pytest.mark.parametrize("name", RESTORES)
def test_the_javascript_bot_looks_at_the_match_after_its_stream_breaks(name):
    hold_to(in_javascript, RESTORES[name])


def hold_to(client, case):
    with ThreadingHTTPServer(("127.0.0.1", 0), ByScript) as service:
        service.script, service.heard, service.gives = iter(case.script), [], []
        threading.Thread(target=service.serve_forever, args=[0.01]).start()
        try:
            for given in client(f"http://127.0.0.1:{service.server_port}", base64(PLAYER), case.calls):
                service.gives.append(given)
        finally:
            service.shutdown()
    assert service.heard == [(each.request, each.body) for each in case.script]
    assert service.gives == case.gives
