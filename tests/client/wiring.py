"""A client wired to the service in this process, through a line that a test can cut or tamper with."""

import httpx

from eonlog.client import Client


class Line(httpx.BaseTransport):
    """Each fault takes one request and the function that would deliver it. Workers run before every wait."""

    def __init__(self, world):
        self.world, self.faults, self.requests = world, [], []
        self._wsgi = httpx.WSGITransport(app=world.app)

    def handle_request(self, request):
        self.requests.append(request)
        return self.faults.pop(0)(request, self.deliver) if self.faults else self.deliver(request)

    def deliver(self, request):
        if "wait" in request.url.params:
            self.world.work()
        response = self._wsgi.handle_request(request)
        if request.url.path.startswith("/v1/matches/") and request.url.path.endswith("/stream"):
            response.stream = _WithWorkers(self.world, response.stream)
        return response


class _WithWorkers(httpx.SyncByteStream):
    def __init__(self, world, stream):
        self._world, self._stream = world, stream

    def __iter__(self):
        for chunk in self._stream:
            yield chunk
            self._world.work()

    def close(self):
        self._stream.close()


def wired(world, name="Ada", **arguments):
    line = Line(world)
    client = Client("http://eonlog.test", transport=line, **arguments)
    if name:
        client.sign_up(name)
    return client, line


def lose_reply(request, deliver):
    deliver(request).read()
    raise httpx.ReadError("the connection broke")


def answer_with(status, **arguments):
    return lambda request, deliver: httpx.Response(status, **arguments)


def edit_reply(edit):
    def fault(request, deliver):
        response = deliver(request)
        response.read()
        body = response.json()
        edit(body)
        return httpx.Response(response.status_code, json=body)

    return fault


def strike_out(world, match_id, rival):
    """Let seat 0's time run out until a bot stands in, while the rival in seat 1 plays on. It is then seat 0's move."""
    while not (match := rival.match(match_id))["seats"][0]["bot"] or match["prompt"]:
        if match["prompt"]:
            rival.act(match_id, match["prompt"])
        elif match["waiting_for"]:
            world.clock.advance(match["clock"]["seconds"])
        world.work(["clock"])
