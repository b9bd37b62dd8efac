"""`eonlog backup` and `eonlog restore`."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from datetime import datetime

import click
from redis.exceptions import RedisError

from eonlog.cli.options import backup_days_option, store_options
from eonlog.cli.store import open_existing, reach_redis
from eonlog.cli.times import read_time
from eonlog.events.redis.connection import connect
from eonlog.events.signing.keyring import Keyring, KeyringError
from eonlog.events.store.places import Unavailable
from eonlog.logs import configure_logs, without_secrets
from eonlog.output import Unusable, json_option, notice, plain, print_json, progress
from eonlog.projections.matches.views import timestamp
from eonlog.runtime.locks import try_lock
from eonlog.service.admin.backups.cuts import DamagedBackup, Header
from eonlog.service.admin.backups.files import ARCHIVE, Backup
from eonlog.service.admin.backups.pruning import prune
from eonlog.service.admin.backups.reading import choose
from eonlog.service.admin.backups.restoring import require_empty
from eonlog.service.admin.backups.rows import BadBackup
from eonlog.service.admin.backups.turns import CUT, CUT_EVERY_SECONDS, Turn
from eonlog.service.admin.migrations import migrate
from eonlog.service.wiring import Service
from eonlog.settings import Settings

_location_argument = click.argument("location", metavar="DIR|URL")


@click.command()
@_location_argument
@click.option("--final", is_flag=True, help="Retire this store, so that a restore can keep the ledger's origin.")
@click.option("--whole", is_flag=True, help="Copy everything again, which mends a damaged backup.")
@backup_days_option
@json_option
@store_options
def backup(settings: Settings, location: str, final: bool, whole: bool, as_json: bool) -> None:
    """Make a backup, or bring the one that is there up to date. The service may keep running."""
    configure_logs()
    with open_existing(settings, even_if_retired=True) as service, _plain_errors():
        is_stopped = not _is_running(settings, service)
        if final and not is_stopped:
            raise Unusable("The service is running. Stop it on every host, wait 5 seconds, and run this again.")
        target = Backup(location, service.keyring)
        try:
            made = _back_up(service, target, final, whole)
        except (BadBackup, Unavailable) as error:
            with suppress(RedisError):
                service.backup_status.failed(location, str(error), automatic=False)
            raise
        faults = made.left_out | made.damaged
        with suppress(RedisError):
            service.backup_status.succeeded(location, made.at, automatic=False, faults=len(faults))
    if as_json:
        shown = ("matches", "archived", "accounts", "final", "left_out", "damaged")
        print_json({"at": timestamp(made.at), "stopped": is_stopped} | {name: getattr(made, name) for name in shown})
    else:
        click.echo(plain(f"The backup at {target.name} has everything up to {timestamp(made.at)}."))
        click.echo(_counts(made.matches, made.archived, made.accounts))
        if made.final:
            click.echo("This store is retired. One restore of this backup keeps the ledger's origin.")
        click.echo(plain(f"A restore also needs the keyring, {settings.keyring_path}, which no backup holds."))
        for name, cause in made.left_out.items():
            click.echo(plain(f"{name} is left out: {cause}"))
        for name, cause in made.damaged.items():
            click.echo(plain(f"{name} is copied, but is damaged: {cause}"))
    sys.exit(1 if faults else 0)


def _back_up(service: Service, target: Backup, final: bool, whole: bool) -> Header:
    maker, turn = service.backup_maker, Turn(service.redis, target, CUT)

    def update(whole: bool) -> Header:
        turn.take(CUT_EVERY_SECONDS)
        with turn.kept(CUT_EVERY_SECONDS), progress("Copying logs", None) as advance:
            return maker.update(target, days=service.settings.backup_days, whole=whole, advance=advance)

    if final:
        maker.require_unretired_but_for(target)
    made = update(whole)
    try:
        prune(target, service.now())
    except DamagedBackup as damage:
        notice(plain(f"{damage} So everything is copied again."))
        made = update(whole=True)
        prune(target, service.now())
    if final:  # Only now that the target is known to work.
        maker.retire_for(target)
        service.revocations.open()  # This folder will not see what the next store revokes.
        made = update(whole=False)
    return made


@click.command()
@_location_argument
@click.option("--until", metavar="TIME", callback=read_time, help="Go back to this time, such as 2027-01-31T18:00:00Z.")
@click.option("--check", is_flag=True, help="Only prove that it restores, in a Redis that is then thrown away.")
@click.option("--new-origin", is_flag=True, help="Start a new ledger origin, even if the backup is final.")
@json_option
@store_options
def restore(
    settings: Settings, location: str, until: datetime | None, check: bool, new_origin: bool, as_json: bool
) -> None:
    """Put a backup into an empty store, of any kind. It needs the service's keyring."""
    configure_logs()
    if not settings.keyring_path.exists():
        raise Unusable(f"A restore needs the service's keyring. Copy it to {settings.keyring_path}, or pass --keyring.")
    if not (check or settings.redis) and _is_served(settings):
        raise Unusable(f"A service is running in {settings.data_folder}. Restore into an empty data folder.")
    with _plain_errors():
        source = Backup(location, Keyring(settings.keyring_path))
        chosen = choose(source, round(until.timestamp() * 1000) if until else None, progress)
    unreadable = chosen.cut.left_out | chosen.cut.damaged
    with ExitStack() as stack, _plain_errors():
        if check:
            scratch, files = stack.enter_context(tempfile.TemporaryDirectory()), f"{source.place.location}/{ARCHIVE}"
            settings = Settings(data=scratch, keyring=str(settings.keyring_path), archive=files)
        reachable, _ = stack.enter_context(reach_redis(settings))
        redis = connect(reachable.redis or "", min_replicas=reachable.min_replicas)
        require_empty(redis, chosen)
        service = Service(reachable, redis)
        migrate(redis)

        def rebuild() -> None:
            report = service.rebuilder.rebuild(progress)
            unreadable.update(report.unreadable | report.failed)

        may_keep_origin = not (check or new_origin or until)
        done = service.backup_restorer.restore(
            chosen,
            rebuild=rebuild,
            may_keep_origin=may_keep_origin,
            copies_archive=not check,
            progress=progress,
        )
    at, counts = timestamp(chosen.cut.at), _counts(done.matches, done.archived, done.accounts)
    if as_json:
        untried = {"new_origin": None, "revocations": None} if check else {}
        print_json(asdict(done) | untried | {"at": at, "unreadable": unreadable})
    elif check:
        click.echo(f"The backup restores, to {at}. {counts}")
    else:
        click.echo(f"Restored to {at}. {counts}")
        if done.new_origin:
            if chosen.cut.final and may_keep_origin:
                click.echo("The backup is final, but it has been restored before, or could not be marked as restored.")
            click.echo(f"Unfinished matches, which are now unrated: {done.unfinished}.")
            click.echo(f"The ledger has a new origin. Auditors need `eonlog audit --accept-origin {done.new_origin}`.")
        click.echo("\n".join(done.revocations.sentences()))
    for name, cause in {} if as_json else unreadable.items():
        click.echo(plain(f"{name}: {cause}"))
    sys.exit(1 if unreadable else 0)


def _counts(matches: int, archived: int, accounts: int) -> str:
    return f"Matches: {matches} ({archived} archived). Accounts: {accounts}."


def _is_running(settings: Settings, service: Service) -> bool:
    now, pulse = service.now(), service.uptime.look()
    has_api = pulse.seen_at is not None and not pulse.is_silent(now)
    return _is_served(settings) or has_api or bool(service.heartbeats.alive(now))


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
    except (BadBackup, Unavailable, KeyringError) as error:
        raise Unusable(without_secrets(str(error))) from None
    except OSError as error:
        raise Unusable(f"{error.filename or 'The temporary folder'} cannot be used: {error.strerror}.") from None
