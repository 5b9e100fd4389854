"""What can be done about a TLS failure. Only the TLS library's words tell the causes apart."""

import re

_ADVICE = {
    r"expired|not yet valid": (
        "Check this machine's clock. If that is right, the site must renew its certificate."
    ),
    r"subject name|host ?name": (
        "The certificate is another host's; try the address with or without www., or with http://."
    ),
    r"wrong version number|packet length too long|record layer failure": (
        "That port does not speak TLS; try the address with http://."
    ),
    r"issuer|self.signed|untrusted|unknown ca|signer not trusted": (
        "If you trust the site's certificate, name it with --ca-file."
    ),
}


def tls_advice(detail: str) -> str:
    fitting = (advice for words, advice in _ADVICE.items() if re.search(words, detail, re.I))
    return next(fitting, "See whether a browser opens the URL, or try it with http://.")
