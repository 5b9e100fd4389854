"""The markup and headers by which vendors' challenge, block and parking pages are known.

Only what stands on those very pages is listed. The sensor scripts that the same vendors add to
every page of a protected site are not.
"""

from collections.abc import Iterator
from itertools import chain

from crawlsift.analysis.literals import Literals
from crawlsift.analysis.problems.skim import Skim
from crawlsift.analysis.problems.subject import Subject
from crawlsift.page import Kind

# With more text than this, a page is not one of them, whatever it embeds.
_LONGEST_WALL = 1200
_MOST_LINKS = 40
_SEARCHED_AT_EACH_END = 24_000

_HEADERS = (
    ("cf-mitigated", "challenge"),
    ("x-amzn-waf-action", "challenge"),
    ("x-amzn-waf-action", "captcha"),
    ("x-vercel-mitigated", "challenge"),
    ("sg-captcha", "challenge"),
    ("x-yandex-captcha", "captcha"),
)
_MARKS = {
    Kind.CAPTCHA: {
        "Cloudflare": "_cf_chl_opt cf-browser-verification jschl_vc /orchestrate/chl_page/"
        " cf-challenge-running /cdn-cgi/l/chk_ cf_captcha_kind",
        "DataDome": "captcha-delivery.com/",
        "PerimeterX": 'id="px-captcha captcha.px-cdn.net captcha.px-cloud.net',
        "Akamai": "bm-verify= sec-if-cpt-container sec-cpt-if sec-text-if /_sec/verify?",
        "Imperva": "edet=12& distil_r_captcha distilCaptchaForm distilIdentificationBlock"
        " distil_ident_block distilUnblockForm",
        "AWS WAF": "gokuProps AwsWafIntegration.checkForceRefresh",
        "DDoS-Guard": "/.well-known/ddos-guard/js-challenge ddg-captcha ddg-l10n-title",
        "Anubis": "anubis_challenge /.within.website/x/cmd/anubis/",
        "Sucuri": "sucuri_cloudproxy_js",
        "Google": 'action="/sorry/ /sorry/index?',
        "Yandex": "/checkcaptcha /showcaptcha?",
        "Amazon": "/errors/validateCaptcha",
        "SiteGround": "/.well-known/sgcaptcha/ /.well-known/captcha/",
        "Vercel": "/.well-known/vercel/security/",
        "Fastly": "/_fs-ch-",
        "Radware": "validate.perfdrive.com/ captcha.perfdrive.com/",
        "Qrator": "/__qrator/qauth",
        "Alibaba Cloud": "acw_sc__v2 _____tmd_____/punish",
        "Imunify360": "wsidchk",
        "Azure": "/.azwaf/",
        "Bunny": "/.bunny-shield/",
        "Google Cloud": "/recaptcha/challengepage",
        "Hostinger": "/hcdn-cgi/jschallenge",
        "LiteSpeed": "/.lsrecap/",
        "StormWall": "__js_p_ __jhash_",
        "Servicepipe": "id_captcha_frame_div",
        "SafeLine": "/.safeline/challenge/",
        "Jiasule": "__jsl_clearance",
        "Yunsuo": "YunSuoAutoJump",
        "Tencent EdgeOne": "EO_Bot_Ssid TEOCaptchaWidget",
        "Zenedge": "/__zenedge/",
    },
    Kind.ERROR: {
        "Cloudflare": 'class="cf-error-code',
        "Imperva": "Incapsula_Resource?CWUDNSAI= Incapsula_Resource?SWUDNSAI=",
        "Akamai": "errors&#46;edgesuite&#46;net",
        "Sucuri": "sucuri.net/sucuri-firewall-block",
    },
    Kind.PLACEHOLDER: {
        "a parking service": "data-adblockkey= /adsense/domains/caf.js",
        "Sedo": "sedoparking.com/",
        "ParkingCrew": "parkingcrew.net/ i.cdnpark.com/",
        "Above.com": "tr_uuid=",
        "ParkLogic": "parklogic.com/",
        "Bodis": "window.park=",
        "GoDaddy": 'parking-lander/ location.href="/lander mcc.godaddy.com/park/',
        "cPanel": "/cgi-sys/defaultwebpage.cgi /cgi-sys/suspendedpage.cgi",
        "IIS": "iisstart.png iis-85.png",
    },
}
# These stand on ordinary pages too, and are a challenge only where there is nothing else.
_MARKS_OF_EMPTY_CHALLENGES = {
    "Imperva": "/_Incapsula_Resource?",
    "AWS WAF": ".awswaf.com/",
    "Akamai": "/_sec/cp_challenge/",
    "Kasada": "KPSDK",
    "F5": "/TSPD/ /TSbd/ bobcmn",
    "StackPath": "/sbbi/",
    "Variti": "ipp_key",
    "River Security": "$_ts",
    "GeeTest": "static.geetest.com/",
    "DDoS-Guard": "check.ddos-guard.net/",
    "Reblaze": "window.rbzns",
}
_LONGEST_EMPTY_PAGE = 300
_MOST_SCRIPTS_OF_EMPTY_CHALLENGE = 2


def _by_mark(vendors: dict[str, str]) -> dict[bytes, str]:
    return {mark: vendor for vendor, marks in vendors.items() for mark in marks.encode().split()}


_VENDOR_OF_MARK = {kind: _by_mark(vendors) for kind, vendors in _MARKS.items()}
_VENDOR_OF_EMPTY_CHALLENGE = _by_mark(_MARKS_OF_EMPTY_CHALLENGES)
_ALL_MARKS = Literals(chain(*_VENDOR_OF_MARK.values(), _VENDOR_OF_EMPTY_CHALLENGE))


def find_signatures(subject: Subject, skim: Skim) -> dict[Kind, str]:
    """Return a piece of evidence for each kind that a vendor's signature shows."""
    found = {}
    document = subject.document
    links = len(document.references.links)
    if skim.prose_length <= _LONGEST_WALL and links <= _MOST_LINKS:
        marks = {mark for _, mark in _ALL_MARKS.find_all(_source(subject))}
        for kind, vendors in _VENDOR_OF_MARK.items():
            if evidence := next(_evidence(marks, vendors, subject), None):
                found[kind] = evidence
        is_empty = skim.shown_length <= _LONGEST_EMPTY_PAGE and not (links or document.title)
        is_plain = len(document.script_sources) <= _MOST_SCRIPTS_OF_EMPTY_CHALLENGE
        if is_empty and is_plain and not found:
            for evidence in _evidence(marks, _VENDOR_OF_EMPTY_CHALLENGE, subject):
                found[Kind.CAPTCHA] = evidence
    sent = dict(subject.headers.fields)
    for name, value in _HEADERS:
        if name in sent and value in subject.headers.tokens(name):
            found[Kind.CAPTCHA] = f'header: "{name}: {value}"'
    return found


def _source(subject: Subject) -> bytes:
    html = subject.html
    if len(html) > 2 * _SEARCHED_AT_EACH_END:
        html = html[:_SEARCHED_AT_EACH_END] + html[-_SEARCHED_AT_EACH_END:]
    return b" ".join([html, " ".join(subject.resources[:200]).encode(errors="replace")])


def _evidence(marks: set[bytes], vendors: dict[bytes, str], subject: Subject) -> Iterator[str]:
    for mark in filter(marks.__contains__, vendors if marks else ()):
        if not _is_only_mentioned(mark.decode(), subject):
            yield f"markup of {vendors[mark]}: {mark.decode()}"


def _is_only_mentioned(mark: str, subject: Subject) -> bool:
    document = subject.document
    return any(mark in text for text in (*document.blocks.text, *document.references.links))
