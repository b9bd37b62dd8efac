"""Finds the address that a request came from, behind any trusted proxies."""

from collections.abc import Sequence
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from typing import NamedTuple

_LONGEST_ADDRESS = 64
_MOST_HOPS = 16
_LOOPBACK = IPv4Address("127.0.0.1")
"""Also stands for a peer that has no address, as on a Unix socket."""


class _Hop(NamedTuple):
    address: str
    is_proxy: bool
    is_loopback: bool


class Addresses:
    def __init__(self, trusted_proxies: Sequence[IPv4Network | IPv6Network]) -> None:
        self._trusted_proxies = trusted_proxies
        self._read = lru_cache(maxsize=10_000)(self._parse)
        self._without_address = self._hop(_LOOPBACK)

    def of(self, peer: str, forwarded_for: str | None) -> str:
        """The nearest hop that is no trusted proxy.

        The caller may have written whatever stands before it in X-Forwarded-For.
        """
        address, is_proxy, _ = self._read(peer) or self._without_address
        if is_proxy and forwarded_for:
            for hop in reversed(forwarded_for.rsplit(",", _MOST_HOPS)):
                address, is_proxy, _ = self._read(hop.strip()[:_LONGEST_ADDRESS]) or (address, False, False)
                if not is_proxy:
                    break
        return address

    def is_on_this_host(self, peer: str) -> bool:
        return (self._read(peer) or self._without_address).is_loopback

    def _parse(self, text: str) -> _Hop | None:
        if text.startswith("["):  # Some proxies add the port.
            text = text[1:].partition("]")[0]
        elif text.count(":") == 1:
            text = text.partition(":")[0]
        try:
            return self._hop(ip_address(text))
        except ValueError:
            return None

    def _hop(self, address: IPv4Address | IPv6Address) -> _Hop:
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        is_proxy = any(address in network for network in self._trusted_proxies)
        if isinstance(address, IPv6Address):  # One subscriber has a whole /64 to choose from.
            return _Hop(str(IPv6Network((int(address), 64), strict=False)), is_proxy, address.is_loopback)
        return _Hop(str(address), is_proxy, address.is_loopback)
