"""Print how much of what a visitor saw comes back at replay, for crawlsift and for wget.

python -m benchmarks.replay [--only NAME...] [--tools NAME...] [--faults]
"""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.loss.real import wordpress
from tests.replay.applications import applications
from tests.replay.hosting import Exhibit, Hosted, Visit, hosted
from tests.replay.judge import WITH_BROWSER, Verdict, archive, visit_live, visit_replay
from tests.replay.pages import own_pages
from tests.replay.readers import READERS
from tests.replay.visitor import chromium

_ROW = "{:<14}{:<9}{:<16}{:>11}{:>15}{:>11}{:>12}"


@contextmanager
def _wordpress() -> Iterator[Hosted]:
    with wordpress.serve(seed=1) as truth:
        origin = truth.seeds[0].rstrip("/")
        visits = [Visit(path, "WordPress") for path in ("/", "/page/2/", *list(truth.real)[1:3])]
        exhibit = Exhibit("wordpress", visits, scripted="wp-emoji-release")
        urls = [origin + visit.path for visit in visits]
        pages = [(exhibit, url, visit) for url, visit in zip(urls, visits, strict=True)]
        yield Hosted([origin], urls, pages, flags=("--depth=0", "--no-sitemaps"))


def _wget(site: Hosted, stem: Path) -> Path:
    """It is given every page, and may go to the second origin, which differs only in its port."""
    flags = ["--page-requisites", "--span-hosts", "--domains=127.0.0.1", "--no-proxy", "--quiet"]
    urls = dict.fromkeys(url.partition("#")[0] for _, url, _ in site.visits)
    command = ["wget", *flags, f"--warc-file={stem}", f"--directory-prefix={stem}", *urls]
    subprocess.run(command, check=False)  # Any 404 makes its status 8.
    return stem.with_suffix(".warc.gz")


_TOOLS = {
    "plain": lambda site, stem: archive(site, stem.with_suffix(".wacz")),
    "browser": lambda site, stem: archive(site, stem.with_suffix(".wacz"), *WITH_BROWSER),
    "wget": _wget,
}
_SITES = {
    "own": lambda: hosted(own_pages()),
    "npm": lambda: hosted(applications()),
    "wordpress": _wordpress,
}


def _scores(verdicts: list[Verdict]) -> tuple[object, ...]:
    loaded = sum(len(verdict.original.sight.resources) for verdict in verdicts)
    return (
        f"{loaded - sum(len(verdict.missing) for verdict in verdicts)}/{loaded}",
        sum(len(verdict.missing_though_named) for verdict in verdicts),
        f"{sum(verdict.has_same_text for verdict in verdicts)}/{len(verdicts)}",
        f"{sum(verdict.looks_the_same for verdict in verdicts)}/{len(verdicts)}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.replay", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=_SITES, default=list(_SITES))
    parser.add_argument("--tools", nargs="+", choices=_TOOLS, default=list(_TOOLS))
    parser.add_argument("--faults", action="store_true", help="also list what differs")
    arguments = parser.parse_args()
    print(
        _ROW.format(
            "sites", "tool", "reader", "resources", "named, lacking", "same text", "same look"
        )
    )
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as folder, chromium() as browser:
            with _SITES[name]() as site:
                originals = visit_live(browser, site)
                archives = {
                    tool: _TOOLS[tool](site, Path(folder, tool)) for tool in arguments.tools
                }
            for tool, path in archives.items():
                for reader in READERS:
                    verdicts = visit_replay(browser, reader, path, site, originals, patience=4)
                    print(_ROW.format(name, tool, reader, *_scores(verdicts)), flush=True)
                    for verdict in verdicts if arguments.faults else ():
                        print(*(f"  {fault}\n" for fault in verdict.faults), sep="", end="")


if __name__ == "__main__":
    main()
