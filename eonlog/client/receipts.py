"""The service's signed word for each event that it stored for this player."""

import json
import threading
from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from eonlog.client.errors import BadReceipt, BadSetting
from eonlog.client.shapes import Event, Receipt

_FIELDS = {"match": str, "seq": int, "hash": str, "key": str, "sig": str}


class Receipts:
    """Those that this client was given, oldest first. Each is also a line of `file`, which `eonlog verify` reads."""

    def __init__(
        self, fetch_keys: Callable[[], Iterable[str]], trusted: Iterable[str] | None, file: Path | None
    ) -> None:
        self._fetch_keys = fetch_keys if trusted is None else None
        try:
            self._keys = _by_id(trusted or ())
        except ValueError:
            raise BadSetting("A public key is 32 bytes in base64, as GET /v1/keys gives it.") from None
        self._kept: dict[tuple[str, int], Receipt] = {}
        self._lock = threading.Lock()
        self.file = file
        self._append("")  # A file that cannot be written must fail before there is a receipt to lose.

    def __iter__(self) -> Iterator[Receipt]:
        return iter(list(self._kept.values()))

    def __len__(self) -> int:
        return len(self._kept)

    def of(self, match_id: str) -> list[Receipt]:
        return [receipt for receipt in self if receipt["match"] == match_id]

    def keep(self, match_id: str, receipt: Any) -> None:
        if not (isinstance(receipt, dict) and all(type(receipt.get(name)) is kind for name, kind in _FIELDS.items())):
            raise BadReceipt(f"The service gave no readable receipt for an event of {match_id}.")
        if receipt["match"] != match_id:
            raise BadReceipt(f"The service gave a receipt for {receipt['match']}, not for {match_id}.")
        checked = Receipt(
            match=match_id, seq=receipt["seq"], hash=receipt["hash"], key=receipt["key"], sig=receipt["sig"]
        )
        self._check_signature(checked)
        with self._lock:
            first = self._kept.setdefault((match_id, checked["seq"]), checked)
            if first is checked or first["hash"] != checked["hash"]:  # Two that disagree are proof, so both are kept.
                self._append(json.dumps(checked) + "\n")
        self._compare(match_id, checked["seq"], checked["hash"])

    def compare(self, match_id: str, event: Event) -> None:
        """Raise if a receipt names another event at this place in the log."""
        self._compare(match_id, event["seq"], event["hash"])

    def _compare(self, match_id: str, seq: int, event_hash: str) -> None:
        kept = self._kept.get((match_id, seq))
        if kept and kept["hash"] != event_hash:
            raise BadReceipt(f"Event {seq} of {match_id} is no longer the one for which the service gave a receipt.")

    def _check_signature(self, receipt: Receipt) -> None:
        about = f"The receipt for event {receipt['seq']} of {receipt['match']}"
        if receipt["key"] not in self._keys and self._fetch_keys:  # The first receipt, or the key has been rotated.
            try:
                self._keys |= _by_id(self._fetch_keys())
            except ValueError:
                raise BadReceipt(f"{about} cannot be checked: the service's keys are unreadable.") from None
        if receipt["key"] not in self._keys:
            raise BadReceipt(f"{about} is signed with the unknown key {receipt['key']}.")
        text = f"eonlog/1\n{receipt['match']}\n{receipt['seq']}\n{receipt['hash']}\n"
        try:
            self._keys[receipt["key"]].verify(b64decode(receipt["sig"], validate=True), text.encode())
        except (InvalidSignature, ValueError):
            raise BadReceipt(f"{about} has a wrong signature.") from None

    def _append(self, line: str) -> None:
        if self.file is None:
            return
        try:
            with self.file.open("a", encoding="utf-8") as file:
                file.write(line)
        except OSError as error:
            raise BadSetting(f"Receipts cannot be written to {self.file}: {error.strerror}.") from None


def _by_id(public_keys: Iterable[str]) -> dict[str, Ed25519PublicKey]:
    raw_keys = [b64decode(each, validate=True) for each in public_keys]
    return {sha256(raw).hexdigest()[:16]: Ed25519PublicKey.from_public_bytes(raw) for raw in raw_keys}
