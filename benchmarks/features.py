"""Actions a second with every optional feature that works during play."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from benchmarks.installing import program_of
from benchmarks.rig import Figures, Plan, Rounds, drive, eonlog, peer, scratch
from benchmarks.throughput import play
from tests.support.plug_ins import install
from tests.support.processes import eventually
from tests.support.receiver import Receiver

_COUNTS_ENDINGS = """
    def fold(item, rows):
        if item.get("match") and item["event"]["type"] == "match_ended":
            rows[item["game"]] = rows.get(item["game"], 0) + 1
"""


@contextmanager
def _with_everything() -> Iterator[Any]:
    """A running backup, a plug-in's read model, and traces of one request in a hundred."""
    with scratch() as folder, Receiver() as collector:
        install(folder / "site", "endings", _COUNTS_ENDINGS, public=True)
        with eonlog(
            options=["--backup-to", folder / "backup"],
            PYTHONPATH=str(folder / "site"),
            OTEL_EXPORTER_OTLP_ENDPOINT=collector.url("", "127.0.0.1"),
            OTEL_TRACES_SAMPLER="parentbased_traceidratio",
            OTEL_TRACES_SAMPLER_ARG="0.01",
        ) as server:
            yield server
            with server.http() as http:
                eventually(lambda: http.get("/v1/read-models/endings").json()["items"])
        assert collector.received, "no trace was sent"


def all_on(plan: Plan) -> None:
    def ours(serving: Any) -> Figures:
        with serving as server:
            return play(server, plan)

    def theirs() -> Figures:
        with peer(durable=True) as (port, pid):
            return drive("peer", port, pid, plan.seconds)

    contenders = {
        "all on": lambda: ours(_with_everything()),
        "defaults": lambda: ours(eonlog()),
        plan.release: lambda: ours(eonlog(program=program_of(plan.release))),
        "FlatFile": theirs,
    }
    rounds = Rounds(plan.rounds, contenders)
    rounds.compare("actions/s", "all on", "defaults")
    rounds.compare("CPU ms", "all on", "defaults")
    for name in ("all on", "defaults"):
        rounds.compare("actions/s", name, plan.release, "at least 1.4")
        rounds.compare("actions/s", name, "FlatFile", "at least 2.2, on an optimised build of Python")
