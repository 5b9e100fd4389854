"""Certificates as dying sites have them, behind nginx and with an authority of the tests' own."""

import json
import socket
import ssl
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID, NameOID

from tests.support.needs import require
from tests.support.nginx import NGINX, free_port, running_nginx
from tests.support.prose import article
from tests.support.running import exported, invoke, run_command, run_crawl, stand_in_resolver
from tests.support.server import in_turn, redirect, reply

NOTE = "the certificate was not verified (--insecure)"
ROOT_IN_A_FOLDER = "dcaaf7f0.0"  # By `openssl x509 -hash`, for the name Root.


class Issued(NamedTuple):
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey

    def encoded(self, encoding=Encoding.DER):
        return self.certificate.public_bytes(encoding)


def issue(name, by=None, *, is_authority=False, issuer_at=None, days=30, issuer_name=None):
    def named(text):
        return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    builder = x509.CertificateBuilder(
        named(issuer_name or name) if issuer_name or not by else by.certificate.subject,
        named(name),
        key.public_key(),
        x509.random_serial_number(),
        now - timedelta(days=60),
        now + timedelta(days=days),
    ).add_extension(x509.BasicConstraints(is_authority, None), critical=True)
    if not is_authority:
        builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False)
    if issuer_at:
        place = x509.UniformResourceIdentifier(issuer_at)
        access = x509.AccessDescription(AuthorityInformationAccessOID.CA_ISSUERS, place)
        builder = builder.add_extension(x509.AuthorityInformationAccess([access]), False)
    return Issued(builder.sign(by.key if by else key, hashes.SHA256()), key)


@pytest.fixture
def root(tmp_path, monkeypatch):
    authority = issue("Root", is_authority=True)
    (tmp_path / "root.pem").write_bytes(authority.encoded(Encoding.PEM))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))
    return authority


@pytest.fixture
def behind_nginx(serve, tmp_path):
    """Start a site of two pages whose nginx sends just these certificates."""
    require(NGINX, "needs Debian's nginx-light")

    def start(leaf, *chain, name="a.test", routes=()):
        site = serve({"/": article("home", "/next"), "/next": article("next"), **dict(routes)})
        port = free_port()
        pem = tmp_path / f"{port}.pem"
        key = leaf.key.private_bytes(
            Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        pem.write_bytes(key + b"".join(each.encoded(Encoding.PEM) for each in (leaf, *chain)))
        server = f"""server {{
            listen 127.0.0.1:{port} ssl; ssl_certificate {pem}; ssl_certificate_key {pem};
            location / {{ proxy_pass {site.origin}; }} }}"""
        stack.enter_context(running_nginx(server, [("127.0.0.1", port)]))
        site.host, site.url = f"{name}:{port}", f"https://{name}:{port}/"
        return site

    with ExitStack() as stack:
        yield start


@pytest.fixture
def repository(serve):
    """Where certificates say that their issuers are. Its name is a seed's, for the guard's sake."""
    return serve(name="a.test")


@pytest.mark.parametrize(
    "packed",
    [
        lambda issued, _: issued.encoded(),
        lambda issued, _: issued.encoded(Encoding.PEM),
        lambda *both: pkcs7.serialize_certificates([e.certificate for e in both], Encoding.DER),
    ],
    ids=["der", "pem", "p7c"],
)
def test_a_missing_intermediate_is_fetched_once(root, behind_nginx, repository, packed):
    middle = issue("Middle", root, is_authority=True)
    repository.routes |= {"/old": redirect("/middle"), "/middle": reply(packed(middle, root))}
    site = behind_nginx(issue("a.test", middle, issuer_at=f"{repository.url}old"))
    crawled = run_crawl(site.url)
    assert [(page.ok, page.notes) for page in crawled.pages] == [(True, ())] * 2
    assert [request.target for request in repository.requests] == ["/old", "/middle"]


def test_a_gap_of_two_is_filled_also_for_a_folder_of_roots(
    root, behind_nginx, repository, tmp_path, monkeypatch
):
    upper = issue("Upper", root, is_authority=True)
    middle = issue("Middle", upper, is_authority=True, issuer_at=f"{repository.url}upper")
    lower = issue("Lower", middle, is_authority=True, issuer_at=f"{repository.url}middle")
    repository.routes |= {"/upper": reply(upper.encoded()), "/middle": reply(middle.encoded())}
    (tmp_path / "roots").mkdir()
    (tmp_path / "roots" / ROOT_IN_A_FOLDER).write_bytes(root.encoded(Encoding.PEM))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "roots"))
    assert run_crawl(behind_nginx(issue("a.test", lower), lower).url).summary["ok"] == 2


