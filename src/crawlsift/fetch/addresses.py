"""Name look-up, and the guard that keeps the web from pointing the crawler at private networks.

Names are resolved here and libcurl is told the result, so the addresses that were vetted are the
ones that get connected: a name cannot answer differently the second time.
"""

import ipaddress
import socket
import time
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from crawlsift.urls import without_www

Resolver = Callable[[str], Sequence[str]]
"""Returns the IP addresses of a host name, or raises ``OSError``."""

_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
_CACHE_SECONDS = 300
_CACHE_SIZE = 10_000


def system_resolver(hostname: str) -> list[str]:
    # RFC 6761, section 6.3. Browsers do this, and not every system does.
    if hostname.endswith(".localhost"):
        hostname = "localhost"
    found = socket.getaddrinfo(hostname.encode(), None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


class AddressBook:
    """Remembers what a resolver answered."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._known: dict[str, tuple[float, Sequence[str]]] = {}

    def recall(self, hostname: str) -> Sequence[str] | None:
        """Return a host's addresses if no look-up is needed."""
        # The URL standard reads any host that ends in a number as an IPv4 address.
        if hostname.startswith("[") or hostname.rpartition(".")[2].isdigit():
            return [hostname.strip("[]")]
        expires, addresses = self._known.get(hostname, (0.0, ()))
        return addresses if time.monotonic() < expires else None

    def look_up(self, hostname: str) -> Sequence[str]:
        """Ask the resolver. This blocks."""
        addresses = self._resolver(hostname)
        if len(self._known) >= _CACHE_SIZE:
            self._known.clear()
        self._known[hostname] = (time.monotonic() + _CACHE_SECONDS, addresses)
        return addresses


class AddressGuard:
    """Permits public addresses, and any address of a host that the user named."""

    def __init__(self, named_hosts: Iterable[str], *, allow_private: bool) -> None:
        self._named_hosts = {without_www(hostname) for hostname in named_hosts}
        self._allow_private = allow_private

    def permitted(self, hostname: str, addresses: Sequence[str]) -> Sequence[str]:
        if self._allow_private or without_www(hostname) in self._named_hosts:
            return addresses
        return [address for address in addresses if is_public(address)]


@lru_cache(maxsize=4096)
def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        # These forms reach an IPv4 address, so that is the one to judge.
        embedded = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        if ipv4 := ip.ipv4_mapped or ip.sixtofour or embedded:
            return is_public(str(ipv4))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved
