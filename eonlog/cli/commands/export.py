"""`eonlog export`."""

import sys
from pathlib import Path

import click

from eonlog.auditor import fetching
from eonlog.auditor.keeping import KeptLogs
from eonlog.cli.remote import api_options, open_client
from eonlog.files import write_output
from eonlog.output import explained, notice, plain, progress_in_terminal

_RETRY_SECONDS = 70
"""Long enough to sit out a rate limit's minute."""


@click.command()
@click.argument("match", required=False)
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="[default: stdout]")
@click.option(
    "--all",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    envvar="EONLOG_EXPORT_ALL",  # EONLOG_ALL is the audit's flag.
    help="Fetch each finished match that this folder lacks.",
)
@api_options
def export(
    match: str | None, output: Path | None, folder: Path | None, url: str, token: str | None, invite: str | None
) -> None:
    """Download a match's whole log, or with --all those of every finished match that you may see."""
    if folder and not (match or output):
        _export_all(KeptLogs(folder.expanduser()), url, token)
        return
    if folder or match is None:
        raise click.UsageError("Give either a MATCH, or --all DIR without --output.")
    with open_client(url, token, invite) as client:
        log = client.export(match)
    if output is None:
        click.echo(log, nl=False)
        return
    with explained(f"{output} cannot be written"):
        write_output(output, log)


def _export_all(kept: KeptLogs, url: str, token: str | None) -> None:
    with open_client(url, token, retry_for=_RETRY_SECONDS) as client:
        listed = fetching.finished_matches(client)
        lacking = [match.id for match in listed if kept.lacks(match.id)]
        with progress_in_terminal("Fetching", len(lacking)) as advance:
            for match in lacking:
                if cause := kept.fetch(client, match):
                    notice(plain(f"Error: {cause}"))
                advance()
    failed = len(lacking) - kept.added
    click.echo(f"Finished matches: {kept.added} fetched, {len(listed) - len(lacking)} there already, {failed} failed.")
    sys.exit(2 if failed else 0)
