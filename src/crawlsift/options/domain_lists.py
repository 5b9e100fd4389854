"""Lists of domains, as people type them and as ad blockers publish them."""

import re

from crawlsift.errors import UsageError
from crawlsift.options.url_lists import list_entries
from crawlsift.options.values import file_contents
from crawlsift.seeds import BadSeed, seed_url
from crawlsift.urls import split, without_www
from crawlsift.wire.text import decode_typed_text

# What hosts files, ad blockers and proxies write around a domain.
_AROUND_A_DOMAIN = re.compile(
    r"^[ \t]*(?:(?:0\.0\.0\.0|127\.0\.0\.1|::1?)[ \t]+|\|\||\*?\.|![^\r\n]*)|\^(?=\s|\Z)",
    re.MULTILINE,
)
_PLAIN_DOMAINS = re.compile(r"(?:(?:[a-z\d-]++\.)++[a-z]++\r?\n)++")


def domain_list(value: object) -> frozenset[str]:
    """Read a list of domains or URLs, or a hosts file."""
    content = file_contents(value)[0]
    if not content.startswith(b"PK\x03\x04"):
        text = _AROUND_A_DOMAIN.sub("", re.sub(r"\r(?!\n)", "\n", decode_typed_text(content)))
        # Published lists have millions of lines, and nothing in them to tidy.
        if _PLAIN_DOMAINS.fullmatch(text):
            return frozenset(map(without_www, text.split()))
        content = text.encode(errors="replace")
    return frozenset(map(_listed_domain, list_entries(str(value), content)))


def _listed_domain(entry: tuple[str, str] | BadSeed) -> str:
    if isinstance(entry, BadSeed):
        raise UsageError(str(entry))
    where, text = entry
    try:
        url = seed_url(text if "://" in text or "@" in text else f"http://{text}")
    except ValueError:
        raise UsageError(f"{where}: {text!r:.200} is not a domain; write one a line") from None
    return without_www(split(url).hostname.removesuffix("."))
