"""The data folder's copy of the revocations, which outlives Redis and is newer than any backup."""

import fcntl
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from eonlog.files import make_folder, open_new, sync_folder, write_whole


class RevocationFile:
    """A record a line. A second file, the seal, stands for as long as the first has missed nothing."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "revocations.jsonl"
        self._seal = folder / "revocations.seal"

    def lines(self) -> Iterator[bytes]:
        """Without a torn last one, whose request got no reply."""
        with suppress(FileNotFoundError), self.path.open("rb") as file:
            yield from (line for line in file if line.endswith(b"\n"))

    def append(self, records: Iterable[bytes]) -> None:
        with self._locked() as file:
            size = file.seek(0, os.SEEK_END)
            if size and os.pread(file.fileno(), 1, size - 1) != b"\n":
                file.truncate(file.seek(sum(map(len, self.lines()))))
            file.writelines(record + b"\n" for record in records)
            file.flush()
            os.fsync(file.fileno())

    def seal(self) -> str | None:
        """It differs in every copy of the folder, since no tool can copy a file's time of change."""
        with suppress(OSError):
            status = self._seal.stat()
            if self._is_only_appended_to():
                return f"{self._seal.read_bytes().hex()} {status.st_ctime_ns} {self.path.stat().st_ino}"
        return None

    def make_seal(self) -> str | None:
        """Unless there is one."""
        with self._locked() as file:
            if not self.seal():
                os.utime(file.fileno())  # From now on it counts as only appended to.
                write_whole(self._seal, secrets.token_hex(4).encode())
            return self.seal()

    def break_seal(self) -> None:
        with suppress(OSError):
            self._seal.unlink()
            sync_folder(self._seal.parent)

    def _is_only_appended_to(self) -> bool:
        """A write sets both times. A tool that puts an old copy in its place sets one of them back."""
        status = self.path.stat()
        return status.st_ctime_ns == status.st_mtime_ns

    @contextmanager
    def _locked(self) -> Iterator[BinaryIO]:
        if not self.path.exists():
            self.break_seal()
            make_folder(self.path.parent)
            with suppress(FileExistsError):
                open_new(self.path).close()
            sync_folder(self.path.parent)
        with self.path.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            if not self._is_only_appended_to():
                self.break_seal()
            yield file
