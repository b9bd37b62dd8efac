"""A new signing key, endorsed by the old one."""

import fcntl
import os
import secrets
from pathlib import Path
from typing import Any

from eonlog.events.redis.connection import Redis
from eonlog.events.signing.endorsements import endorsed_text
from eonlog.events.signing.installation import NEWEST_KEY
from eonlog.events.signing.keyring import Keyring, KeyringError, write_draft
from eonlog.events.signing.signatures import SigningKey
from eonlog.events.store.operators_log import OperatorsLog


def rotate_key(redis: Redis, keyring: Keyring, operators_log: OperatorsLog) -> dict[str, Any]:
    """Gives the new key's entry. Rotations take turns, so each key is endorsed by the one before and none is lost."""
    path = keyring.path
    try:
        with path.with_name(f".{path.name}.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            entries = keyring.entries
            old, new = keyring.signing_key, SigningKey(secrets.token_bytes(32))
            endorsement = {"key": old.id, "sig": old.sign(endorsed_text(old.id, new.public_key))}
            entry = {"id": new.id, "public_key": new.public_key, "endorsement": endorsement}
            with write_draft(path, new, [*entries, entry]) as draft:
                _keep_owner(draft, path)
                # Noted first: no key may sign that the log does not know.
                operators_log.note("key_rotated", {"key": new.id, "public_key": new.public_key, "previous": old.id})
                draft.replace(path)
            keyring.refresh()
            redis.set(NEWEST_KEY, new.id)
    except OSError as error:
        raise KeyringError(f"The keyring {path} cannot be replaced: {error}.") from None
    return entry


def _keep_owner(draft: Path, path: Path) -> None:
    """So that a rotation by root does not lock the service's own user out."""
    owner = path.stat()
    if draft.stat().st_uid != owner.st_uid:
        os.chown(draft, owner.st_uid, owner.st_gid)
