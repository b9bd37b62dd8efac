import socket

import orjson
import pytest

from eonlog.service.express import read_action

LINE = b"POST /v1/matches/m_1/actions HTTP/1.1\r\n"
PLAIN = LINE + b"Host: h\r\nAuthorization: Bearer t \r\ncontent-length: 2\r\n\r\n{}"


def test_a_plain_action_is_read_to_its_end_and_no_further():
    pieces = iter([b"{", b"}GET /next"])
    environ, rest = read_action(PLAIN[:-2], lambda: next(pieces))
    assert (environ["wsgi.input"].read(), environ["HTTP_AUTHORIZATION"], rest) == (b"{}", "Bearer t", b"GET /next")


@pytest.mark.parametrize(
    "data",
    [
        b"",
        PLAIN[:30],
        PLAIN[:-1],
        PLAIN.replace(b"actions", b"join"),
        PLAIN.replace(b"actions", b"actions?x=1"),
        PLAIN.replace(b"HTTP/1.1", b"HTTP/1.0"),
        PLAIN.replace(b"Host: h\r\n", b""),
        PLAIN.replace(b"content-length: 2\r\n", b""),
        *(PLAIN.replace(b"length: 2", b"length: " + wrong) for wrong in (b"+2", b"2, 2", b"0x2", b"65537", b"9" * 900)),
        *(
            PLAIN.replace(LINE, LINE + header + b"\r\n")
            for header in (
                b"Content-Length: 2",
                b"Content_Length: 9",
                b"Transfer-Encoding: chunked",
                b"Transfer-Encoding : chunked",
                b"X: a\nTransfer-Encoding: chunked",
                b"X: a\r\n folded",
                b"Authorization: Bearer other",
                b"Expect: 100-continue",
                b"Connection: close",
            )
        ),
    ],
)
def test_anything_else_is_left_whole_for_gunicorn(data):
    assert read_action(data, lambda: b"") == (None, data)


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
    assert all(b"X-Request-Id: " in reply for reply in replies)
    receipts = [orjson.loads(replies[number].partition(b"\r\n\r\n")[2])["receipt"] for number in (0, 1, 5, 6)]
    assert receipts == receipts[:1] * 4
