"""A command's one download, to a file or to stdout."""

from pathlib import Path

import click

from eonlog.files import write_output
from eonlog.output import explained

output_option = click.option(
    "--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="The file to write.  [default: stdout]"
)


def write_or_print(output: Path | None, data: bytes) -> None:
    if output is None:
        click.echo(data, nl=False)
        return
    with explained(f"{output} cannot be written"):
        write_output(output, data)
