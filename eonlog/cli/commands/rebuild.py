"""`eonlog rebuild`."""

import sys

import click

from eonlog.cli.options import open_existing, store_options
from eonlog.events.records import CorruptLog
from eonlog.logs import configure_logs
from eonlog.output import json_option, plain, print_json, progress
from eonlog.service.admin.rebuilding import reschedule_all
from eonlog.settings import Settings
from eonlog.workers.tasks import all_chores


@click.command()
@json_option
@store_options
def rebuild(settings: Settings, as_json: bool) -> None:
    """Make the read models and the workers' schedule again from the logs. The service may keep running."""
    configure_logs()
    with open_existing(settings) as service:
        matches, rebuilt = service.store.count(), ["schedule"]
        with progress("schedule", matches) as advance:
            unreadable = reschedule_all(service, advance)
        failed = {}
        for chore in all_chores().values():
            if chore.rebuild:
                try:
                    with progress(chore.name, matches) as advance:
                        chore.rebuild(service, advance)
                except CorruptLog as damage:
                    failed[chore.name] = str(damage)
                else:
                    rebuilt.append(chore.name)
    if as_json:
        print_json({"matches": matches, "rebuilt": rebuilt, "unreadable": unreadable, "failed": failed})
    else:
        click.echo(f"Rebuilt from {matches - len(unreadable)} of {matches} matches: {', '.join(rebuilt)}.")
        for name, cause in (unreadable | failed).items():
            click.echo(plain(f"{name}: {cause}"))
    sys.exit(1 if unreadable or failed else 0)
