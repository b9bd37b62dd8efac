"""Uses `create_app` as WSGI servers do: `python -m tests.service.hosted_app gevent|preload`."""

import os
import sys

if sys.argv[1] == "gevent":
    from gevent import monkey

    monkey.patch_all()

from eonlog.service import create_app

http = create_app().test_client()
ada = {"Authorization": f"Bearer {http.post('/v1/players', json={'name': 'Ada'}).json['token']}"}


def play():
    path = http.post("/v1/matches", json={"game": "eons", "seats": ["open"] * 2}, headers=ada).headers["Location"]
    with http.get(f"{path}/stream?after=1") as stream:
        http.post(f"{path}/join", headers=ada)
        assert any(b"player_joined" in chunk for chunk in stream.response)
    assert {http.get(path).json["id"] for _ in range(50)} == {path.rpartition("/")[2]}
    os.write(1, b"played\n")


play()
for _ in range(2 * (sys.argv[1] == "preload")):
    if not os.fork():
        play()
        os._exit(0)
for _ in range(2 * (sys.argv[1] == "preload")):
    os.wait()
