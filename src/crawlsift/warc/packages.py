"""Whether a WACZ holds what its datapackage.json lists."""

import json
import zipfile
from collections import Counter
from collections.abc import Collection, Iterator
from typing import IO, Any, NamedTuple

from crawlsift.events import Signature
from crawlsift.warc.digests import digest_matches, is_checkable, normalize_digest
from crawlsift.warc.unpacking import Damage
from crawlsift.warc.zip_members import UNREADABLE, CheckedMember, open_member

MAX_MANIFEST_SIZE = 2**24
_MANIFEST, _MANIFEST_DIGEST = "datapackage.json", "datapackage-digest.json"
_LISTED_FOLDERS = ("archive/", "indexes/", "pages/")
_MALFORMED = (*UNREADABLE, ValueError, TypeError, KeyError, AttributeError)


class _Listing(NamedTuple):
    hash: str | None = None
    size: int | None = None


class Package:
    def __init__(self, archive: zipfile.ZipFile, file: IO[bytes]) -> None:
        self._archive, self._file = archive, file
        self._names = Counter(name for name in archive.namelist() if not name.endswith("/"))
        self._manifest = b""
        self._listings: dict[str, _Listing] | None = None
        try:
            self._manifest = self._read(_MANIFEST)
            self._listings = dict(map(self._listing, json.loads(self._manifest)["resources"]))
        except _MALFORMED:
            pass  # `check` reports it, once for all members.

    def open(self, name: str) -> CheckedMember:
        listing = (self._listings or {}).get(name, _Listing())
        member = open_member(self._archive, self._file, name)
        return CheckedMember(member, self._archive.getinfo(name), normalize_digest(listing.hash))

    def check(self, warcs: Collection[str]) -> Iterator[Damage | Signature]:
        """Check all but the bytes of these WARCs, which are hashed while they are audited."""
        faults = self._manifest_faults() if self._listings is None else self._member_faults(warcs)
        yield from (Damage(0, fault) for fault in faults)
        try:
            seal = json.loads(self._read(_MANIFEST_DIGEST)) if self._is_sealed else {}
            digest, signed = normalize_digest(seal.get("hash")), seal.get("signedData")
        except _MALFORMED:
            yield Damage(0, f"{_MANIFEST_DIGEST} cannot be read")
            yield Signature("unchecked", f"{_MANIFEST_DIGEST} cannot be read")
            return
        if self._is_sealed and not (digest and digest_matches(digest, self._manifest)):
            yield Damage(0, f"{_MANIFEST} fails its hash in {_MANIFEST_DIGEST}")
        signature = self._signature(signed)
        if signature.status == "invalid":
            yield Damage(0, f"the signature is invalid: {signature.detail}")
        yield signature

    @property
    def _is_sealed(self) -> bool:
        return _MANIFEST_DIGEST in self._names

    def _signature(self, signed: object) -> Signature:
        if signed:
            # Imported here since few packages are signed, and `check` is to start quickly.
            from crawlsift.warc.signatures import check_signature

            return check_signature(signed, self._manifest)
        if self._listings is None:
            return Signature("absent", f"not signed, and without a {_MANIFEST} to check it by")
        return Signature("absent", "not signed")

    def _manifest_faults(self) -> Iterator[str]:
        if _MANIFEST in self._names:
            yield f"{_MANIFEST} cannot be read, so no member's hash was checked"
        # A ZIP file of WARCs alone promises nothing, and neither did the format's first draft.
        elif "webarchive.yaml" not in self._names and any(
            name.startswith(("indexes/", "pages/", _MANIFEST_DIGEST)) for name in self._names
        ):
            yield f"{_MANIFEST} is missing, so no member's hash was checked"

    def _member_faults(self, warcs: Collection[str]) -> Iterator[str]:
        listings = self._listings or {}
        for name, copies in self._names.items():
            is_content = name in warcs or name.startswith(_LISTED_FOLDERS) or name.endswith(".wacz")
            if copies > 1:
                yield f"{name} is in the ZIP file {copies} times"
            if is_content and name not in listings and not name.rpartition("/")[2].startswith("."):
                yield f"{name} is not listed in {_MANIFEST}"
        for name, listing in listings.items():
            if name not in self._names:
                yield f"{name} is missing"
            elif listing.size not in (None, size := self._archive.getinfo(name).file_size):
                yield f"{name} has {size:,} bytes, but {_MANIFEST} states {listing.size:,}"
            elif not normalize_digest(listing.hash):
                if listing.hash:
                    flaw = "malformed" if is_checkable(listing.hash) else "of an unknown algorithm"
                    yield f"{name} cannot be checked: its hash in {_MANIFEST} is {flaw}"
            elif name not in warcs:
                yield from self._hash_faults(name)

    def _hash_faults(self, name: str) -> Iterator[str]:
        try:
            with self.open(name) as member:
                if fault := member.fault():
                    yield fault
        except UNREADABLE as error:
            yield f"{name} cannot be read: {error}"

    def _listing(self, resource: dict[str, Any]) -> tuple[str, _Listing]:
        stats = resource.get("stats") or resource  # Version 1.0 had them apart.
        stated, size = stats.get("hash"), stats.get("bytes")
        if stated and ":" not in stated and "hashing" in resource:
            stated = f"{resource['hashing']}:{stated}"
        path = resource["path"].removeprefix("./")
        # A WACZ of WACZ files may give the address from which each was taken.
        name = resource.get("name", path) if "://" in path else path
        return str(name), _Listing(stated and str(stated), None if size is None else int(size))

    def _read(self, name: str) -> bytes:
        with self._archive.open(name) as member:
            return member.read(MAX_MANIFEST_SIZE)
