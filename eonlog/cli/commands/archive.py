"""`eonlog archive`."""

import sys
import time

import click

from eonlog.cli.options import archive_after_option, store_options
from eonlog.cli.store import open_existing
from eonlog.logs import configure_logs
from eonlog.output import json_option, plain, print_json, progress
from eonlog.service.admin.archiving import Tally
from eonlog.service.wiring import Service
from eonlog.settings import Settings

_PAUSE_SECONDS = 0.2


@click.command()
@archive_after_option
@json_option
@store_options
def archive(settings: Settings, as_json: bool) -> None:
    """Move finished matches that are old enough to the archive now, as the workers do in time."""
    configure_logs()
    with open_existing(settings) as service:
        tally = _archive(service)
    if as_json:
        print_json({"archived": tally.archived, "waiting": tally.waiting, "failed": tally.failed})
    else:
        click.echo(f"Matches archived: {tally.archived}.")
        if tally.waiting:
            click.echo(f"Left until every read model has passed their end: {tally.waiting}.")
        for match_id, cause in tally.failed.items():
            click.echo(plain(f"{match_id} stays in Redis: {cause}"))
    sys.exit(1 if tally.failed else 0)


def _archive(service: Service) -> Tally:
    archivist, tally = service.archivist, Tally()
    service.archive.check()
    for follower in service.feed_followers:  # There may be no workers to do it.
        follower.catch_up()
    with progress("Archiving", archivist.count_old_enough()) as advance:
        while (has_more := archivist.move_some(tally, advance)) or tally.awaits_processes:
            time.sleep(0 if has_more else _PAUSE_SECONDS)
    return tally
