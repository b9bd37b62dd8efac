"""A folder of fetched exports, one for each match."""

import gzip
import zlib
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from eonlog.client import Client, errors
from eonlog.files import make_folder, write_whole
from eonlog.output import Unusable, explained
from eonlog.projections.saved_rulings import FILE_NAME, UnreadableRulings, read_rulings, write_rulings
from eonlog.referee.tournaments.state import is_tournament
from eonlog.referee.winners import Ruling


class KeptLogs:
    """A finished match's file is never replaced: it may be the only evidence of what the service once signed.

    A tournament's gives way only to a log that holds all its events, and later rulings.
    An unfinished match has a file of another name, which gives way to any later copy.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with explained(f"The folder {folder} cannot be used"):
            make_folder(folder)
            self._names = {path.name for path in folder.iterdir()}
        self.added = 0

    def lacks(self, match: str) -> bool:
        return _file_name(match) not in self._names

    @property
    def is_empty(self) -> bool:
        return not any(name.endswith(".jsonl.gz") for name in self._names)

    def fetch(self, client: Client, match: str, *, finished: bool = True) -> str | None:
        """Says why, if the service cannot give this one match."""
        try:
            self.keep(match, client.export(match), finished=finished)
        except (errors.NotFound, errors.Forbidden, errors.CorruptLog, errors.InternalError) as error:
            return f"{match} cannot be fetched: {error}"
        return None

    def keep(self, match: str, log: bytes, *, finished: bool = True) -> None:
        """Whole or not at all, so that a run which is cut short leaves nothing that the next would skip."""
        path = self._folder / _file_name(match, finished)
        if not self.lacks(match) and not (is_tournament(match) and _extends(log, path)):
            return
        with explained(f"{path} cannot be written"):
            write_whole(path, gzip.compress(log, compresslevel=6, mtime=0))
            if finished:
                (self._folder / _file_name(match, False)).unlink(missing_ok=True)
        self._names.add(path.name)
        self.added += 1

    def keep_rulings(self, rulings: Mapping[str, list[Ruling]]) -> None:
        """In place of what the folder says of these matches."""
        try:
            with explained(f"{self._folder / FILE_NAME} cannot be written"):
                write_rulings(self._folder, read_rulings(self._folder) | dict(rulings))
        except UnreadableRulings as error:
            raise Unusable(f"{error} Delete it, and run this again.") from None


def _extends(log: bytes, path: Path) -> bool:
    try:
        kept, events = (each.partition(b"\n")[2] for each in (gzip.decompress(path.read_bytes()), log))
    except (OSError, EOFError, zlib.error):
        return False
    return events != kept and events.startswith(kept)


def _file_name(match: str, finished: bool = True) -> str:
    """The id is the service's word, and must not lead out of the folder."""
    return f"{quote(match, safe='', errors='replace')}{'' if finished else '.unfinished'}.jsonl.gz"
