"""What only a real connection shows. These also fail if uvicorn stops calling the hooks in `protocol.py`."""

import socket
from contextlib import suppress

import orjson
import pytest

ACTION = b"POST /v1/matches/m_1/actions HTTP/1.1\r\nHost: h\r\n"


def reply_to(server, data):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        with suppress(ConnectionError):  # It may be refused before all of it is sent.
            connection.sendall(data)
        head, _, body = connection.recv(65536).partition(b"\r\n\r\n")
    return int(head[9:12]), orjson.loads(body)["code"]


@pytest.mark.parametrize(
    "rest",
    [
        *(b"Content-Length: %b\r\n\r\n{}" % wrong for wrong in (b"+2", b"2, 2", b"0x2", b"9" * 900)),
        b"Content-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n{}",
        b"Transfer-Encoding : chunked\r\n\r\n",
        b"X: a\nTransfer-Encoding: chunked\r\n\r\n",
        b"Transfer-Encoding: chunked\r\n\r\nzz\r\n{}\r\n0\r\n\r\n",
    ],
    ids=range(8),
)
def test_a_body_of_doubtful_length_is_refused(server, rest):
    assert reply_to(server, ACTION + rest) == (400, "malformed_request")


@pytest.mark.parametrize(
    "header", [b"X: " + b"a" * 9000 + b"\r\n\r\n", b"X: " + b"a" * 900_000], ids=["long", "endless"]
)
def test_a_header_past_the_limit_is_refused(server, header):
    assert reply_to(server, ACTION + header) == (431, "too_large")


def test_one_connection_may_mix_actions_with_other_requests(server):
    player = server.player()
    path = player.post("/v1/matches", json={"game": "epoch", "seats": ["open", "bot:random"]}).headers["Location"]
    prompt = player.post(f"{path}/join").json()["prompt"]

    def request(line, body=b"", extra=""):
        head = f"{line} HTTP/1.1\r\nHost: h\r\nAuthorization: {player.headers['Authorization']}\r\n{extra}"
        return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body

    action, answer = f"POST {path}/actions", orjson.dumps({"prompt": prompt["id"], **prompt["default"]})
    bodies = (answer, answer, b"not json", b'{"prompt": 1}')
    requests = [*(request(action, body) for body in bodies), request("GET /v1/me"), request(action, answer)]
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(b"".join(requests) + request(action, answer, "Connection: close\r\n"))
        replies = connection.makefile("rb").read().split(b"HTTP/1.1 ")[1:]

    assert [reply[:3] for reply in replies] == [b"200", b"200", b"400", b"422", b"200", b"200", b"200"]
    assert all(b"x-request-id: " in reply.lower() for reply in replies)
    receipts = [orjson.loads(replies[number].partition(b"\r\n\r\n")[2])["receipt"] for number in (0, 1, 5, 6)]
    assert receipts == receipts[:1] * 4


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("in_pieces", [False, True])
def test_a_request_that_asks_for_an_upgrade_is_served_whole(server, chunked, in_pieces):
    head = b"POST /v1/players HTTP/1.1\r\nHost: h\r\nConnection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\n"
    head += b"Transfer-Encoding: chunked\r\n\r\n" if chunked else b"Content-Length: 15\r\n\r\n"
    body = b'f\r\n{"name": "Ada"}\r\n0\r\n\r\n' if chunked else b'{"name": "Ada"}'
    sent = (head + body) * 2 + b"GET /healthz HTTP/1.1\r\nHost: h\r\nConnection: close\r\n\r\n"
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for piece in (bytes([byte]) for byte in sent) if in_pieces else [sent]:
            connection.sendall(piece)
        replies = connection.makefile("rb").read().split(b"HTTP/1.1 ")[1:]
    assert [(reply[:3], b'"name":"Ada"' in reply) for reply in replies] == [(b"201", True)] * 2 + [(b"200", False)]


def test_connect_is_refused(server):
    assert reply_to(server, b"CONNECT h:1 HTTP/1.1\r\nHost: h\r\n\r\n") == (400, "malformed_request")


CHUNKED = ACTION + b"Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n"


@pytest.mark.parametrize("trailers", [b"X: a\r\n" * 100_000, b"X: " + b"a" * 900_000], ids=["many", "endless"])
def test_trailers_past_the_limit_are_refused(server, trailers):
    assert reply_to(server, CHUNKED + trailers) == (431, "too_large")


def test_a_trailer_is_no_header(server):
    trailer = f"Authorization: {server.player().headers['Authorization']}\r\n\r\n".encode()
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(CHUNKED + trailer)
        assert connection.recv(12) == b"HTTP/1.1 401"
