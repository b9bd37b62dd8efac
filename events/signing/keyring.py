"""The private key, with all public keys past and present. It is a file, out of reach of anyone who has only Redis."""

import hmac
import os
import secrets
import time
from base64 import b64decode, b64encode
from contextlib import AbstractContextManager, suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any, Self

import orjson

from eonlog.events.records import Record, Sealed, signed_text
from eonlog.events.signing.signatures import SigningKey, is_signed
from eonlog.files import draft_of
from eonlog.text import decode

_RECHECK_SECONDS = 1.0


class KeyringError(Exception):
    pass


class Keyring:
    """Reads its file again when it changes, so that every process follows a rotation."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._version: tuple[int, int] | None = None
        self.refresh()

    @classmethod
    def create(cls, path: Path) -> Self:
        """Make the file, unless another process has just done so."""
        key = SigningKey(secrets.token_bytes(32))
        with write_draft(path, key, [{"id": key.id, "public_key": key.public_key}]) as draft, suppress(FileExistsError):
            os.link(draft, path)
        return cls(path)

    def refresh(self) -> None:
        self._checked_at = time.monotonic()
        try:
            status = self.path.stat()
            if (status.st_ino, status.st_mtime_ns) == self._version:
                return
            document = orjson.loads(decode(self.path.read_bytes()))
            key = SigningKey(b64decode(document["private_key"]))
            public_keys = {entry["id"]: entry["public_key"] for entry in document["keys"]}
            if public_keys.get(key.id) != key.public_key:
                raise ValueError("its private key is not among its public keys")
        except (OSError, ValueError, LookupError, TypeError) as error:
            self._checked_at = float("-inf")  # Keep failing: the file may be gone because its key has leaked.
            raise KeyringError(f"The keyring {self.path} cannot be read: {error}.") from None
        self._key, self._entries, self._public_keys = key, document["keys"], public_keys
        self._mac_key = hmac.digest(key.secret, b"eonlog/mac", "sha256")
        self._version = status.st_ino, status.st_mtime_ns

    @property
    def signing_key(self) -> SigningKey:
        self._refresh_now_and_then()
        return self._key

    @property
    def entries(self) -> list[dict[str, Any]]:
        """The public keys, oldest first. Each has `id` and `public_key`, and each but the first an `endorsement`."""
        self.refresh()
        return list(self._entries)

    def public_key(self, key: str) -> str | None:
        if key not in self._public_keys:
            self.refresh()
        return self._public_keys.get(key)

    def sign(self, sealed: Sealed) -> Record:
        key = self.signing_key
        text = signed_text(sealed.event["match"], sealed.event["seq"], sealed.hash)
        sig = key.sign(text)
        return Record(sealed.event["seq"], sealed.body, sealed.hash, key.id, sig, self._mac(text, key.id, sig))

    def has_signed(self, match: str, record: Record) -> bool:
        text = signed_text(match, record.seq, record.hash)
        if hmac.compare_digest(record.mac.encode(), self._mac(text, record.key, record.sig).encode()):
            return True
        public_key = self.public_key(record.key)
        return public_key is not None and is_signed(public_key, text, record.sig)

    def _mac(self, text: bytes, key: str, sig: str) -> str:
        return blake2b(text + f"{key}\n{sig}".encode(), key=self._mac_key, digest_size=16).hexdigest()

    def _refresh_now_and_then(self) -> None:
        if time.monotonic() - self._checked_at > _RECHECK_SECONDS:
            self.refresh()


def write_draft(path: Path, key: SigningKey, entries: list[dict[str, Any]]) -> AbstractContextManager[Path]:
    """A whole keyring, on disk with mode 0600 beside `path`, ready to be moved into place."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    document = {"format": "eonlog-keyring/1", "private_key": b64encode(key.secret).decode(), "keys": entries}
    return draft_of(path, orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
