"""A client for the HTTP API."""

from collections.abc import Iterator
from typing import Any, Self

import httpx


class EonlogError(Exception):
    """The service refused a request, or could not be reached. `code` is the API's error code."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(detail)
        self.code = code


class Client:
    def __init__(
        self, url: str = "http://127.0.0.1:8000", token: str | None = None, *, invite: str | None = None
    ) -> None:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._http = httpx.Client(
            base_url=url, headers=headers | ({"Eonlog-Invite": invite} if invite else {}), timeout=70
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def request(
        self, method: str, path: str, *, params: dict[str, Any] | None = None, json: Any = None
    ) -> httpx.Response:
        """Any route. Parameters that are None are left out."""
        try:
            given = {name: value for name, value in (params or {}).items() if value is not None}
            response = self._http.request(method, path, params=given, json=json)
        except httpx.TransportError as error:
            raise EonlogError("unavailable", f"{self._http.base_url} cannot be reached: {error}") from None
        if response.is_error:
            raise EonlogError(response.json()["code"], response.json()["detail"])
        return response

    def get(self, path: str, **params: Any) -> Any:
        return self.request("GET", path, params=params).json()

    def items(self, path: str, **params: Any) -> Iterator[Any]:
        """Every item of a list, page after page."""
        cursor = None
        while True:
            page = self.get(path, **params, cursor=cursor)
            yield from page["items"]
            if (cursor := page["next"]) is None:
                return

    def export(self, match_id: str) -> bytes:
        return self.request("GET", f"/v1/matches/{match_id}/export").content
