"""Names, addresses, certificates and proxies."""

import gzip
import select
import shutil
import socket
import socketserver
import ssl
import subprocess
import threading
import time
from datetime import UTC, datetime

import psutil
import pytest
import trustme

from crawlsift import UsageError
from crawlsift.fetch.addresses import AddressGuard, is_public
from crawlsift.fetch.http import MAX_CONNECTIONS_PER_ADDRESS, HttpFetcher
from crawlsift.fetch.proxies import Proxies
from crawlsift.fetch.settings import ClientSettings
from crawlsift.page import Role
from crawlsift.request import Request
from tests.support.needs import require
from tests.support.running import archived, run_crawl, stand_in_resolver, unused_port
from tests.support.server import HANG_UP, html, page, redirect, reply, text_file


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
        *("0.0.0.0", "224.0.0.1", "::1", "::", "fe80::1", "fd00::1", "fec0::1"),
        *("::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "::10.0.0.1"),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


def test_of_mixed_answers_only_the_public_addresses_are_used():
    public = ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]
    guard = AddressGuard([], allow_private=False)
    assert guard.permitted("a.test", ["10.0.0.1", *public]) == public


@pytest.fixture
def lure(serve):
    """A site that points in every way at another one, on an address that no seed names."""
    inner = serve(name="intranet.test", default=page())
    by_number = f"http://2130706433:{inner.port}/number"
    routes = {
        "/": page(f"{inner.url}link", by_number, "/out", body=f'<img src="{inner.url}a.png">'),
        "/out": redirect(f"{inner.url}hop"),
        "/robots.txt": reply(f"Sitemap: {inner.url}map.xml"),
    }
    return serve(routes, name="a.test"), inner


def test_the_web_cannot_lead_to_a_private_address(lure):
    site, inner = lure
    result = run_crawl(site.url, scope_type="any")
    assert inner.requests == []
    assert result.summary["skipped"] == {"private_address": 4}


def test_private_addresses_can_be_allowed(lure):
    site, inner = lure
    run_crawl(site.url, scope_type="any", allow_private=True)
    assert set(inner.targets) == {"/link", "/number", "/hop", "/a.png", "/map.xml"}


def test_a_robots_redirect_cannot_lead_there_either(serve):
    inner = serve(name="intranet.test")
    run_crawl(serve({"/robots.txt": redirect(inner.url)}, name="a.test").url)
    assert inner.requests == []


def test_dead_hosts_cost_only_themselves(serve):
    site, closed = serve({"/": page()}), f"http://127.0.0.1:{unused_port()}/"
    result = run_crawl("http://nowhere.invalid/", closed, site.url)
    assert {found.url: found.reason for found in result.pages} == {
        "http://nowhere.invalid/": "dns",
        closed: "connect",
        site.url: None,
    }
    assert result.summary["failure"] is None


def test_the_deadline_covers_the_name_lookup():
    is_over = threading.Event()

    def hanging_resolver(_):
        is_over.wait(60)
        raise OSError("too late")

    (result,) = run_crawl("http://a.test/", resolver=hanging_resolver, timeout=0.3).pages
    is_over.set()
    assert result.detail == "no answer to the look-up of a.test"


def test_many_hosts_on_one_address_share_a_few_connections(serve):
    def slowly(_):
        time.sleep(0.2)
        return page()

    site = serve(default=slowly)
    result = run_crawl(*(f"http://h{n}.test:{site.port}/" for n in range(30)), no_sitemaps=True)
    assert result.summary["ok"] == 30
    busiest = max(
        sum(other.received_at <= one.received_at < other.answered_at for other in site.requests)
        for one in site.requests
    )
    assert 1 < busiest <= MAX_CONNECTIONS_PER_ADDRESS


