"""`eonlog serve` and `eonlog worker`."""

import http.client
import os
import select
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import TypeAlias

import click
import structlog

from eonlog.cli.checkup import Level
from eonlog.cli.checkup.backups import examine_backup_setting
from eonlog.cli.checkup.folders import examine_data_folder
from eonlog.cli.checkup.installation import examine_archive_setting, examine_queue
from eonlog.cli.checkup.servers import examine_servers
from eonlog.cli.listening import address_of, listen
from eonlog.cli.options import (
    archive_after_option,
    backup_days_option,
    backup_to_option,
    data_loss_option,
    provider_options,
    queue_option,
    store_options,
)
from eonlog.cli.store import reach_redis, service_for
from eonlog.cli.witnesses import witnesses_in, witnesses_option
from eonlog.events.redis.connection import connect
from eonlog.logs import configure_logs, without_secrets
from eonlog.output import Unusable, notice, plain
from eonlog.projections.plug_ins.installed import installed_read_models
from eonlog.runtime.cores import share_cores
from eonlog.runtime.disks import full_disk, is_full
from eonlog.runtime.locks import try_lock
from eonlog.runtime.private_redis import folder_trouble, make_private_folder
from eonlog.runtime.supervisor import Child, supervise
from eonlog.service.api.server import run_api
from eonlog.service.lanes import PROCESSES
from eonlog.settings import Settings
from eonlog.tracing import starting as traces
from eonlog.workers.plug_ins import run_plug_ins
from eonlog.workers.process import run_lanes

log = structlog.get_logger()

_MENDED_WHILE_RUNNING = ("saving", "memory", "replicas", "disk")

_Program: TypeAlias = tuple[str, Callable[[Settings], None]]
_webhook_option = click.option(
    "--webhook-allow", metavar="NETWORKS", help="Private networks that webhooks may reach, separated by commas."
)
_feed_option = click.option(
    "--feed-days",
    type=float,
    help="How many days a cursor of the feed lasts. Give every process the same.  [default: 7]",
)


@click.command()
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option(
    "--port", type=click.IntRange(0, 65535), help="The port to listen on. 0 takes any free one.  [default: 8000]"
)
@click.option(
    "--processes",
    type=click.IntRange(1, 256),
    help="How many processes serve the API.  [default: one less than the cores, from 1 to 4]",
)
@click.option("--no-workers", is_flag=True, help="Leave the workers to `eonlog worker`.")
@click.option(
    "--rate-limits", metavar="off|FACTOR", help="Multiply the rate limits by a factor, or turn them off.  [default: 1]"
)
@click.option(
    "--trusted-proxies",
    metavar="NETWORKS|none",
    help="Proxies whose X-Forwarded-For is believed, separated by commas.  [default: loopback]",
)
@click.option("--cors-origins", metavar="ORIGINS", help="Sites that may call the API, separated by commas, or *.")
@click.option(
    "--sign-up",
    metavar="open|invite|oidc",
    help="Who may sign up: anyone, those with an invitation, or the OpenID Connect provider's users.  [default: open]",
)
@provider_options
@click.option(
    "--oidc-secret", metavar="SECRET", help="The client's secret, if the provider needs one. Prefer EONLOG_OIDC_SECRET."
)
@click.option("--oidc-name", metavar="NAME", help="What the web table calls the provider.  [default: its host]")
@click.option("--access-log", is_flag=True, help="Log every request, not only those that fail.")
@_webhook_option
@witnesses_option
@archive_after_option
@backup_to_option
@backup_days_option
@_feed_option
@queue_option
@data_loss_option
@store_options
def serve(settings: Settings, no_workers: bool) -> None:
    """Run the whole service: the API, the workers and, without --redis, a private Redis."""
    # The variable is let pass, since the API and the workers commonly share one environment.
    if no_workers and click.get_current_context().params["backup_to"]:
        raise Unusable("The workers make the backup, so give --backup-to to `eonlog worker`, or drop --no-workers.")
    # The supervisor holds the socket, so that connections wait, and are not refused, while an API process restarts.
    with _only_serve_in(settings), listen(settings.host, settings.port) as listening:
        apis = [("api", partial(run_api, listening=listening))] * settings.processes
        (host, port), address = address_of(listening), address_of(listening).url
        path = "/healthz" if no_workers else "/readyz"
        _run(
            settings,
            [*apis, *([] if no_workers else _workers(listening))],
            _answers(host, port, path).__next__,
            address,
        )


