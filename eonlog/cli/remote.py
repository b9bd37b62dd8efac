"""How commands reach the API."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import click

from eonlog.cli.terminal.identity import resume
from eonlog.client import DEFAULT_URL, Client, EonlogError
from eonlog.output import Unusable, notice, plain

_FIRST_REPLY_SECONDS = 8
_RETRY_SECONDS = 5
_NOTICE_EVERY_SECONDS = 15


url_option = click.option("--url", default=DEFAULT_URL, show_default=True, help="The service's address.")


def service_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `url` and `token`."""
    return url_option(click.option("--token", help="Your token. Without one, you are a spectator.")(command))


def api_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `url`, `token` and `invite`."""
    return service_options(click.option("--invite", help="A private match's invite.")(command))


def as_player(command: Callable[..., None]) -> Callable[..., None]:
    """Passes a client first. Without `--token`, it is the player whom `eonlog play` remembers."""

    @url_option
    @click.option("--token", help="Your token.  [default: the one that is remembered for --name]")
    @click.option("--name", help="Who you are. Each name's token is remembered.  [default: the last one used]")
    @wraps(command)
    def with_client(url: str, token: str | None, name: str | None, **given: Any) -> None:
        with open_client(url, token) as client:
            if not (token or resume(client, name)):
                raise Unusable("No such player is remembered here. Pass --token, or run `eonlog account sign-up NAME`.")
            command(client, **given)

    return with_client


@contextmanager
def open_client(
    url: str, token: str | None, invite: str | None = None, *, retry_for: float = _RETRY_SECONDS
) -> Iterator[Client]:
    """A client of a service that is known to be there. Its errors end the command with a plain message."""
    try:
        # A cheap request, with little patience: a wrong URL should not get the time that a long audit needs.
        with Client(url, retry_for=2, timeout=_FIRST_REPLY_SECONDS) as first_contact:
            first_contact.public_keys()
        with Client(url, token, invite=invite, retry_for=retry_for, timeout=70, on_retry=_RetryNotice()) as client:
            yield client
    except EonlogError as error:
        raise Unusable(str(error)) from None


class _RetryNotice:
    def __init__(self) -> None:
        self._quiet_until = 0.0

    def __call__(self, error: EonlogError) -> None:
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + _NOTICE_EVERY_SECONDS
            notice(plain(f"{error} Trying again."))