def test_idle_connections_count_towards_the_limit_of_open_files(serve, monkeypatch):
    monkeypatch.setattr("crawlsift.fetch.http.MAX_CONNECTIONS", 4)
    counts = []

    def count():
        sockets = psutil.Process().net_connections("tcp4")
        counts.append(sum(each.raddr == ("127.0.0.1", site.port) for each in sockets))

    all_have_come = threading.Barrier(4, action=count, timeout=60)
    site = serve(default=lambda _: (all_have_come.wait(), page())[1])
    settings, guard = (
        ClientSettings(user_agent="a", timeout=60),
        AddressGuard([], allow_private=True),
    )
    with HttpFetcher(settings, guard, stand_in_resolver) as fetcher:
        for letter in "ab":
            urls = (f"http://{letter}{n}.test:{site.port}/" for n in range(4))
            requests = (Request(url=url, role=Role.PAGE, max_body_size=9999) for url in urls)
            answers = list(map(fetcher.submit, requests))
            assert [answer.result().status for answer in answers] == [200] * 4
    assert counts == [4, 4]


@pytest.fixture
def secure_site(serve, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("a.test", "127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    # This server also closes TLS without notice, as many do.
    routes = {"/": [reply(html(), Content_Length=None), HANG_UP]}
    return serve(routes, name="a.test", tls=context)


def test_certificates_are_verified(secure_site, tmp_path):
    assert run_crawl(secure_site.url)["/"].reason == "tls"
    other_name = secure_site.url.replace("a.test", "b.test")
    assert run_crawl(other_name, ca_file=tmp_path / "ca.pem")["/"].reason == "tls"
    assert secure_site.requests == []
    result = run_crawl(secure_site.url, ca_file=tmp_path / "ca.pem")["/"]
    assert (result.ok, result.problems) == (True, ())


def test_each_cause_of_a_tls_failure_has_its_advice(serve, secure_site, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    then = {"not_before": datetime(2020, 1, 1, tzinfo=UTC)}
    then["not_after"] = datetime(2021, 1, 1, tzinfo=UTC)
    authority.issue_cert("127.0.0.1", **then).configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem", append=True)

    def advice(url, **options):
        return run_crawl(url, **options).summary["seeds"][0]["next_step"]

    assert f"--insecure {secure_site.host}" in advice(secure_site.url)
    trusting = {"ca_file": tmp_path / "ca.pem"}
    assert "renew" in advice(serve(tls=context).url, **trusting)
    assert "another host's" in advice(secure_site.url.replace("a.test", "b.test"), **trusting)


def test_certificates_that_cannot_be_used_are_bad_usage(serve, tmp_path, monkeypatch):
    site = serve()
    (tmp_path / "ca.der").write_bytes(b"0\x82\x01")
    with pytest.raises(UsageError, match=r"--ca-file: .* PEM"):
        run_crawl(site.url, ca_file=tmp_path / "ca.der")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "gone.pem"))
    with pytest.raises(UsageError, match="SSL_CERT_FILE: cannot read"):
        run_crawl(site.url)


def test_a_proxy_is_used_and_its_password_is_not_archived(serve, tmp_path, monkeypatch):
    proxy = serve({"http://only-the-proxy-knows.example/%7ea": page()})
    monkeypatch.setenv("http_proxy", f"http://user:secret@{proxy.host}")
    result = run_crawl("http://only-the-proxy-knows.example/%7ea", collection=tmp_path)
    assert result.pages[0].ok
    assert "proxy-authorization" in proxy.requests[0].headers
    assert not any("WARC-IP-Address" in record for record in archived(tmp_path))
    (warc,) = (tmp_path / "archive").iterdir()
    assert b"authorization" not in gzip.decompress(warc.read_bytes()).lower()


def test_a_folder_of_certificates_is_trusted(secure_site, tmp_path, monkeypatch):
    require(shutil.which("openssl"), "openssl is not on PATH")
    subprocess.run(["openssl", "rehash", tmp_path], check=True)
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.delenv("CURL_CA_BUNDLE", raising=False)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path))
    assert run_crawl(secure_site.url)["/"].ok


def test_a_proxy_behind_tls_is_verified_against_the_same_certificates(secure_site, tmp_path):
    secure_site.routes["http://b.test/"] = page()
    proxy = f"https://127.0.0.1:{secure_site.port}"
    assert run_crawl("http://b.test/", proxy=proxy)["/"].reason == "tls"
    assert run_crawl("http://b.test/", proxy=proxy, ca_file=tmp_path / "ca.pem")["/"].ok


@pytest.mark.parametrize("proxy", ["htp://me:secret@127.0.0.1", "http://me:secret/@127.0.0.1"])
def test_a_mistyped_proxy_does_not_give_its_password_away(serve, monkeypatch, proxy):
    monkeypatch.setenv("http_proxy", proxy)
    result = run_crawl(serve().url)
    assert (result["/"].reason, "secret" in str(result)) == ("proxy", False)


