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
    """A file with one revocation on each line.

    A second file, the seal, stands for as long as the first has missed none.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / "revocations.jsonl"
        self._seal = folder / "revocations.seal"

    def lines(self) -> Iterator[bytes]:
        """The file's lines. A half-written last one is skipped, since its request got no reply."""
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
        """A text that names this seal, or None if it is broken.

        It differs in every copy of the folder, as no tool can copy a ctime.
        """
        with suppress(OSError):
            status = self._seal.stat()
            if self._is_only_appended_to():
                return f"{self._seal.read_bytes().hex()} {status.st_ctime_ns} {self.path.stat().st_ino}"
        return None

    def make_seal(self) -> str | None:
        """Make the seal unless there is one, and give it."""
        with self._locked() as file:
            if not self.seal():
                os.utime(file.fileno())  # From now on the file counts as only appended to.
                write_whole(self._seal, secrets.token_hex(4).encode())
            return self.seal()

    def break_seal(self) -> None:
        with suppress(OSError):
            self._seal.unlink()
            sync_folder(self._seal.parent)

    def _is_only_appended_to(self) -> bool:
        """Whether ctime and mtime agree. A write sets both; a tool that puts back an old copy sets the mtime back."""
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
