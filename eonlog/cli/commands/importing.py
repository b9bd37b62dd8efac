"""`eonlog import`."""

import click

from eonlog.cli.options import store_options
from eonlog.cli.saved_logs import check_keys, read_file
from eonlog.cli.store import open_service
from eonlog.events.exports.reading import read_export
from eonlog.events.records import CorruptLog
from eonlog.output import Unusable, json_option, plain, print_json
from eonlog.service.admin.importing import ImportRefused
from eonlog.settings import Settings


@click.command()
@click.argument("file")
@click.option(
    "--key",
    "keys",
    metavar="BASE64",
    multiple=True,
    required=True,
    callback=check_keys,
    help="A public key of the installation that the match comes from. Repeatable.",
)
@json_option
@store_options
def import_command(settings: Settings, file: str, keys: tuple[str, ...], as_json: bool) -> None:
    """Verify a finished match from another installation, and keep it here for replay."""
    export = read_file(file, read_export)
    with open_service(settings) as service:
        try:
            is_new = service.importer.import_match(export, keys)
        except ImportRefused as refusal:
            if as_json:
                print_json({"match": export.match, "imported": False, "error": plain(str(refusal))})
            raise click.ClickException(plain(f"{refusal} Nothing was imported.")) from None
        except CorruptLog as damage:
            raise Unusable(str(damage)) from None
    if as_json:
        print_json({"match": export.match, "imported": is_new, "events": len(export.records)})
    elif is_new:
        click.echo(f"Imported {export.match}, with {len(export.records)} events.")
    else:
        click.echo(f"{export.match} is here already. Nothing was changed.")
