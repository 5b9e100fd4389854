"""What each kind of problem means, and the step that fixes it."""

import shlex
from pathlib import Path
from typing import NamedTuple

from crawlsift.page import Kind
from crawlsift.summary.counts import SeedSummary
from crawlsift.summary.tally import Tally
from crawlsift.units import format_count

MEANINGS: dict[str, str] = {
    Kind.ERROR: "an error or block page, whatever its status",
    Kind.CAPTCHA: "a challenge in place of the page",
    Kind.PLACEHOLDER: "parked, for sale, suspended or never set up",
    Kind.LOGIN_WALL: "a sign-in page in place of the content",
    Kind.PAYWALL: "a teaser in place of the article",
    Kind.CONSENT_WALL: "a consent page in place of the content",
    Kind.UNRENDERED: "empty until its scripts have run",
    Kind.TRUNCATED: "cut off",
    Kind.ADS: "mostly advertising",
    Kind.POPUP: "content under an overlay",
    Kind.ADULT: "pornographic",
    Kind.INCOMPLETE: "without a style sheet, picture or script that a visitor would miss",
}
_RECRAWLS: dict[str, tuple[str, str]] = {
    Kind.ERROR: ("Unless these are just dead links, try again later.", ""),
    Kind.CAPTCHA: ("Ask the site to let crawlsift in, or come back more slowly.", " --delay 10"),
    Kind.LOGIN_WALL: ("If you may enter, hand over your cookies.", " --cookies cookies.txt"),
    Kind.PAYWALL: ("If you subscribe, hand over your cookies.", " --cookies cookies.txt"),
    Kind.CONSENT_WALL: ("Let a browser answer it.", " --browser always"),
    Kind.UNRENDERED: ("Fetch these with a browser.", " --browser always"),
    Kind.POPUP: ("Let a browser close it.", " --browser always"),
    Kind.TRUNCATED: ("Fetch these again, with more time.", " --timeout 300"),
}


class Step(NamedTuple):
    words: str
    command: str | None = None

    def __str__(self) -> str:
        return f"{self.words} Run: {self.command}" if self.command else self.words


class Adviser:
    def __init__(self, collection: Path, total: Tally | None = None, *, can_recrawl: bool) -> None:
        self._total = total or Tally()
        self._folder = shlex.quote(str(collection))
        self._can_recrawl = can_recrawl

    def on_kind(self, kind: str) -> Step:
        if kind == Kind.ADULT:
            others = self._total.kept - self._total.kept_problems[kind]
            words = f"Leave these out, and export {format_count(others, 'page')}."
            return Step(words, self.command("export", "--drop adult -o corpus.jsonl.gz"))
        if kind == Kind.INCOMPLETE:
            words = "Fetch what they lack" + ("." if self._can_recrawl else ", into a patch WARC.")
            return Step(words, self.command("recrawl", "--only incomplete"))
        if kind == Kind.PLACEHOLDER:
            return Step("Look for the site's new address.")
        if self._can_recrawl and kind in _RECRAWLS:
            words, flags = _RECRAWLS[kind]
            return Step(words, self.command("recrawl", f"--only {kind}{flags}"))
        if kind == Kind.UNRENDERED:
            return Step("Render these from the archive.", self.command("audit", "--browser auto"))
        if kind in _RECRAWLS:
            # Only an audit gets here, and that counts every capture.
            pages = format_count(self._total.problems[kind], "page")
            words = f"List the collection's {pages} of this kind, to capture them anew."
            return Step(words, self.command("export", f"--all --kind {kind} -o {kind}.csv"))
        return Step("Look at these, and correct what is wrong.", self.command("review"))

    def on_failures(self) -> Step | None:
        command = self.command("recrawl", "--only failed")
        return Step("Try the failed URLs again.", command) if self._can_recrawl else None

    def on_seed(self, seed: SeedSummary) -> Step | None:
        """A seed that is complete may still have pages to fix."""
        if seed.verdict and seed.verdict.next_step:
            return Step(seed.verdict.next_step)
        problems, failures = seed.tally.problems, seed.tally.failed.total()
        if failures > problems.total():
            return self.on_failures()
        return self.on_kind(problems.most_common(1)[0][0]) if problems else None

    def command(self, name: str, flags: str = "") -> str:
        return f"crawlsift {name} {self._folder} {flags}".rstrip()
