"""What release 1 left behind, and the means to open it. Nothing here imports an internal module."""

import json
import lzma
import tarfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from eonlog import Client
from tests.support.processes import Server, eventually
from tests.support.receiver import Receiver

FOLDER = Path(__file__).with_name("release-1")
WEBHOOK_PORT = 28417
"""The stored webhook names it. It is below the ports that systems hand out by themselves."""


@cache
def frozen(name):
    """A JSON fixture. Callers share it, so copy it before changing it."""
    content = (FOLDER / name).read_bytes()
    return json.loads(lzma.decompress(content) if name.endswith(".xz") else content)


def contents():
    """The `matches` by label, the `accounts` by name with their tokens, and what else only their holders were told."""
    return frozen("contents.json")


def match_id(label):
    return contents()["matches"][label]["id"]


def unfinished():
    return {label: match for label, match in contents()["matches"].items() if match["status"] != "finished"}


def unpack_data(parent):
    """A fresh copy of the release's data folder, for `--data`."""
    return _unpack("data", parent)


def unpack_backup(parent):
    return _unpack("backup", parent)


def _unpack(name, parent):
    # By hand, since `extractall` takes other arguments from one Python 3.11 to the next.
    with tarfile.open(FOLDER / f"{name}.tar.xz") as archive:
        for member in archive:
            path = Path(parent, name, member.name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.extractfile(member).read())
            path.chmod(member.mode)
    return Path(parent, name)


def without_workers(data):
    """A server under which nothing moves, so it answers the same at any date."""
    return Server(data, "--no-workers")


@contextmanager
def with_workers(data, *arguments):
    """The whole service, with the unfinished matches as they were left, but for a few events that keep them alive."""
    with without_workers(data) as server:
        _break_the_silence(server)
    with Server(data, *arguments) as server:
        yield server


def _break_the_silence(server):
    """Workers abandon a match after 30 days without an event, whether it has a clock or not."""
    with client(server, "operator") as operator:
        for match in unfinished().values():
            if match["status"] == "open":
                with client(server, match["players"][0]) as player:
                    seat = player.match(match["id"])["you"]
                    player.leave(match["id"])
                    player.join(match["id"], seat=seat)
                continue
            for command in ("pause", "resume") if match["status"] == "running" else ("resume", "pause"):
                operator.request("POST", f"/v1/matches/{match['id']}/{command}", json={})


def token(name):
    return contents()["accounts"][name]["token"]


def client(server, name, **options):
    return Client(server.url, token(name), retry_for=10, **options)


def ask(server, questions):
    """The answer to each `WHO PATH`, in order."""
    answers = {}
    with server.http() as http:
        for question in questions:
            who, path = question.split(" ")
            headers = {"nobody": {}, "invited": {"Eonlog-Invite": contents()["invite"]}}.get(who)
            if headers is None:
                headers = {"Authorization": f"Bearer {token(who)}"}
            response = http.get(path, headers=headers)
            kind = response.headers["Content-Type"].partition(";")[0]
            answers[question] = {"status": response.status_code, "type": kind, "body": _body(response, kind)}
    return answers


def _body(response, kind):
    if response.is_error:
        return {"code": response.json()["code"]}  # The rest is wording.
    if response.url.path.endswith("/export"):
        return [json.loads(line) for line in response.content.splitlines()]
    return response.json() if kind == "application/json" else response.text


class StoredReceiver(Receiver):
    """Listens where the stored webhook points."""

    def server_bind(self):
        def bound():
            self.server_address = ("127.0.0.1", WEBHOOK_PORT)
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
