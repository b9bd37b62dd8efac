"""`eonlog audit`."""

import re
import sys
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import msgspec

from eonlog.auditor.audit import Audit
from eonlog.auditor.keeping import KeptLogs
from eonlog.auditor.state import LoggedRuling, State, UnusableState, load_state, save_state
from eonlog.auditor.witnessed import WitnessCheck
from eonlog.cli.remote import open_client
from eonlog.cli.reports.auditing import audit_page, ruling_words
from eonlog.cli.reports.looks import WHAT_IS_COVERED, look_line
from eonlog.cli.reports.page import html_option, write_page
from eonlog.cli.witnesses import quorum_of, quorum_option, witnesses_option
from eonlog.client import DEFAULT_URL
from eonlog.events.ledger.checkpoints import read_checkpoint
from eonlog.files import make_folder
from eonlog.output import Unusable, json_option, notice, plain, print_json, progress
from eonlog.projections.matches.views import timestamp
from eonlog.runtime.locks import try_lock
from eonlog.settings import default_data_folder

_RETRY_SECONDS = 70
"""Long enough to sit out a rate limit's minute."""


def _public_key(_: click.Context, __: click.Parameter, given: str | None) -> str | None:
    if given is None:
        return None
    if not re.fullmatch(r"[A-Za-z0-9+/]{43}=", given.strip()):
        raise click.BadParameter("Give a public key in base64, as GET /v1/keys lists it.")
    return b64encode(b64decode(given)).decode()


@click.command()
@click.option("--url", default=DEFAULT_URL, show_default=True, help="The service's address.")
@click.option("--token", required=True, help="An auditor's or an operator's.")
@click.option(
    "--state",
    "state_file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file of what earlier runs saw.  [default: one for each URL in ~/.local/share/eonlog/audits]",
)
@click.option("--key", metavar="BASE64", callback=_public_key, help="The service's first public key, to pin it.")
@click.option(
    "--wait",
    type=click.IntRange(0),
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="How long a finished match may take to reach the ledger, and witnesses to cosign that.",
)
@click.option(
    "--recheck",
    type=click.IntRange(0),
    default=100,
    show_default=True,
    metavar="N",
    help="Also verify this many older matches again, in turn.",
)
@click.option("--all", "everything", is_flag=True, help="Read everything, and verify every match, again.")
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="A folder in which to save each finished match.",
)
@click.option("--accept-origin", metavar="ORIGIN", help="Accept this new ledger, and its losses, after a restore.")
@click.option("--acknowledge", is_flag=True, help="Stop failing on the faults that earlier runs reported.")
@html_option
@witnesses_option
@quorum_option
@click.option(
    "--cosigned-within",
    type=click.IntRange(1),
    default=3600,
    show_default=True,
    metavar="SECONDS",
    help="How old a witness's cosignature may be.",
)
@json_option
def audit(
    url: str,
    token: str,
    state_file: Path | None,
    key: str | None,
    wait: int,
    recheck: int,
    everything: bool,
    keep: Path | None,
    accept_origin: str | None,
    acknowledge: bool,
    html_file: Path | None,
    witnesses: str | None,
    quorum: int | None,
    cosigned_within: int,
    as_json: bool,
) -> None:
    """Verify the matches that finished since the last run, and hold the service to what it signed then.

    Exits 1 on any fault, and on every later run until it is acknowledged; 2 if the audit could not be completed.
    """
    path = (state_file or _default_state_file(url)).expanduser().resolve()
    run, obstacles = None, []
    vouching = WitnessCheck(wanted, cosigned_within) if (wanted := quorum_of(witnesses, quorum)) else None
    kept = KeptLogs(keep.expanduser()) if keep else None
    with _held(path) as state:
        if key and state.keys and key not in state.keys:
            raise Unusable(f"{path} trusts other keys than --key. For another service, name another --state.")
        state.keys = state.keys or ([key] if key else [])
        for fault in state.faults if acknowledge else ():
            fault.acknowledged = True
        try:
            with open_client(url, token, retry_for=_RETRY_SECONDS) as client:
                run = Audit(
                    client, None, state, wait, accept_origin, everything=everything, kept=kept, witnesses=vouching
                )
                with progress("Reading the ledger", None):
                    is_sound = run.check_ledger()
                if is_sound:
                    save_state(path, state)
                    _check_matches(run, None if everything else recheck)
        except Unusable as error:
            obstacles.append(error.message)
    report = _report(path, state, run, obstacles)
    if as_json:
        print_json(report)
    else:
        _print(report, [_described(each) for each in run.new_rulings] if run else [])
    for obstacle in report["incomplete"]:
        notice(plain(f"Error: {obstacle}"))
    if html_file:
        acknowledged = len(state.faults) - len(state.open_faults)
        write_page(html_file, audit_page(report, url, run.completed if run else (), acknowledged))
    sys.exit(1 if report["faults"] else 2 if report["incomplete"] else 0)


