"""Settings, read once and passed down. Each is also the environment variable EONLOG_ plus its name in capitals."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import msgspec

PREFIX = "EONLOG_"


class SettingsError(ValueError):
    pass


def default_data_folder() -> str:
    return str(Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "eonlog")


@dataclass(frozen=True)
class Settings:
    data: str = field(default_factory=default_data_folder)
    redis: str | None = None
    """With none, the private Redis in the data folder."""
    queue_redis: str | None = None
    keyring: str | None = None
    host: str = "127.0.0.1"
    port: int = 8000
    processes: int = min(os.cpu_count() or 1, 4)
    rate_limits: str = "1"
    min_replicas: int = 0
    archive: str | None = None
    """A folder or an fsspec URL. With none, `archive` in the data folder."""
    archive_after: int = 7 * 24 * 3600
    """Seconds from a match's end."""
    webhook_allow: str = ""
    """Networks, separated by commas, to which webhooks may go although they are not public."""

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> Self:
        given = {each.name: environment.get(PREFIX + each.name.upper()) for each in fields(cls)}
        try:
            return msgspec.convert({name: value for name, value in given.items() if value}, cls, strict=False)
        except msgspec.ValidationError as error:
            raise SettingsError(f"An {PREFIX} variable is wrong: {error}") from None

    def to_environment(self) -> dict[str, str]:
        values: dict[str, Any] = {each.name: getattr(self, each.name) for each in fields(self)}
        return {PREFIX + name.upper(): "" if value is None else str(value) for name, value in values.items()}

    @property
    def data_folder(self) -> Path:
        return Path(self.data).expanduser().resolve()

    @property
    def keyring_path(self) -> Path:
        return Path(self.keyring).expanduser().resolve() if self.keyring else self.data_folder / "keyring.json"