@pytest.mark.parametrize("forgery", ["root", "root in other spelling", "stranger's", "leaf's"])
def test_what_is_fetched_never_becomes_a_trust_anchor(root, behind_nginx, repository, forgery):
    stranger = issue("Stranger", is_authority=True)
    owned = issue("evil.test", root)
    above = {"is_authority": True, "issuer_at": f"{repository.url}above"}
    middle, top = {
        "root": (stranger, stranger),
        "root in other spelling": (issue("Ev il", issuer_name=" EV  IL", **above), stranger),
        "stranger's": (issue("Middle", stranger, **above), stranger),
        "leaf's": (issue("Middle", owned, **above), owned),
    }[forgery]
    repository.routes |= {"/middle": reply(middle.encoded()), "/above": reply(top.encoded())}
    site = behind_nginx(issue("a.test", middle, issuer_at=f"{repository.url}middle"))
    assert run_crawl(site.url)["/"].reason == "tls"
    assert (bool(repository.requests), site.requests) == (True, [])


def test_a_completed_chain_does_not_excuse_an_expired_certificate(root, behind_nginx, repository):
    middle = issue("Middle", root, is_authority=True)
    repository.routes["/middle"] = reply(middle.encoded())
    site = behind_nginx(issue("a.test", middle, issuer_at=f"{repository.url}middle", days=-1))
    assert "expired" in run_crawl(site.url)["/"].detail


def test_the_guard_and_exclusions_hold_for_an_issuers_address(root, behind_nginx, serve):
    middle = issue("Middle", root, is_authority=True)
    inside = serve({"/middle": reply(middle.encoded())}, name="intranet.test")
    site = behind_nginx(issue("a.test", middle, issuer_at=f"{inside.url}middle"))
    assert f"not to be had from {inside.url}middle" in run_crawl(site.url)["/"].detail
    assert run_crawl(site.url, allow_private=True, exclude="intranet")["/"].reason == "tls"
    assert inside.requests == []
    assert run_crawl(site.url, allow_private=True)["/"].ok


@pytest.mark.parametrize(
    "first", [reply("busy", 503), reply("no certificate")], ids=["503", "junk"]
)
def test_an_issuer_that_is_not_to_be_had_costs_only_its_site(
    root, behind_nginx, repository, clock, first
):
    middle = issue("Middle", root, is_authority=True)
    repository.routes["/middle"] = in_turn(first, reply(middle.encoded()))
    site = behind_nginx(issue("a.test", middle, issuer_at=f"{repository.url}middle"))
    assert run_crawl(site.url, retries=1, clock=clock)["/"].ok == (b"503" in first)


@pytest.mark.parametrize("fault", ["expired", "misnamed", "self-signed"])
def test_insecure_is_suggested_holds_for_one_host_and_is_noted(root, behind_nginx, tmp_path, fault):
    leaf = {
        "expired": issue("a.localhost", root, days=-1),
        "misnamed": issue("hoster.localhost", root),
        "self-signed": issue("a.localhost"),
    }[fault]
    site, other = (behind_nginx(leaf, name="a.localhost") for _ in range(2))
    folder, quick = tmp_path / "c", ("--delay=0", "--retries=0", "--workers=0", "--json")
    first = invoke("crawl", site.url, other.url, "-c", folder, *quick, status=1)
    assert f"--insecure {site.host}" in json.loads(first.stdout)["seeds"][0]["next_step"]

    again = run_command("crawl", "-c", folder, "--insecure", site.host, "--json")
    assert [seed["outcome"] for seed in json.loads(again.stdout)["seeds"]] == [
        "complete",
        "unreachable",
    ]
    assert other.requests == []
    invoke("audit", folder / "archive", "-c", tmp_path / "audited", "--workers=0")
    for collection in (folder, tmp_path / "audited"):
        answered = [record for record in exported(collection, "--all") if record["status"]]
        assert len(answered) > 2
        assert all(NOTE in record["notes"] for record in answered)


