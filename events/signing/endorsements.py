"""How trust passes from a signing key to the next."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from eonlog.events.signing.signatures import is_signed, key_id


def endorsed_text(endorser: str, public_key: str) -> bytes:
    """What the key with the id `endorser` signs to pass trust on. No event's or checkpoint's text starts like it."""
    return f"eonlog-key/1\n{endorser}\n{public_key}\n".encode()


def endorsements_up_to(entries: Sequence[Mapping[str, Any]], used: Collection[str]) -> tuple[dict[str, str], ...]:
    """The endorsements from a keyring's first key to the newest of the `used` ids.

    So a later rotation changes no export.
    """
    last = max((number for number, entry in enumerate(entries) if entry["id"] in used), default=0)
    endorsed = (entry for entry in entries[: last + 1] if "endorsement" in entry)
    return tuple({"public_key": entry["public_key"], **entry["endorsement"]} for entry in endorsed)


def with_endorsed(public_keys: Iterable[str], endorsements: Iterable[Mapping[str, str]]) -> list[str]:
    """These keys, and those to which they have passed trust. `endorsements` are oldest first."""
    trusted = {key_id(public_key): public_key for public_key in public_keys}
    for each in endorsements:
        endorser = trusted.get(each["key"])
        if endorser and is_signed(endorser, endorsed_text(each["key"], each["public_key"]), each["sig"]):
            trusted[key_id(each["public_key"])] = each["public_key"]
    return list(trusted.values())
