"""Real processes on loopback: `eonlog serve`, and the other commands."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from random import Random

import httpx

from tests.support.answers import random_answer

EONLOG = (sys.executable, "-m", "eonlog")


def clean_environment(**extra):
    return {name: value for name, value in os.environ.items() if not name.startswith(("EONLOG_", "OTEL_"))} | extra


def eonlog(*arguments, command=EONLOG, env=None, **kwargs):
    line = [*command, *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, timeout=240, env=env or clean_environment(), **kwargs)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        return listening.getsockname()[1]


def eventually(check, seconds=60):
    """What `check` returns, once that is true."""
    give_up_at = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < give_up_at, f"still not so after {seconds} s"
        time.sleep(0.05)
    return result


def process_table():
    """Each living process's parent, and its name and command line, by id."""
    listed = subprocess.run(
        ["ps", "-eww", "-o", "pid=,ppid=,stat=,comm=,args="], capture_output=True, text=True, check=True
    )
    rows = (line.split(None, 3) for line in listed.stdout.splitlines())
    return {int(pid): (int(parent), command) for pid, parent, state, command in rows if not state.startswith("Z")}


def descendants(pid):
    """The name and command line of each process below this one, by id."""
    table, found, parents = process_table(), {}, {pid}
    while parents := {child for child, (parent, _) in table.items() if parent in parents}:
        found |= {child: table[child][1] for child in parents}
    return found


class Server:
    """`eonlog serve` on a free port, with its private Redis unless the arguments name another."""

    def __init__(self, data, *arguments, command=EONLOG, env=None, processes=1, rate_limits="off", port=None):
        self.data, self.port = Path(data), port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.data.with_name(f"{self.data.name}.log")
        options = ["--data", self.data, "--port", self.port, "--rate-limits", rate_limits]
        options += ["--processes", processes] if processes else []
        self._line = [*command, "serve", *map(str, [*options, *arguments])]
        self._command, self._env = command, env or clean_environment()
        self.process, self.is_stopping = None, False

    def start(self):
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self._line, stdout=subprocess.PIPE, stderr=log, text=True, env=self._env, cwd=self.log.parent
            )
        assert self.url in self.process.stdout.readline(), self.log.read_text()
        self.is_stopping = False
        return self

    def stop(self):
        self.is_stopping = True
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGTERM)
        self.process.wait(40)
        self.process.stdout.close()

    __enter__ = start

    def __exit__(self, *_):
        self.stop()

    def run(self, *arguments):
        """A command that works on this server's data folder."""
        return eonlog(*arguments, "--data", self.data, command=self._command, env=self._env)

    @contextmanager
    def worker(self):
        line = [*self._command, "worker", "--data", str(self.data)]
        with self.log.open("a") as log, subprocess.Popen(line, stdout=log, stderr=log, env=self._env) as process:
            try:
                yield process
            finally:
                process.terminate()

    def token(self, role):
        made = self.run("token", "create", "--role", role)
        assert made.returncode == 0, made.stderr
        return made.stdout.strip()

    def http(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=40, trust_env=False, verify=False)

    def player(self, name="Ada"):
        with self.http() as http:
            return self.http(http.post("/v1/players", json={"name": name}).raise_for_status().json()["token"])


def play_to_the_end(http, match_id, seed=0):
    """Join, and answer at random by long polling. Gives the finished match and the receipts."""
    random, path = Random(seed), f"/v1/matches/{match_id}"
    match = http.post(f"{path}/join", json={"entropy": str(seed)}).raise_for_status().json()
    receipts, give_up_at = [match["receipt"]], time.monotonic() + 240
    while match["status"] != "finished":
        assert time.monotonic() < give_up_at, match
        if prompt := match["prompt"]:
            response = http.post(f"{path}/actions", json={"prompt": prompt["id"], **random_answer(prompt, random)})
            if response.status_code != 409:
                match = response.raise_for_status().json()
                receipts.append(match["receipt"])
                continue
        match = http.get(path, params={"after": match["seq"], "wait": 5}).raise_for_status().json()
    return match, receipts
