"""`eonlog audit` against a service in this process."""

import httpx
import orjson
from click.testing import CliRunner
from structlog.testing import capture_logs

from eonlog.cli import main
from eonlog.client import Client


class Auditor:
    def __init__(self, world, state):
        self.world, self.state, self.token = world, state, world.staff("auditor").token
        self.cut_at = None
        """The connection fails for any path that holds this."""
        self._app = httpx.WSGITransport(world.app)

    def client(self, url="http://127.0.0.1", token=None, **_):
        return Client(url, token, retry_for=0, transport=httpx.MockTransport(self._handle))

    def _handle(self, request):
        if self.cut_at and self.cut_at in request.url.path:
            raise httpx.ConnectError("refused")
        return self._app.handle_request(request)

    def invoke(self, *arguments):
        line = ["audit", "--token", self.token, "--state", str(self.state), "--wait", "0", *arguments]
        with capture_logs():  # The service shares this process, and its log would land in the command's output.
            return CliRunner().invoke(main, line, catch_exceptions=False)

    def run(self, *arguments, status=0):
        result = self.invoke("--json", *arguments)
        assert result.exit_code == status, result.output
        return orjson.loads(result.stdout)

    def faults(self, *arguments):
        return [(fault["check"], fault["match"], fault["seq"]) for fault in self.run(*arguments, status=1)["faults"]]
