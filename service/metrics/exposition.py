"""The text that Prometheus reads."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from itertools import accumulate

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from redis.exceptions import RedisError, ResponseError

from eonlog.events.ledger.witnessing.store import Answer, CosignatureStore
from eonlog.events.redis.replicas import NotReplicated
from eonlog.events.redis.servers import server_reports
from eonlog.events.signing.keyring import KeyringError
from eonlog.events.store.damage import Damage
from eonlog.events.store.schedule import MATCH_LANES
from eonlog.events.store.streams import Store
from eonlog.referee.event_types import LogKind
from eonlog.rehearsal.verdicts import State, Verdicts
from eonlog.service.metrics.catalogue import COUNTERS, GAUGES, HISTOGRAMS
from eonlog.service.metrics.counting import BUCKET_NAMES, MICROSECONDS, Metrics, Series, open_streams, totals
from eonlog.service.metrics.lag import Lag

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_VERSION = version("eonlog")


@dataclass(frozen=True)
class _Collected:
    families: list[Metric]

    def collect(self) -> list[Metric]:
        return self.families


def exposition(
    metrics: Metrics,
    store: Store,
    lag: Lag,
    rehearse: Callable[[], None],
    cosignatures: CosignatureStore,
    rehearsals: Verdicts,
    backup: Callable[[], Mapping[str, float]],
) -> bytes:
    """The metrics as text, the same from every process. While Redis is down, it has only `store_up` and the version."""
    try:
        with suppress(ResponseError):  # A Redis that is full can still be read.
            metrics.flush()
        families = [*_counted(totals(store.redis)), *_measured(store, lag), _writable(rehearse)]
        families += _witnesses(cosignatures, lag.now())
        families.append(_gauge("failed_rehearsals", sum(each.state is State.FAILED for each in rehearsals.all())))
        families += (_gauge(f"backup_{name}", value) for name, value in backup().items())
    except RedisError:
        families = []
    up = _gauge("store_up", bool(families))
    build = _gauges("build_info", {_VERSION: 1})
    return generate_latest(_Collected([up, build, *families]))


def _writable(rehearse: Callable[[], None]) -> Metric:
    is_writable = False
    with suppress(ResponseError, NotReplicated, KeyringError):
        rehearse()
        is_writable = True
    return _gauge("store_writable", is_writable)


def _counted(counts: Mapping[Series, int]) -> Iterator[Metric]:
    for name, (about, labels) in COUNTERS.items():
        counter = CounterMetricFamily(f"eonlog_{name}", about, labels=labels)
        found = sorted(series for series in counts if series[0] == name) if labels else [(name,)]
        for series in found:
            counter.add_metric(series[1:], counts.get(series, 0))
        yield counter
    for name, (about, labels) in HISTOGRAMS.items():
        histogram = HistogramMetricFamily(f"eonlog_{name}", about, labels=labels)
        for value in sorted({series[1] for series in counts if series[0] == name}):
            running = accumulate(counts.get((name, value, bucket), 0) for bucket in BUCKET_NAMES)
            seconds = counts.get((name, value, MICROSECONDS), 0) / 1e6
            histogram.add_metric([value], list(zip(BUCKET_NAMES, running, strict=True)), seconds)
        yield histogram


def _measured(store: Store, lag: Lag) -> Iterator[Metric]:
    now = lag.now()
    backlog = {lane: lag.schedule.backlog(lane, now) for lane in MATCH_LANES}
    yield _gauge("matches", store.count())
    stuck = lag.schedule.stuck().values()
    yield _gauge("stuck_matches", len(stuck))
    yield _gauge("held_matches", sum("held" in each for each in stuck))
    damaged = [LogKind.of(stream) for stream in Damage(store.redis).found()]
    yield _gauge("damaged_matches", len(damaged))
    yield _gauges("damaged_logs", {kind.value: damaged.count(kind) for kind in LogKind})
    yield _gauge("streams", open_streams(store.redis, now))
    yield _gauges("workers", lag.workers_by_lane())
    yield _gauges("queue_backlog", backlog)
    yield _gauges("queue_lag_seconds", lag.of_queues())
    yield _gauges("projection_lag_seconds", lag.of_projections())
    stopped = {name: bool(health.error) for name, health in lag.plug_ins.health().items()}
    yield _gauge("stopped_projections", sum(stopped.values()))
    yield _gauges("projection_stopped", stopped)
    memories = {report.name: report.facts for report in server_reports(store.redis, "memory")}
    for name, fact in (("redis_memory_used_bytes", "used_memory"), ("redis_memory_limit_bytes", "maxmemory")):
        yield _gauges(name, {each: facts[fact] for each, facts in memories.items() if fact in facts})


def _witnesses(cosignatures: CosignatureStore, now: int) -> Iterator[Metric]:
    # By name and key id, since two keys may share a name.
    standings = {"+".join(key.split("+")[:2]): each for key, each in cosignatures.standings().items()}
    up = {name: each.answer is Answer.COSIGNED for name, each in standings.items()}
    ages = {name: (now - each.cosigned_at) / 1000 for name, each in standings.items() if each.cosigned_at}
    yield _gauge("witnesses_failing", len(up) - sum(up.values()))
    yield _gauges("witness_up", up)
    yield _gauges("witness_cosignature_age_seconds", ages)


def _gauge(name: str, value: float) -> Metric:
    return GaugeMetricFamily(f"eonlog_{name}", GAUGES[name].about, value)


def _gauges(name: str, values: Mapping[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"eonlog_{name}", GAUGES[name].about, labels=GAUGES[name].labels)
    for each, value in values.items():
        gauge.add_metric([each], value)
    return gauge
