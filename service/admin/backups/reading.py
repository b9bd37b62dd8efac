"""Chooses the cut to restore, and reads every byte that it needs before anything is written."""

from collections.abc import Iterator
from dataclasses import dataclass

from eonlog.events.records import Head
from eonlog.events.store.archive import file_name
from eonlog.parallel import in_threads
from eonlog.projections.matches.views import timestamp
from eonlog.service.admin.backups.cuts import FORMAT, Cut, DamagedBackup, Header
from eonlog.service.admin.backups.files import ARCHIVE, MANIFEST, Backup
from eonlog.service.admin.backups.first_formats import FIRST_FORMATS, FullCopy
from eonlog.service.admin.backups.rows import LOG, BadBackup, Row, Sieve, bytes_of
from eonlog.service.admin.progress import Progress, no_progress

_MEND = " If the store is still there, `eonlog backup --whole` mends it."


@dataclass(frozen=True)
class Chosen:
    backup: Backup
    cut: Header
    newest: Header
    revocations: list[tuple[bytes, bytes]]
    """The revocations in every cut, even those after the chosen one."""
    logs: int
    rows: Sieve


def file_of(backup: Backup, row: Row) -> tuple[str, bytes]:
    """The file of an archived match: its name in an archive, and its bytes."""
    name = file_name(row.key, Head(*row.value["head"]))
    return name, backup.checked(f"{ARCHIVE}/{name}", row.value["archived"])


def choose(backup: Backup, until: int | None = None, progress: Progress = no_progress) -> Chosen:
    """The last cut up to `until`, or the newest.

    `BadBackup` unless all that it needs is intact and signed by this keyring.
    """
    manifest = backup.manifest()
    if manifest is None:
        cause = f"It has no {MANIFEST}." if backup.place.names() else "There is nothing there."
        raise BadBackup(f"{backup.name} is no backup. {cause}")
    if manifest["format"] not in (FORMAT, *FIRST_FORMATS):
        raise BadBackup(f"The backup's format is {manifest['format']!r}; this version reads up to {FORMAT}.")
    survey = _Survey(until)
    if manifest["format"] in FIRST_FORMATS:
        copy = FullCopy(backup, manifest)
        survey.take(copy.header, copy.rows())
        return survey.chosen(backup, progress)
    if until is not None:  # Find the last cut that is early enough, even if the clock once ran ahead.
        headers = (cut.header for cut in backup.cuts(backup.listing()) if isinstance(cut, Cut))
        survey.last_number = max((each.number for each in headers if each.at <= until), default=0)
    with progress("Reading the backup", None) as advance:
        for cut in backup.cuts(backup.listing()):
            try:
                if isinstance(cut, BadBackup):
                    raise cut
                survey.take(cut.header, backup.rows(cut, lasting=not survey.is_past(cut.header)))
            except BadBackup as damage:
                survey.meet(damage)
            advance()
    return survey.chosen(backup, progress)


class _Survey:
    def __init__(self, until: int | None) -> None:
        self._until = until
        self._sieve = Sieve()
        self._logs: dict[str, Row | None] = {}
        """Every log, with its row if it is archived."""
        self._revocations: list[tuple[bytes, bytes]] = []
        self._oldest: Header | None = None
        self._newest: Header | None = None
        self._damage: BadBackup | None = None
        self._is_done = False
        self.last_number: int | None = None
        self._cut: Header | None = None

    def is_past(self, header: Header) -> bool:
        if self.last_number is not None:
            return header.number > self.last_number
        return self._until is not None and header.at > self._until

    def take(self, header: Header, rows: Iterator[Row]) -> None:
        self._oldest, self._newest, self._is_done = self._oldest or header, header, self.is_past(header)
        if header.whole and not self._is_done:
            self._sieve, self._logs, self._damage = Sieve(), {}, None
        is_wanted = not (self._is_done or self._damage)
        for row in rows:
            if row.kind == "revocations" and row.value:
                self._revocations.append((bytes_of(row.key), bytes_of(row.value)))
            if is_wanted:
                self._sieve.add(row)
                if row.kind == LOG and (row.after is None or row.key not in self._logs):
                    self._logs[row.key] = row if "archived" in row.value else None
        self._cut = header if is_wanted else self._cut

    def meet(self, damage: BadBackup) -> None:
        self._is_done |= self._cut is not None and self._cut.at == self._until
        if not self._is_done:
            self._damage = self._damage or damage

    def chosen(self, backup: Backup, progress: Progress) -> Chosen:
        if self._damage:
            advice = (
                f" What it had before can be restored, with --until {timestamp(self._cut.at)}." if self._cut else ""
            )
            mend = _MEND if isinstance(self._damage, DamagedBackup) else ""
            raise BadBackup(f"{self._damage}{mend}{advice}")
        if self._oldest is None or self._newest is None:
            raise BadBackup(f"{backup.name} has no cut yet: its first copy was cut short, or is still being made.")
        if self._cut is None:
            raise BadBackup(
                f"The backup does not reach so far back. Its oldest cut is of {timestamp(self._oldest.at)}."
            )
        archived = [*filter(None, self._logs.values())]
        try:
            with progress("Checking archived matches", len(archived)) as advance:
                for _ in in_threads(lambda row: bool(file_of(backup, row)), archived):
                    advance()
        except DamagedBackup as damage:
            raise BadBackup(f"{damage}{_MEND}") from None
        return Chosen(backup, self._cut, self._newest, self._revocations, len(self._logs), self._sieve)
