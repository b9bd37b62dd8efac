"""The Redis in the data folder. Whoever needs it first starts it, and whoever leaves last stops it."""

import fcntl
import os
import re
import shlex
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

import structlog
from redis.exceptions import RedisError

from eonlog.events.redis.connection import connect
from eonlog.events.redis.private_socket import private_socket, private_url
from eonlog.events.store.purging import Purger
from eonlog.output import Unusable
from eonlog.runtime.disks import NO_ROOM, full_disk, is_full
from eonlog.runtime.locks import locked, try_lock
from eonlog.runtime.redis_program import RedisProgram, find_programs

log = structlog.get_logger()

_SECONDS_BETWEEN_STARTS = 1.0
_LOG_LINES_QUOTED = 2
_STOP_SECONDS = 10
_SECONDS_BETWEEN_PURGE_STEPS = 5.0
_LONGEST_LAST_PURGE_SECONDS = 60


def make_private_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not os.access(folder, os.W_OK):
            raise PermissionError(0, "Permission denied")
    except OSError as error:
        raise Unusable(folder_trouble(folder, error)) from None


def folder_trouble(folder: Path, error: OSError) -> str:
    return full_disk(folder) if error.errno in NO_ROOM else f"The folder {folder} cannot be used: {error.strerror}."


class PrivateRedis:
    def __init__(self, data_folder: Path) -> None:
        make_private_folder(data_folder)
        self._folder = data_folder / "redis"
        make_private_folder(self._folder)
        self._socket = private_socket(data_folder)
        if self._socket.parent != self._folder:
            _make_place_for(self._socket)
        self._process: subprocess.Popen[bytes] | None = None
        self._unproven: RedisProgram | None = None
        """The program that was started, until it has loaded the folder."""
        self._log_starts_at = 0
        self._start_at = 0.0
        self._purger, self._purge_at = Purger(), 0.0
        self.url = private_url(data_folder)

    def __enter__(self) -> Self:
        try:
            self._users = (self._folder / "users.lock").open("a")
            os.register_at_fork(after_in_child=self._users.close)  # A child is no user of its own.
            with locked(self._folder / "door.lock"):
                fcntl.flock(self._users, fcntl.LOCK_SH)
            try:
                self._start()
                self._wait_until_it_answers()
            except BaseException:
                self.__exit__()
                raise
        except OSError as error:
            raise Unusable(folder_trouble(self._folder, error)) from None
        return self

    def __exit__(self, *_: object) -> None:
        with locked(self._folder / "door.lock"), self._users:
            if try_lock(self._users):
                give_up_at = time.monotonic() + _LONGEST_LAST_PURGE_SECONDS
                while self._purge() and time.monotonic() < give_up_at:
                    time.sleep(0.02)
                self._stop()

    def keep_running(self) -> None:
        """Start the server again if it has died. What stands in the way is logged, and tried again."""
        if self._process and self._process.poll() is not None:
            log.warning("child_died", child="redis", status=self._process.returncode, cause=self._why_it_stopped())
            self._process = self._unproven = None
        if self._unproven:
            self._answers()
        elif time.monotonic() >= self._start_at:
            try:
                self._start()
            except (OSError, Unusable) as error:
                cause = folder_trouble(self._folder, error) if isinstance(error, OSError) else error.message
                log.error("child_keeps_dying", child="redis", cause=cause)
                self._start_at = time.monotonic() + _SECONDS_BETWEEN_STARTS
        if time.monotonic() >= self._purge_at:
            self._purge()
            # So that erasing accounts, one after another, cannot keep a large store rewriting.
            self._purge_at = time.monotonic() + max(_SECONDS_BETWEEN_PURGE_STEPS, 10 * self._purger.seconds_a_rewrite)

    def _purge(self) -> bool:
        """True while what was erased may still be in its files, and trying on can mend that."""
        with suppress(RedisError), connect(self.url) as client:
            return not is_full(self._folder) and self._purger.go_on(client)
        return False

    def _start(self) -> None:
        """Unless it runs."""
        if self._process and self._process.poll() is None:
            return
        # The server inherits this lock, so it is held exactly as long as a server lives, whoever started it.
        with locked(self._folder / "door.lock"), (self._folder / "server.lock").open("a") as server_lock:
            if not try_lock(server_lock):
                return
            program = self._program()
            self._write_pid(0)  # If there is no room for it, no server starts that nobody could stop.
            with (self._folder / "redis.log").open("a") as server_log:
                self._log_starts_at = server_log.tell()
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
                [program.path, *(word for name, value in config.items() for word in (f"--{name}", value))],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[server_lock.fileno()],
                start_new_session=True,  # Ctrl-C must not reach it before those who still write to it.
            )
            self._write_pid(self._process.pid)
            self._unproven, self._start_at = program, time.monotonic() + _SECONDS_BETWEEN_STARTS

    def _write_pid(self, pid: int) -> None:
        """In place, so that it needs no room."""
        with os.fdopen(os.open(self._folder / "server.pid", os.O_WRONLY | os.O_CREAT, 0o644), "w") as file:
            file.write(f"{pid or '':<10}")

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
        return programs[0]

    def _answers(self) -> bool:
        """A server is recorded only now: one that could not load the folder has not made it its own."""
        try:
            with connect(self.url) as client:
                client.ping()
        except RedisError:  # It is not listening yet, or is still loading.
            return False
        if program := self._unproven:
            draft = self._folder / "made-by.new"
            with suppress(OSError):  # On a full disk, the next start records it.
                draft.write_text(f"{program.family} {'.'.join(map(str, program.version))}\n")
                draft.replace(self._folder / "made-by")
        self._unproven = None
        return True

    def _wait_until_it_answers(self) -> None:
        while not self._answers():
            if self._process and self._process.poll() is not None:
                raise Unusable(f"The private Redis stopped as it started. {self._why_it_stopped()}")
            if self._process is None:  # Another command's server may have died.
                self._start()
            time.sleep(0.02)

    def _why_it_stopped(self) -> str:
        if is_full(self._folder):  # Then its log may say nothing.
            return full_disk(self._folder)
        path, said = self._folder / "redis.log", ""
        with suppress(OSError), path.open("rb") as server_log:
            server_log.seek(self._log_starts_at)
            said = server_log.read().decode(errors="replace")
        if "No space left" in said:
            return full_disk(self._folder)
        if "check-aof" in said:
            checker = f"{self._unproven.family if self._unproven else 'redis'}-check-aof"
            manifest = shlex.quote(str(self._folder / "appendonlydir" / "appendonly.aof.manifest"))
            return (
                "Its append-only file is damaged, as a loss of power can leave it. Copy the data folder, then run "
                f"`{checker} --fix {manifest}`. That drops all from the damage on: agree if it is only the file's last "
                "bytes, and otherwise restore a backup."
            )
        warnings = re.findall(r"^\d+:\w [^#\n]* # (?!WARNING)(.+)$", said, re.MULTILINE)[-_LOG_LINES_QUOTED:]
        return f"Its log, {path}, " + (f"says: {' '.join(warnings)}" if warnings else "gives no cause.")

    def _is_running(self) -> bool:
        if self._process:
            self._process.poll()
        with (self._folder / "server.lock").open("a") as server_lock:
            return not try_lock(server_lock)

    def _stop(self) -> None:
        for how in (signal.SIGTERM, signal.SIGKILL):
            if self._is_running():
                with suppress(ProcessLookupError, ValueError):
                    os.killpg(int((self._folder / "server.pid").read_text()), how)
            give_up_at = time.monotonic() + _STOP_SECONDS
            while self._is_running() and time.monotonic() < give_up_at:
                time.sleep(0.02)
        if self._process:
            self._process.wait()


def _make_place_for(socket: Path) -> None:
    """For one that cannot be in the data folder."""
    elsewhere = socket.parent
    make_private_folder(elsewhere)
    status = elsewhere.lstat()
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise Unusable(f"{elsewhere} is open to other users. Remove it, or choose a data folder with a shorter path.")
