"""How `GET /v1/status` shows the lanes and the read models. What is late here fails `eonlog doctor` too."""

from typing import Any

from eonlog.events.redis.replicas import NotReplicated
from eonlog.projections.matches.views import timestamp
from eonlog.service.api.reply_schemas import FLAG, TEXT, TIME, WHOLE, component, or_null, record
from eonlog.service.metrics.lag import MOST_PROJECTION_LAG_SECONDS, MOST_QUEUE_LAG_SECONDS, Lag

_SECONDS = {"type": "number"}
_OLDEST = {"description": "For how long its oldest unclaimed match has been due. Null if it takes no matches"}
LANE = component(
    "LaneStatus",
    record(
        {"lane": TEXT, "workers": WHOLE, "seen_at": or_null(TIME)}
        | {"lag_seconds": or_null(_SECONDS) | _OLDEST, "late": FLAG}
    ),
)
_OF_A_PLUG_IN = {
    "error": or_null(TEXT) | {"description": "Why a plug-in's read model has stopped. It then counts as late"},
    "building": FLAG,
    "unread_logs": WHOLE,
}
READ_MODEL = component("ReadModelStatus", record({"name": TEXT, "lag_seconds": _SECONDS, "late": FLAG}, _OF_A_PLUG_IN))


def describe_lanes(lag: Lag) -> list[dict[str, Any]]:
    """Every lane, whether or not it has a worker."""
    seen, waits = lag.heartbeats.last_seen(), lag.of_queues()
    return [
        {"lane": lane, "workers": workers, "seen_at": timestamp(seen.get(lane))}
        | {"lag_seconds": waits.get(lane), "late": waits.get(lane, 0) > MOST_QUEUE_LAG_SECONDS}
        for lane, workers in lag.workers_by_lane().items()
    ]


def describe_read_models(lag: Lag) -> list[dict[str, Any]]:
    try:
        lags, plug_ins = lag.of_projections(), lag.plug_ins.health()
    except NotReplicated:  # The rest of the status must show while a replica is away.
        return []
    described: dict[str, dict[str, Any]] = {
        name: {"name": name, "lag_seconds": seconds, "late": seconds > MOST_PROJECTION_LAG_SECONDS}
        for name, seconds in lags.items()
    }
    for name, health in plug_ins.items():
        described[name] |= health._asdict() | ({"late": True} if health.error else {})
    return list(described.values())
