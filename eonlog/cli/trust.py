"""Whose signature `eonlog verify` believes. A log names its own keys, and anyone can make one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from eonlog.events.exports.writing import Export
from eonlog.events.signing.endorsements import with_endorsed
from eonlog.events.signing.keyring import Keyring, KeyringError
from eonlog.events.signing.signatures import key_id
from eonlog.output import Unusable, explained, plain
from eonlog.referee.verification.seals import by_id
from eonlog.settings import Settings, SettingsError


@dataclass(frozen=True)
class Trust:
    source: Literal["--key", "keyring", "file"]
    keys: Sequence[str] = ()
    keyring: str = ""
    """Where it was looked for."""

    @classmethod
    def chosen(cls, keys: Sequence[str], any_key: bool, data: str | None, keyring: str | None) -> Self:
        if keys and any_key:
            raise Unusable("Give --key (EONLOG_KEY) or --any-key, not both.")
        if keys or any_key:
            return cls("--key" if keys else "file", keys)
        try:
            path = (Settings(data=data, keyring=keyring) if data else Settings(keyring=keyring)).keyring_path
            with explained(f"The keyring {path} cannot be read"):
                entries = Keyring(path).entries if keyring or path.exists() else []
        except (KeyringError, SettingsError) as error:
            raise Unusable(f"{error} To verify without a keyring, pass --key.") from None
        return cls("keyring", [entry["public_key"] for entry in entries], str(path))

    def untrusted_in(self, export: Export) -> list[str]:
        """The keys of this log for which nobody vouches. Under --key there are none: another key is a forgery."""
        if self.source != "keyring":
            return []
        trusted = by_id(with_endorsed(self.keys, export.endorsements))
        logs = [export.records, *(ancestor.records for ancestor in export.parents)]
        unknown = {record.key for log in logs for record in log} - trusted.keys()
        return [key for name, key in by_id(export.keys.values()).items() if name in unknown]

    def keys_for(self, export: Export) -> list[str]:
        """Those to check its signatures with. Untrusted ones still tell a forged log from a sound one."""
        if self.source == "file":
            return list(export.keys.values())
        return [*with_endorsed(self.keys, export.endorsements), *self.untrusted_in(export)]

    def refusal(self, file: str, untrusted: Sequence[str]) -> dict[str, Any]:
        """What a report says of a log that passes its checks only under these keys."""
        named = ", ".join(f"{key_id(key)} ({key})" for key in untrusted)
        where = f"It is not in the keyring {self.keyring}" if self.keys else f"There is no keyring at {self.keyring}"
        cause = f"{file} is sound, but anyone could have made it: nobody vouches for the key {named}. {where}."
        return {"ok": False, "checks": [], "error": plain(cause), "untrusted_keys": list(untrusted)}
