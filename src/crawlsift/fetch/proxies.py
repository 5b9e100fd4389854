"""Which proxy a request goes through.

libcurl is always told the choice, and so never looks at the environment itself. Both the address
guard and the form of the request depend on whether there is a proxy.
"""

import os
from contextlib import suppress
from ipaddress import ip_address, ip_network

from crawlsift.urls import split


class Proxies:
    def __init__(self, explicit: str | None) -> None:
        """An explicit proxy serves every request, and an empty one means none."""
        self._by_scheme = _from_environment() if explicit is None else {"all": explicit}
        self._exempt = self._by_scheme.pop("no", "").lower().replace(",", " ").split()

    def for_url(self, url: str) -> str:
        """Return the proxy's URL, or an empty string for a direct connection."""
        if not self._by_scheme:
            return ""
        parts = split(url)
        if any(_covers(entry, parts.hostname, parts.port) for entry in self._exempt):
            return ""
        return self._by_scheme.get(parts.scheme) or self._by_scheme.get("all", "")


def _from_environment() -> dict[str, str]:
    # urllib.request is slow to import, and most machines have no proxy.
    if not any(name.lower().endswith("_proxy") for name in os.environ):
        return {}
    from urllib.request import getproxies_environment

    return getproxies_environment()


def _covers(entry: str, hostname: str, port: int) -> bool:
    """Read an entry of ``no_proxy``. urllib would miss the networks and IPv6 that curl knows."""
    name = entry.removesuffix(f":{port}").lstrip("*.")
    with suppress(ValueError):
        return ip_address(hostname.strip("[]")) in ip_network(name.strip("[]"), strict=False)
    return entry == "*" or f".{hostname}".endswith(f".{name}")
