"""The web pages' files as they are now, under a name that changes with any of them.

Their addresses hold that name. So a browser may keep them for good, and still gets a new version with its next page.
"""

import os
import posixpath
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from eonlog import service

STATIC = Path(service.__file__).parent / "web" / "static"
IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)


class _Stamp(NamedTuple):
    path: Path
    size: int
    changed_at: int

    @classmethod
    def of(cls, path: Path) -> "_Stamp":
        status = path.stat()
        return cls(path, status.st_size, status.st_ctime_ns)


@dataclass(frozen=True)
class Edition:
    name: str
    """From the files' contents, so that every host gives the same."""
    stamps: Mapping[str, _Stamp]
    """By each file's address under /static/."""
    imports: Mapping[str, list[str]]

    def still_has(self, file: str) -> bool:
        return file in self.stamps and self.stamps[file] == _Stamp.of(self.stamps[file].path)

    def needed_by(self, *modules: str) -> list[str]:
        """These modules, and all that they import, however indirectly."""
        found = list(modules)
        for module in found:
            found += [each for each in self.imports.get(module, ()) if each not in found]
        return found


def current_edition(boards: Mapping[str, Path]) -> Edition:
    """`boards` are the plug-ins' folders. It looks at the disk once a second, so that an edit needs no restart."""
    return _edition_at(int(time.monotonic()), tuple(sorted(boards.items())))


@lru_cache(1)
def _edition_at(_second: int, boards: tuple[tuple[str, Path], ...]) -> Edition:
    # In a checkout the JavaScript client is behind a link, which `rglob` does not follow.
    folders = {"": STATIC, "eonlog/": STATIC / "eonlog"} | {f"boards/{game}/": folder for game, folder in boards}
    stamps = {
        f"{address}{path.relative_to(folder).as_posix()}": _Stamp.of(path)
        for address, folder in folders.items()
        for path in folder.rglob("*")
        if path.is_file()
    }
    return _edition_of(tuple(sorted(stamps.items())))


@lru_cache(1)
def _edition_of(stamps: tuple[tuple[str, _Stamp], ...]) -> Edition:
    whole, imports = sha256(), {}
    for file, stamp in stamps:
        content = stamp.path.read_bytes()
        whole.update(os.fsencode(file) + sha256(content).digest())
        named = IMPORT.finditer(content.decode(errors="replace")) if file.endswith(".js") else ()
        imports[file] = [posixpath.normpath(f"{file}/../{each[2]}") for each in named]
    return Edition(whole.hexdigest()[:12], dict(stamps), imports)
