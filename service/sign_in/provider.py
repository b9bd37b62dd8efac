"""The OpenID Connect provider: its endpoints, its keys, and the exchange of a code.

It is only ever awaited on the event loop, so one that hangs holds no thread.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from ssl import SSLContext
from time import monotonic
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
import msgspec
import structlog

from eonlog.loop import Turns, in_thread
from eonlog.referee.refusals import Refusal, Unauthenticated
from eonlog.service.limits import Rate, RateLimited
from eonlog.service.limits.rates import Buckets
from eonlog.settings import Settings, is_safe_url

log = structlog.get_logger()

Shape = TypeVar("Shape")

TIMEOUT_SECONDS = 5.0
_MOST_BYTES = 1 << 20
_FETCHES = Rate(3, 1 / 10)
"""How often the provider's keys may be fetched. Anyone can cause a fetch, by a token that names an unknown key."""
_FRESH_FOR_SECONDS = 600
_USABLE_FOR_SECONDS = 24 * 3600
"""How long the keys are still used while the provider is down."""


class ProviderTrouble(Refusal):
    code = "unavailable"
    retry_after = 10

    def __init__(self, cause: str) -> None:
        super().__init__(f"The sign-in provider {cause}. Whoever is signed in can play on.")
        self.cause = cause


class Endpoints(msgspec.Struct):
    issuer: str
    jwks_uri: str
    authorization_endpoint: str | None = None
    token_endpoint: str | None = None
    token_endpoint_auth_methods_supported: tuple[str, ...] = ("client_secret_basic",)


class _KeySet(msgspec.Struct):
    keys: list[dict[str, Any]]


class _Exchanged(msgspec.Struct):
    id_token: str | None = None
    error: str = "no id_token"


@dataclass(frozen=True)
class Published:
    endpoints: Endpoints
    keys: list[dict[str, Any]]
    at: float


class Provider:
    def __init__(self, settings: Settings, clock: Callable[[], float] = monotonic) -> None:
        self.issuer, self.client = settings.oidc_issuer or "", settings.oidc_client or ""
        self._secret = settings.oidc_secret
        self._clock = clock
        self._published: Published | None = None
        self._trouble: str | None = None
        """Why the last fetch failed, if it did."""
        self._fetches = Buckets("provider", _FETCHES, "")
        self._turns = Turns()

    async def published(self, *, afresh: bool = False) -> Published:
        if afresh or not self._younger_than(_FRESH_FOR_SECONDS):
            await self._turns.do_or_wait("fetch", self._refresh)
        published = self._younger_than(_USABLE_FOR_SECONDS)
        if published is None or (afresh and self._trouble):
            raise ProviderTrouble(self._trouble or "has not answered yet")
        return published

    async def authorization_endpoint(self) -> str:
        return _offered((await self.published()).endpoints.authorization_endpoint)

    async def exchange(self, code: str, code_verifier: str, redirect_uri: str) -> str:
        """Gives an id token, which has not been checked."""
        endpoints = (await self.published()).endpoints
        form = {"code": code, "code_verifier": code_verifier, "redirect_uri": redirect_uri, "client_id": self.client}
        request: dict[str, Any] = {"data": form | {"grant_type": "authorization_code"}}
        if self._secret and "client_secret_basic" in endpoints.token_endpoint_auth_methods_supported:
            request["auth"] = quote(self.client, safe=""), quote(self._secret, safe="")
        elif self._secret:
            request["data"]["client_secret"] = self._secret
        answer = await self._ask("POST", _offered(endpoints.token_endpoint), _Exchanged, **request)
        if answer.id_token:
            return answer.id_token
        if answer.error == "invalid_grant":
            raise Unauthenticated("The provider says that this code is spent, expired or wrong. Sign in again.")
        raise ProviderTrouble(f"refuses this server, with {answer.error[:60]!r}. Tell an operator")

    def _younger_than(self, seconds: int) -> Published | None:
        return self._published if self._published and self._clock() - self._published.at < seconds else None

    async def _refresh(self) -> None:
        with suppress(RateLimited):
            self._fetches.take("", self._clock())
            try:
                self._published, self._trouble = await self._fetch(), None
            except ProviderTrouble as trouble:
                self._trouble = trouble.cause
                log.warning("provider_unavailable", cause=trouble.cause)

    async def _fetch(self) -> Published:
        endpoints = await self._ask("GET", f"{self.issuer.rstrip('/')}/.well-known/openid-configuration", Endpoints)
        if endpoints.issuer != self.issuer:
            raise ProviderTrouble(f"calls itself {endpoints.issuer[:200]!r}, which --oidc-issuer must match exactly")
        for url in filter(None, (endpoints.jwks_uri, endpoints.authorization_endpoint, endpoints.token_endpoint)):
            if not is_safe_url(url, may_be_loopback=self._is_on_loopback):
                raise ProviderTrouble(f"names the endpoint {url[:200]!r}, which is not an https URL")
        return Published(endpoints, (await self._ask("GET", endpoints.jwks_uri, _KeySet)).keys, self._clock())

    async def _ask(self, method: str, url: str, shape: type[Shape], **request: Any) -> Shape:
        tls, body = await in_thread(lambda: self._tls), b""
        try:
            async with (
                asyncio.timeout(TIMEOUT_SECONDS),
                httpx.AsyncClient(verify=tls, trust_env=not self._is_on_loopback, timeout=None) as http,
                http.stream(method, url, headers={"Accept-Encoding": "identity"}, **request) as response,
            ):
                async for chunk in response.aiter_raw():
                    if len(body := body + chunk) > _MOST_BYTES:
                        raise ProviderTrouble(f"sends too much from {url}")
        except TimeoutError:
            raise ProviderTrouble(f"does not answer at {url}") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ProviderTrouble(f"cannot be reached at {url} ({str(error) or type(error).__name__})") from None
        if response.status_code not in ((200, 400, 401) if method == "POST" else (200,)):
            raise ProviderTrouble(f"answers {url} with status {response.status_code}")
        try:
            return msgspec.json.decode(body, type=shape)
        except (ValueError, RecursionError) as error:
            raise ProviderTrouble(f"answers {url} with something that is not OpenID Connect ({error})") from None

    @property
    def _is_on_loopback(self) -> bool:
        return self.issuer.lower().startswith("http:")

    @cached_property
    def _tls(self) -> SSLContext:
        return httpx.create_ssl_context()


def _offered(endpoint: str | None) -> str:
    if endpoint is None:
        raise ProviderTrouble("offers no sign-in by code")
    return endpoint
