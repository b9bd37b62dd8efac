"""The route that audits a match's stored log."""

from eonlog.referee.verification import CheckName
from eonlog.service.api.messages import Reply, Request, reply
from eonlog.service.api.reply_schemas import FLAG, TEXT, WHOLE, component, list_of, record
from eonlog.service.api.routing import Routes

routes = Routes("audit", "Checking a match's log")

_NAME = TEXT | {"examples": [name.value for name in CheckName]}
CHECK = component("AuditCheck", record({"name": _NAME, "ok": FLAG}, {"seq": WHOLE, "detail": TEXT}))
AUDIT = component("Audit", record({"ok": FLAG, "checks": list_of(CHECK)}))


@routes.route("GET", "/v1/matches/<match_id>/audit", replies=AUDIT, headers=("Eonlog-Invite",))
async def audit_match(request: Request, match_id: str) -> Reply:
    """Run the checks of `eonlog verify` on a finished match's stored log"""
    return reply(await request.service.audit_jobs.audit(request.caller, match_id))
