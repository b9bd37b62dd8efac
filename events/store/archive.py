"""Finished matches as compressed exports, in a folder or at an fsspec URL."""

import gzip
from urllib.parse import quote

from eonlog.events.exports.reading import UnreadableExport, read_export
from eonlog.events.exports.writing import Export
from eonlog.events.records import CorruptLog, Head, Record
from eonlog.events.store.places import Place, Unavailable
from eonlog.pacing import paced


class ArchiveUnavailable(Unavailable):
    pass


class MissingFile(CorruptLog):
    pass


def file_name(match: str, head: Head) -> str:
    """A match's file in the archive.

    The name has the last hash, so a different log of that match, as after a restore, cannot replace it.
    """
    return f"{quote(head.hash[:2], safe='')}/{quote(match, safe='')}.{quote(head.hash[:16], safe='')}.jsonl.gz"


class Archive(Place):
    def __init__(self, location: str) -> None:
        super().__init__(location, "archive", ArchiveUnavailable)

    def require_some_file(self) -> None:
        """Raise if the archive is empty.

        This tells one lost file from a whole archive that is away, as on an unmounted disk.
        """
        if not any(len(name) == 2 for name in self.names()):
            raise ArchiveUnavailable(
                "This process's archive is empty, although matches have been archived. Give it the --archive of "
                "the others, or copy the files back from a backup."
            )

    def put(self, name: str, data: bytes) -> None:
        self.make()
        super().put(name, data)

    def write(self, export: Export) -> None:
        self.put(file_name(export.match, export.records[-1].head), gzip.compress(export.to_bytes(), mtime=0))

    def file_of(self, match: str, head: Head) -> bytes:
        data = self.get(file_name(match, head))
        if data is None:
            raise MissingFile(match, 1, "its file is missing from the archive that this process was given")
        return data

    def read(self, match: str, head: Head) -> Export:
        """A match's export, unchecked. The caller checks it against the head, as it would a log from Redis."""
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
