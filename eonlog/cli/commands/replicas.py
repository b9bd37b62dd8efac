"""`eonlog replicas`."""

import click

from eonlog.cli.options import store_options
from eonlog.cli.store import reach_redis
from eonlog.events.redis.connection import connect
from eonlog.events.redis.replica_counts import ReplicaCount
from eonlog.events.redis.servers import forget_replicas, server_reports
from eonlog.output import Unusable, json_option, plain, print_json
from eonlog.settings import Settings


@click.group()
def replicas() -> None:
    """Look after the replicas that each write waits for."""


@replicas.command()
@json_option
@store_options
def forget(settings: Settings, as_json: bool) -> None:
    """Stop waiting for replicas that are gone for good. Any that is online, now or later, is still waited for."""
    if not settings.redis:
        raise Unusable("The private Redis has no replicas. Pass the service's --redis.")
    with reach_redis(settings), connect(settings.redis) as redis:
        forget_replicas(redis)
        online = {each.name: ReplicaCount.from_info(each.facts).online for each in server_reports(redis, "replication")}
    if as_json:
        print_json({"online": online})
        return
    for name, count in online.items():
        click.echo(
            plain(f"{name}: writes now wait for {f'the {count} that it has online' if count else 'no replica'}.")
        )
    if any(online.values()):
        click.echo("One that hangs counts as online until its primary's repl-timeout, or `CLIENT KILL TYPE replica`.")
