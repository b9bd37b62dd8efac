"""`eonlog export`."""

import sys
from pathlib import Path

import click

from eonlog.auditor.keeping import KeptLogs
from eonlog.cli.remote import api_options, open_client
from eonlog.cli.saving import output_option, write_or_print
from eonlog.client import Client
from eonlog.output import Unusable, notice, plain, progress

_RETRY_SECONDS = 70
"""Long enough to sit out a rate limit's minute."""


@click.command()
@click.argument("match", required=False)
@output_option
@click.option(
    "--all",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    envvar="EONLOG_EXPORT_ALL",  # EONLOG_ALL is the audit's flag.
    help="Fetch each finished match that this folder lacks.",
)
@click.option(
    "--unfinished",
    is_flag=True,
    help="With --all, for operators: fetch the unfinished matches too. Their players are shown that you looked.",
)
@api_options
def export(
    match: str | None,
    output: Path | None,
    folder: Path | None,
    unfinished: bool,
    url: str,
    token: str | None,
    invite: str | None,
) -> None:
    """Download a match's whole log, or with --all those of every finished match that you may see."""
    if folder and not (match or output):
        _export_all(KeptLogs(folder.expanduser()), unfinished, url, token)
        return
    if unfinished and not folder:
        raise click.UsageError("--unfinished goes with --all DIR. An operator can export one MATCH without it.")
    if folder or match is None:
        raise click.UsageError("Give either a MATCH, or --all DIR without --output.")
    with open_client(url, token, invite) as client:
        log = client.export(match)
    write_or_print(output, log)


def _export_all(kept: KeptLogs, unfinished: bool, url: str, token: str | None) -> None:
    from eonlog.auditor import fetching  # Here, since it loads the referee, and Redis's client.

    with open_client(url, token, retry_for=_RETRY_SECONDS) as client:
        if unfinished and not (token and client.me()["role"] == "operator"):
            raise Unusable("--unfinished needs an operator's --token: such logs hold hidden cards.")
        with progress("Listing", None):
            # Listed first, so that a match which ends meanwhile is in at least one list.
            in_play = fetching.unfinished_matches(client) if unfinished else []
            listed = fetching.finished_matches(client)
        kept.keep_rulings({match.id: match.rulings or [] for match in listed})
        lacking = [match.id for match in listed if kept.lacks(match.id)]
        failed, there = _fetch(client, kept, lacking, finished=True), len(listed) - len(lacking)
        click.echo(f"Finished matches: {len(lacking) - failed} fetched, {there} there already, {failed} failed.")
        if unfinished:
            in_play = list(filter(kept.lacks, in_play))
            missed = _fetch(client, kept, in_play, finished=False)
            click.echo(f"Unfinished matches: {len(in_play) - missed} fetched, {missed} failed.")
            failed += missed
    sys.exit(2 if failed else 0)


def _fetch(client: Client, kept: KeptLogs, matches: list[str], *, finished: bool) -> int:
    """How many failed."""
    failed = 0
    with progress("Fetching", len(matches)) as advance:
        for match in matches:
            if cause := kept.fetch(client, match, finished=finished):
                notice(plain(f"Error: {cause}"))
                failed += 1
            advance()
    return failed
