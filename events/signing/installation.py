"""Ties a store to its keyring, so that no process signs with a key that the others do not know."""

from pathlib import Path

from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import Redis
from eonlog.events.signing.keyring import Keyring, KeyringError

NEWEST_KEY = redis_keys.Space("installation").key("newest-key")
"""The id of the key that the last rotation made."""


def open_keyring(redis: Redis, path: Path) -> Keyring:
    """The store's keyring, which is made on first start. `KeyringError` if the file is missing or another store's."""
    # Ask Redis before looking for the file, since a process that starts beside us makes the file before it claims the
    # store.
    claimed = redis.exists(redis_keys.INSTALLATION)
    if claimed and not path.exists():
        raise KeyringError(f"This Redis holds logs signed with a keyring that is not at {path}. Pass it as --keyring.")
    keyring = Keyring(path) if path.exists() else Keyring.create(path)
    if not claimed:  # A full Redis refuses even a write that would change nothing.
        redis.set(redis_keys.INSTALLATION, keyring.entries[0]["id"], nx=True)
    first_key = redis.get(redis_keys.INSTALLATION).decode()
    if keyring.public_key(first_key) is None:
        raise KeyringError(
            f"The keyring {path} does not belong to this Redis, whose first key is {first_key}. "
            "Pass the right one as --keyring."
        )
    newest = redis.get(NEWEST_KEY)
    if newest and keyring.public_key(newest_key := newest.decode(errors="replace")) is None:
        raise KeyringError(
            f"The keyring {path} is a copy from before the rotation to the key {newest_key}. "
            "Pass the current one as --keyring."
        )
    return keyring
