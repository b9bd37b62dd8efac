"""Requests and streams that outlast a restart of the service."""

import math
import random
import secrets
import ssl
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import httpx
import msgspec

from eonlog.client.errors import ERRORS, PASSING, BadSetting, EonlogError, NotEonlog, RateLimited, Unavailable, log

_CONNECT_SECONDS = 5.0
_SILENT_STREAM_SECONDS = 35.0
"""The service sends a comment at least every 15 s, so a stream that is silent for this long is dead."""
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 3.0
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_GATEWAY_STATUSES = (502, 503, 504)
_HEADERS = {"User-Agent": "eonlog", "Accept-Encoding": "gzip"}
"""In place of httpx's own, since most of a move's bytes are headers."""


class Patience:
    """The pauses of one spell of failures, which may last `seconds`."""

    def __init__(self, seconds: float, on_retry: Callable[[EonlogError], None] | None) -> None:
        self._give_up_at = time.monotonic() + seconds
        self._pause = _FIRST_PAUSE_SECONDS
        self._on_retry = on_retry

    def wait_or_raise(self, error: EonlogError) -> None:
        # Jitter keeps the clients of a restarted service from all coming back at once.
        pause = (error.retry_after or 0) + self._pause * random.uniform(0.5, 1)
        if time.monotonic() + pause > self._give_up_at:
            raise error
        log.info("%s Trying again in %.1f s.", error, pause)
        if self._on_retry:
            self._on_retry(error)
        time.sleep(pause)
        self._pause = min(self._pause * 2, _LONGEST_PAUSE_SECONDS)


class Connection:
    def __init__(
        self,
        url: str,
        *,
        retry_for: float,
        timeout: float,
        on_retry: Callable[[EonlogError], None] | None,
        transport: httpx.BaseTransport | None,
    ) -> None:
        parsed = _parse_url(url)
        self.url = str(parsed.copy_with(userinfo=b"")).rstrip("/")
        self.retry_for = retry_for
        self.timeout = timeout
        self._on_retry = on_retry
        self._has_answered = False
        # Loading the authorities' certificates takes longer than most requests. Plain HTTP trusts none.
        verify = parsed.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        # A proxy named in the environment cannot reach this machine's loopback.
        trust_env = parsed.host not in _LOOPBACK
        self._http = httpx.Client(base_url=parsed, transport=transport, verify=verify, trust_env=trust_env)
        self._http.headers = _HEADERS

    def close(self) -> None:
        self._http.close()

    def request(
        self,
        method: str,
        path: str,
        params: Mapping[str, Any] | None,
        body: Any,
        headers: Mapping[str, str],
        timeout: float | None = None,
    ) -> httpx.Response:
        """Every route is safe to repeat: those that create a match by this key, and the rest by their nature."""
        if method.upper() == "POST" and not path.endswith("/actions"):
            headers = {"Idempotency-Key": secrets.token_urlsafe(16), **headers}
        limit = httpx.Timeout(timeout or self.timeout, connect=_CONNECT_SECONDS)
        patience = None
        while True:
            try:
                response = self._http.request(
                    method, path, params=_given(params), json=body, headers=headers, timeout=limit
                )
                return self._accepted(response)
            except httpx.RequestError as fault:
                error = self._unreachable(fault)
            except PASSING as refusal:
                error = refusal
            patience = patience or Patience(self.retry_for, self._on_retry)
            patience.wait_or_raise(error)

    def frames(
        self,
        path: str,
        params: Mapping[str, Any],
        headers: Mapping[str, str],
        retry_for: float,
        stop: threading.Event | None = None,
        most_comments: float = math.inf,
        on_open: Callable[[], None] | None = None,
    ) -> Iterator[tuple[str, Any, str]]:
        """Each frame's name, data and id, over one connection after another. `params` is read afresh for each.

        It ends after `most_comments` with no frame between them. `on_open` runs for each connection.
        """
        limit = httpx.Timeout(_SILENT_STREAM_SECONDS, connect=_CONNECT_SECONDS)
        patience, stop, comments = None, stop or threading.Event(), 0
        while not stop.is_set():
            error: EonlogError = Unavailable(f"{self.url} closed the stream.")
            try:
                with self._http.stream("GET", path, params=_given(params), headers=headers, timeout=limit) as reply:
                    if not self._accepted(reply).headers.get("Content-Type", "").startswith("text/event-stream"):
                        raise self.stranger()
                    if on_open:
                        on_open()
                    for name, data, frame_id in parse_frames(reply.iter_bytes()):
                        patience, comments = None, 0 if name else comments + 1
                        if stop.is_set() or comments >= most_comments:
                            return
                        if name:
                            yield name, self.decode(data), frame_id
            except httpx.RequestError as fault:
                error = self._unreachable(fault)
            except PASSING as refusal:
                error = refusal
            patience = patience or Patience(retry_for, self._on_retry)
            patience.wait_or_raise(error)

    def decode(self, content: bytes, *fields: str) -> Any:
        """JSON, which must be an object with these fields if any are named."""
        try:
            value = msgspec.json.decode(content)
        except (ValueError, RecursionError):
            raise self.stranger() from None
        if fields and not (isinstance(value, dict) and all(name in value for name in fields)):
            raise self.stranger()
        return value

    def stranger(self, sign: str = "its reply has another form", status: int | None = None) -> NotEonlog:
        return NotEonlog(f"{self.url} is not an Eonlog service: {sign}. Check the URL.", status=status)

    def _unreachable(self, fault: httpx.RequestError) -> EonlogError:
        """Raises at once if nothing has ever listened at this URL: a typo is likelier than a restart."""
        cause = "it did not answer in time" if isinstance(fault, httpx.TimeoutException) else str(fault).rstrip(".")
        message = f"{self.url} cannot be reached: {cause or 'the connection broke'}."
        if isinstance(fault, httpx.ConnectError | httpx.ConnectTimeout) and not self._has_answered:
            raise Unavailable(f"{message} Check the URL, and that `eonlog serve` is running.") from None
        return Unavailable(message)

    def _accepted(self, response: httpx.Response) -> httpx.Response:
        self._has_answered = True
        if response.is_success:
            return response
        status, wait = response.status_code, response.headers.get("Retry-After", "")
        retry_after = float(wait) if wait.isascii() and wait.isdigit() else None
        if problem := _problem_in(response):
            kind = ERRORS.get(problem["code"], EonlogError)
            error = kind(problem["detail"], status=status, errors=problem.get("errors"), retry_after=retry_after)
            error.code = problem["code"]  # A newer service may have codes that this client does not know.
            raise error
        if status == 429 or status in _GATEWAY_STATUSES:  # From a proxy in front of the service.
            kind = RateLimited if status == 429 else Unavailable
            raise kind(f"{self.url} answered with status {status}.", status=status, retry_after=retry_after)
        if location := response.headers.get("Location"):
            raise self.stranger(f"it redirects to {location}", status)
        raise self.stranger(f"it answered with status {status}", status)


