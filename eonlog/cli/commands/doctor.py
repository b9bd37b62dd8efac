"""`eonlog doctor`."""

import sys
from collections.abc import Iterator
from dataclasses import replace

import click
from redis.exceptions import RedisError

from eonlog.cli.checkup import Finding, Level
from eonlog.cli.checkup.backups import examine_backup_setting
from eonlog.cli.checkup.folders import examine_data_folder
from eonlog.cli.checkup.installation import examine_archive_setting, examine_queue, examine_service
from eonlog.cli.checkup.servers import examine_servers
from eonlog.cli.checkup.sign_in import examine_provider
from eonlog.cli.options import backup_to_option, data_loss_option, provider_options, queue_option, store_options
from eonlog.cli.store import reach_existing_redis
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import connect
from eonlog.events.signing.keyring import KeyringError
from eonlog.logs import without_secrets
from eonlog.output import json_option, plain, print_json
from eonlog.service.wiring import Service
from eonlog.settings import Settings

_RETIRED = "`eonlog backup --final` has retired it, so it serves no more. Restore that backup into an empty store."
_COLOURS = {Level.OK: "green", Level.WARNING: "yellow", Level.FAILED: "red"}


@click.command()
@json_option
@backup_to_option
@provider_options
@queue_option
@data_loss_option
@store_options
def doctor(settings: Settings, as_json: bool) -> None:
    """Check Redis, the keys, the workers, their lag and the backup. Exits with 1 if a check fails."""
    with reach_existing_redis(settings) as (reachable, _):
        findings = [*examine_data_folder(settings), *_examine(reachable), *examine_provider(settings)]
    findings = [replace(each, detail=plain(without_secrets(each.detail))) for each in findings]
    checks = [
        {"name": f.name, "ok": f.level is not Level.FAILED, "level": f.level, "detail": f.detail} for f in findings
    ]
    is_well = all(check["ok"] for check in checks)
    if as_json:
        print_json({"ok": is_well, "checks": checks})
    else:
        for each in findings:
            level = click.style(f"{each.level:<8}", fg=_COLOURS[each.level])
            click.echo(f"{level} {each.name:<15} {each.detail}")
    sys.exit(0 if is_well else 1)


def _examine(settings: Settings) -> Iterator[Finding]:
    try:
        redis = connect(settings.redis or "")
        yield from examine_servers(redis, settings)
        yield examine_queue(settings)
        yield examine_archive_setting(settings)
        yield from examine_backup_setting(settings)
        if redis.exists(redis_keys.RETIRED):
            yield Finding("store", Level.FAILED, _RETIRED)
        elif redis.exists(redis_keys.RESTORING):
            yield Finding("store", Level.FAILED, "A restore into it has not finished. Wait for it, or run it again.")
        elif redis.exists(redis_keys.INSTALLATION):
            yield from examine_service(Service(settings, redis))
        else:  # Opening the service would tie this store to a keyring.
            yield Finding("keys", Level.WARNING, "Eonlog has never run on this Redis, so it has no keys or workers.")
    except KeyringError as error:
        yield Finding("keys", Level.FAILED, str(error))
    except RedisError as error:
        yield Finding("redis", Level.FAILED, f"Redis cannot be used: {error}")
