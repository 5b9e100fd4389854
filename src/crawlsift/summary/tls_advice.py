"""What can be done about a TLS failure. Only the TLS library's words tell the causes apart."""

import re
import shlex

from crawlsift.page import Page
from crawlsift.urls import split

_ROBOTS_ELSEWHERE = re.compile(r"robots\.txt leads to (\S+): ")
_ADVICE = {
    r"expired|not yet valid": (
        "Check this machine's clock. If that is right, the site must renew its certificate;"
        " to archive it all the same, give {flag}."
    ),
    r"subject name|host ?name": (
        "The certificate is another host's; try the address with or without www., or give {flag}."
    ),
    r"wrong version number|packet length too long|record layer failure": (
        "That port does not speak TLS; try the address with http://."
    ),
    r"issuer|self.signed|untrusted|unknown ca|signer not trusted|certificate": (
        "No trusted authority vouches for its certificate; to archive it all the same, give {flag}."
    ),
}
_OTHERWISE = "Run the same command later, or see whether a browser opens the URL."


def tls_advice(page: Page) -> str:
    detail = page.detail or ""
    elsewhere = _ROBOTS_ELSEWHERE.match(detail)
    flag = f"--insecure {shlex.quote(split(elsewhere[1] if elsewhere else page.url or '').host)}"
    cause = detail[elsewhere.end() :] if elsewhere else detail
    fitting = (advice for words, advice in _ADVICE.items() if re.search(words, cause, re.I))
    return next(fitting, _OTHERWISE).format(flag=flag)
