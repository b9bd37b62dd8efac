"""The Redis in the data folder. Whoever needs it first starts it, and whoever leaves last stops it."""

import fcntl
import os
import re
import signal
import subprocess
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Self
from urllib.parse import quote

from redis.exceptions import RedisError

from eonlog.events.redis.connection import connect
from eonlog.output import Unusable
from eonlog.runtime.locks import locked, try_lock
from eonlog.runtime.redis_program import RedisProgram, find_programs

_LONGEST_SOCKET_PATH = 100
_STOP_SECONDS = 10


def make_private_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not os.access(folder, os.W_OK):
            raise PermissionError(0, "Permission denied")
    except OSError as error:
        raise Unusable(f"The folder {folder} cannot be used: {error.strerror}.") from None


class PrivateRedis:
    def __init__(self, data_folder: Path) -> None:
        make_private_folder(data_folder)
        self._folder = data_folder / "redis"
        make_private_folder(self._folder)
        self._socket = _socket_path(self._folder)
        self._process: subprocess.Popen[bytes] | None = None
        self.url = f"unix://{quote(str(self._socket))}"

    def __enter__(self) -> Self:
        self._users = (self._folder / "users.lock").open("a")
        with locked(self._folder / "door.lock"):
            fcntl.flock(self._users, fcntl.LOCK_SH)
        try:
            self.keep_running()
            self._wait_until_it_answers()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with locked(self._folder / "door.lock"), self._users:
            if try_lock(self._users):
                self._stop()

    def keep_running(self) -> bool:
        """Start the server unless it runs. True if it was started."""
        if self._process and self._process.poll() is None:
            return False
        # The server inherits this lock, so it is held exactly as long as a server lives, whoever started it.
        with locked(self._folder / "door.lock"), (self._folder / "server.lock").open("a") as server_lock:
            if not try_lock(server_lock):
                return False
            config = {
                "port": "0",
                "unixsocket": str(self._socket),
                "unixsocketperm": "600",
                "dir": str(self._folder),
                "logfile": "redis.log",
                "appendonly": "yes",
                "appendfsync": "always",
                "save": "",
                "maxmemory-policy": "noeviction",
            }
            self._process = subprocess.Popen(
                [self._program().path, *(word for name, value in config.items() for word in (f"--{name}", value))],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[server_lock.fileno()],
                start_new_session=True,  # Ctrl-C must not reach it before those who still write to it.
            )
            (self._folder / "server.pid").write_text(str(self._process.pid))
            return True

    def _program(self) -> RedisProgram:
        """One that can read this folder: files go to the same family of server, and only to newer versions."""
        made_by, programs = self._folder / "made-by", find_programs()
        if recorded := made_by.exists() and re.fullmatch(r"(\w+) (\d+\.\d+)\s*", made_by.read_text(errors="replace")):
            family, spelled = recorded.groups()
            version = tuple(map(int, spelled.split(".")))
            shared_format = version < (7, 4)  # Valkey was forked from Redis 7.2.
            programs = [
                each for each in programs if each.version >= version and (each.family == family or shared_format)
            ]
            if not programs:
                raise Unusable(
                    f"{self._folder} was written by {family} {spelled}. Put that or a newer one on the PATH."
                )
        draft = made_by.with_suffix(".new")
        draft.write_text(f"{programs[0].family} {'.'.join(map(str, programs[0].version))}\n")
        draft.replace(made_by)
        return programs[0]

    def _wait_until_it_answers(self) -> None:
        with connect(self.url) as client:
            while True:
                with suppress(RedisError):  # It is not listening yet, or is still loading.
                    client.ping()
                    return
                if self._process and self._process.poll() is not None:
                    raise Unusable(f"The private Redis stopped as it started. See {self._folder / 'redis.log'}.")
                self.keep_running()
                time.sleep(0.02)

    def _is_running(self) -> bool:
        if self._process:
            self._process.poll()
        with (self._folder / "server.lock").open("a") as server_lock:
            return not try_lock(server_lock)

    def _stop(self) -> None:
        for how in (signal.SIGTERM, signal.SIGKILL):
            if self._is_running():
                with suppress(ProcessLookupError):
                    os.killpg(int((self._folder / "server.pid").read_text()), how)
            give_up_at = time.monotonic() + _STOP_SECONDS
            while self._is_running() and time.monotonic() < give_up_at:
                time.sleep(0.02)
        if self._process:
            self._process.wait()


def _socket_path(folder: Path) -> Path:
    path = folder / "redis.sock"
    if len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH:
        return path
    # Not under TMPDIR, on which two commands for one data folder might disagree.
    elsewhere = Path(f"/tmp/eonlog-{os.getuid()}")
    make_private_folder(elsewhere)
    status = elsewhere.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise Unusable(f"{elsewhere} is open to other users. Remove it, or choose a data folder with a shorter path.")
    return elsewhere / f"{sha256(os.fsencode(folder)).hexdigest()[:16]}.sock"
