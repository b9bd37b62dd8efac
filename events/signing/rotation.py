"""A new signing key, endorsed by the old one."""

import fcntl
import os
import secrets
import time
from pathlib import Path
from typing import Any

from eonlog.events.redis.connection import Redis
from eonlog.events.signing.endorsements import endorsed_text
from eonlog.events.signing.installation import NEWEST_KEY
from eonlog.events.signing.keyring import Keyring, KeyringError, write_draft
from eonlog.events.signing.signatures import SigningKey
from eonlog.events.store.operators_log import Act, OperatorsLog
from eonlog.files import draft_of

_RETRY_WITHIN_SECONDS = 600


def rotate_key(redis: Redis, keyring: Keyring, operators_log: OperatorsLog) -> dict[str, Any]:
    """Make a key, and give its entry. Rotations take turns, so each is endorsed by the one before and none is lost."""
    path = keyring.path
    # This file stays until the rotation is done, so that one which is cut short can be finished without being noted
    # twice.
    upcoming = path.with_name(f".{path.name}.next")
    try:
        with path.with_name(f".{path.name}.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if upcoming.exists() and upcoming.stat().st_mtime < time.time() - _RETRY_WITHIN_SECONDS:
                _finish(redis, keyring, operators_log, upcoming)  # Its key may have leaked since, so another follows.
            if not upcoming.exists():
                entries = keyring.entries
                old, new = keyring.signing_key, SigningKey(secrets.token_bytes(32))
                endorsement = {"key": old.id, "sig": old.sign(endorsed_text(old.id, new.public_key))}
                entry = {"id": new.id, "public_key": new.public_key, "endorsement": endorsement}
                with write_draft(path, new, [*entries, entry]) as draft:
                    draft.replace(upcoming)
            _finish(redis, keyring, operators_log, upcoming)
            return keyring.entries[-1]
    except OSError as error:
        raise KeyringError(f"The keyring {path} cannot be replaced: {error}.") from None


def _finish(redis: Redis, keyring: Keyring, operators_log: OperatorsLog, upcoming: Path) -> None:
    *before, new = Keyring(upcoming).entries
    if keyring.entries == before:
        act = Act("key_rotated", {"key": new["id"], "public_key": new["public_key"], "previous": before[-1]["id"]})
        with draft_of(keyring.path, upcoming.read_bytes()) as draft:
            _keep_owner(draft, keyring.path)
            if not operators_log.has(act, after=0):  # Noted first: no key may sign that the log does not know.
                operators_log.note(act.type, act.data)
            draft.replace(keyring.path)
    redis.set(NEWEST_KEY, keyring.entries[-1]["id"])
    upcoming.unlink()


def _keep_owner(draft: Path, path: Path) -> None:
    """Give the draft the old file's owner, so that a rotation by root does not lock the service's own user out."""
    owner = path.stat()
    if draft.stat().st_uid != owner.st_uid:
        os.chown(draft, owner.st_uid, owner.st_gid)
