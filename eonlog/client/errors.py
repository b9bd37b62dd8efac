"""One exception class for each of the API's error codes, and three for what the client finds by itself."""

import logging
from collections.abc import Mapping, Sequence

log = logging.getLogger("eonlog.client")


class EonlogError(Exception):
    """`code` is stable. `errors` gives causes by field, and `status` is the HTTP status, if there was a reply."""

    code = "error"

    def __init__(
        self,
        detail: str,
        *,
        status: int | None = None,
        errors: Mapping[str, Sequence[str]] | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(detail)
        self.detail = detail
        self.status = status
        self.errors = dict(errors or {})
        self.retry_after = retry_after


class MalformedRequest(EonlogError):
    code = "malformed_request"


class Unauthenticated(EonlogError):
    code = "unauthenticated"


class Forbidden(EonlogError):
    code = "forbidden"


class NotFound(EonlogError):
    code = "not_found"


class MethodNotAllowed(EonlogError):
    code = "method_not_allowed"


class StalePrompt(EonlogError):
    code = "stale_prompt"


class MatchFull(EonlogError):
    code = "match_full"


class MatchNotRunning(EonlogError):
    code = "match_not_running"


class CursorExpired(EonlogError):
    """The feed cannot go on from that cursor. Begin again without one."""

    code = "cursor_expired"


class TooLarge(EonlogError):
    code = "too_large"


class InvalidRequest(EonlogError):
    code = "invalid_request"


class IllegalAction(EonlogError):
    code = "illegal_action"


class RateLimited(EonlogError):
    code = "rate_limited"


class InternalError(EonlogError):
    code = "internal_error"


class CorruptLog(EonlogError):
    code = "corrupt_log"


class Unavailable(EonlogError):
    """The service said so, or could not be reached. What was sent may be stored, and is safe to send again."""

    code = "unavailable"


class BadSetting(EonlogError, ValueError):
    """The URL, token, invite, key or receipt file that the client was given cannot be used."""

    code = "bad_setting"


class NotEonlog(EonlogError):
    """Something answered, but not as an Eonlog service does."""

    code = "not_eonlog"


class BadReceipt(EonlogError):
    """A receipt is missing or wrongly signed, or the service has since contradicted it or an event that it sent."""

    code = "bad_receipt"


ERRORS = {kind.code: kind for kind in EonlogError.__subclasses__()}
PASSING = (Unavailable, RateLimited)
"""The errors that waiting may cure."""
