"""A remote file, read as it comes and taken up again where a transfer breaks."""

import time
from contextlib import closing
from typing import IO, Any

from crawlsift.streams.addresses import is_web_url, lacks_parameters, public_name, without_secrets
from crawlsift.streams.spool import CHANGED, Spool
from crawlsift.streams.transfers import Transfer, TransferError, Version
from crawlsift.warc.sources import SourceError

PAUSES = (0, 1, 2, 4, 8)
"""The seconds before each further attempt, for as long as none brings a new byte."""
_OVERLAP = 256
_LONGEST_SKIP = 2**21
_LACKS_PARAMETERS = "its URL had parameters that may be secret, and were not stored"


class Download:
    is_pipe = False

    def __init__(self, url: str, timeout: float = 60, version: Version | None = None) -> None:
        self.url, self.name, self.timeout = url, public_name(url), timeout
        self._feed = _DownloadFeed(url, timeout, version)
        self._spool: Spool | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Download, (self.url, self.timeout, self.version)

    @property
    def version(self) -> Version | None:
        """That of the first bytes that were read. No others are mixed with them."""
        return self._feed.version

    def open(self, *, as_a_whole: bool = False) -> IO[bytes]:
        spool = self._spool = self._spool or Spool(self._feed)
        return spool.open(self.name.partition("?")[0])

    def release(self) -> None:
        failure, self._spool = self._feed.failure, None
        self._feed = _DownloadFeed(self.url, self.timeout, self.version)
        self._feed.failure = failure

    def look(self) -> Version | None:
        """Ask for the file's version without reading it. None if there is no answer."""
        for head_only in (True, False):  # A signed URL is good for one method.
            try:
                with closing(_transfer(self.url, 0, self.timeout, head_only=head_only)) as transfer:
                    return transfer.version
            except TransferError:
                continue
        return None


class _DownloadFeed:
    def __init__(self, url: str, timeout: float, version: Version | None) -> None:
        self.version = version
        self.size: int | None = None
        self.keeps_all = False
        self.failure: SourceError | None = None
        """Once it is given up, each further record would wait through all the pauses again."""
        self._url, self._timeout = url, timeout
        self._transfer: Transfer | None = None
        self._position = self._attempts = 0
        self._broken_at = self._presumed_end = -1

    def piece_towards(self, offset: int) -> tuple[int, bytes]:
        while self.failure is None:
            try:
                return self._piece_towards(offset)
            except TransferError as error:
                self._disconnect()
                self._pause_or_give_up(error, offset)
        raise self.failure

    def _piece_towards(self, offset: int) -> tuple[int, bytes]:
        is_far = offset - self._position > _LONGEST_SKIP and not self.keeps_all
        if offset < self._position or is_far:
            self._disconnect()
        transfer = self._transfer or self._connect(max(offset - _OVERLAP, 0))
        start, data = self._position, transfer.read()
        self._position += len(data)
        if not data or self._position == self.size:
            self._disconnect()
            self._check_end(transfer)
        return start, data

    def _connect(self, offset: int) -> Transfer:
        transfer = self._transfer = _transfer(self._url, offset, self._timeout)
        self.version = self.version or transfer.version
        sizes = {self.version.size, transfer.version.size} - {None}
        if len(sizes) > 1 or len({self.version.mark, transfer.version.mark} - {""}) > 1:
            raise TransferError(CHANGED, may_pass=False)
        self.size = sizes.pop() if sizes else self.size
        self._position = transfer.start
        # Where each look at a record would cost the whole file, that is downloaded only once.
        self.keeps_all |= transfer.start < offset
        return transfer

    def _check_end(self, transfer: Transfer) -> None:
        if self._position < max(self.size or 0, self._presumed_end):
            raise TransferError("the server's answer ends before the file does")
        if transfer.knows_its_end or self._position == self._presumed_end:
            self.size = self._position
        self._presumed_end = self._position

    def _pause_or_give_up(self, error: TransferError, offset: int) -> None:
        self._attempts = self._attempts + 1 if offset == self._broken_at else 1
        self._broken_at = offset
        if error.may_pass and self._attempts <= len(PAUSES):
            time.sleep(max(PAUSES[self._attempts - 1], error.pause))
            return
        cause = without_secrets(str(error), self._url)
        if error.may_pass:
            cause = f"the download failed {self._attempts} times here: {cause}"
        self.failure = SourceError(cause, offset, may_pass=error.may_pass)

    def _disconnect(self) -> None:
        if self._transfer:
            self._transfer.close()
        self._transfer = None


def _transfer(url: str, offset: int, timeout: float, *, head_only: bool = False) -> Transfer:
    # The imports wait, since every command opens a collection and few download.
    if lacks_parameters(url):
        raise TransferError(_LACKS_PARAMETERS, may_pass=False)
    if is_web_url(url):
        from crawlsift.streams.http import HttpTransfer

        return HttpTransfer(url, offset, timeout, head_only=head_only)
    from crawlsift.streams.filesystems import FilesystemTransfer

    return FilesystemTransfer(url, offset)
