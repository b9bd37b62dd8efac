"""How commands reach the API."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from eonlog.cli.output import Unusable
from eonlog.client import Client, EonlogError


def api_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `url`, `token` and `invite`."""
    command = click.option("--invite", help="A private match's invite.")(command)
    command = click.option("--token", help="Without one, you are a spectator.")(command)
    return click.option("--url", default="http://127.0.0.1:8000", show_default=True, help="The service.")(command)


@contextmanager
def open_client(url: str, token: str | None, invite: str | None = None) -> Iterator[Client]:
    try:
        with Client(url, token, invite=invite) as client:
            yield client
    except EonlogError as error:
        raise Unusable(str(error)) from None