def _check_matches(run: Audit, recheck: int | None) -> None:
    due = run.due(recheck)
    with progress("Verifying", len(due)) as advance:
        run.check_matches(due, advance)


def _default_state_file(url: str) -> Path:
    name = re.sub(r"[^a-z0-9.]+", "-", url.lower().rpartition("@")[2].rpartition("://")[2]).strip("-.")
    return Path(default_data_folder()) / "audits" / f"{name[:200]}.json"


@contextmanager
def _held(path: Path) -> Iterator[State]:
    """The state, which no other run may use meanwhile. It is saved however the run ends."""
    try:
        make_folder(path.parent)
        with path.with_name(f".{path.name}.lock").open("a") as lock:
            if not try_lock(lock):
                raise Unusable(f"Another audit is using {path}.")
            state = load_state(path)
            try:
                yield state
            finally:
                if state.checkpoint or state.faults:
                    save_state(path, state)
    except UnusableState as error:
        raise Unusable(str(error)) from None
    except OSError as error:
        raise Unusable(f"The state file {path} cannot be used: {error}.") from None


def _report(path: Path, state: State, run: Audit | None, obstacles: list[str]) -> dict[str, Any]:
    checkpoint = read_checkpoint(state.checkpoint) if state.checkpoint else None
    incomplete = [*(run.unchecked if run else ()), *obstacles]
    return {
        "ok": not state.open_faults and not incomplete,
        "origin": checkpoint and checkpoint.origin,
        "size": checkpoint and checkpoint.size,
        "verified": run.verified if run else 0,
        "rechecked": run.rechecked if run else 0,
        "kept": run.kept.added if run and run.kept else 0,
        "faults": msgspec.to_builtins(state.open_faults),
        "looks": run.looks.listed if run else [],
        "notices": run.notices if run else [],
        "rewinds": [
            {"seq": seq, "kind": "rewind", "at": timestamp(each.at), **msgspec.to_builtins(each.data)}
            for seq, each in (run.rewinds.items() if run else ())
        ],
        "rulings": [_described(each) for each in state.rulings or ()],
        "incomplete": incomplete,
        "state": str(path),
    }


def _described(logged: LoggedRuling) -> dict[str, Any]:
    return {"match": logged.match, "seq": logged.seq, "account": logged.account, **msgspec.to_builtins(logged.ruling)}


def _print(report: dict[str, Any], new_rulings: list[dict[str, Any]]) -> None:
    for line in report["notices"]:
        click.echo(plain(line))
    for look in report["looks"]:
        click.echo(plain(f"LOOK {look_line(look)}"))
    if report["looks"]:
        click.echo(WHAT_IS_COVERED)
    for each in (*report["rewinds"], *new_rulings):
        click.echo(
            plain("Ruling on {match} by {account} at {at}: {0}. Reason: {reason}".format(ruling_words(each), **each))
        )
    if report["rulings"]:
        click.echo(f"Rulings on results: {len(new_rulings)} new, {len(report['rulings'])} in all.")
    if report["kept"]:
        click.echo(f"Logs newly kept: {report['kept']}.")
    for fault in report["faults"]:
        click.echo(plain("FAULT {check} (found {found_at}): {detail}".format(**fault)))
    if any(fault["check"] != "origin" for fault in report["faults"]):
        click.echo(plain(f"Faults stay in {report['state']}, and fail every run, until you pass --acknowledge."))
    elif report["ok"]:
        click.echo(
            "No fault. Matches verified: {verified} new, {rechecked} again. In the ledger: {size}.".format(**report)
        )
