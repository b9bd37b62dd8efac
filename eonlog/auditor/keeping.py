"""A folder of fetched exports, one for each match."""

import gzip
import os
from pathlib import Path
from urllib.parse import quote

from eonlog.client import Client, errors
from eonlog.output import Unusable


class KeptLogs:
    """A file that is there is never replaced: it may be the only evidence of what the service once signed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._names = {path.name for path in folder.iterdir()}
        except OSError as error:
            raise Unusable(f"The folder {folder} cannot be used: {error.strerror}.") from None
        self.added = 0

    def lacks(self, match: str) -> bool:
        return _file_name(match) not in self._names

    @property
    def is_empty(self) -> bool:
        return not any(name.endswith(".jsonl.gz") for name in self._names)

    def fetch(self, client: Client, match: str) -> str | None:
        """Says why, if the service cannot give this one match."""
        try:
            self.keep(match, client.export(match))
        except (errors.NotFound, errors.Forbidden, errors.CorruptLog, errors.InternalError) as error:
            return f"{match} cannot be fetched: {error}"
        return None

    def keep(self, match: str, log: bytes) -> None:
        """Whole or not at all, so that a run which is cut short leaves nothing that the next would skip."""
        if not self.lacks(match):
            return
        path, draft = self._folder / _file_name(match), self._folder / f".draft-{os.getpid()}"
        try:
            try:
                with draft.open("wb") as file:
                    file.write(gzip.compress(log, compresslevel=6, mtime=0))
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
        except OSError as error:
            raise Unusable(f"{path} cannot be written: {error.strerror}.") from None
        self._names.add(path.name)
        self.added += 1


def _file_name(match: str) -> str:
    """The id is the service's word, and must not lead out of the folder."""
    return f"{quote(match, safe='', errors='replace')}.jsonl.gz"
