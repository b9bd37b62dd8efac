from typing import Any

from flask import Response

from eonlog.service.api.bodies import page_of
from eonlog.service.api.replies import TEXT, component, paged, record
from eonlog.service.api.requests import Paging
from eonlog.service.api.routing import Routes, service

routes = Routes("keys", "The keys that sign events")

KEY = component("Key", record({"id": TEXT, "public_key": TEXT}))


@routes.route("GET", "/v1/keys", query=Paging, replies=paged("KeyPage", KEY))
def list_keys(query: dict[str, Any]) -> Response:
    """List every public key that has signed events, oldest first"""
    return page_of(service().keyring.entries, **query)