def parse_frames(chunks: Iterable[bytes]) -> Iterator[tuple[str, bytes, str]]:
    """Each frame's name, data and id; a comment has none. JSON may hold characters that `str.splitlines` breaks at."""
    rest, name, data, frame_id = b"", "", list[bytes](), ""
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        for line in lines:
            field, colon, value = line.removesuffix(b"\r").partition(b":")
            if field == b"event":
                name = value.strip().decode(errors="replace")
            elif field == b"id":
                frame_id = value.strip().decode(errors="replace")
            elif field == b"data":
                data.append(value.removeprefix(b" "))
            elif not field and colon:
                yield "", b"", ""
            elif not field:
                if data:
                    yield name or "message", b"\n".join(data), frame_id
                name, data = "", []


def _problem_in(response: httpx.Response) -> dict[str, Any] | None:
    try:
        problem = msgspec.json.decode(response.read())
    except ValueError:
        return None
    is_ours = isinstance(problem, dict) and all(isinstance(problem.get(name), str) for name in ("code", "detail"))
    return problem if is_ours else None


def _parse_url(url: str) -> httpx.URL:
    try:
        parsed = httpx.URL(url.strip())
        if parsed.scheme in ("http", "https") and parsed.host.encode("idna") and 0 < (parsed.port or 80) < 2**16:
            return parsed
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise BadSetting(f"{url!r} is not a service's URL. Give one such as http://127.0.0.1:8000.")


def _given(params: Mapping[str, Any] | None) -> dict[str, Any] | None:
    return {name: value for name, value in (params or {}).items() if value is not None} or None
