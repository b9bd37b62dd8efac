"""Settings, read once and passed down. Each is also the environment variable EONLOG_ plus its name in capitals."""

import math
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import msgspec

from eonlog.events.redis.replica_counts import MinReplicas
from eonlog.events.redis.urls import BadRedisUrl, parse_redis_url

PREFIX = "EONLOG_"
WAYS_TO_SIGN_UP = ("open", "invite", "oidc")

_RANGES = {
    "port": (0, 65535),
    "processes": (1, 256),
    "archive_after": (0, 10**10),
    "feed_days": (0, 3650),
    "backup_days": (0, 3650),
}
_KINDS: dict[Any, str] = {bool: "true or false", int: "a whole number", float: "a number", float | None: "a number"}
_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://([a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?")


class SettingsError(ValueError):
    pass


def _wrong(name: str, cause: str) -> SettingsError:
    return SettingsError(f"--{name.replace('_', '-')} ({PREFIX}{name.upper()}) {cause}.")


def default_data_folder() -> str:
    return str(Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "eonlog")


@dataclass(frozen=True)
class Settings:
    data: str = field(default_factory=default_data_folder)
    redis: str | None = field(default=None, repr=False)
    """With none, the private Redis in the data folder."""
    queue_redis: str | None = field(default=None, repr=False)
    keyring: str | None = None
    host: str = "127.0.0.1"
    port: int = 8000
    processes: int = max(1, min((os.cpu_count() or 1) - 1, 4))
    """One core is left to Redis and the workers."""
    rate_limits: str = "1"
    min_replicas: MinReplicas = "auto"
    allow_data_loss: bool = False
    """Serve from a Redis that does not sync each write to disk."""
    archive: str | None = field(default=None, repr=False)
    """A folder or an fsspec URL. With none, `archive` in the data folder."""
    archive_after: int = 7 * 24 * 3600
    """Seconds from a match's end."""
    backup_to: str | None = field(default=None, repr=False)
    """A folder or an fsspec URL, at which the workers keep a backup up to date."""
    backup_days: float | None = None
    """How far back a backup can be restored. With none, what the backup itself records, or 14 for a new one."""
    feed_days: float = 7
    """How long a cursor of the feed lasts."""
    webhook_allow: str = ""
    """Networks, separated by commas, to which webhooks may go although they are not public."""
    trusted_proxies: str = "127.0.0.0/8,::1"
    """Networks, separated by commas, whose X-Forwarded-For is believed; or `none`."""
    cors_origins: str = ""
    """Origins, separated by commas, whose pages may call the API; or `*`."""
    access_log: bool = False
    witnesses: str | None = None
    """The file that names those who are asked to cosign the ledger."""
    sign_up: str = "open"
    """With `invite`, it takes an operator's invitation, and with `oidc` an identity of the provider."""
    oidc_issuer: str | None = None
    oidc_client: str | None = None
    oidc_secret: str | None = field(default=None, repr=False)
    """For a provider that takes no client without one."""
    oidc_name: str | None = None
    """What the web table calls the provider. With none, the issuer's host."""

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            if getattr(self, name) is not None and not least <= getattr(self, name) <= most:
                raise _wrong(name, f"must be from {least} to {most}, not {getattr(self, name)}")
        if self.min_replicas not in ("auto", *range(101)):
            raise _wrong("min_replicas", f"must be `auto` or a whole number from 0 to 100, not {self.min_replicas!r}")
        if self.sign_up not in WAYS_TO_SIGN_UP:
            raise _wrong("sign_up", f"must be `open`, `invite` or `oidc`, not {self.sign_up!r}")
        self._check_provider()
        for name in ("data", "host", "backup_to"):
            if getattr(self, name) is not None and not getattr(self, name).strip():
                raise _wrong(name, "may not be empty")
        for name in ("redis", "queue_redis"):
            try:
                if url := getattr(self, name):
                    parse_redis_url(url)
            except BadRedisUrl as error:
                raise _wrong(name, f"cannot be used. {str(error).removesuffix('.')}") from None
        _ = self.limit_factor, self.origins, self.networks("webhook_allow"), self.networks("trusted_proxies")

    def _check_provider(self) -> None:
        if not self.oidc_issuer:
            if self.sign_up == "oidc" or self.oidc_client:
                raise _wrong("oidc_issuer", "is needed for --oidc-client and for `--sign-up oidc`")
        elif not is_safe_url(self.oidc_issuer, may_be_loopback=True) or not set("?#@").isdisjoint(self.oidc_issuer):
            raise _wrong("oidc_issuer", "must be an https URL, or an http one on loopback, with no user or query")
        elif not self.oidc_client:
            raise _wrong("oidc_client", "is needed with --oidc-issuer")

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ, **chosen: Any) -> Self:
        """What is `chosen` takes the place of its variable."""
        for each in fields(cls):
            if each.name not in chosen and (text := environment.get(PREFIX + each.name.upper())):
                try:
                    kind = str if each.name == "min_replicas" else each.type
                    chosen[each.name] = msgspec.convert(text, kind, strict=False)
                except msgspec.ValidationError:
                    raise _wrong(each.name, f"must be {_KINDS[each.type]}, not {text!r}") from None
        with suppress(KeyError, ValueError):
            chosen["min_replicas"] = int(chosen["min_replicas"])
        return cls(**chosen)

    @property
    def data_folder(self) -> Path:
        return _path("data", self.data)

    @property
    def keyring_path(self) -> Path:
        return _path("keyring", self.keyring) if self.keyring else self.data_folder / "keyring.json"

    @property
    def archive_place(self) -> str:
        return self.archive or str(self.data_folder / "archive")

    @property
    def feed_ms(self) -> int:
        return round(self.feed_days * 24 * 3600 * 1000)

    @property
    def witnesses_path(self) -> Path | None:
        return _path("witnesses", self.witnesses) if self.witnesses else None

    @property
    def provider_name(self) -> str | None:
        return self.oidc_name or urlsplit(self.oidc_issuer or "").hostname

    @property
    def limit_factor(self) -> float | None:
        """None if the limits are off."""
        if self.rate_limits.strip().lower() == "off":
            return None
        try:
            factor = float(self.rate_limits)
        except ValueError:
            factor = math.nan
        if not 1e-6 <= factor <= 1e6:
            raise _wrong("rate_limits", f"must be `off` or a factor from 0.000001 to 1000000, not {self.rate_limits!r}")
        return factor

    @property
    def origins(self) -> frozenset[str]:
        origins = frozenset(each.lower().removesuffix("/") for each in _listed(self.cors_origins))
        for origin in origins:
            if not _ORIGIN.fullmatch(origin):
                raise _wrong("cors_origins", f"takes `*` or origins such as https://example.org, not {origin!r}")
        return origins

    def networks(self, name: str) -> list[IPv4Network | IPv6Network]:
        networks = []
        for each in _listed(getattr(self, name)):
            if each.lower() == "none":
                continue
            try:
                networks.append(ip_network(each, strict=False))
            except ValueError:
                raise _wrong(name, f"takes addresses or networks such as 10.0.0.0/8, not {each!r}") from None
        return networks


def is_safe_url(url: str, *, may_be_loopback: bool) -> bool:
    """Whether nobody on the way can change what it answers."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.hostname and parts.port != 0 and parts.scheme == "https":
            return True
        if may_be_loopback and parts.scheme == "http":
            return parts.hostname == "localhost" or ip_address(parts.hostname or "").is_loopback
    return False


def _listed(text: str) -> list[str]:
    return [each.strip() for each in text.split(",") if each.strip()]


def _path(name: str, text: str) -> Path:
    try:
        return Path(text).expanduser().resolve()
    except (OSError, RuntimeError, ValueError) as error:
        raise _wrong(name, f"is not a usable path: {str(error).rstrip('.')}") from None
