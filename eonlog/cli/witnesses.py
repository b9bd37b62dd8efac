"""How commands take witnesses and a quorum from the command line."""

from collections.abc import Callable
from pathlib import Path

import click

from eonlog.events.ledger.witnessing.quorum import BadWitnessFile, Quorum, Witness, read_witnesses
from eonlog.output import Unusable, notice, plain

witnesses_option = click.option(
    "--witnesses",
    metavar="FILE",
    help="A file of the ledger's witnesses, one a line: its verifier key, a space, and its URL.",
)
quorum_option = click.option(
    "--quorum", type=click.IntRange(1), metavar="N", help="How many of --witnesses must have cosigned.  [default: all]"
)


def witnesses_in(name: str | Path, warn: Callable[[str], None] = lambda _: None) -> list[Witness]:
    try:
        return read_witnesses(Path(name), warn)
    except BadWitnessFile as error:
        raise Unusable(f"--witnesses: {error}") from None


def quorum_of(witness_file: str | None, needed: int | None) -> Quorum | None:
    if witness_file is None:
        if needed is not None:
            raise Unusable("--quorum needs --witnesses, the file that names those whom you trust.")
        return None
    witnesses = witnesses_in(witness_file, lambda warning: notice(plain(warning)))
    if not witnesses:
        raise Unusable(f"--witnesses: {witness_file} names no witness that can be checked.")
    if needed is not None and needed > len(witnesses):
        raise Unusable(f"--quorum is {needed}, but {witness_file} names only {len(witnesses)} that can be checked.")
    return Quorum(witnesses, needed or len(witnesses))
