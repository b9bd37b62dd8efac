"""Whether the data folder can hold what is kept in it."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from eonlog.cli.checkup import Finding, Level
from eonlog.runtime.disks import full_disk, is_full, is_in_memory
from eonlog.settings import Settings

_LITTLE_ROOM = 64 * 2**20


def nearest_existing(folder: Path) -> Path:
    return next(each for each in (folder, *folder.parents) if os.path.lexists(each))


def examine_data_folder(settings: Settings) -> Iterator[Finding]:
    """It makes nothing, and judges a folder that is yet to be made by the one that will hold it."""
    folder = settings.data_folder
    nearest = nearest_existing(folder)
    free = shutil.disk_usage(nearest).free
    if is_full(nearest):
        yield Finding("disk", Level.FAILED, full_disk(folder))
    else:
        level = Level.WARNING if free < _LITTLE_ROOM else Level.OK
        yield Finding("disk", level, f"{free / 2**20:.0f} MiB are free for {folder}.")

    risk = "If Redis is then rolled back, two checkpoints that disagree may be signed. Put --data on a disk."
    if not os.access(nearest, os.W_OK):
        detail = f"{folder} cannot be written, so a restart forgets what was signed. {risk}"
        yield Finding("checkpoints", Level.WARNING, detail)
    elif is_in_memory(folder) and not is_in_memory(settings.keyring_path):  # With both gone, nothing more is signed.
        detail = f"{folder} is in memory, so a restart forgets what was signed. {risk}"
        yield Finding("checkpoints", Level.WARNING, detail)
    else:
        yield Finding("checkpoints", Level.OK, f"What was signed is remembered in {folder / 'checkpoints'}.")
