"""The words and numbers that a collection stores. The code's names may change; these may not.

The others are the values of the page record's own words, of ``request.Priority`` and
``request.FilterReason``, and of the enums in ``history``.
"""

from enum import IntEnum, StrEnum

from crawlsift.page import Role, Sign

ARCHIVE = "archive"
"""The folder of a collection's own WARCs, with which their names in its records begin."""
LAST_CRAWL_FILE = "last-crawl.toml"
EXCLUSIONS_FILE = "exclusions.json"
MODELS = "models"


class UrlState(IntEnum):
    FILTERED = 0
    """Outside the crawl's scope. It is remembered, so that it is counted once."""
    QUEUED = 1
    LEASED = 2
    DEFERRED = 3
    """It has a record, but has not had a fair chance. The next run tries again."""
    REDIRECTED = 4
    DONE = 5
    SUSPENDED = 6
    """Skipped under robots.txt, the address guard or a learnt rule, for as long as that holds."""


ROLES = (Role.ASSET, Role.FILE, Role.SITEMAP, Role.PAGE, Role.PROBE)
"""A queued URL's role is stored as its position here."""


class HostStatus(StrEnum):
    """Why a host is backed off."""

    DOWN = "SILENCE"
    BLOCKING = "WALLS"
    LOGGED_OUT = "LOGIN"


class Note(StrEnum):
    """The names of the values that one run leaves for the next."""

    TOPIC = "topic"
    UNFINISHED_RECRAWL = "unfinished recrawl"
    JUDGING_FLAGS = "judged with"
    ACCESS_FLAGS = "fetched with"
    FORM_FLAGS = "form flags"
    USER_AGENT_SUFFIX = "user agent suffix"
    WARC_INFO = "warc info"
    EXCLUDE_FLAGS = "exclude flags"
    STANDING_EXCLUSIONS = "standing exclusions"
    APPLIED_EXCLUSIONS = "applied exclusions"
    HAD_FOLLOW = "had follow"
    GAPS_CHECKED = "gaps checked"
    IMPORT_MAPS = "import maps"
    WALL_LOOKS = "wall looks"


SUBMITTED_FORM = "submitted form"
BLOCKED_POST = "blocked post"
"""These kinds of rule are not the reason of a skip."""

THROTTLE = {
    "answered_at": 0.0,
    "rest_until": 0.0,
    "crawl_delay": 0.0,
    "latency": 0.0,
    "slowdown": 1.0,
    "failures": 0,
}
"""The keys of a host's throttle, in the order of its fields, with those of a new host's values."""

SCOPE_KEYS = (
    *("scope_type", "include", "exclude", "depth", "ascend"),
    *("sitemaps", "assets", "probes", "own_page_limit"),
)
"""The keys of a seed's rules, in the order of their fields."""

UNMARKED_SIGNS = {
    "same text as this host's reply to a made-up URL": Sign.TEXT_OF_MADE_UP_URL,
    "same text as the home page, as have many unrelated URLs of this host": Sign.TEXT_OF_HOME_PAGE,
    "same short text as many unrelated URLs of this host": Sign.TEXT_OF_MANY_URLS,
    "a deep link that redirects to the home page": Sign.REDIRECT_HOME,
    "redirects to where a made-up URL does": Sign.REDIRECT_OF_MADE_UP_URL,
    "asks that its links not be followed": Sign.NOFOLLOW,
    "the connection ended before the body did": Sign.CONNECTION_LOST,
}
"""A record may lack the key "signs". Its signs are then stored as these lines alone."""


def rule_name(reason: str, subject: str = "") -> str:
    """Name the rule under which a host's or a mirror's URLs are suspended."""
    return f"{reason} {subject}"
