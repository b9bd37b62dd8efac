"""How commands write files. Each is for its owner alone, and so is each folder that is made for it."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

DRAFT = ".draft-"


def make_folder(folder: Path) -> None:
    """With any parents that it lacks. A folder that is there already stays as its owner set it."""
    for each in reversed([folder, *folder.parents]):
        if not each.is_dir():
            each.mkdir(mode=0o700, exist_ok=True)


@contextmanager
def draft_of(path: Path, data: bytes) -> Iterator[Path]:
    """A file with that data, on disk beside `path`, ready to be moved or linked into place."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=DRAFT)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)
    sync_folder(path.parent)


def write_whole(path: Path, data: bytes) -> None:
    """A crash leaves the file either as it was or whole."""
    with draft_of(path, data) as draft:
        draft.replace(path)


def write_output(path: Path, data: bytes) -> None:
    """To a path that the user gave, which may be a link, a pipe or a device such as /dev/stdout."""
    with open(path, "wb", opener=_privately) as file:
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            os.fchmod(file.fileno(), 0o600)  # It may have been there already.
        file.write(data)


def open_new(path: Path) -> BinaryIO:
    """For what is too large to hold in memory."""
    return open(path, "xb", opener=_privately)


@contextmanager
def new_files_private() -> Iterator[None]:
    """For a library that opens its own files. It holds for the whole process."""
    before = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(before)


def _privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
