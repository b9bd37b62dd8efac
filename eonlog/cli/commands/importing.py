"""`eonlog import`."""

import sys
from contextlib import ExitStack
from functools import cache

import click

from eonlog.cli.options import store_options
from eonlog.cli.saved_logs import check_keys, logs_in, read_file
from eonlog.cli.store import open_service
from eonlog.events.exports.reading import read_export
from eonlog.events.exports.writing import Export
from eonlog.events.records import CorruptLog
from eonlog.output import Unusable, json_option, json_text, notice, plain, progress
from eonlog.referee.tournaments.state import is_tournament
from eonlog.service.admin.importing import Importer, ImportRefused
from eonlog.settings import Settings


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--key",
    "keys",
    metavar="BASE64",
    multiple=True,
    required=True,
    callback=check_keys,
    help="A public key of the installation that the matches come from. Repeatable.",
)
@json_option
@store_options
def import_command(settings: Settings, files: tuple[str, ...], keys: tuple[str, ...], as_json: bool) -> None:
    """Verify finished matches from another installation, and keep them here for replay.

    A folder stands for the matches in it. Exits with 1 if one is refused, or else with 2 if a file cannot be read.
    --json prints one line a match.
    """
    names, statuses = [name for given in files for name in logs_in(given)], set()
    with ExitStack() as stack:
        # Opened only once a file has been read, so that a mistyped name makes no data folder.
        importer = cache(lambda: stack.enter_context(open_service(settings)).importer)
        advance = stack.enter_context(progress("Importing", len(names), prints=True))
        for name in names:
            try:
                export = read_file(name, read_export)
            except Unusable as error:
                error.show()
                statuses.add(error.exit_code)
            else:
                if name in files or not is_tournament(export.match):  # A folder may hold a tournament's log too.
                    statuses.add(_import(importer(), export, keys, as_json))
            advance()
    sys.exit(min(statuses - {0}, default=0))


def _import(importer: Importer, export: Export, keys: tuple[str, ...], as_json: bool) -> int:
    """Gives the exit status."""
    try:
        is_new = importer.import_match(export, keys)
    except ImportRefused as refusal:
        if as_json:
            click.echo(json_text({"match": export.match, "imported": False, "error": plain(str(refusal))}))
        notice(plain(f"Error: {refusal} It was not imported."))
        return 1
    except CorruptLog as damage:
        notice(plain(f"Error: {damage}"))
        return 2
    if as_json:
        click.echo(json_text({"match": export.match, "imported": is_new, "events": len(export.records)}))
    elif is_new:
        click.echo(f"Imported {export.match}, with {len(export.records)} events.")
    else:
        click.echo(f"{export.match} is here already. Nothing was changed.")
    return 0
