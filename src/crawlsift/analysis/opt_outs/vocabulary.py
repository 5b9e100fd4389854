"""Which crawlers gather for AI, and which stated preferences are objections."""

import re
from collections.abc import Iterator

TDM_RESERVATION = "tdm-reservation"
PREFERENCE_FIELDS = ("content-signal", "content-usage")

# Crawlers that gather for models, for AI answers or for corpora, and the tokens that exist only to
# refuse such use. Sites shut out search engines and link previews for other reasons.
AI_CRAWLERS = {
    name.lower(): name
    for name in """
        AI2Bot Ai2Bot-Dolma Amazonbot anthropic-ai Applebot-Extended bedrockbot Bytespider CCBot
        ChatGLM-Spider ChatGPT-User Claude-SearchBot Claude-User Claude-Web ClaudeBot cohere-ai
        cohere-training-data-crawler Cotoyogi DeepSeekBot Diffbot DuckAssistBot FacebookBot
        Google-CloudVertexBot Google-Extended GPTBot ICC-Crawler ImagesiftBot img2dataset
        LAIONDownloader Meta-ExternalAgent Meta-ExternalFetcher MistralAI-User OAI-SearchBot omgili
        omgilibot PanguBot Perplexity-User PerplexityBot SBIntuitionsBot Timpibot Webzio-Extended
        YandexAdditional YandexAdditionalBot YouBot
    """.split()  # noqa: SIM905
}

_USES = frozenset(
    {
        *("ai-train", "ai-input"),  # Content-Signal
        *("train-ai", "ai-use"),  # draft-ietf-aipref-vocab
        # Its earlier drafts, which sites still follow.
        *("all", "bots", "tdm", "ai", "genai", "train-genai", "ai-output"),
    }
)
_RESERVATIONS = {"1": True, "true": True, "0": False, "false": False}
_STRING_OR_PARAMETER = re.compile(r'"[^"]*"|;[^,"]*')
_PREFERENCE = re.compile(r"(?<![\w.*-])([\w.*-]++)(?:\s*=\s*(\w*))?")


def refused_uses(preferences: str) -> Iterator[str]:
    """Read ``train-ai=n, search=y``. Of a repeated key the last counts (RFC 9651, section 4.2.2).

    A strict parser would void it all for a capital letter, but its author still means it.
    """
    stated = dict(_PREFERENCE.findall(_STRING_OR_PARAMETER.sub("?", preferences.lower())))
    return (use for use, value in stated.items() if use in _USES and value in ("n", "no"))


def is_reserved(value: object) -> bool | None:
    """TDMRep knows 1 and 0, and takes any other value for none."""
    return _RESERVATIONS.get(str(value).strip().lower().removesuffix(".0"))
