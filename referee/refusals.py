"""Why a command cannot be carried out. `code` is the API's error code."""

from collections.abc import Mapping
from typing import Any, ClassVar


class Refusal(Exception):
    """Its message says what to do, and must give away no secret."""

    code: ClassVar[str]

    def __init__(self, detail: str, errors: Mapping[str, Any] | None = None) -> None:
        super().__init__(detail)
        self.errors = errors


class InvalidRequest(Refusal):
    code = "invalid_request"

    @classmethod
    def about(cls, field: str, cause: str) -> "InvalidRequest":
        return cls(f"{field}: {cause}", {field: [cause]})


class Unauthenticated(Refusal):
    code = "unauthenticated"


class Forbidden(Refusal):
    code = "forbidden"


class NotFound(Refusal):
    code = "not_found"


class MatchFull(Refusal):
    code = "match_full"


class MatchNotRunning(Refusal):
    code = "match_not_running"


class StalePrompt(Refusal):
    code = "stale_prompt"


class IllegalAction(Refusal):
    code = "illegal_action"
