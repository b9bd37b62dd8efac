"""Routes for probes, metrics and the operators' status report."""

from eonlog.events.store.schedule import CLOCK_LANE, MATCH_LANES
from eonlog.projections.matches.views import timestamp
from eonlog.referee.event_types import LogKind
from eonlog.service.accounts.records import Role
from eonlog.service.api.backup_status import BACKUP, describe_backup
from eonlog.service.api.lane_status import LANE, READ_MODEL, describe_lanes, describe_read_models
from eonlog.service.api.messages import Reply, Request, reply
from eonlog.service.api.problems import UNAVAILABLE, cause_of_outage, problem
from eonlog.service.api.rehearsal_status import REHEARSAL, describe_rehearsals
from eonlog.service.api.reply_schemas import FLAG, TEXT, TIME, WHOLE, component, list_of, map_of, or_null, record
from eonlog.service.api.routing import Limit, Routes
from eonlog.service.api.witness_status import WITNESS, describe_witnesses

routes = Routes("health", "Whether the service is well")

OK = component("Ok", record({"ok": FLAG}))
WORKER = component("Worker", record({"lane": TEXT, "name": TEXT, "seen_at": TIME}))
_HELD = {"description": "The rules raised. Nothing is tried until an operator resumes it, so `retry_at` is `since`"}
STUCK = component(
    "StuckMatch",
    record(
        {"match": TEXT, "lane": TEXT, "error": TEXT, "failures": WHOLE, "since": TIME, "retry_at": TIME},
        {"held": FLAG | _HELD, "game": TEXT, "during": TEXT, "seat": or_null(WHOLE), "seq": WHOLE},
    ),
)
_NAME = {"description": "The log's name: the id of a match or a tournament, or `operators`"}
DAMAGED = component(
    "DamagedMatch", record({"match": TEXT | _NAME, "kind": TEXT, "seq": WHOLE, "cause": TEXT, "since": TIME})
)
STATUS = component(
    "ServiceStatus",
    record(
        {
            "at": TIME,
            "matches": WHOLE,
            "workers": list_of(WORKER),
            "backlog": map_of(WHOLE),
            "stuck": list_of(STUCK),
            "damaged": list_of(DAMAGED),
            "broken_games": map_of(TEXT),
            "rehearsals": list_of(REHEARSAL),
            "witnesses": list_of(WITNESS),
            "backup": BACKUP,
            "lanes": list_of(LANE),
            "read_models": list_of(READ_MODEL),
            "unwritable": or_null(TEXT) | {"description": "Why an action could not be stored now. Null if it could"},
        }
    ),
)


@routes.route("GET", "/healthz", replies=OK, limit=Limit.NONE)
def check_health(request: Request) -> Reply:
    """200 while this process answers"""
    return reply({"ok": True})


@routes.route("GET", "/readyz", replies=OK, limit=Limit.NONE)
def check_readiness(request: Request) -> Reply:
    """200 if an action could be stored, and the clocks have a worker"""
    request.service.writer.rehearse()
    if not any(worker["lane"] == CLOCK_LANE for worker in request.service.heartbeats.alive(request.service.now())):
        return problem("unavailable", "No worker is alive. Start one with `eonlog worker`.")
    return reply({"ok": True})


@routes.route("GET", "/metrics", replies=TEXT, content_type="text/plain")
def get_metrics(request: Request) -> Reply:
    """Prometheus metrics, summed over all processes"""
    # Imported here, since many processes are never scraped.
    from eonlog.service.metrics.exposition import CONTENT_TYPE, exposition

    service = request.service
    text = exposition(
        service.metrics,
        service.store,
        service.lag,
        service.writer.rehearse,
        service.cosignatures,
        service.rehearsals,
        lambda: service.backup_status.report().figures,
    )
    return reply(text, content_type=CONTENT_TYPE)


@routes.route("GET", "/v1/status", roles=(Role.OPERATOR, Role.AUDITOR), replies=STATUS)
def get_status(request: Request) -> Reply:
    """Lanes and their workers, backlog, stuck matches, damaged logs and the backup"""
    service, now = request.service, request.service.now()
    stuck = [
        entry | {"match": match, "since": timestamp(entry["since"]), "retry_at": timestamp(entry["retry_at"])}
        for match, entry in sorted(service.schedule.stuck().items())
    ]
    damaged = [
        entry | {"match": stream, "kind": LogKind.of(stream), "since": timestamp(entry["since"])}
        for stream, entry in sorted(service.matches.damage.found().items())
    ]
    return reply(
        {
            "at": timestamp(now),
            "matches": service.store.count(),
            "workers": [worker | {"seen_at": timestamp(worker["seen_at"])} for worker in service.heartbeats.alive(now)],
            "backlog": {lane: service.schedule.backlog(lane, now) for lane in MATCH_LANES},
            "stuck": stuck,
            "damaged": damaged,
            "broken_games": service.games.broken,
            "rehearsals": describe_rehearsals(service.rehearsals),
            "witnesses": describe_witnesses(service.cosignatures),
            "backup": describe_backup(service.backup_status.report()),
            "lanes": describe_lanes(service.lag),
            "read_models": describe_read_models(service.lag),
            "unwritable": _why_unwritable(request),
        }
    )


def _why_unwritable(request: Request) -> str | None:
    try:
        request.service.writer.rehearse()
    except UNAVAILABLE as error:
        return cause_of_outage(error)
    return None
