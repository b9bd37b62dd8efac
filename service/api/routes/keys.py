from typing import Any

from flask import Response

from eonlog.service.api.bodies import page_of
from eonlog.service.api.replies import TEXT, component, paged, record
from eonlog.service.api.requests import Paging
from eonlog.service.api.routing import Routes, service

routes = Routes("keys", "The keys that sign events")

ENDORSEMENT = component("Endorsement", record({"key": TEXT, "sig": TEXT}))
KEY = component("Key", record({"id": TEXT, "public_key": TEXT}, {"endorsement": ENDORSEMENT}))


@routes.route("GET", "/v1/keys", query=Paging, replies=paged("KeyPage", KEY))
def list_keys(query: dict[str, Any]) -> Response:
    """List every signing key ever used, oldest first. Each after the first is endorsed by the one before"""
    return page_of(service().keyring.entries, **query)
