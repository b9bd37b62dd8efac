"""`eonlog export`."""

from pathlib import Path

import click

from eonlog.cli.remote import api_options, open_client
from eonlog.output import Unusable


@click.command()
@click.argument("match")
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="[default: stdout]")
@api_options
def export(match: str, output: Path | None, url: str, token: str | None, invite: str | None) -> None:
    """Download a match's whole log."""
    with open_client(url, token, invite) as client:
        log = client.export(match)
    if output is None:
        click.echo(log, nl=False)
        return
    try:
        output.write_bytes(log)
    except OSError as error:
        raise Unusable(f"{output} cannot be written: {error.strerror}.") from None
