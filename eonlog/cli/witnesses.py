"""How commands take witnesses and a quorum from the command line."""

from pathlib import Path

import click

from eonlog.events.ledger.witnessing.quorum import BadWitnessFile, Quorum, Witness, read_witnesses
from eonlog.output import Unusable

witnesses_option = click.option(
    "--witnesses", metavar="FILE", help="One witness a line: its verifier key, a space, and its URL."
)
quorum_option = click.option(
    "--quorum", type=click.IntRange(1), metavar="N", help="How many of --witnesses must have cosigned.  [default: all]"
)


def witnesses_in(name: str | Path) -> list[Witness]:
    try:
        return read_witnesses(Path(name))
    except BadWitnessFile as error:
        raise Unusable(f"--witnesses: {error}") from None


def quorum_of(witness_file: str | None, needed: int | None) -> Quorum | None:
    if witness_file is None:
        if needed is not None:
            raise Unusable("--quorum needs --witnesses, the file that names those whom you trust.")
        return None
    witnesses = witnesses_in(witness_file)
    if not witnesses:
        raise Unusable(f"--witnesses: {witness_file} names no witness.")
    if needed is not None and needed > len(witnesses):
        raise Unusable(f"--quorum is {needed}, but {witness_file} names only {len(witnesses)}.")
    return Quorum(witnesses, needed or len(witnesses))
