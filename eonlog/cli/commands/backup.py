"""`eonlog backup` and `eonlog restore`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import click

from eonlog.cli.options import store_options
from eonlog.cli.store import open_existing, reach_redis
from eonlog.events.redis.connection import connect
from eonlog.events.signing.keyring import Keyring, KeyringError
from eonlog.events.store.archive import ArchiveUnavailable
from eonlog.logs import configure_logs
from eonlog.output import Unusable, json_option, plain, print_json, progress
from eonlog.runtime.locks import try_lock
from eonlog.service.admin.backups.folder import MATCHES, BackupFolder, BadBackup
from eonlog.service.admin.backups.restoring import require_empty
from eonlog.service.admin.migrations import migrate
from eonlog.service.wiring import Service
from eonlog.settings import Settings

_folder_argument = click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))


@click.command()
@_folder_argument
@json_option
@store_options
def backup(settings: Settings, folder: Path, as_json: bool) -> None:
    """Copy all that cannot be rebuilt into a new folder. The service may keep running."""
    configure_logs()
    with open_existing(settings) as service, _plain_errors(), progress("backup", service.store.count()) as advance:
        manifest = service.backup_maker.make(BackupFolder(folder), is_served=_is_served(settings), advance=advance)
    matches, accounts = manifest.parts[MATCHES].lines, manifest.parts["accounts"].lines
    if as_json:
        counts = {"matches": matches, "archived": manifest.archived, "accounts": accounts}
        print_json(counts | {"stopped": manifest.stopped, "left_out": manifest.left_out, "damaged": manifest.damaged})
    else:
        state = "stopped" if manifest.stopped else "running"
        click.echo(
            f"Backed up a {state} service. Matches: {matches} ({manifest.archived} archived). Accounts: {accounts}."
        )
        click.echo(plain(f"A restore also needs the keyring, {settings.keyring_path}, which no backup holds."))
        for match_id, cause in manifest.left_out.items():
            click.echo(plain(f"{match_id} is left out: {cause}"))
        for name, cause in manifest.damaged.items():
            click.echo(plain(f"{name} is copied, but is damaged: {cause}"))
    sys.exit(1 if manifest.left_out or manifest.damaged else 0)


@click.command()
@_folder_argument
@click.option("--new-origin", is_flag=True, help="The service ran on after this backup of it stopped.")
@json_option
@store_options
def restore(settings: Settings, folder: Path, new_origin: bool, as_json: bool) -> None:
    """Put a backup into an empty store, of any kind. It needs the service's keyring."""
    configure_logs()
    if not settings.keyring_path.exists():
        raise Unusable(f"A restore needs the service's keyring. Copy it to {settings.keyring_path}, or pass --keyring.")
    if not settings.redis and _is_served(settings):
        raise Unusable(f"A service is running in {settings.data_folder}. Restore into an empty data folder.")
    with _plain_errors():
        manifest = BackupFolder(folder).check(Keyring(settings.keyring_path))
    unreadable: dict[str, str] = {}
    with reach_redis(settings) as (reachable, _), _plain_errors():
        redis = connect(reachable.redis or "", min_replicas=settings.min_replicas)
        require_empty(redis, manifest)
        service = Service(reachable, redis)
        migrate(redis)
        with progress("restore", manifest.parts[MATCHES].lines) as advance:

            def rebuild() -> None:
                report = service.rebuilder.rebuild(progress)
                unreadable.update(report.unreadable | report.failed)

            done = service.backup_restorer.restore(
                BackupFolder(folder), manifest, rebuild=rebuild, new_origin=new_origin, advance=advance
            )
    unreadable |= manifest.left_out | manifest.damaged
    if as_json:
        print_json(asdict(done) | {"unreadable": unreadable})
    else:
        click.echo(f"Restored. Matches: {done.matches} ({done.archived} archived). Accounts: {done.accounts}.")
        if done.new_origin:
            click.echo(f"Unfinished matches, which are now unrated: {done.unfinished}.")
            click.echo(f"The ledger has a new origin. Auditors need `eonlog audit --accept-origin {done.new_origin}`.")
        for match_id, cause in unreadable.items():
            click.echo(plain(f"{match_id}: {cause}"))
    sys.exit(1 if unreadable else 0)


def _is_served(settings: Settings) -> bool:
    try:
        with (settings.data_folder / "serve.lock").open() as lock:
            return not try_lock(lock)
    except OSError:
        return False


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (BadBackup, ArchiveUnavailable, KeyringError) as error:
        raise Unusable(str(error)) from None
    except OSError as error:
        raise Unusable(f"{error.filename or 'The backup'} cannot be used: {error.strerror}.") from None
