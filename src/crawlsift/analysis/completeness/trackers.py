"""Trackers, adverts and icons, whose absence counts for nothing."""

import re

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
    r"""/(?:adserver|adframe|pagead|doubleclick|cdn-cgi/(?:rum|beacon|challenge-platform))\b
    | /(?:matomo|piwik|analytics|gtag|gtm|urchin|ga|fbevents|prebid[\w.-]*|adsbygoogle|ads)
      \.(?:js|php)\b
    | /(?:pixel|beacon|spacer|blank|clear|trans(?:parent)?|1x1|track(?:ing)?)\.(?:gif|png)
    | ^/tr/?\?id=""",
    re.VERBOSE | re.IGNORECASE,
)
_ICON = re.compile(
    r"(?<![a-z])(?:(?:fav)?icons?|emojis?|emoticons?|smil(?:ey|ie)s?|bullet|spinner|loading)(?![a-z])"
    r"|\.ico$",
    re.IGNORECASE,
)
_PARTS = re.compile(r"\w+://([^/:]+)[^/]*(.*)")


def is_tracker(url: str, page_host: str) -> bool:
    """A service's own site is not made of trackers."""
    if (parts := _PARTS.match(url)) is None:
        return False
    is_service = parts[1] != page_host and _TRACKING_HOST.search(parts[1])
    return bool(
        (is_service and not _TRACKING_HOST.search(page_host)) or _TRACKING_PATH.search(parts[2])
    )


def is_named_like_an_icon(names: str) -> bool:
    return _ICON.search(names) is not None
