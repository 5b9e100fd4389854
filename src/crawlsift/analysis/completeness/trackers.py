"""Trackers, adverts and icons, whose absence counts for nothing."""

import re
from functools import lru_cache

_SERVICES = """
    google-analytics googletagmanager googletagservices googlesyndication googleadservices
    doubleclick 2mdn adservice adnxs amazon-adsystem taboola outbrain criteo mgid revcontent
    pubmatic rubiconproject openx casalemedia adform adsrvr moatads doubleverify adsafeprotected
    smartadserver teads ezoic ezojs mediavine adthrive carbonads buysellads ethicalads
    scorecardresearch quantserve quantcount chartbeat parsely hotjar clarity mouseflow crazyegg
    fullstory mixpanel segment amplitude heapanalytics newrelic nr-data sentry-cdn plausible
    statcounter histats getclicky cloudflareinsights omtrdc adobedtm demdex tiqcdn krxd bluekai
    imrworldwide ioam gemius cxense permutive hs-analytics hs-scripts optimizely addthis sharethis
    addtoany onesignal cookielaw cookiebot onetrust usercentrics consensu trustarc vgwort yadro
""".split()  # noqa: SIM905
_TRACKING_HOST = re.compile(
    rf"""(?:^|\.) (?:{"|".join(_SERVICES)}) \.[a-z]{{2,}}(?:\.[a-z]{{2}})?$
    | ^(?:ads?|adserver|pixel|beacon|track(?:ing|er)?|analytics|stats?|metrics|counter)\d*\.
    | (?:^|\.)(?:media\.net|connect\.facebook\.net|mc\.yandex\.\w+|hm\.baidu\.com|bat\.bing\.com
        |(?:snap|px\.ads)\.li(?:cdn|nkedin)\.com|static\.ads-twitter\.com)$""",
    re.VERBOSE,
)
_TRACKING_PATH = re.compile(
    r"""/(?: (?:adserver|adframe|pagead|doubleclick|cdn-cgi/(?:rum|beacon|challenge-platform))\b
        | (?:matomo|piwik|analytics|gtag|gtm|urchin|ga|fbevents|prebid[\w.-]*|adsbygoogle|ads)
          \.(?:js|php)\b
        | (?:pixel|beacon|spacer|blank|clear|trans(?:parent)?|1x1|track(?:ing)?)\.(?:gif|png)
        | tr/?\?id= )""",
    re.VERBOSE,
)
_ICON = re.compile(
    r"(?:icon(?<!silicon)(?<!lexicon)|emoji|emoticon|smiley|smilie|bullet|spinner|\.ico)s?(?![a-z])"
)


def is_tracker(url: str, page_host: str) -> bool:
    """A service's own site is not made of trackers."""
    host, slash, path = url.partition("://")[2].partition("/")
    if _is_of_a_service(host) and not _is_of_a_service(page_host):
        return True
    return _TRACKING_PATH.search((slash + path).lower()) is not None


@lru_cache(maxsize=4096)
def _is_of_a_service(host: str) -> bool:
    return _TRACKING_HOST.search(host.partition(":")[0]) is not None


def is_named_like_an_icon(names: str) -> bool:
    return _ICON.search(names.lower()) is not None
