"""The cookies that sites have set, for the run that continues this one."""

import hashlib
from collections.abc import Iterable
from dataclasses import astuple

from crawlsift.fetch.cookies import Cookie
from crawlsift.store.database import Database


class CookieTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, cookies: Iterable[Cookie]) -> None:
        self._database.executemany(
            """INSERT INTO cookies VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (digest) DO UPDATE
               SET value = excluded.value, is_secure = excluded.is_secure,
                   expires_at = excluded.expires_at""",
            [(_digest(cookie), *astuple(cookie)) for cookie in cookies],
        )

    def unexpired(self, now: float) -> list[Cookie]:
        rows = self._database.execute(
            """SELECT domain, has_subdomains, path, name, value, is_secure, expires_at
               FROM cookies WHERE expires_at IS NULL OR expires_at > ?""",
            (now,),
        )
        return [Cookie(*row) for row in rows]

    def clear(self) -> None:
        self._database.execute("DELETE FROM cookies")


def _digest(cookie: Cookie) -> bytes:
    """Together, these can be too long for an index."""
    identity = f"{cookie.domain} {cookie.has_subdomains} {cookie.path}\t{cookie.name}"
    return hashlib.blake2b(identity.encode(), digest_size=12).digest()