def test_a_verified_host_is_not_served_by_an_unverified_connection(root, behind_nginx):
    site = behind_nginx(issue("hoster.test", root))
    other = site.url.replace("a.test", "b.test")
    site.routes["/"] = article("home", other)
    crawled = run_crawl(site.url, insecure="a.test", scope_type="any", allow_private=True)
    assert {page.url: page.reason for page in crawled.pages} == {site.url: None, other: "tls"}


def test_logins_go_to_an_insecure_host_only_on_request(root, behind_nginx, tmp_path):
    site = behind_nginx(issue("a.test", root, days=-1))
    (tmp_path / "cookies.txt").write_text(".a.test\tTRUE\t/\tFALSE\t0\tsession\tsecret")
    options = {
        "auth": "a.test=ann:secret",
        "cookies": tmp_path / "cookies.txt",
        "insecure": "a.test",
    }
    options["header"] = ["a.test=X-Key: secret", "a.test=From: ann@archive.test"]

    def sent():
        return {"authorization", "cookie", "x-key", "from"} & {*site.requests[-1].headers}

    crawled = run_crawl(site.url, **options)
    assert sent() == {"from"}
    assert any("--insecure-logins" in notice.message for notice in crawled.notices)
    run_crawl(site.url, **options, insecure_logins=True)
    assert len(sent()) == 4


def test_advice_names_the_host_to_which_robots_txt_leads(root, behind_nginx, serve):
    secure = behind_nginx(issue("a.test", root, days=-1))
    plain = serve(default=redirect(f"{secure.url}robots.txt"), name="a.test")
    assert f"--insecure {secure.host}" in run_crawl(plain.url).summary["seeds"][0]["next_step"]


class DroppingHandshakes:
    def __init__(self, context, *numbers):
        self._context, self._numbers, self._count = context, numbers, 0

    def wrap_socket(self, connection, **options):
        self._count += 1
        if self._count in self._numbers:
            connection.recv(4096)
            raise ConnectionResetError
        return self._context.wrap_socket(connection, **options)


@pytest.mark.parametrize(("dropped", "retries"), [(1, 1), (2, 1), (3, 0)])
def test_a_dropped_handshake_loses_nothing(serve, clock, tmp_path, dropped, retries):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("a.test").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    closing = {"/robots.txt": reply("", 404), "/": article("home", "/a"), "/a": article("a")}
    routes = {k: v.replace(b"\r\n", b"\r\nConnection: close\r\n", 1) for k, v in closing.items()}
    site = serve(routes, name="a.test", tls=DroppingHandshakes(context, dropped))
    options = {"ca_file": tmp_path / "ca.pem", "retries": retries, "sitemaps": False}
    summary = run_crawl(site.url, clock=clock, **options).summary
    assert (summary["ok"], summary["seeds"][0]["outcome"]) == (2, "complete")


@pytest.mark.parametrize("code", [socket.EAI_NONAME, socket.EAI_AGAIN])
def test_a_failed_look_up_is_tried_again(serve, clock, code):
    site, failures = serve({"/": article("home")}, name="a.test"), [socket.gaierror(code, "no")]

    def resolver(hostname):
        if failures:
            raise failures.pop()
        return stand_in_resolver(hostname)

    assert run_crawl(site.url, resolver=resolver, retries=1, clock=clock)["/"].ok
