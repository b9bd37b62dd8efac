"""Logs as files. Generated clients know no JSON Lines, so a log can also be had under a type that they know."""

from eonlog.service.api.messages import Reply, Request, reply

JSON_LINES = "application/x-ndjson"
PLAIN_TEXT = "text/plain"
BYTES = "application/octet-stream"


def download(request: Request, data: bytes, content_type: str, or_as: str, filename: str | None = None) -> Reply:
    """A file as a reply. It has the type `or_as` if `Accept` asks for that; the bytes are the same."""
    headers = {"Content-Disposition": f'attachment; filename="{filename}"'} if filename else None
    return reply(data, headers=headers, content_type=or_as if request.headers.get("accept") == or_as else content_type)