@pytest.mark.parametrize(
    ("no_proxy", "direct", "proxied"),
    [
        ("b.test, A.test", "www.a.test", "aa.test"),
        (".a.test", "a.test", "a.test.example"),
        ("*.a.test", "x.a.test", "b.test"),
        ("a.test:81", "a.test:81", "a.test"),
        ("192.0.2.0/24", "192.0.2.7:81", "192.0.3.7"),
        ("localhost,::1", "[::1]:81", "[::2]"),
    ],
)
def test_hosts_that_are_exempt_from_the_proxy(monkeypatch, no_proxy, direct, proxied):
    monkeypatch.setenv("ALL_PROXY", "proxy.test:3128")
    monkeypatch.setenv("NO_PROXY", no_proxy)
    chosen = [Proxies(None).for_url(f"http://{host}/") for host in (direct, proxied)]
    assert chosen == ["", "proxy.test:3128"]


def test_libcurl_takes_no_proxy_or_login_from_its_environment(serve, tmp_path, monkeypatch):
    site, proxy = serve({"/": page()}), serve()
    (tmp_path / ".netrc").write_text("default login me password secret")
    environment = {"HOME": tmp_path, "NETRC": tmp_path / ".netrc", "all_proxy": proxy.origin}
    for name, value in environment.items():
        monkeypatch.setenv(name, str(value))
    assert run_crawl(site.url, proxy="")["/"].ok
    assert not any("authorization" in request.headers for request in site.requests)
    assert proxy.requests == []
    monkeypatch.setenv("no_proxy", "*")
    run_crawl(site.url, proxy=proxy.origin)
    assert site.url in proxy.targets


def test_a_proxy_does_not_open_the_way_to_private_addresses(serve):
    proxy = serve({"http://a.test/": page("http://intranet.test/")})
    result = run_crawl("http://a.test/", proxy=proxy.origin, scope_type="any")
    assert result.summary["skipped"] == {"private_address": 1}
    assert not any("intranet" in target for target in proxy.targets)


def test_https_goes_through_a_tunnel(secure_site, tmp_path):
    tunnels = []

    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            tunnels.append(self.request.recv(4096).split()[:2])
            self.request.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
            with socket.create_connection(("127.0.0.1", secure_site.port)) as origin:
                peers = {origin: self.request, self.request: origin}
                while ready := select.select(list(peers), [], [], 5)[0]:
                    if not (data := ready[0].recv(65536)):
                        break
                    peers[ready[0]].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        address = f"http://127.0.0.1:{proxy.server_address[1]}"
        result = run_crawl(secure_site.url, proxy=address, ca_file=tmp_path / "ca.pem")
        untrusted = run_crawl(secure_site.url, proxy=address)
        proxy.shutdown()
    assert tunnels[0] == [b"CONNECT", secure_site.host.encode()]
    assert (result["/"].title, untrusted["/"].reason) == ("The river", "tls")


@pytest.mark.parametrize(
    ("scheme", "status"), [("https", 407), ("https", 403), ("https", 503), ("http", 407)]
)
def test_a_proxys_refusal_is_not_the_sites_answer(serve, tmp_path, scheme, status):
    proxy = serve(default=reply("no", status))
    result = run_crawl(f"{scheme}://a.test/", proxy=proxy.origin, collection=tmp_path)
    assert (result["/"].reason, f"status {status}" in result["/"].detail) == ("proxy", True)
    assert result.summary["failure"] == "no seed could be reached"
    assert not any(record["WARC-Type"] == "response" for record in archived(tmp_path))


def test_robots_txt_is_read_once_the_proxy_lets_us_through(serve, tmp_path):
    proxy = serve(default=reply(status=407))
    run_crawl("http://a.test/", proxy=proxy.origin, collection=tmp_path)
    proxy.default = page("/closed")
    proxy.routes["http://a.test/robots.txt"] = text_file("User-agent: *\nDisallow: /closed")
    result = run_crawl("http://a.test/", proxy=proxy.origin, collection=tmp_path)
    assert (result["/"].ok, result["/closed"].reason) == (True, "robots")
