"""The route that lists the public signing keys."""

from eonlog.service.api.messages import Reply, Request, page_of
from eonlog.service.api.reply_schemas import TEXT, component, paged, record
from eonlog.service.api.routing import Routes
from eonlog.service.api.schemas import Paging

routes = Routes("keys", "The keys that sign events")

ENDORSEMENT = component("Endorsement", record({"key": TEXT, "sig": TEXT}))
KEY = component("Key", record({"id": TEXT, "public_key": TEXT}, {"endorsement": ENDORSEMENT}))


@routes.route("GET", "/v1/keys", query=Paging, replies=paged("KeyPage", KEY))
def list_keys(request: Request) -> Reply:
    """List every signing key ever used, oldest first. Each after the first is endorsed by the one before"""
    return page_of(request.service.keyring.entries, **request.query)
