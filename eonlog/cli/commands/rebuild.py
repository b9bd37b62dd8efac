"""`eonlog rebuild`."""

import sys
from dataclasses import asdict

import click

from eonlog.cli.options import queue_option, store_options
from eonlog.cli.store import open_existing
from eonlog.events.redis.connection import connect_queue
from eonlog.events.redis.redis_keys import is_match
from eonlog.logs import configure_logs
from eonlog.output import Unusable, json_option, plain, print_json, progress
from eonlog.service.lanes import ARCHIVE_LANE, queue_for
from eonlog.service.wiring import Service
from eonlog.settings import Settings
from eonlog.workers import jobs

_RESULT_KEPT_SECONDS = 7 * 24 * 3600


@click.command()
@click.option("--background", is_flag=True, help="Give it to the workers as an RQ job, and print the job's id.")
@json_option
@queue_option
@store_options
def rebuild(settings: Settings, background: bool, as_json: bool) -> None:
    """Make the read models and the workers' schedule again from the logs. The service may keep running."""
    configure_logs()
    with open_existing(settings) as service:
        if background:
            job_id = _enqueue(service)
            print_json({"job": job_id}) if as_json else click.echo(f"The workers have it as the job {job_id}.")
            return
        report = service.rebuilder.rebuild(progress)
    if as_json:
        print_json(asdict(report))
    else:
        read = max(0, report.matches - sum(map(is_match, report.unreadable)))
        click.echo(f"Rebuilt from {read} of {report.matches} matches: {', '.join(report.rebuilt)}.")
        for name, cause in (report.unreadable | report.failed).items():
            click.echo(plain(f"{name}: {cause}"))
    sys.exit(1 if report.unreadable or report.failed else 0)


def _enqueue(service: Service) -> str:
    if not service.lag.workers_by_lane().get(ARCHIVE_LANE):
        raise Unusable("No worker is alive to take the job. Run `eonlog worker`, or leave out --background.")
    queue = queue_for(ARCHIVE_LANE, connect_queue(service.settings.redis or "", service.settings.queue_redis))
    job = queue.enqueue_call(jobs.rebuild, timeout=-1, result_ttl=_RESULT_KEPT_SECONDS, description="rebuild")
    return str(job.id)
