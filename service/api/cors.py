"""Which other sites' pages may call the API. Tokens travel in a header, so cookies are never allowed."""

from collections.abc import Set

PREFLIGHT_HEADERS = (
    ("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE"),
    (
        "Access-Control-Allow-Headers",
        "Authorization, Content-Type, Eonlog-Invite, Idempotency-Key, Last-Event-ID, Prefer, X-Request-Id, "
        "Traceparent, Tracestate, Baggage",
    ),
    ("Access-Control-Max-Age", "7200"),
)
_EXPOSED = (
    "Access-Control-Expose-Headers",
    "Content-Disposition, Location, Preference-Applied, Retry-After, X-Request-Id",
)
_VARY = ("Vary", "Origin")


def cors_headers(allowed: Set[str], origin: str | None) -> list[tuple[str, str]]:
    if "*" in allowed:
        return [("Access-Control-Allow-Origin", "*"), _EXPOSED]
    if origin and origin in allowed:
        return [("Access-Control-Allow-Origin", origin), _EXPOSED, _VARY]
    return [_VARY]
