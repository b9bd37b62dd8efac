"""`eonlog checker`."""

from hashlib import sha256
from pathlib import Path

import click

from eonlog.output import Unusable, plain
from eonlog.service.api.checker_file import FILE_NAME, checker_file


@click.command()
@click.argument("file", default=FILE_NAME, type=click.Path(dir_okay=False, path_type=Path))
def checker(file: Path) -> None:
    """Write the browser's checker: one HTML file that checks an export with no server.

    It comes from this installation, so it does not depend on the honesty of any service. Prints its SHA-256.
    """
    html = checker_file().html
    try:
        if not (file.exists() and file.read_bytes() == html):
            with file.open("xb") as written:
                written.write(html)
    except FileExistsError:
        raise Unusable(f"{file} is another file, or another version's checker. Remove it, or name a new one.") from None
    except OSError as error:
        raise Unusable(f"{file} cannot be written: {error.strerror}.") from None
    click.echo(plain(f"{sha256(html).hexdigest()}  {file}"))
