from flask import Response

from eonlog.events.store.schedule import BOTS_LANE, CLOCK_LANE
from eonlog.projections.matches.views import timestamp
from eonlog.service.accounts.records import Role
from eonlog.service.api.bodies import reply
from eonlog.service.api.problems import problem
from eonlog.service.api.replies import FLAG, TEXT, TIME, WHOLE, component, list_of, map_of, record
from eonlog.service.api.routing import Routes, service
from eonlog.service.metrics.exposition import CONTENT_TYPE, exposition

routes = Routes("health", "Whether the service is well")

OK = component("Ok", record({"ok": FLAG}))
WORKER = component("Worker", record({"lane": TEXT, "name": TEXT, "seen_at": TIME}))
STUCK = component(
    "StuckMatch",
    record({"match": TEXT, "lane": TEXT, "error": TEXT, "failures": WHOLE, "since": TIME, "retry_at": TIME}),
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
            "broken_games": map_of(TEXT),
        }
    ),
)


@routes.route("GET", "/healthz", replies=OK)
def check_health() -> Response:
    """200 while this process answers"""
    return reply({"ok": True})


@routes.route("GET", "/readyz", replies=OK)
def check_readiness() -> Response:
    """200 if Redis is reachable and the clocks have a worker"""
    if not any(worker["lane"] == CLOCK_LANE for worker in service().heartbeats.alive(service().now())):
        return problem("unavailable", "No worker is alive. Start one with `eonlog worker`.")
    return reply({"ok": True})


@routes.route("GET", "/metrics", replies=TEXT, content_type="text/plain")
def get_metrics() -> Response:
    """Prometheus metrics, summed over all processes"""
    return Response(exposition(service()), content_type=CONTENT_TYPE)


@routes.route("GET", "/v1/status", roles=(Role.OPERATOR, Role.AUDITOR), replies=STATUS)
def get_status() -> Response:
    """Workers, backlog and stuck matches"""
    core, now = service(), service().now()
    stuck = [
        entry | {"match": match, "since": timestamp(entry["since"]), "retry_at": timestamp(entry["retry_at"])}
        for match, entry in sorted(core.schedule.stuck().items())
    ]
    return reply(
        {
            "at": timestamp(now),
            "matches": core.store.count(),
            "workers": [worker | {"seen_at": timestamp(worker["seen_at"])} for worker in core.heartbeats.alive(now)],
            "backlog": {lane: core.schedule.backlog(lane, now) for lane in (CLOCK_LANE, BOTS_LANE)},
            "stuck": stuck,
            "broken_games": core.games.broken,
        }
    )