@click.command()
@_webhook_option
@witnesses_option
@archive_after_option
@backup_to_option
@backup_days_option
@_feed_option
@queue_option
@data_loss_option
@store_options
def worker(settings: Settings) -> None:
    """Run the workers alone."""
    _run(settings, _workers(), lambda: True, None)


def _workers(*not_theirs: socket.socket) -> list[_Program]:
    def run(program: Callable[[Settings], None], settings: Settings) -> None:
        for each in not_theirs:
            each.close()
        program(settings)

    programs: list[_Program] = [(name, partial(run_lanes, lanes=lanes)) for name, lanes in PROCESSES.items()]
    programs += [("models", run_plug_ins)] if installed_read_models() else []
    return [(name, partial(run, program)) for name, program in programs]


def _run(settings: Settings, programs: list[_Program], is_up: Callable[[], bool], address: str | None) -> None:
    configure_logs()
    traces.check()
    if settings.witnesses_path:
        witnesses_in(settings.witnesses_path)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # So that a stop during start-up also stops Redis.
    cores = share_cores([name for name, _ in programs])
    with reach_redis(settings) as (reachable, private_redis):
        if private_redis and is_full(settings.data_folder):
            raise Unusable(full_disk(settings.data_folder))
        _check(reachable, runs_workers=any(name != "api" for name, _ in programs))
        children = [
            Child(name, traces.running(name)(partial(run, reachable)), cores.get(name)) for name, run in programs
        ]
        announced = False

        def each_round() -> None:
            nonlocal announced
            if private_redis:
                private_redis.keep_running()
            if not announced and (failing := next((child for child in children if child.keeps_failing), None)):
                raise Unusable(f"The {failing.name} process keeps dying, so the service cannot start. {failing.cause}")
            if not announced and is_up():
                announced = True
                click.echo(f"Eonlog is running at {address}" if address else "Eonlog's workers are running")
                if sys.stderr.isatty():  # Elsewhere stderr is the JSON log.
                    notice("Ctrl-C stops it.")

        supervise(children, each_round)


def _check(settings: Settings, runs_workers: bool) -> None:
    """Fail here, once and in plain words, rather than in every child."""
    with connect(settings.redis or "") as redis:
        findings = [*examine_servers(redis, settings), *examine_data_folder(settings)]
    if runs_workers:
        findings += examine_queue(settings), examine_archive_setting(settings), *examine_backup_setting(settings)
    for finding in findings:
        if finding.level is Level.FAILED and finding.name not in _MENDED_WHILE_RUNNING:
            raise Unusable(without_secrets(finding.detail))
    service = service_for(settings)
    if runs_workers and not settings.backup_to:
        service.backup_status.switched_off()
    for finding in findings:
        if finding.level is not Level.OK:
            log.warning("check_failed", check=finding.name, detail=finding.detail)
    for name, cause in service.games.broken.items():
        notice(plain(f"The game {name} failed to load, and is left out: {cause}"))


@contextmanager
def _only_serve_in(settings: Settings) -> Iterator[None]:
    make_private_folder(settings.data_folder)
    try:
        lock = (settings.data_folder / "serve.lock").open("a")
    except OSError as error:
        raise Unusable(folder_trouble(settings.data_folder, error)) from None
    os.register_at_fork(after_in_child=lock.close)  # Or children would hold it after this process was killed.
    with lock:
        if not try_lock(lock):
            raise Unusable(f"Another `eonlog serve` is using {settings.data_folder}. Stop it, or pass another --data.")
        yield


def _answers(host: str, port: int, path: str) -> Iterator[bool]:
    """Whether it has answered 200 yet. It asks once at a time: requests that were given up would pile up for good."""
    while True:
        with suppress(OSError, http.client.HTTPException), closing(http.client.HTTPConnection(host, port, 60)) as asked:
            asked.request("GET", path)
            while not select.select([asked.sock], [], [], 0)[0]:
                yield False
            if asked.getresponse().status == 200:
                break
        yield False
    yield True
