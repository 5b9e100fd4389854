import base64
import hashlib
import io
import json
import zipfile

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from crawlsift import audit
from crawlsift.engine.archive_source import position_after, read_entries
from crawlsift.events import DamagedInput
from crawlsift.warc import random_access
from crawlsift.warc.sources import InputFile
from tests.support.archives import page_records, warc_record
from tests.support.running import invoke
from tests.support.server import page

WARC, INDEX, PAGES = "archive/a.warc", "indexes/index.cdxj", "pages/pages.jsonl"
MANIFEST, SEAL = "datapackage.json", "datapackage-digest.json"
CONTENT = {WARC: b"".join(page_records(2)), INDEX: b"test,a)/0", PAGES: b"{}"}


def sha256(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def packaged(content):
    listed = [{"path": n, "hash": sha256(data), "bytes": len(data)} for n, data in content.items()]
    manifest = json.dumps({"resources": listed}).encode()
    key = ec.generate_private_key(ec.SECP256R1())
    public = key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    signature = key.sign(sha256(manifest).encode(), ec.ECDSA(SHA256()))
    signed = {
        "hash": sha256(manifest),
        "signature": base64.b64encode(signature).decode(),
        "publicKey": base64.b64encode(public).decode(),
    }
    seal = json.dumps({"hash": sha256(manifest), "signedData": signed}).encode()
    return content | {MANIFEST: manifest, SEAL: seal}


def zipped(members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, data in members.items():
            if data is not None:
                archive.writestr(name, data)
    return file.getvalue()


def findings(path):
    entries = [entry for file in InputFile(path).unwrap() for entry in read_entries(file, "")]
    damage = [entry.message for entry in entries if isinstance(entry, DamagedInput)]
    return damage, entries[-1].signature


CHANGED_WARC = {WARC: CONTENT[WARC].replace(b"river", b"rover")}
TAMPERINGS = [
    ({}, None),
    ({INDEX: None}, f"{INDEX} is missing"),
    ({WARC: None}, f"{WARC} is missing"),
    ({PAGES: b"[]"}, f"{PAGES} fails its hash"),
    ({PAGES: b"{} "}, f"{PAGES} has 3 bytes"),
    (CHANGED_WARC, f"{WARC} fails its hash"),
    ({"archive/b.warc": CONTENT[WARC]}, "archive/b.warc is not listed"),
    ({MANIFEST: None}, f"{MANIFEST} is missing"),
    ({MANIFEST: b'{"resources": [7]}'}, f"{MANIFEST} cannot be read"),
    ({MANIFEST: packaged(CONTENT)[MANIFEST] + b" "}, f"{MANIFEST} fails its hash"),
    ({SEAL: b"[1]"}, f"{SEAL} cannot be read"),
]


@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_each_change_to_a_package_is_damage(tmp_path, method, is_nested):
    for changes, expected in TAMPERINGS:
        data = zipped(packaged(CONTENT) | changes, method)
        outer = zipped(packaged({"inner.wacz": data}), method)
        (tmp_path / "a.wacz").write_bytes(outer if is_nested else data)
        damage, _ = findings(tmp_path / "a.wacz")
        assert any(expected in line for line in damage) if expected else damage == []


def test_an_inner_package_that_was_swapped_is_damage(tmp_path):
    first, second = (zipped(packaged(each)) for each in (CONTENT, CONTENT | CHANGED_WARC))
    (tmp_path / "a.wacz").write_bytes(zipped(packaged({"b.wacz": first}) | {"b.wacz": second}))
    (damage,), _ = findings(tmp_path / "a.wacz")
    assert damage.startswith("b.wacz ")


def test_without_a_manifest_the_zip_checksum_serves(tmp_path):
    (tmp_path / "a.wacz").write_bytes(zipped({WARC: CONTENT[WARC]}).replace(b"river", b"rover"))
    assert findings(tmp_path / "a.wacz")[0] == [f"{WARC} fails its ZIP checksum"]


def test_hashes_that_were_made_to_fit_again_break_the_signature(tmp_path):
    forged = packaged(CONTENT | CHANGED_WARC)
    seal = json.loads(forged[SEAL])
    seal["signedData"]["publicKey"] = json.loads(packaged(CONTENT)[SEAL])["signedData"]["publicKey"]
    (tmp_path / "a.wacz").write_bytes(zipped(forged | {SEAL: json.dumps(seal)}))
    damage, signature = findings(tmp_path / "a.wacz")
    assert (len(damage), signature.status) == (1, "invalid")


def test_a_change_before_the_place_where_an_audit_goes_on_is_found(tmp_path):
    changed = {WARC: CONTENT[WARC].replace(b"River 0", b"Rover 0")}
    (tmp_path / "a.wacz").write_bytes(zipped(packaged(CONTENT) | changed))
    file = InputFile(tmp_path / "a.wacz", (WARC,))
    position = position_after(next(read_entries(file, "")).capture)
    _, damage, _ = read_entries(file, "", position)
    assert "fails its hash" in damage.message


def test_in_a_member_that_fails_its_hash_only_a_digest_vouches_for_a_page(tmp_path):
    warc = CONTENT[WARC] + warc_record("http://a.test/", page(), WARC_Block_Digest=sha256(page()))
    changed = {WARC: warc.replace(b"River 0", b"Rover 0")}
    (tmp_path / "a.wacz").write_bytes(zipped(packaged({WARC: warc}) | changed))
    assert [found.ok for found in audit(tmp_path / "a.wacz", workers=0)] == [False, False, True]


def test_a_warc_is_hashed_while_it_is_read(tmp_path, monkeypatch):
    digest = {"WARC_Block_Digest": sha256(page())}
    records = (warc_record(f"http://a.test/{n}", page(), **digest) for n in range(20))
    warc = b"".join(records) + b"\r\n" * 2**22
    (tmp_path / "a.wacz").write_bytes(zipped(packaged({WARC: warc})))
    sizes, readinto = [], random_access._Cursor.readinto
    counted = lambda *arguments: sizes.append(readinto(*arguments)) or sizes[-1]  # noqa: E731
    monkeypatch.setattr(random_access._Cursor, "readinto", counted)
    assert findings(tmp_path / "a.wacz")[0] == []
    assert len(warc) < sum(sizes) < 1.5 * len(warc)


def test_damage_and_signature_are_told_everywhere_and_on_every_run(tmp_path):
    wacz, collection = tmp_path / "a.wacz", tmp_path / "c"
    wacz.write_bytes(zipped(packaged(CONTENT)))
    assert "signature valid" in invoke("check", wacz).stderr
    wacz.write_bytes(zipped(packaged(CONTENT) | {INDEX: None}))
    assert f"{INDEX} is missing" in invoke("check", wacz, status=4).stderr
    command = ("audit", wacz, "-c", collection, "--workers", 0)
    assert "Not checked: whose key" in invoke(*command, status=4).output
    summary = json.loads(invoke(*command, "--json", status=4).stdout)
    assert [(each["file"], each["status"]) for each in summary["signatures"]] == [
        (str(wacz), "valid")
    ]
    invoke("report", collection, "-o", tmp_path / "report")
    report = (tmp_path / "report/report.html").read_text()
    assert f"{INDEX} is missing" in report
    assert "Not checked: whose key" in report


def test_a_sound_package_of_unreadable_warcs_is_a_failure(tmp_path):
    (tmp_path / "a.wacz").write_bytes(zipped(packaged({WARC: b"just some text"})))
    invoke("audit", tmp_path / "a.wacz", "-c", tmp_path / "c", "--workers", 0, status=1)


def test_a_signature_that_was_taken_off_is_forgotten(tmp_path):
    for changes, status in (({}, "valid"), ({SEAL: None}, "absent")):
        (tmp_path / "a.wacz").write_bytes(zipped(packaged(CONTENT) | changes))
        pages = audit(tmp_path / "a.wacz", collection=tmp_path / "c", workers=0)
        assert len(list(pages)) == 2
        assert [each["status"] for each in pages.summary["signatures"]] == [status]


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("browsertrix/example.wacz", "valid"),
        ("browsertrix/multi-wacz.wacz", "absent"),
        ("py-wacz/valid_example_1.wacz", "absent"),
        ("py-wacz/valid_example_2.wacz", "absent"),
        ("py-wacz/valid_signed_example_1.wacz", "valid"),
        ("py-wacz/invalid_signed_example_1.wacz", "untrusted"),
    ],
)
def test_real_packages(conformance, name, status):
    damage, signature = findings(conformance / "warc" / name)
    assert (damage, signature.status) == ([], status)
