"""Whether there is a backup, and whether it would outlive the data."""

import os
from collections.abc import Iterator
from pathlib import Path

from eonlog.cli.checkup import Finding, Level
from eonlog.cli.checkup.folders import nearest_existing
from eonlog.events.store.places import Unavailable
from eonlog.service.admin.backups.files import backup_place
from eonlog.service.admin.backups.status import BackupReport, State, shown
from eonlog.settings import Settings


def examine_backup_setting(settings: Settings) -> Iterator[Finding]:
    """It reaches for nothing, since a target that is merely away must not keep play from starting."""
    if settings.backup_to:
        try:
            backup_place(settings.backup_to)
        except Unavailable as error:
            yield Finding("backup_place", Level.FAILED, f"--backup-to: {error}")
        else:
            yield _place(shown(settings.backup_to), settings.data_folder)


def examine_backup(report: BackupReport, settings: Settings) -> Iterator[Finding]:
    """Only the workers' backup can fail the check: an operator may have other means, such as snapshots of the disk."""
    level = Level.WARNING if report.problems or report.state is State.FIRST_COPY else Level.OK
    if report.automatic and report.state is State.LATE:
        level = Level.FAILED
    yield Finding("backup", level, " ".join(dict.fromkeys([report.summary, *report.problems])))
    if not settings.backup_to and report.target and os.path.isdir(report.target):  # noqa: PTH112 (it never raises)
        yield _place(report.target, settings.data_folder)


def _place(target: str, data_folder: Path) -> Finding:
    if "://" in target:
        return Finding("backup_place", Level.OK, f"{target} is a URL of a kind that can be used.")
    try:
        is_shared = nearest_existing(Path(target)).stat().st_dev == nearest_existing(data_folder).stat().st_dev
    except OSError as error:
        return Finding("backup_place", Level.WARNING, f"{target} cannot be reached: {error.strerror}.")
    if is_shared:
        detail = f"{target} is on the data folder's disk, and would be lost with it. Use another disk, or a URL."
        return Finding("backup_place", Level.WARNING, detail)
    return Finding("backup_place", Level.OK, f"{target} is not on the data folder's file system.")
