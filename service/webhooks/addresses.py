"""Keeps webhooks off the operator's own network."""

import socket
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from queue import Empty, SimpleQueue
from typing import TypeAlias
from urllib.parse import quote, urlsplit

Address: TypeAlias = IPv4Address | IPv6Address

_LOOK_UP_SECONDS = 5.0
_PORTS = {"http": 80, "https": 443}
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_IPV6 = ip_network("2000::/3")
# Tunnels and protocol assignments, on which Python's versions disagree.
_SPECIAL = [ip_network(each) for each in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")]


class RefusedAddress(ValueError):
    """A webhook's URL is refused. The message is shown to the player, so it never says what a name resolved to."""


@dataclass(frozen=True)
class Target:
    """A URL in parts, with the addresses that were checked. A sender connects to these and looks nothing up."""

    scheme: str
    host: str
    port: int
    path: str
    addresses: Sequence[Address]

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _PORTS[self.scheme] else f"{host}:{self.port}"


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if address not in _GLOBAL_IPV6:
            return False
    return address.is_global and not address.is_multicast and not any(address in each for each in _SPECIAL)


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


class AddressGuard:
    def __init__(
        self, allowed: Sequence[IPv4Network | IPv6Network], resolve: Callable[[str], Sequence[str]] = resolve
    ) -> None:
        self._allowed = allowed
        self._resolve = resolve

    def check(self, url: str, seconds: float = _LOOK_UP_SECONDS) -> Target:
        """Every address of the host must be public or allowed. Raises `RefusedAddress`."""
        scheme, host, port, path = _split(url)
        addresses = list(dict.fromkeys(map(_unmapped, self._look_up(host, min(seconds, _LOOK_UP_SECONDS)))))
        if not all(is_public(each) or any(each in network for network in self._allowed) for each in addresses):
            raise RefusedAddress(
                "This host has a loopback, private or link-local address. Give a public one, or ask the operator "
                "to allow its network with --webhook-allow."
            )
        return Target(scheme, host, port, path, addresses)

    def _look_up(self, host: str, seconds: float) -> Sequence[str]:
        # The system's resolver has no time limit of its own, and the player chooses the name server.
        answers: SimpleQueue[Sequence[str]] = SimpleQueue()

        def ask() -> None:
            try:
                answers.put(self._resolve(host))
            except (OSError, UnicodeError):
                answers.put(())

        threading.Thread(target=ask, name="look-up", daemon=True).start()
        try:
            found = answers.get(timeout=seconds)
        except Empty:
            raise RefusedAddress("This host's name took too long to look up.") from None
        if not found:
            raise RefusedAddress("This host's name cannot be found.")
        return found


def _unmapped(text: str) -> Address:
    address = ip_address(text)
    return address.ipv4_mapped or address if isinstance(address, IPv6Address) else address


def _split(url: str) -> tuple[str, str, int, str]:
    if not url.isprintable() or " " in url or "\\" in url:
        raise RefusedAddress("A URL may not hold spaces, backslashes or control characters.")
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise RefusedAddress("This URL's host or port cannot be read.") from None
    if parts.scheme not in _PORTS or not host or port == 0:
        raise RefusedAddress("Give a URL such as https://example.org/hook.")
    if "@" in parts.netloc:
        raise RefusedAddress("A URL may not hold a user or a password. Check the signature instead.")
    path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return parts.scheme, host, port or _PORTS[parts.scheme], quote(path, safe="%/?:@!$&'()*+,;=[]")
