"""What each release left behind, and the means to open it. Nothing here imports an internal module."""

import json
import lzma
import tarfile
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from eonlog import Client
from tests.support.processes import Server, eventually
from tests.support.receiver import Receiver


@dataclass(frozen=True)
class Release:
    version: str
    folder: Path
    webhook_port: int
    """The stored webhook names it. It is below the ports that systems hand out by themselves."""
    new_tokens: dict[str, str] = field(default_factory=dict, compare=False)
    """For the staff of a restored service."""

    def __str__(self):
        return self.version

    def frozen(self, name):
        """A JSON fixture. Callers share it, so copy it before changing it."""
        return _read_json(self.folder / name)

    def answered(self, part):
        return self.frozen("answers.json.xz")[part]

    @property
    def contents(self):
        """The `matches` by label, the `accounts` by name, and what only their holders were told, such as tokens."""
        return self.frozen("contents.json")

    def match_id(self, label):
        return self.contents["matches"][label]["id"]

    def unfinished(self):
        return {label: match for label, match in self.contents["matches"].items() if match["status"] != "finished"}

    def public_keys(self):
        return [each["public_key"] for each in self.answered("logs")["nobody /v1/keys"]["body"]["items"]]

    def unpack(self, name, parent):
        """A fresh copy of a packed folder: `data`, for `--data`; `backup`; or `witness`, for `--state`."""
        # By hand, since `extractall` takes other arguments from one Python 3.11 to the next.
        with tarfile.open(self.folder / f"{name}.tar.xz") as archive:
            for member in archive:
                path = Path(parent, name, member.name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(archive.extractfile(member).read())
                path.chmod(member.mode)
        return Path(parent, name)

    @contextmanager
    def with_workers(self, data, *arguments):
        """The whole service, with the unfinished matches alive however long ago they were left."""
        if self.version == "1.0":  # Later stores know when they were last served, and count the rest as an outage.
            with without_workers(data) as server:
                self._break_the_silence(server)
        with Server(data, *arguments) as server:
            yield server

    def _break_the_silence(self, server):
        """Workers abandon a match after 30 days without an event, whether it has a clock or not."""
        with self.client(server, "operator") as operator:
            for match in self.unfinished().values():
                if match["status"] == "open":
                    with self.client(server, match["players"][0]) as player:
                        seat = player.match(match["id"])["you"]
                        player.leave(match["id"])
                        player.join(match["id"], seat=seat)
                    continue
                for command in ("pause", "resume") if match["status"] == "running" else ("resume", "pause"):
                    operator.request("POST", f"/v1/matches/{match['id']}/{command}", json={})

    def token(self, name):
        return self.new_tokens.get(name) or self.contents["accounts"][name]["token"]

    def client(self, server, name):
        """It signs its moves if that player has a key."""
        signing_key = self.contents["accounts"][name].get("signing_key")
        return Client(server.url, self.token(name), retry_for=10, signing_key=signing_key)

    def ask(self, server, questions):
        """The answer to each `WHO PATH`, in order."""
        answers = {}
        with server.http() as http:
            for question in questions:
                who, path = question.split(" ")
                headers = {"nobody": {}, "invited": {"Eonlog-Invite": self.contents["invite"]}}.get(who)
                if headers is None:
                    headers = {"Authorization": f"Bearer {self.token(who)}"}
                response = http.get(path, headers=headers)
                kind = response.headers["Content-Type"].partition(";")[0]
                answers[question] = {"status": response.status_code, "type": kind, "body": _body(response, kind)}
        return answers


RELEASE_1_0 = Release("1.0", Path(__file__).with_name("release-1"), webhook_port=28417)
RELEASE_1_1 = Release("1.1", Path(__file__).with_name("release-1.1"), webhook_port=28418)
RELEASES = (RELEASE_1_0, RELEASE_1_1)


def without_workers(data, *arguments):
    """A server under which nothing moves, so it answers the same at any date."""
    return Server(data, "--no-workers", *arguments)


@cache
def _read_json(path):
    content = path.read_bytes()
    return json.loads(lzma.decompress(content) if path.suffix == ".xz" else content)


def _body(response, kind):
    if response.is_error:
        return {"code": response.json()["code"]}  # The rest is wording.
    if response.url.path.endswith("/export"):
        return [json.loads(line) for line in response.content.splitlines()]
    return response.json() if kind == "application/json" else response.text


class StoredReceiver(Receiver):
    """Listens where a release's stored webhook points."""

    def __init__(self, release):
        self._address = ("127.0.0.1", release.webhook_port)
        super().__init__()

    def server_bind(self):
        def bound():
            self.server_address = self._address
            try:
                Receiver.server_bind(self)
            except OSError:  # Another run of these tests has the port.
                return False
            return True

        eventually(bound)

    def messages(self):
        """By id, and without the time of sending."""
        return {
            each.headers["webhook-id"]: {"type": each.message["type"], "data": each.message["data"]}
            for each in list(self.received)
        }
