"""A `Place` holds files by name, in a folder or at an fsspec URL. The archive is one, and so is a set of backups."""

import errno
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from redis.exceptions import RedisError

from eonlog.files import DRAFT, draft_of, make_folder, sync_folder

_REMOTE_SECONDS = 10
_DRAFT_SECONDS = 60


class Unavailable(RedisError):
    """A place cannot be reached.

    This is a `RedisError`, so that whatever waits for Redis to come back waits for it too.
    """


class _Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def make(self) -> None:
        make_folder(self._path)
        sync_folder(self._path.parent)

    def get(self, name: str) -> bytes:
        return (self._path / name).read_bytes()

    def names(self, folder: str) -> list[str]:
        return [each.name for each in (self._path / folder).iterdir() if not each.name.startswith(DRAFT)]

    def put(self, name: str, data: bytes, is_new: bool) -> None:
        path = self._path / name
        for folder in reversed(Path(name).parents[:-1]):
            (self._path / folder).mkdir(exist_ok=True, mode=0o700)
            sync_folder((self._path / folder).parent)
        with draft_of(path, data) as draft:
            (_add if is_new else os.replace)(draft, path)

    def delete(self, name: str) -> None:
        (self._path / name).unlink()

    def drop_drafts(self, folder: str) -> None:
        for draft in (self._path / folder).glob(f"{DRAFT}*"):
            if draft.stat().st_mtime < time.time() - _DRAFT_SECONDS:
                draft.unlink()


def _add(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)
    except OSError:  # The file is there, or the disk has no hard links, as with exFAT.
        if path.exists():
            raise FileExistsError from None
        draft.replace(path)


class _Remote:
    def __init__(self, url: str) -> None:
        import fsspec  # Here, since it is slow to import and most services never need it.

        try:
            kind = fsspec.get_filesystem_class(url.partition("://")[0])
        except ImportError as error:
            advice = "Install eonlog[s3]." if url.startswith("s3") else str(error)
            raise ImportError(f"its URL needs a package that is missing. {advice}") from None
        self._limit = {"timeout": _REMOTE_SECONDS} if kind.async_impl else {}
        # Otherwise s3fs first asks for each file's size: a second request, whose refusal gives no reason.
        options = {"max_concurrency": 1} if url.startswith("s3") else {}
        self._files, self._root = fsspec.url_to_fs(url, use_listings_cache=False, **options)

    def make(self) -> None:
        """Nothing to do: `put` makes the folders that it needs."""

    def get(self, name: str) -> bytes:
        try:
            return bytes(self._files.cat_file(self._path(name), **self._limit))
        except FileNotFoundError:
            # An object store says the same of a missing bucket, which is no fault of the file.
            bucket = self._root.partition("/")[0]
            if self._files.async_impl and "://" not in self._root and not self._files.exists(bucket, **self._limit):
                raise OSError(f"its bucket {bucket} does not exist") from None
            raise

    def names(self, folder: str) -> list[str]:
        path = self._path(folder).rstrip("/")
        found = (each.rstrip("/") for each in self._files.ls(path, detail=False, **self._limit))
        return [each.rpartition("/")[2] for each in found if each != path]

    def put(self, name: str, data: bytes, is_new: bool) -> None:
        if not self._files.async_impl:  # Object stores have no folders.
            self._files.makedirs(self._path(name).rpartition("/")[0], exist_ok=True)
        try:
            self._files.pipe_file(self._path(name), data, mode="create" if is_new else "overwrite", **self._limit)
        except OSError as error:  # s3fs recognises "the file exists" only in Amazon's own wording.
            if (
                is_new
                and error.errno in (errno.EINVAL, errno.EIO)
                and self._files.exists(self._path(name), **self._limit)
            ):
                raise FileExistsError from None
            raise

    def delete(self, name: str) -> None:
        self._files.rm_file(self._path(name), **self._limit)

    def drop_drafts(self, folder: str) -> None:
        """Nothing to do: a remote write makes no draft."""

    def _path(self, name: str) -> str:
        return f"{self._root.rstrip('/')}/{name}"


class Place:
    def __init__(self, location: str, noun: str, unavailable: type[Unavailable] = Unavailable) -> None:
        """Every fault raises `unavailable`, whose message calls the place by that noun."""
        self._given = location.removeprefix("file://").removeprefix("local://")
        self._noun = noun
        self._unavailable = unavailable

    @cached_property
    def location(self) -> str:
        """A URL, or a folder's whole path."""
        return self._given if "://" in self._given else str(Path(self._given).expanduser().absolute())

    @cached_property
    def _files(self) -> _Folder | _Remote:
        return _Remote(self.location) if "://" in self.location else _Folder(Path(self.location))

    def check(self) -> None:
        """Raise unless the URL is of a kind that can be used. No request is made."""
        with self._reaching():
            _ = self._files

    def make(self) -> None:
        """Make the folder, which must exist before `put`."""
        with self._reaching():
            self._files.make()

    def get(self, name: str) -> bytes | None:
        with self._reaching(), suppress(FileNotFoundError):
            return self._files.get(name)
        return None

    def names(self, folder: str = "") -> list[str]:
        with self._reaching(), suppress(FileNotFoundError):
            return sorted(self._files.names(folder))
        return []

    def put(self, name: str, data: bytes) -> None:
        """Write a file whole or not at all, and read it back to check."""
        with self._reaching():
            self._files.put(name, data, is_new=False)
        if self.get(name) != data:
            raise self._unavailable(f"The {self._noun} did not give back {name} as it was written.")

    def create(self, name: str, data: bytes) -> bool:
        """As `put`, unless the file exists. True if it then has this data."""
        with self._reaching(), suppress(FileExistsError):
            self._files.put(name, data, is_new=True)
        return self.get(name) == data

    def delete(self, name: str) -> None:
        with self._reaching(), suppress(FileNotFoundError):
            self._files.delete(name)

    def drop_drafts(self, folder: str) -> None:
        """Delete the half-written files that a killed process left."""
        with self._reaching(), suppress(FileNotFoundError):
            self._files.drop_drafts(folder)

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each of fsspec's back ends has errors of its own.
            unsaid = "it does not answer" if isinstance(error, TimeoutError) else type(error).__name__
            cause = str(error).removesuffix(".") or unsaid
            raise self._unavailable(f"The {self._noun} cannot be used: {cause}.") from error
