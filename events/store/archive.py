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
    """With the last hash in it, no other log of the same match, as a restored copy may have, can take its place."""
    return f"{quote(head.hash[:2], safe='')}/{quote(match, safe='')}.{quote(head.hash[:16], safe='')}.jsonl.gz"


class Archive(Place):
    def __init__(self, location: str) -> None:
        super().__init__(location, "archive", ArchiveUnavailable)

    def require_some_file(self) -> None:
        """Tells a file that is lost from a whole archive that is away, as when its disk is not mounted."""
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
