"""`eonlog damaged`."""

from pathlib import Path

import click

from eonlog.cli.remote import api_options, open_client
from eonlog.files import write_output
from eonlog.output import explained, json_option, notice, plain, print_json


@click.group()
def damaged() -> None:
    """List, download and close stored logs that are damaged. It needs a token of the staff.

    MATCH is the id of a match or a tournament, or `operators` for the operators' log.
    """


@damaged.command("list")
@json_option
@api_options
def list_damaged(as_json: bool, url: str, token: str | None, invite: str | None) -> None:
    """List those that have been found, and are not closed."""
    with open_client(url, token, invite) as client:
        found = client.damaged_matches()
    if as_json:
        print_json({"items": found})
        return
    for each in found:
        click.echo(plain("{match}  {since}  {cause}".format(**each)))
    if not found:
        notice("No damaged log has been found.")


@damaged.command()
@click.argument("match")
@click.option(
    "--output", "-o", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The file to write."
)
@api_options
def download(match: str, output: Path, url: str, token: str | None, invite: str | None) -> None:
    """Save a log exactly as it is stored. MATCH is as `list` shows it."""
    with open_client(url, token, invite) as client:
        log = client.stored_log(match)
    with explained(f"{output} cannot be written"):
        write_output(output, log)


@damaged.command()
@click.argument("match")
@click.option("--reason", default="", help="Kept for good, and shown to its players.")
@api_options
def close(match: str, reason: str, url: str, token: str | None, invite: str | None) -> None:
    """Close a damaged log, which is not touched. MATCH is as `list` shows it.

    A match or a tournament leaves play and the lists, for good. The operators' log goes on, and the damage that it has
    now is reported no longer.
    """
    with open_client(url, token, invite) as client:
        closing = client.close_damaged(match, reason)
    click.echo(plain(f"Closed {closing['match']}. {closing['cause']}"))
