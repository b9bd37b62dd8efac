"""The file of rulings beside a folder's exports, which cannot tell of them: they are in no match's log."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from eonlog.files import write_whole
from eonlog.referee.winners import Ruling

FILE_NAME = "rulings.json"


class UnreadableRulings(Exception):
    pass


def read_rulings(folder: Path) -> dict[str, list[Ruling]]:
    """By match, oldest first."""
    try:
        return msgspec.json.decode((folder / FILE_NAME).read_bytes(), type=dict[str, list[Ruling]])
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, msgspec.DecodeError) as error:
        raise UnreadableRulings(f"{folder / FILE_NAME} cannot be read: {error}.") from None


def write_rulings(folder: Path, rulings: Mapping[str, list[Ruling]]) -> None:
    if ruled := {match: each for match, each in rulings.items() if each}:
        write_whole(folder / FILE_NAME, msgspec.json.encode(ruled) + b"\n")
    else:
        (folder / FILE_NAME).unlink(missing_ok=True)
