"""The file of rulings that is saved beside a folder's exports. Rulings are in no match's log, so exports lack them."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from eonlog.files import write_whole
from eonlog.referee.winners import Ruling

FILE_NAME = "rulings.json"


class UnreadableRulings(Exception):
    pass


def read_rulings(folder: Path) -> dict[str, list[Ruling]]:
    """A folder's rulings by match, oldest first."""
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
