"""Finished matches as compressed exports, in a folder or at an fsspec URL."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from redis.exceptions import RedisError

from eonlog.events.exports.reading import UnreadableExport, read_export
from eonlog.events.exports.writing import Export
from eonlog.events.records import CorruptLog, Head, Record
from eonlog.files import sync_folder, write_whole
from eonlog.pacing import paced

_REMOTE_SECONDS = 10


class ArchiveUnavailable(RedisError):
    """Part of the store is away. It is a `RedisError` so that all who wait for the store to come back treat it so."""


class MissingFile(CorruptLog):
    pass


def file_name(match: str, head: Head) -> str:
    """With the last hash in it, no other log of the same match, as a restored copy may have, can take its place."""
    return f"{quote(head.hash[:2], safe='')}/{quote(match, safe='')}.{quote(head.hash[:16], safe='')}.jsonl.gz"


class _Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def get(self, name: str) -> bytes:
        return (self._path / name).read_bytes()

    def is_empty(self) -> bool:
        return not any(self._path.glob("??"))

    def put(self, name: str, data: bytes) -> None:
        path = self._path / name
        self._path.mkdir(parents=True, exist_ok=True, mode=0o700)
        path.parent.mkdir(exist_ok=True, mode=0o700)
        write_whole(path, data)
        for folder in (self._path, self._path.parent):
            sync_folder(folder)


class _Remote:
    def __init__(self, url: str) -> None:
        import fsspec  # Here, since it is slow to import and most services never need it.

        try:
            kind = fsspec.get_filesystem_class(url.partition("://")[0])
        except ImportError as error:
            advice = "Install eonlog[s3]." if url.startswith("s3") else str(error)
            raise ArchiveUnavailable(f"The archive's URL needs a package that is missing. {advice}") from None
        self._limit = {"timeout": _REMOTE_SECONDS} if kind.async_impl else {}
        self._files, self._root = fsspec.url_to_fs(url)

    def get(self, name: str) -> bytes:
        try:
            return bytes(self._files.cat_file(self._path(name), **self._limit))
        except FileNotFoundError:
            # An object store says the same of a missing bucket, which is no fault of the match.
            bucket = self._root.partition("/")[0]
            if self._files.async_impl and "://" not in self._root and not self._files.exists(bucket, **self._limit):
                raise ArchiveUnavailable(f"The archive's bucket {bucket} does not exist.") from None
            raise

    def is_empty(self) -> bool:
        try:
            self._files.invalidate_cache()
            names = self._files.ls(self._root, detail=False)
        except FileNotFoundError:
            return True
        return not any(len(name.rstrip("/").rpartition("/")[2]) == 2 for name in names)

    def put(self, name: str, data: bytes) -> None:
        if not self._files.async_impl:  # Object stores have no folders.
            self._files.makedirs(self._path(name).rpartition("/")[0], exist_ok=True)
        self._files.pipe_file(self._path(name), data, **self._limit)

    def _path(self, name: str) -> str:
        return f"{self._root.rstrip('/')}/{name}"


class Archive:
    def __init__(self, location: str) -> None:
        self._location = location.removeprefix("file://").removeprefix("local://")

    @cached_property
    def _place(self) -> _Folder | _Remote:
        if "://" in self._location:
            return _Remote(self._location)
        return _Folder(Path(self._location).expanduser().resolve())

    def check(self) -> None:
        """`ArchiveUnavailable` if the URL is of no kind that can be used. It reaches for nothing."""
        with _reaching():
            _ = self._place

    def require_some_file(self) -> None:
        """Tells a file that is lost from a whole archive that is away, as when its disk is not mounted."""
        with _reaching():
            if self._place.is_empty():
                raise ArchiveUnavailable(
                    "This process's archive is empty, although matches have been archived. Give it the --archive of "
                    "the others, or copy the files back from a backup."
                )

    def get(self, name: str) -> bytes | None:
        with _reaching():
            try:
                return self._place.get(name)
            except FileNotFoundError:
                return None

    def put(self, name: str, data: bytes) -> None:
        """Whole or not at all, and read back."""
        with _reaching():
            self._place.put(name, data)
        if self.get(name) != data:
            raise ArchiveUnavailable(f"The archive did not give back {name} as it was written.")

    def write(self, export: Export) -> None:
        self.put(file_name(export.match, export.records[-1].head), gzip.compress(export.to_bytes(), mtime=0))

    def file_of(self, match: str, head: Head) -> bytes:
        data = self.get(file_name(match, head))
        if data is None:
            raise MissingFile(match, 1, "its file is missing from the archive that this process was given")
        return data

    def read(self, match: str, head: Head) -> Export:
        """Unchecked, like a stream: the head pins it."""
        try:
            return export_in(self.file_of(match, head), match)
        except MissingFile:
            self.require_some_file()
            raise

    def records(self, match: str, head: Head) -> list[Record]:
        return list(self.read(match, head).records)


def export_in(file: bytes, match: str) -> Export:
    try:
        return read_export(file, paced)
    except UnreadableExport as error:
        raise CorruptLog(match, 1, f"its file in the archive {error.cause}") from None


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except ArchiveUnavailable:
        raise
    except Exception as error:  # Each of fsspec's back ends has errors of its own.
        raise ArchiveUnavailable(f"The archive cannot be used: {str(error) or type(error).__name__}") from error
