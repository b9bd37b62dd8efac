"""`eonlog witness`."""

import re
import signal
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import click

from eonlog.auditor.state import UnusableState
from eonlog.auditor.witness.cosigner import Cosigner, TrustedLog
from eonlog.auditor.witness.folder import WitnessFolder
from eonlog.auditor.witness.server import serve_witness
from eonlog.cli.listening import address_of, listen
from eonlog.events.ledger.witnessing.cosignatures import NAME, BadVerifierKey
from eonlog.files import make_folder
from eonlog.logs import configure_logs
from eonlog.output import Unusable, notice, plain
from eonlog.runtime.locks import try_lock


def _log_keys(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[TrustedLog]:
    keys = []
    for text in given:
        try:
            keys.append(TrustedLog.parse(text.strip()))
        except BadVerifierKey as error:
            raise click.BadParameter(f"'{plain(text[:120])}' {error}. Give what GET /v1/ledger/key answers.") from None
    return keys


def _name(_: click.Context, __: click.Parameter, given: str | None) -> str | None:
    if given is not None and not (re.fullmatch(NAME, given) and given.isprintable() and given[0] != "#"):
        raise click.BadParameter("Give a name such as witness.example/club, with no space or plus sign.")
    return given


@click.command()
@click.option(
    "--log",
    "logs",
    metavar="VERIFIER_KEY[=ORIGIN]...",
    multiple=True,
    required=True,
    callback=_log_keys,
    help="A ledger's key, from GET /v1/ledger/key. Give as many as you witness. Add the origin if it is not the name.",
)
@click.argument("more_logs", metavar="", nargs=-1, callback=_log_keys)
@click.option(
    "--state",
    "folder",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Holds this witness's key, what it has cosigned, and any evidence.",
)
@click.option("--name", callback=_name, help="The name in a new witness's key.  [default: a random one]")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8100, show_default=True, help="0 takes any free port.")
def witness(
    logs: list[TrustedLog], more_logs: list[TrustedLog], folder: Path, name: str | None, host: str, port: int
) -> None:
    """Cosign other services' ledgers, refusing any whose history has changed. It needs no Redis.

    Prints its verifier key and its address: the line for a --witnesses file.
    """
    configure_logs()
    with ExitStack() as stack:
        try:
            folder = folder.expanduser()
            make_folder(folder)
            if not try_lock(stack.enter_context((folder / "witness.lock").open("a"))):
                raise Unusable(f"Another witness is using {folder}.")
            cosigner = Cosigner(WitnessFolder(folder, name), [*logs, *more_logs])
        except UnusableState as error:
            raise Unusable(str(error)) from None
        except OSError as error:
            raise Unusable(f"The folder {folder} cannot be used: {error.strerror}.") from None
        listening = stack.enter_context(listen(host, port))
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # uvicorn raises it again once it has stopped.
        click.echo(f"{cosigner.key.text} {address_of(listening).url}")
        if sys.stderr.isatty():  # Elsewhere stderr is the JSON log.
            notice("Give that line to the operator and to auditors. Ctrl-C stops the witness.")
        with suppress(KeyboardInterrupt):
            serve_witness(cosigner, listening)
