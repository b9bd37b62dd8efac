"""Whose request it is."""

from collections.abc import Sequence
from functools import lru_cache
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address

_LONGEST_ADDRESS = 64
_MOST_HOPS = 16
_LOOPBACK = "127.0.0.1"
"""Also stands for a peer that has no address, as on a Unix socket."""


class Addresses:
    def __init__(self, trusted_proxies: Sequence[IPv4Network | IPv6Network]) -> None:
        self._trusted_proxies = trusted_proxies
        self._read = lru_cache(maxsize=10_000)(self._parse)
        self.is_on_this_host = lru_cache(maxsize=10_000)(self._is_on_this_host)

    def of(self, peer: str, forwarded_for: str | None) -> str:
        """The nearest hop that is no trusted proxy. Whatever stands further left, the caller may have written."""
        address, is_proxy = self._read(peer) or self._read(_LOOPBACK) or ("", False)
        if is_proxy and forwarded_for:
            for hop in reversed(forwarded_for.rsplit(",", _MOST_HOPS)):
                address, is_proxy = self._read(hop.strip()[:_LONGEST_ADDRESS]) or (address, False)
                if not is_proxy:
                    break
        return address

    def _is_on_this_host(self, peer: str) -> bool:
        try:
            address = ip_address(peer)
        except ValueError:
            return True
        return (getattr(address, "ipv4_mapped", None) or address).is_loopback

    def _parse(self, text: str) -> tuple[str, bool] | None:
        if text.startswith("["):  # Some proxies add the port.
            text = text[1:].partition("]")[0]
        elif text.count(":") == 1:
            text = text.partition(":")[0]
        try:
            address = ip_address(text)
        except ValueError:
            return None
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        is_proxy = any(address in network for network in self._trusted_proxies)
        if isinstance(address, IPv6Address):  # One subscriber has a whole /64 to choose from.
            return str(IPv6Network((int(address), 64), strict=False)), is_proxy
        return str(address), is_proxy
