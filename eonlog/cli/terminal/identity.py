"""Who the person at this terminal is to each service, remembered between matches."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

import click

from eonlog.client import BadSetting, Client, Forbidden, InvalidRequest, Unauthenticated, new_signing_key
from eonlog.client.shapes import Account
from eonlog.client.signing import Signer
from eonlog.files import draft_of, make_folder, write_whole
from eonlog.output import Unusable, explained, notice, plain
from eonlog.text import decode


def state_folder(*parts: str) -> Path:
    folder = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state").joinpath("eonlog", *parts)
    try:
        make_folder(folder)
    except OSError as error:
        raise Unusable(f"{folder} cannot be made: {error.strerror}. Set XDG_STATE_HOME to another folder.") from None
    return folder


def sign_in(client: Client, name: str | None, *, can_ask: bool) -> None:
    """Become the player of that name, or without one the last who played here. The first time, sign up."""
    if not resume(client, name):
        try:
            keep_token(client, _sign_up(client, name, can_ask))
        except Forbidden as refusal:
            raise Unusable(f"{refusal} Then run `eonlog account sign-up NAME --invitation CODE`.") from None


def resume(client: Client, name: str | None) -> bool:
    """Whether there is a token that works for the player of that name, or without one for any who played here."""
    with _tokens(client) as folder:
        files = [folder / _digest(name)] if name else sorted(folder.iterdir(), key=lambda each: -each.stat().st_mtime)
        for file in filter(Path.is_file, files):
            if _holder(client, file):
                file.touch()
                return True
            notice(plain(f"The token in {file} no longer works."))
    return False


def is_kept(client: Client, account: Account) -> bool:
    """Whether this player has a token here that works. If so, the client now has it."""
    before = client.token
    with _tokens(client) as folder:
        for file in (folder / _digest(account["name"]), folder / _digest(account["id"])):
            if file.is_file() and _holder(client, file) == account["id"]:
                file.touch()
                return True
    client.token = before
    return False


def keep_token(client: Client, account: Account) -> None:
    """Under the player's name, unless another player's token is there."""
    with _tokens(client) as folder:
        file = folder / _digest(account["name"])
        if file.is_file() and _holder(client, file) not in (None, account["id"]):
            file = folder / _digest(account["id"])
            notice(plain(f"Another player here has that name. To be this one, pass --name {account['id']}."))
        client.token = account["token"]
        write_whole(file, f"{client.token}\n".encode())
    notice(plain(f"Your token is kept in {file}"))


@contextmanager
def _tokens(client: Client) -> Iterator[Path]:
    folder = _service_folder("players", client)
    with explained(f"Your token cannot be kept in {folder}"):
        yield folder


def kept_signer(client: Client) -> Signer:
    return Signer(kept_signing_key(client))


def kept_signing_key(client: Client) -> str:
    """This player's, which is made the first time."""
    file = _signing_key_file(client)
    try:
        if not file.exists():
            # Linked into place, so that two terminals which start at once get the same key.
            with draft_of(file, f"{new_signing_key()}\n".encode()) as new, suppress(FileExistsError):
                file.hardlink_to(new)
                notice(plain(f"The key that signs your moves is kept in {file}"))
        Signer(key := decode(file.read_bytes(), "replace").strip())
        return key
    except OSError as error:
        raise Unusable(f"Your signing key cannot be kept in {file}: {error.strerror}.") from None
    except BadSetting:
        raise Unusable(f"{file} holds no signing key. Put your copy back, or delete it to get a new one.") from None


def keep_signing_key(client: Client, key: str) -> None:
    """One from another device. A different one that is here stays beside it, since matches may need it."""
    file, content = _signing_key_file(client), f"{key}\n".encode()
    with explained(f"Your signing key cannot be kept in {file}"):
        if file.exists() and (before := file.read_bytes()) != content:
            write_whole(aside := file.with_suffix(f".{_digest(before.hex())}"), before)
            notice(plain(f"The signing key that you had here is now in {aside}"))
        write_whole(file, content)


def _signing_key_file(client: Client) -> Path:
    return _service_folder("signing-keys", client) / _digest(client.me()["id"])


def _service_folder(kind: str, client: Client) -> Path:
    # By URL, so that a token goes nowhere else; by first key, since two services may take turns at one URL.
    return state_folder(kind, _digest(f"{client.url} {client.public_keys()[:1]}"))


def _holder(client: Client, file: Path) -> str | None:
    """The id of the player whose token the file holds, whom the client then is."""
    token = decode(file.read_bytes(), "replace").strip()
    if token and token.isascii() and token.isprintable():
        client.token = token
        try:
            return client.me()["id"]
        except Unauthenticated as refusal:  # It may say why an operator has erased the account.
            notice(plain(str(refusal)))
    client.token = None
    return None


def _sign_up(client: Client, name: str | None, can_ask: bool) -> Account:
    if name or not can_ask:
        return client.sign_up(name or "Player")
    while True:
        try:
            return client.sign_up(click.prompt("Your name", default="Player").strip())
        except InvalidRequest as refusal:
            click.echo(plain(str(refusal)))


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]
