"""Running crawlsift, in this process or as the installed command."""

import gzip
import json
import socket
import subprocess
import sysconfig
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from click.testing import CliRunner
from warcio.archiveiterator import ArchiveIterator

from crawlsift.api.crawl import crawl_job, recrawl_job
from crawlsift.cli import main
from crawlsift.engine.crawl import Environment
from crawlsift.options.crawl_order import order_to_continue, order_with_seeds
from crawlsift.options.parsing import parse_options
from crawlsift.page import Page

RESPONSE_TYPES = ("response", "revisit")
COMMAND = str(Path(sysconfig.get_path("scripts"), "crawlsift"))


def stand_in_resolver(hostname):
    """Every name under .test is this machine, and no other name exists."""
    if not hostname.endswith(".test"):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
    return ["127.0.0.1"]


@dataclass
class Crawled:
    pages: list
    notices: list
    summary: dict

    @property
    def paths(self):
        return [_target(page.url) for page in self.pages]

    def __getitem__(self, path):
        return self.pages[self.paths.index(path)]


def run_crawl(*seeds, resolver=stand_in_resolver, clock=time, **options):
    """Quick, and without probes unless they are asked for."""
    given = {"delay": 0, "workers": 0, "retries": 0, "probes": False, **options}
    order = order_with_seeds(given, seeds) if seeds else order_to_continue(given)
    return _run(crawl_job(order, Environment(clock=clock, resolver=resolver)))


def run_recrawl(collection, clock=time, **options):
    given = {"collection": collection, "delay": 0, "workers": 0, "retries": 0, **options}
    environment = Environment(clock=clock, resolver=stand_in_resolver)
    return _run(recrawl_job(parse_options(given, "recrawl"), environment))


def _run(job):
    events = list(job.events())
    pages = [event for event in events if isinstance(event, Page)]
    notices = [event for event in events if not isinstance(event, Page)]
    return Crawled(pages, notices, job.summary.to_dict())


def run_command(*arguments, **options):
    command = [COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=200, **options)


def start_command(*arguments, program="crawlsift"):
    command = [Path(COMMAND).with_name(program), *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def invoke(*arguments, status=0):
    """Run a command in this process, which spares the start of another."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def printed(*arguments):
    return [json.loads(line) for line in invoke(*arguments).stdout.splitlines()]


def exported(collection, *flags):
    return printed("export", collection, *flags)


def unused_port():
    """A connection just closed lingers on it, which keeps the system from giving it to others."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        with socket.create_connection(address):
            listener.accept()[0].close()
    return address[1]


def archived(collection):
    """Read a collection's WARCs with warcio, which must accept every digest and gzip member.

    Returns each record's fields, with its block or, for HTTP, its body under "payload".
    """
    records = []
    for path in sorted(Path(collection, "archive").iterdir()):
        assert path.name.endswith(".warc.gz")
        gzip.decompress(path.read_bytes())  # warcio alone does not notice a cut file.
        with path.open("rb") as file:
            for record in ArchiveIterator(file, check_digests=True):
                payload = record.raw_stream.read()
                # warcio hashes chunk framing into the payload digest, against the specification.
                is_chunked = record.http_headers and record.http_headers["Transfer-Encoding"]
                is_exempt = is_chunked or record.rec_type == "revisit"  # It does not check those.
                assert record.digest_checker.passed or is_exempt, record.digest_checker.problems
                records.append(dict(record.rec_headers.headers, payload=payload))
    return records


def archived_responses(collection):
    responses = (record for record in archived(collection) if record["WARC-Type"] in RESPONSE_TYPES)
    return {_target(record["WARC-Target-URI"]): record for record in responses}


def _target(url):
    return urlsplit(url)._replace(scheme="", netloc="").geturl()
