"""The service's routes, error codes, event types and metrics."""

import inspect
import re

from eonlog.referee.event_types import EVENT_TYPES, LogKind
from eonlog.service.api.app import GROUPS
from eonlog.service.api.problems import CODES
from eonlog.service.api.routing import Limit, Route
from eonlog.service.feed.cursor import CursorExpired
from eonlog.service.metrics.catalogue import COUNTERS, GAUGES, HISTOGRAMS
from manual.markdown import codes, table

_LIMITS = {Limit.NONE: "none", Limit.RATE: "rate", Limit.SLOT: "rate, slot"}


def routes() -> str:
    return "".join(
        f"\n## {group.name.replace('_', ' ').capitalize()}\n\n{group.description}.\n"
        + table(["Route", "What it does", "Who", "Limit"], rows)
        for group in GROUPS
        if (rows := [_route(route) for route in group.declared if route.documented])
    )


def _route(route: Route) -> list[str]:
    path = re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route.path)
    who = "anyone" if route.roles is None else ", ".join(route.roles) or "any account"
    return [f"`{route.method} {path}`", inspect.getdoc(route.view) or "", who, _LIMITS[route.limit]]


def errors() -> str:
    every = CODES | {CursorExpired.code: (410, CursorExpired.__doc__ or "")}
    rows = sorted([str(status), f"`{code}`", meaning] for code, (status, meaning) in every.items())
    return table(["Status", "`code`", "Meaning"], rows)


def events(log: str) -> str:
    kinds = EVENT_TYPES[LogKind(log)]
    rows = ([f"`{name}`", kind.meaning, kind.data or "Empty"] for name, kind in kinds.items())
    return table(["`type`", "What happens", "`data`"], rows)


def metrics() -> str:
    kinds = (("gauge", "", GAUGES), ("counter", "_total", COUNTERS), ("histogram", "", HISTOGRAMS))
    rows = (
        [f"`eonlog_{name}{ending}`", kind, codes(metric.labels), metric.about]
        for kind, ending, described in kinds
        for name, metric in described.items()
    )
    return table(["Metric", "Type", "Labels", "Meaning"], rows)
