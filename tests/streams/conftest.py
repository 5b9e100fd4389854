from typing import NamedTuple

import pytest

from crawlsift.streams import downloads
from tests.support.archives import gzipped, warc_record
from tests.support.downloads import serving_files
from tests.support.prose import article


class Archive(NamedTuple):
    urls: list
    records: list

    @property
    def members(self):
        return gzipped(self.records)

    @property
    def data(self):
        return b"".join(self.members)


def archive_of(host, count):
    urls = [f"http://{host}/{number}" for number in range(count)]
    return Archive(urls, [warc_record(url, article(url)) for url in urls])


@pytest.fixture
def make_archive():
    return archive_of


@pytest.fixture
def archive():
    return archive_of("a.test", 12)


@pytest.fixture
def server(archive):
    with serving_files() as files:
        files.files["/a.warc.gz"] = archive.data
        files.url = f"{files.origin}/a.warc.gz"
        yield files


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(downloads, "PAUSES", (0, 0))
