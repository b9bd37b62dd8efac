from contextlib import ExitStack, suppress

import httpx
import pytest

from eonlog.client import Client

pytestmark = pytest.mark.slow


def test_an_ended_token_stops_in_every_process_and_so_does_its_stream(server):
    with ExitStack() as stack:
        laptop = stack.enter_context(Client(server.url))
        laptop.sign_up("Ada")
        token = laptop.add_token()
        # Each has a connection of its own, so both processes come to believe the token.
        phones = [stack.enter_context(server.http(token)) for _ in range(12)]
        stream = stack.enter_context(phones.pop().stream("GET", "/v1/me/stream"))
        assert {phone.get("/v1/me").status_code for phone in phones} == {stream.status_code} == {200}
        laptop.end_token(next(each["id"] for each in laptop.tokens() if not each["current"]))
        with suppress(httpx.RemoteProtocolError):
            stream.read()
        assert {phone.get("/v1/me").status_code for phone in phones} == {401}
        assert len(laptop.tokens()) == 1
