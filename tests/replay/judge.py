"""Visit a site, archive it, stop it, visit its replay, and say what differs."""

import re
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from playwright.sync_api import Browser

from tests.replay.hosting import Exhibit, Hosted, Visit
from tests.replay.readers import READERS, live
from tests.replay.visitor import Content, Resource, Sight, Visitor, new_profile

WITH_BROWSER = ("--browser", "always", "--browser-post")
PATIENCE = 30
_SAME_SHADE = 32
_MOST_PIXELS_CHANGED = 0.005


class Original(NamedTuple):
    exhibit: Exhibit
    url: str
    visit: Visit
    sight: Sight

    def is_scripted(self, resource: Resource) -> bool:
        return bool(self.exhibit.scripted and re.search(self.exhibit.scripted, resource.url))

    @property
    def has_named_resources(self) -> bool:
        """Whether more than the page itself can be known without running scripts."""
        return sum(not self.is_scripted(resource) for resource in self.sight.resources) > 1

    def missing_from(self, replay: Sight) -> list[Resource]:
        """A reader that lacks a resource may answer with a similar one, so bytes count too."""
        return [
            resource
            for resource, digest in self.sight.resources.items()
            if resource not in replay.resources
            or len({digest, replay.resources[resource]} - {None}) > 1
        ]


@dataclass(frozen=True)
class Verdict:
    original: Original
    replay: Sight

    @property
    def missing(self) -> list[Resource]:
        return self.original.missing_from(self.replay)

    @property
    def missing_though_named(self) -> list[Resource]:
        return [resource for resource in self.missing if not self.original.is_scripted(resource)]

    @property
    def has_same_text(self) -> bool:
        return self.replay.text == self.original.sight.text

    @property
    def looks_the_same(self) -> bool:
        if not self.replay.screenshot:
            return False
        before, after = (
            np.asarray(Image.open(BytesIO(sight.screenshot)).convert("RGB"), dtype=int)
            for sight in (self.original.sight, self.replay)
        )
        return (abs(before - after).max(axis=2) > _SAME_SHADE).mean() <= _MOST_PIXELS_CHANGED

    @property
    def faults(self) -> list[str]:
        faults = [f"lacks {' '.join(resource).strip()}" for resource in self.missing]
        faults += [f"shows {self.replay.text!r:.300}"] * (not self.has_same_text)
        faults += ["looks different"] * (not self.looks_the_same)
        return [f"{self.original.url} {fault}" for fault in faults]


def visit_live(browser: Browser, site: Hosted) -> list[Original]:
    return [
        Original(exhibit, url, visit, _live_sight(browser, site, url, visit))
        for exhibit, url, visit in site.visits
    ]


def _live_sight(browser: Browser, site: Hosted, url: str, visit: Visit) -> Sight:
    screenshots = []

    def is_still(seen: Sight) -> bool:
        screenshots.append(seen.screenshot)
        return screenshots[-2:] == [seen.screenshot] * 2

    with new_profile(browser) as profile:
        visitor = Visitor(profile, site.origins, PATIENCE)
        content = live(visitor.page, url)
        sight = visitor.look(content, visit, lambda seen: visit.shows in seen.text, is_still)
    if visit.shows not in sight.text:
        raise RuntimeError(f"{url} does not work even live: {sight}")
    return sight


def archive(site: Hosted, wacz: Path, *flags: str) -> Path:
    """Real applications link to other hosts, which are excluded."""
    collection = wacz.with_suffix("")
    elsewhere = f"^(?!{'|'.join(re.escape(f'{origin}/') for origin in site.origins)})"
    limits = ("--delay=0", "--workers=0", "--allow-private", f"--exclude={elsewhere}")
    _crawlsift("crawl", *site.seeds, "-c", collection, *limits, *site.flags, *flags)
    # Without a browser an application's page is empty, and so not among the kept ones.
    selection = [] if "--browser" in flags else ["--latest"]
    _crawlsift("export", collection, *selection, "-o", wacz)
    return wacz


def _crawlsift(*arguments: object) -> None:
    command = [sys.executable, "-m", "crawlsift", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{command} failed: {done.stderr[-2000:]}")


def visit_replay(
    browser: Browser,
    reader: str,
    archive: Path,
    site: Hosted,
    originals: list[Original],
    *,
    patience: float = PATIENCE,
    only_named: bool = False,
) -> list[Verdict]:
    """Call it once the site has stopped. With `only_named`, scripts' resources are not awaited."""
    verdicts = []
    with (
        READERS[reader](archive) as (open_page, proxy),
        new_profile(browser) as profile,
        new_profile(browser, proxy) as proxied,
    ):
        for original in originals:
            is_proxied = proxy and original.exhibit.has_modules
            visitor = Visitor(proxied if is_proxied else profile, site.origins, patience)
            content = (live if is_proxied else open_page)(visitor.page, original.url)
            verdicts.append(_verdict(visitor, content, original, only_named=only_named))
    return verdicts


def _verdict(
    visitor: Visitor, content: Content, original: Original, *, only_named: bool
) -> Verdict:
    visit, verdict = original.visit, partial(Verdict, original)
    if only_named and original.exhibit.scripted:
        visit = visit._replace(clicks=())
        checks = (lambda seen: not verdict(seen).missing_though_named, lambda _: True)
    else:
        checks = (
            lambda seen: verdict(seen).has_same_text and not verdict(seen).missing,
            lambda seen: verdict(seen).looks_the_same,
        )
    return verdict(visitor.look(content, visit, *checks))
