"""pack.toml: which game a pack is for, what it is called, and its settings."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from eonlog.games.kit.packs.cells import Column, Kind, tidy
from eonlog.games.kit.packs.files import files_called, read_text
from eonlog.games.kit.packs.findings import Finding, Findings, UnreadablePack, quoted, suggestion
from eonlog.games.kit.packs.sheets import key_of
from eonlog.games.kit.words import slug

MANIFEST = "pack.toml"
LONGEST_NAME = 40
MOST_LINES = 500
MOST_DOTS_AND_EQUALS_SIGNS = 1000
"""The cost of reading a key grows with the square of its dotted parts."""


@dataclass
class Manifest:
    """`game` and `name` are empty where they are faulty; `findings` says why."""

    file: str
    text: str
    findings: Findings
    game: str = ""
    name: str = ""
    private: bool = False
    settings: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def lines(self) -> dict[int, str]:
        """By number, without those that are empty or comments."""
        return {n: line for n, line in enumerate(self.text.split("\n"), 1) if line.strip()[:1] not in ("", "#")}

    @cached_property
    def _line_by_key(self) -> dict[str, int]:
        return {key_of(line.split("=")[0]): n for n, line in reversed(self.lines.items())}

    def line_of(self, key: str) -> int | None:
        return self._line_by_key.get(key)

    def fault(self, key: str, cause: str) -> None:
        self.findings.fault(self.file, cause, self.line_of(key), key)

    def known(self, table: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
        """The entries under their proper keys. Any other is a fault, since a misspelt key would change the pack."""
        entries = {}
        for typed, value in table.items():
            key = key_of(typed)
            if key not in names:
                self.fault(key, f"{quoted(typed)} is not a key here. {suggestion(key, names)}")
            elif key in entries:
                self.fault(key, "This key is given twice.")
            else:
                entries[key] = value
        return entries

    def read_settings(self, columns: Mapping[str, Column]) -> dict[str, Any]:
        """The settings that can be read, with the defaults of those left out."""
        given = self.known(self.settings, list(columns))
        values = {}
        for name, column in columns.items():
            try:
                if name in given:
                    values[name] = _setting(column.kind, given[name])
                elif column.required:
                    raise ValueError("This key is missing from [settings].")
                else:
                    values[name] = column.default
            except ValueError as error:
                self.fault(name, str(error))
        return values


def pack_name(typed: str) -> str:
    name = slug(typed)
    if not (typed.isascii() and 0 < len(name) <= LONGEST_NAME):
        raise ValueError(f"A pack's name is its id: use 1 to {LONGEST_NAME} of the letters a to z, digits and hyphens.")
    return name


def read_manifest(folder: Path) -> Manifest:
    """Raises `UnreadablePack` if there is no TOML to read."""
    findings = Findings()
    try:
        paths = files_called(folder, "pack", {".toml"})
    except OSError as error:
        raise _unreadable(str(folder), f"The folder cannot be read: {error.strerror}.") from None
    if len(paths) != 1:
        raise _unreadable(MANIFEST, f"The folder must have one file of this name, and has {len(paths)}.")
    text = read_text(paths[0], findings)
    if text is None:
        raise UnreadablePack(findings.faults)
    manifest = Manifest(paths[0].name, text, findings)
    entries = manifest.known(_parse(manifest), ["game", "name", "private", "settings"])
    for key, read in (("game", slug), ("name", pack_name)):
        try:
            if not isinstance(entries.get(key), str) or not slug(entries[key]):
                raise ValueError(f'Give the {key} in quotes, above [settings]: {key} = "...".')
            setattr(manifest, key, read(tidy(entries[key])))
        except ValueError as error:
            manifest.fault(key, str(error))
    try:
        manifest.private = _setting(Kind.of(bool), entries.get("private", False))
    except ValueError as error:
        manifest.fault("private", str(error))
    if isinstance(settings := entries.get("settings", {}), dict):
        manifest.settings = settings
    else:
        manifest.fault("settings", "Write [settings] on a line of its own, and each setting below it.")
    return manifest


def _unreadable(file: str, cause: str, row: int | None = None) -> UnreadablePack:
    return UnreadablePack([Finding(file, row, None, cause)])


def _parse(manifest: Manifest) -> dict[str, Any]:
    lines = manifest.lines.values()
    if len(lines) > MOST_LINES or sum(line.count(".") + line.count("=") for line in lines) > MOST_DOTS_AND_EQUALS_SIGNS:
        limits = f"{MOST_LINES} lines and {MOST_DOTS_AND_EQUALS_SIGNS} dots and equals signs"
        raise _unreadable(manifest.file, f"Apart from lines of comment, this file may have {limits}.")
    try:
        return tomllib.loads(manifest.text.replace("\xa0", " "))
    except RecursionError:
        raise _unreadable(manifest.file, "This is nested too deeply to be read.") from None
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        advice = ' Use straight quotation marks (").' if re.search("[\u201c\u201d\u201e]", manifest.text) else ""
        raise _unreadable(
            manifest.file, f"This is not TOML: {error}.{advice}", int(line[1]) if line else None
        ) from None


def _setting(kind: Kind, value: Any) -> Any:
    if kind.item and isinstance(value, list):
        return kind.bounded(tuple(_setting(kind.item, each) for each in value))
    if not isinstance(value, str | int | float):
        raise ValueError("Give one number, word or truth value here.")
    return kind.read(tidy(str(value)))
