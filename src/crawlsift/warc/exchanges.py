"""Which request a response answers. WARC lets the two lie anywhere in a file."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import islice
from typing import IO

from crawlsift.urls import without_fragment
from crawlsift.warc.records import Record, read_records, unbracketed
from crawlsift.wire.head import Response

_RECORDS_SAMPLED = 12
_URLS_REMEMBERED = 10_000
_MOST_KEPT_BYTES = 2**24
_LENGTH_OF_A_METHOD = 24


def is_answer(answer: Record, request: Record, *, has_body: bool) -> bool:
    """For neighbours. Where one names another record, only that counts."""
    if _url(answer) != _url(request):
        return False
    if _id(answer) in _named(request) or _id(request) in _named(answer):
        return True
    is_impossible = has_body and request.block.startswith(b"HEAD ")
    return not (is_impossible or _named(request) or _named(answer))


class DistantRequests:
    """Finds the request of a response that has none beside it, unless that was a GET.

    That takes a second pass over the file, which one without any requests is to be spared.
    """

    def __init__(self, open_file: Callable[[], AbstractContextManager[IO[bytes]]]) -> None:
        self.file_has_requests = False
        self._open_file = open_file
        self._unpaired_urls: set[int] = set()

    def find(self, answer: Record, response: Response) -> bytes | None:
        if not self._is_worth_a_search(answer, response):
            return None
        names = (f"to {_id(answer)}", *_named(answer), _moment(answer))
        blocks = (self._unusual.get(hash((_url(answer), name))) for name in names)
        block = next(filter(None, blocks), None)
        return None if block and response.body and block.startswith(b"HEAD ") else block

    def _is_worth_a_search(self, answer: Record, response: Response) -> bool:
        if not (self.file_has_requests or self._unpaired_urls):
            with self._open_file() as file:
                sample = islice(read_records(file, answer.offset), _RECORDS_SAMPLED)
                self.file_has_requests = any(map(_is_request, sample))
        url = hash(_url(answer))
        is_repeat = url in self._unpaired_urls
        if len(self._unpaired_urls) < _URLS_REMEMBERED:
            self._unpaired_urls.add(url)
        lacks_body = response.status == 200 and answer.type == "response" and not response.body
        return self.file_has_requests or is_repeat or lacks_body or bool(_named(answer))

    @cached_property
    def _unusual(self) -> dict[int, bytes | None]:
        """By each name under which its response may know it. None where a GET shares the name."""
        found: dict[int, bytes | None] = {}
        kept = 0
        with self._open_file() as file:
            for request in read_records(file):
                if not (isinstance(request, Record) and _is_request(request)):
                    continue
                url, block = _url(request), request.block
                if block.startswith(b"GET "):
                    found[hash((url, _moment(request)))] = None
                    continue
                kept += len(block)
                block = block if kept <= _MOST_KEPT_BYTES else block[:_LENGTH_OF_A_METHOD]
                names = [f"to {name}" for name in _named(request)] or [_moment(request)]
                for name in (_id(request), *names):
                    found.setdefault(hash((url, name)), block)
        return found


def _is_request(item: object) -> bool:
    return isinstance(item, Record) and item.type == "request"


def _url(record: Record) -> str:
    return without_fragment(record.target)


def _id(record: Record) -> str:
    return unbracketed(record.fields.get("warc-record-id") or "")


def _named(record: Record) -> list[str]:
    return list(map(unbracketed, record.fields.get_all("warc-concurrent-to")))


def _moment(record: Record) -> str:
    return f"at {record.fields.get('warc-date')}"
